"""Which reader takes a file. These calls run in the caller's process: see `pool` for limits."""

import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from typing import Any

from msgspec.json import decode
from msgspec.structs import replace

from doctriage_shared.content import Box, Content, Page
from doctriage_shared.errors import Unreadable
from doctriage_shared.sources import AIMED_TEXT
from doctriage_shared.values.numbers import narrowed
from doctriage_workers.readers import limits
from doctriage_workers.readers.kinds import Kind, kind_of

# Each module has `read(data) -> Content`, and is imported when a file first needs it.
_READERS: dict[Kind, str] = {
    "text": "text",
    "csv": "delimited",
    "html": "html",
    "xml": "xml",
    "pdf": "pdf",
    "image": "images",
    "office": "office",
}
# These have `count_pages(data)` and `render(data, index, turn)` too.
_PRINTED = ("pdf", "image")


def read(data: bytes, format: str) -> Content:
    """The content of a file whose format is that of a Source. Raises Unreadable."""
    if not data:
        raise Unreadable("the file is empty")
    content = _read(data, format)
    if not content.embedded and not content.text.strip():
        raise Unreadable("no text was found in it")
    return content


def is_risky(data: bytes, format: str) -> bool:
    """Whether reading it could hang or crash, as plain text cannot."""
    return kind_of(data, format) not in ("exact", "text", "other")


def render(data: bytes, format: str, pages: Sequence[tuple[int, float]]) -> list[bytes]:
    """A JPEG for each pair of an index into Content.pages and that page's turn."""
    with _causes():
        files = [(data, format)]
        if kind_of(data, format) == "email":
            files = [(part.data, part.format) for part in _module("email").parts_of(data)]
        printed = [
            (reader, file[0], index)
            for file in files
            if (kind := kind_of(*file)) in _PRINTED
            for reader in [_module(_READERS[kind])]
            for index in range(reader.count_pages(file[0]))
        ]
        pictures = []
        for page, turn in pages:
            if not 0 <= page < len(printed):
                raise Unreadable(f"there is no page {page + 1}")
            reader, file_data, index = printed[page]
            pictures.append(reader.render(file_data, index, turn))
        return pictures


def _read(data: bytes, format: str) -> Content:
    kind = kind_of(data, format)
    if kind == "other":
        raise Unreadable("this kind of file is not read: save it as PDF, DOCX, JPEG or text")
    with _causes():
        if format == AIMED_TEXT:
            content = decode(data, type=Content)
        elif kind == "exact":
            content = Content(data.decode())
        elif kind == "email":
            content = _joined([_attached(*part) for part in _module("email").parts_of(data)])
        else:
            content = _module(_READERS[kind]).read(data)
    limits.check_length(len(content.text))
    limits.check_pages(len(content.pages))
    if kind == "exact":
        return content
    text = narrowed(content.text)
    # macOS stores accents apart from their letters. Joining them would move boxes and spans.
    if not content.pages and kind != "text":
        text = unicodedata.normalize("NFC", text)
    return replace(content, text=text)


def _module(name: str) -> Any:
    return import_module(f"{__package__}.{name}")


@contextmanager
def _causes() -> Iterator[None]:
    """Parsers raise all kinds of error on a damaged file, in words that may quote its text."""
    try:
        yield
    except (Unreadable, KeyboardInterrupt, SystemExit):
        raise
    except RecursionError:
        raise Unreadable(f"its parts nest over {limits.MAX_DEPTH} deep") from None
    except MemoryError:
        raise Unreadable(
            f"reading it needs over {limits.MAX_MEMORY_BYTES >> 30} GiB of memory: split it"
        ) from None
    except ImportError as error:
        raise Unreadable(f"its reader is not fully installed: {error}") from error
    except BaseException as error:  # A panic in Rust is no Exception.
        raise Unreadable(
            f"the file is damaged, or is not what its name says ({type(error).__name__})"
        ) from error


def _attached(data: bytes, format: str, name: str) -> tuple[str, Content]:
    """A part of an email, under its heading. One that cannot be read may be the whole point."""
    try:
        if name and not data:
            raise Unreadable("the file is empty")
        return f"Attachment: {name}\n" if name else "", _read(data, format)
    except Unreadable as error:
        raise Unreadable(f"attachment {name}: {error}") from error


def _joined(parts: list[tuple[str, Content]]) -> Content:
    """One content, in which the parts that have no pages come first."""
    texts: list[str] = []
    pages: list[Page] = []
    boxes: list[Box] = []
    start = 0
    for heading, part in sorted(parts, key=lambda part: bool(part[1].pages)):
        shift = start + len(heading)
        pages += (replace(page, start=page.start + shift) for page in part.pages)
        boxes += (replace(box, start=box.start + shift, end=box.end + shift) for box in part.boxes)
        if text := heading + part.text:
            texts.append(text)
            start += len(text) + 2
    embedded = _module("invoice_xml").the_only([part.embedded for _, part in parts])
    return Content("\n\n".join(texts), tuple(pages), tuple(boxes), embedded)
