"""Plain text and Markdown."""

import chardet

from doctriage_shared.content import Content
from doctriage_shared.errors import Unreadable
from doctriage_workers.readers.limits import MAX_CHARACTERS, check_length


def read(data: bytes) -> Content:
    return Content(decode(data))


def decode(data: bytes) -> str:
    """The text in whatever encoding it has, with every line ending as a line feed."""
    if len(data) > 4 * MAX_CHARACTERS:
        check_length(len(data))
    encoding = chardet.detect(
        data,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        # A long export may have its first accent on its last line.
        max_bytes=len(data) + 1,
        prefer_superset=True,
        no_match_encoding=None,
    )["encoding"]
    if encoding is None:
        raise Unreadable(
            "this is neither text nor a known kind of file: save it as PDF or as UTF-8 text"
        )
    text = data.decode(encoding).removeprefix("\ufeff").rstrip("\0\x1a")
    if (zero := text.find("\0")) >= 0:
        line = text.count("\n", 0, zero) + 1
        raise Unreadable(f"line {line} has a zero byte, so the file is damaged or is not text")
    return with_line_feeds(text)


def with_line_feeds(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")
