"""One reader process, as its parent sees it."""

import os
import subprocess
import sys
import time
from multiprocessing.connection import Pipe

import msgspec

from doctriage_shared.errors import DoctriageError, Unreadable
from doctriage_workers.readers.limits import MAX_MEMORY_BYTES, SECONDS_PER_SCANNED_PAGE
from doctriage_workers.readers.protocol import Request, Response

CHILD = "doctriage_workers.readers.child"

_START_SECONDS = 120
# A process that parses strangers' files has no use for keys or database passwords.
_INHERITED = (
    *("PATH", "HOME", "TMPDIR", "LANG", "LC_", "LD_", "DYLD_"),
    *("PYTHON", "FONTCONFIG", "TESSDATA_PREFIX"),
)
_SETTINGS = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "MALLOC_ARENA_MAX": "2"}


class Crashed(Unreadable):
    """The process died with a file in hand."""


class ReaderProcess:
    """A fresh interpreter: a fork is unsafe among threads, and a spawn reruns the user's script."""

    def __init__(self) -> None:
        self._connection, theirs = Pipe()
        inherited = {name: text for name, text in os.environ.items() if name.startswith(_INHERITED)}
        path = os.pathsep.join(str(folder) for folder in sys.path if folder)
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", CHILD, str(theirs.fileno())],
                env=inherited | _SETTINGS | {"PYTHONPATH": path},
                pass_fds=[theirs.fileno()],
                # Never written to: its closing tells the child that we are gone.
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                # Out of reach of the terminal's Ctrl-C.
                start_new_session=True,
            )
        self.is_ready = False

    def ask(self, request: Request, seconds: float) -> msgspec.Raw:
        """The result, still encoded. Unless `is_ready` afterwards, the process must be closed."""
        if not self.is_ready:
            self._await_start()
        self.is_ready = False
        try:
            self._connection.send_bytes(msgspec.msgpack.encode(request))
            response = self._await_result(seconds)
        except (EOFError, OSError):
            raise Crashed(
                "the file crashed its reader: it is damaged, or needs over "
                f"{MAX_MEMORY_BYTES >> 30} GiB of memory"
            ) from None
        self.is_ready = True
        if response.kind == "unreadable":
            raise Unreadable(msgspec.msgpack.decode(response.body, type=str))
        return response.body

    def kill(self) -> None:
        self._process.kill()

    def close(self) -> None:
        self.kill()
        self._process.communicate()
        self._connection.close()

    def _await_start(self) -> None:
        try:
            started = self._receive(_START_SECONDS)
        except (EOFError, OSError):
            started = None
        if started is None:
            raise DoctriageError(
                f"a reader process did not start: to see why, run {sys.executable} -m {CHILD}"
            )

    def _await_result(self, seconds: float) -> Response:
        deadline = time.monotonic() + seconds
        while response := self._receive(deadline - time.monotonic()):
            if response.kind != "scanning":
                return response
            deadline = time.monotonic() + seconds + SECONDS_PER_SCANNED_PAGE
        raise Unreadable(
            f"reading took over {seconds:g} seconds: split the file, or raise "
            "DOCTRIAGE_READ_SECONDS"
        )

    def _receive(self, seconds: float) -> Response | None:
        if not self._connection.poll(max(seconds, 0)):
            return None
        return msgspec.msgpack.decode(self._connection.recv_bytes(), type=Response)
