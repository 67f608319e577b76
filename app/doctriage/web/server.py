"""The application on a socket."""

import asyncio
import getpass
import os
import socket
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Self

import uvicorn

from doctriage.client import Triage
from doctriage.service.tokens import Holder
from doctriage.web.app import make_app
from doctriage_shared.errors import UsageError

THREADS = 32

_GRACE_SECONDS = 5


class Server:
    """Listens from the moment that it is made, so that its link works as soon as it is shown."""

    def __init__(
        self, triage: Triage, host: str, port: int, allowed_hosts: Iterable[str] = ()
    ) -> None:
        self._triage = triage
        self._socket = _listen(host, port)
        shown = {"0.0.0.0": "127.0.0.1", "": "127.0.0.1", "::": "::1"}.get(host, host)
        shown = f"[{shown}]" if ":" in shown else shown
        self.url = f"http://{shown}:{self._socket.getsockname()[1]}"
        config = uvicorn.Config(
            make_app(triage, [host, *allowed_hosts]),
            interface="asgi3",
            ws="none",
            log_level="error",
            # A login link holds its token.
            access_log=False,
            server_header=False,
            timeout_graceful_shutdown=_GRACE_SECONDS,
        )
        self._server = uvicorn.Server(config)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._socket.close()

    def login_link(self) -> str:
        try:
            name = getpass.getuser()
        except (KeyError, OSError):
            # A container may run under a user id that has no name.
            name = "admin"
        token = self._triage.tokens.lend(Holder(name, ("admin",)))
        return f"{self.url}/login?token={token}"

    def run(self) -> None:
        """Serve until `stop` or a signal."""
        threads = ThreadPoolExecutor(THREADS, "request")
        loop = asyncio.new_event_loop()
        loop.set_default_executor(threads)
        try:
            loop.run_until_complete(self._server.serve([self._socket]))
        finally:
            loop.close()

    def stop(self) -> None:
        self._server.should_exit = True


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listening = socket.create_server((host, port), family=family, backlog=1024)
    except (OSError, TypeError) as error:
        number = getattr(error, "errno", None) or 0
        cause = os.strerror(number) if number > 0 else "no such address"
        raise UsageError(
            f"cannot listen on {host} port {port} ({cause}): choose another --port or --host"
        ) from None
    # Connections inherit this. Without it, each reply's body waits 40 ms behind its headers.
    listening.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listening
