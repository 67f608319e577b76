"""Which reader takes a file."""

from doctriage_shared.content import Content
from doctriage_shared.errors import Unreadable


def read(data: bytes, format: str) -> Content:
    if not data:
        raise Unreadable("the file is empty")
    if format == ".pdf":
        from doctriage_workers.readers import pdf

        return pdf.read(data)
    return Content(data.decode(errors="replace"))


def is_risky(data: bytes, format: str) -> bool:
    return format == ".pdf"


def render(data: bytes, format: str, pages, turns) -> list[bytes]:
    return []
