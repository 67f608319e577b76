"""Plain text and Markdown."""

from doctriage_shared.content import Content
from doctriage_shared.errors import Unreadable
from doctriage_workers.readers.limits import MAX_CHARACTERS, check_length

# Among all that it knows, the detector often takes a short Western text for a rare code page.
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252", "cp1251", "cp1250"]
_ENCODINGS += ["cp1253", "cp1255", "cp1256", "koi8_r", "cp932", "gb18030", "cp949", "big5"]


def read(data: bytes) -> Content:
    return Content(decode(data))


def decode(data: bytes) -> str:
    """The text in whatever encoding it has, with every line ending as a line feed."""
    from charset_normalizer import from_bytes

    if len(data) > 4 * MAX_CHARACTERS:
        check_length(len(data))
    best = from_bytes(data, cp_isolation=_ENCODINGS).best()
    text = str(best)
    if best is None or "\0" in text.rstrip("\0"):
        raise Unreadable(
            "this is neither a known kind of file nor text in a known encoding: "
            "save it as PDF or as UTF-8 text"
        )
    return text.rstrip("\0\x1a").replace("\r\n", "\n").replace("\r", "\n")
