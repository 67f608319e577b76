"""The page's scripts and styles, read once, so that no request ever names a file."""

import hashlib
from functools import cache
from pathlib import Path

from litestar import Response, get
from litestar.exceptions import NotFoundException
from litestar.params import FromPath

from doctriage.web.call import Call

_FOLDER = Path(__file__).parent / "static"
_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}


@get("/static/{name:path}", public=True, include_in_schema=False, sync_to_thread=False)
def asset(request: Call, name: FromPath[str]) -> Response[bytes]:
    if (found := _assets().get(name.lstrip("/"))) is None:
        raise NotFoundException
    body, kind, etag = found
    headers = {"etag": etag, "cache-control": "no-cache"}
    if request.headers.get("if-none-match") == etag:
        return Response(b"", status_code=304, headers=headers, media_type=kind)
    return Response(body, headers=headers, media_type=kind)


@cache
def _assets() -> dict[str, tuple[bytes, str, str]]:
    return {
        path.relative_to(_FOLDER).as_posix(): _read(path)
        for path in _FOLDER.rglob("*")
        if path.suffix in _TYPES
    }


def _read(path: Path) -> tuple[bytes, str, str]:
    """A file's bytes, media type and ETag."""
    body = path.read_bytes()
    return body, _TYPES[path.suffix], f'"{hashlib.sha256(body).hexdigest()[:16]}"'
