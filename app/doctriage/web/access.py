"""Who is asking, and whether they may. A route needs a token unless it says that it is `public`."""

from typing import Any

from litestar.concurrency import sync_to_thread
from litestar.connection import ASGIConnection
from litestar.exceptions import NotAuthorizedException, PermissionDeniedException
from litestar.handlers import BaseRouteHandler

from doctriage.service.tokens import Holder, Role
from doctriage.web.shield import SAFE_METHODS

AnyConnection = ASGIConnection[Any, Any, Any, Any]


async def authorise(connection: AnyConnection, route: BaseRouteHandler) -> None:
    if route.opt.get("public"):
        return
    token = _token(connection)
    tokens = connection.app.state.services.triage.tokens
    holder = await sync_to_thread(tokens.holder_of, token) if token else None
    if holder is None:
        raise NotAuthorizedException(
            "this token is unknown or has been revoked"
            if token
            else "send a token as `Authorization: Bearer TOKEN`: `doctriage token create` makes one"
        )
    connection.scope["user"] = holder
    if role := route.opt.get("role"):
        require(holder, role)


def require(holder: Holder, role: Role) -> None:
    if not holder.may(role):
        raise PermissionDeniedException(f"this needs a token with the role {role}")


def cookie_name(connection: AnyConnection) -> str:
    """Browsers share cookies between ports, so each server on a machine names its own."""
    port = connection.headers.get("host", "").rpartition(":")[2]
    return f"doctriage_{port}" if port.isdecimal() else "doctriage"


def _token(connection: AnyConnection) -> str | None:
    scheme, _, token = connection.headers.get("authorization", "").partition(" ")
    if scheme.lower() == "bearer":
        return token.strip()
    # A write that names no origin has not passed the check against other sites.
    if connection.scope.get("method") in SAFE_METHODS or "origin" in connection.headers:
        return connection.cookies.get(cookie_name(connection))
    return None
