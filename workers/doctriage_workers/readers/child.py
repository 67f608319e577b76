"""The program that a reader process runs."""

import fcntl
import os
import resource
import signal
import sys
import threading
from contextlib import suppress
from multiprocessing.connection import Connection

import msgspec

from doctriage_shared.errors import Unreadable
from doctriage_workers.readers import formats, scans
from doctriage_workers.readers.limits import MAX_MEMORY_BYTES
from doctriage_workers.readers.protocol import Request, Response

_STDIN = 0


def main(connection: Connection) -> None:
    def send(response: Response) -> None:
        connection.send_bytes(msgspec.msgpack.encode(response))

    # A service manager signals the whole group, and the parent may want this file finished.
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    _limit_memory()
    _end_with_parent()
    scans.before_ocr.set(lambda: send(Response("scanning")))
    send(Response("ready"))
    while True:
        send(_answer(msgspec.msgpack.decode(connection.recv_bytes(), type=Request)))


def _answer(request: Request) -> Response:
    try:
        if request.pages is None:
            return Response("done", _encoded(formats.read(request.data, request.format)))
        return Response(
            "done", _encoded(formats.render(request.data, request.format, request.pages))
        )
    except Unreadable as error:
        return Response("unreadable", _encoded(str(error)))


def _encoded(body: object) -> msgspec.Raw:
    return msgspec.Raw(msgspec.msgpack.encode(body))


def _limit_memory() -> None:
    # A core dump would leave the document on disk.
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with suppress(ValueError):  # A lower limit is in force already.
        resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY_BYTES, MAX_MEMORY_BYTES))


def _end_with_parent() -> None:
    """Standard input closes when the parent dies, however it dies."""

    def watch() -> None:
        os.read(_STDIN, 1)
        os._exit(0)

    threading.Thread(target=watch, daemon=True).start()
    # C code that hangs may keep that thread from running. On Linux, SIGIO ends us even so.
    signal.signal(signal.SIGIO, signal.SIG_DFL)
    with suppress(OSError):
        fcntl.fcntl(_STDIN, fcntl.F_SETOWN, os.getpid())
        fcntl.fcntl(_STDIN, fcntl.F_SETFL, os.O_ASYNC)


if __name__ == "__main__":
    main(Connection(int(sys.argv[1])))
