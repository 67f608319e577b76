"""Reading in child processes, so that no file can hang or kill a worker."""

import os
import threading
from collections import deque
from collections.abc import Sequence
from concurrent.futures import Future

import msgspec

from doctriage_shared.content import Content
from doctriage_shared.errors import DoctriageError, Unreadable
from doctriage_workers.readers import formats
from doctriage_workers.readers.process import Crashed, ReaderProcess
from doctriage_workers.readers.protocol import Request

MAX_PROCESSES = 8


class ReaderPool:
    """Up to one process a core, each started when first needed. Threads may share a pool.

    A file has `seconds` from when a process takes it, and more for each page that needs OCR.
    """

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._size = min(_cores(), MAX_PROCESSES)
        self._slots = threading.Semaphore(self._size)
        self._lock = threading.Lock()
        self._idle: list[ReaderProcess] = []
        self._busy: set[ReaderProcess] = set()
        self._closed = False

    def read_all(self, files: Sequence[tuple[bytes, str]]) -> list[Content | Unreadable]:
        """Each file's content, or why it has none. A file is its bytes and its format."""
        results: list[Future[Content | Unreadable]] = [Future() for _ in files]
        waiting = deque(zip(files, results, strict=True))
        try:
            # Daemons, unlike an executor's threads, do not keep a program from ending at Ctrl-C.
            for _ in range(min(sum(formats.is_risky(*file) for file in files), self._size) - 1):
                threading.Thread(target=self._work, args=[waiting], daemon=True).start()
            self._work(waiting)
            return [result.result() for result in results]
        finally:
            waiting.clear()

    def render(
        self, data: bytes, format: str, pages: Sequence[int], turns: Sequence[float] = ()
    ) -> list[bytes]:
        """A JPEG for each index into Content.pages. Raises Unreadable.

        `turns` holds the `turn` of every page of the content. With it, a page that was scanned
        askew or sideways is drawn upright, as its boxes are measured.
        """
        wanted = [(page, turns[page] if page < len(turns) else 0.0) for page in pages]
        if not wanted:
            return []
        return msgspec.msgpack.decode(self._ask(Request(data, format, wanted)), type=list[bytes])

    def close(self) -> None:
        """End every process. Calls in progress raise DoctriageError, which blames no file."""
        with self._lock:
            self._closed = True
            idle, self._idle = self._idle, []
            for process in self._busy:
                process.kill()
        for process in idle:
            process.close()

    def _work(self, waiting: deque[tuple[tuple[bytes, str], Future[Content | Unreadable]]]) -> None:
        while True:
            try:
                file, result = waiting.popleft()
            except IndexError:
                return
            try:
                result.set_result(self._read(file))
            except Exception as error:
                result.set_exception(error)

    def _read(self, file: tuple[bytes, str]) -> Content | Unreadable:
        try:
            if not formats.is_risky(*file):
                return formats.read(*file)
            return msgspec.msgpack.decode(self._ask(Request(*file)), type=Content)
        except Unreadable as error:
            return error

    def _ask(self, request: Request) -> msgspec.Raw:
        with self._slots:
            try:
                return self._ask_once(request, fresh=False)
            except Crashed:
                # The process may have died of an earlier file, or by another hand.
                return self._ask_once(request, fresh=True)

    def _ask_once(self, request: Request, fresh: bool) -> msgspec.Raw:
        with self._lock:
            self._check_open()
            process = self._idle.pop() if self._idle and not fresh else ReaderProcess()
            self._busy.add(process)
        try:
            return process.ask(request, self._seconds)
        except Crashed:
            self._check_open()
            raise
        finally:
            with self._lock:
                self._busy.remove(process)
                kept = process.is_ready and not self._closed and len(self._idle) < self._size
                if kept:
                    self._idle.append(process)
            if not kept:
                process.close()

    def _check_open(self) -> None:
        if self._closed:
            raise DoctriageError("reading was stopped")


def _cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
