"""Files as replies, which a browser saves and never opens as a page."""

from collections.abc import Iterable
from urllib.parse import quote

from litestar.response import Stream

DOWNLOAD = "application/octet-stream"


def download(name: str, chunks: Iterable[bytes]) -> Stream:
    saved_as = quote(name.replace("\\", "/").rpartition("/")[2][-200:], safe="")
    return Stream(
        iter(chunks),
        media_type=DOWNLOAD,
        headers={
            "content-disposition": f"attachment; filename*=UTF-8''{saved_as}",
            "content-security-policy": "default-src 'none'; sandbox",
        },
    )
