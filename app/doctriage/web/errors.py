"""Errors as replies: JSON under /api/, and a page elsewhere."""

from typing import Any

from litestar import Request, Response
from litestar.exceptions import HTTPException, ValidationException
from litestar.exceptions.http_exceptions import RequestEntityTooLarge

from doctriage.service.remote import TooLarge
from doctriage.web.call import MAX_BODY_BYTES, MAX_FILES
from doctriage.web.rendering import render
from doctriage_shared.errors import (
    BadAnswer,
    Conflict,
    DoctriageError,
    NotFound,
    StoreUnavailable,
    Unreadable,
    UsageError,
)
from doctriage_shared.jsonfiles import whole_characters
from doctriage_shared.sources import MAX_FILE_BYTES
from doctriage_workers.faults import log_fault

_STATUSES = {
    BadAnswer: 422,
    NotFound: 404,
    TooLarge: 413,
    UsageError: 400,
    Conflict: 409,
    Unreadable: 422,
    StoreUnavailable: 503,
    DoctriageError: 503,
}
_TOO_LARGE = (
    f"the request is too large: send up to {MAX_FILES:,} files of {MAX_FILE_BYTES >> 20} MiB "
    f"in all, or {MAX_BODY_BYTES >> 20} MiB of JSON"
)


def explain(request: Request[Any, Any, Any], error: Exception) -> Response[Any]:
    status, message = _status_and_message(error)
    message = whole_characters(message[:1000])
    if isinstance(error, ValidationException) and (hint := request.route_handler.opt.get("hint")):
        message += f": {hint}"
    if not request.scope["path"].startswith("/api"):
        if status == 401:
            return render("login.html", status)
        return render("error.html", status, message=message)
    problems = {"problems": error.problems} if isinstance(error, BadAnswer) else {}
    headers = {401: {"www-authenticate": "Bearer"}, 503: {"retry-after": "2"}}.get(status)
    body = {"error": message, **problems}
    return Response(body, status_code=status, headers=headers, media_type="application/json")


def _status_and_message(error: Exception) -> tuple[int, str]:
    # Litestar reports a form with too many parts under another class, in the same words.
    if isinstance(error, HTTPException) and error.detail == RequestEntityTooLarge().detail:
        return 413, _TOO_LARGE
    if isinstance(error, UnicodeEncodeError):
        return 400, "the request has half of a character, such as \\ud83d: remove it"
    if isinstance(error, ValidationException) and isinstance(error.extra, list):
        return 400, "; ".join(f"{e.get('key', 'body')}: {e['message']}" for e in error.extra)
    if isinstance(error, HTTPException):
        return error.status_code, error.detail
    if isinstance(error, StoreUnavailable):
        # Its own message has the database's address.
        log_fault("a request failed", error)
        return 503, "the database is not answering: try again shortly"
    for kind, status in _STATUSES.items():
        if isinstance(error, kind):
            return status, str(error)
    log_fault("a request failed", error)
    return 500, "the server has a fault: its log says where"
