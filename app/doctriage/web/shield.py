"""What stands before every route: checks of host and origin, and headers that confine browsers."""

import ipaddress
from collections.abc import Iterable

from litestar.datastructures import Headers, MutableScopeHeaders
from litestar.enums import ScopeType
from litestar.response.base import ASGIResponse
from litestar.serialization import encode_json
from litestar.types import ASGIApp, Message, Receive, Scope, Send

SAFE_METHODS = ("GET", "HEAD", "OPTIONS")

_HEADERS = {
    "content-security-policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "x-content-type-options": "nosniff",
    "referrer-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
    "cache-control": "no-store",
}


class Shield:
    def __init__(self, app: ASGIApp, hosts: Iterable[str]) -> None:
        self._app = app
        self._hosts = {"localhost", *map(_without_port, hosts)}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_confined(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableScopeHeaders.from_message(message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        app = self._app
        if scope["type"] == ScopeType.HTTP and (refusal := self._refusal(scope)):
            body = encode_json({"error": refusal})
            app = ASGIResponse(body=body, status_code=403, media_type="application/json")
        await app(scope, receive, send_confined)

    def _refusal(self, scope: Scope) -> str | None:
        headers = Headers.from_scope(scope)
        host = headers.get("host", "")
        name = _without_port(host)
        # A page from elsewhere can point its own name at this machine, but not its own address.
        if name not in self._hosts and not _is_address(name):
            return f"this server does not answer to {name}: start it with --allow-host NAME"
        if scope.get("method") not in SAFE_METHODS and _is_from_elsewhere(headers, host):
            return "requests from other sites are refused"
        return None


def _is_from_elsewhere(headers: Headers, host: str) -> bool:
    """The browser's own word goes first, as it also holds behind a proxy that changes the host."""
    if site := headers.get("sec-fetch-site"):
        return site != "same-origin"
    return "origin" in headers and headers["origin"].partition("://")[2].lower() != host.lower()


def _without_port(host: str) -> str:
    return host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0].lower()


def _is_address(name: str) -> bool:
    try:
        ipaddress.ip_address(name)
    except ValueError:
        return False
    return True
