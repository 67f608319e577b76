"""The pages. Lists and figures are drawn here; the editors are in static/."""

from typing import Any

from litestar import Response, Router, get, post
from litestar.params import FromPath, FromQuery, URLEncodedBody
from litestar.response import Redirect
from msgspec import Struct

from doctriage.service.blind import blinded, is_open
from doctriage.service.queues import conflicts, reviews_claimed, reviews_wanted
from doctriage.service.remote import known_task, task_names
from doctriage.service.search import search
from doctriage.service.status import STATES
from doctriage.web.access import cookie_name
from doctriage.web.call import Call
from doctriage.web.rendering import render
from doctriage_shared.sources import MAX_FILE_BYTES
from doctriage_shared.store.store import TaskRow

LOGIN_DAYS = 30

_LOGIN_BYTES = 4096
_REPORT_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; sandbox"


class Login(Struct):
    token: str = ""


@get("/login", public=True, sync_to_thread=True)
def login_link(request: Call, token: FromQuery[str | None] = None) -> Response[Any]:
    return render("login.html") if token is None else _log_in(request, token)


@post("/login", public=True, request_max_body_size=_LOGIN_BYTES, sync_to_thread=True)
def login_form(request: Call, data: URLEncodedBody[Login]) -> Response[Any]:
    return _log_in(request, data.token.strip())


def _log_in(request: Call, token: str) -> Response[Any]:
    if request.triage.tokens.holder_of(token) is None:
        return render("login.html", 401, refused=True)
    reply = Redirect("/", status_code=303)
    secure = (
        request.scope["scheme"] == "https" or request.headers.get("x-forwarded-proto") == "https"
    )
    reply.set_cookie(
        cookie_name(request),
        token,
        LOGIN_DAYS * 86_400,
        httponly=True,
        secure=secure,
        samesite="lax",
    )
    return reply


@post("/logout", public=True, sync_to_thread=False)
def logout(request: Call) -> Redirect:
    reply = Redirect("/login", status_code=303)
    reply.delete_cookie(cookie_name(request))
    return reply


@get("/", sync_to_thread=False)
def home(request: Call) -> Redirect:
    return Redirect("/review" if request.user.may("review") else "/documents")


@get("/review", role="review", sync_to_thread=True)
def review(request: Call, task: FromQuery[str | None] = None) -> Response[str]:
    row = _chosen(request, task)
    return _page(request, "review" if row else "empty", row.name if row else None)


@get("/documents", sync_to_thread=True)
def documents(
    request: Call,
    task: FromQuery[str | None] = None,
    q: FromQuery[str] = "",
    only: FromQuery[str] = "",
    before: FromQuery[int | None] = None,
) -> Response[str]:
    if (row := _chosen(request, task)) is None:
        return _page(request, "empty", None)
    listing = search(request.store, row, q, only, before)
    has_spans = request.store.task_of(row).spec.spans
    formats = ["xlsx", "csv", "jsonl", *(["html"] if has_spans else [])]
    asked = {"q": q, "only": only, "states": STATES}
    return _page(request, "documents", row.name, listing=listing, formats=formats, **asked)


@get("/documents/{id:str}", sync_to_thread=True)
def document(request: Call, id: FromPath[str]) -> Response[str]:
    history = request.triage.explain(id)
    # Admins review too, so this page keeps an open document from them as well.
    if is_open(history) or not request.user.may("admin"):
        history = blinded(history, request.user.name)
    return _page(request, "document", history.task, history=history)


@get("/upload", role="submit", sync_to_thread=True)
def upload(request: Call, task: FromQuery[str | None] = None) -> Response[str]:
    row, choices = _chosen(request, task), task_names(request.store)
    name = row.name if row else None
    return _page(request, "upload", name, choices=choices, most=MAX_FILE_BYTES)


@get("/dashboard", sync_to_thread=True)
def dashboard(request: Call, task: FromQuery[str | None] = None) -> Response[str]:
    if (row := _chosen(request, task)) is None:
        return _page(request, "empty", None)
    return _page(
        request,
        "dashboard",
        row.name,
        status=request.triage.status(row.name).tasks[row.name],
        wanted=reviews_wanted(request.store, row.id),
        claimed=reviews_claimed(request.store, row.id),
        conflicts=conflicts(request.store, row.id),
    )


@get("/report", role="admin", sync_to_thread=True)
def report(request: Call, task: FromQuery[str | None] = None) -> Response[str]:
    row = request.stored(task)
    if (made := request.services.reports.get(row)) is None:
        return _page(request, "waiting", row.name)
    policy = {"content-security-policy": _REPORT_POLICY}
    return Response(made, media_type="text/html", headers=policy)


def _chosen(request: Call, task: str | None) -> TaskRow | None:
    """The named task, or else the first."""
    if task is None:
        return next(iter(request.store.rows()), None)
    return request.store.named(known_task(request.store, task))


def _page(request: Call, name: str, task: str | None, **values: Any) -> Response[str]:
    tasks = [row.name for row in request.store.rows()]
    return render(f"{name}.html", holder=request.user, page=name, task=task, tasks=tasks, **values)


ROUTER = Router(
    "/",
    route_handlers=[
        *(login_link, login_form, logout, home),
        *(review, documents, document, upload, dashboard, report),
    ],
    include_in_schema=False,
)
