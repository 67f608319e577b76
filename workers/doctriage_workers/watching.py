"""A watched folder: each file is taken once, when it is whole. Files are never moved or changed."""

import contextlib
import hashlib
import os
import signal
import socket
import sys
import time
from pathlib import Path

from sqlalchemy import select

from doctriage_shared.chunks import chunks
from doctriage_shared.errors import UsageError
from doctriage_shared.sources import files_under, sources_in_file
from doctriage_shared.store import intake
from doctriage_shared.store.sql import insert_if_absent
from doctriage_shared.store.store import Store
from doctriage_shared.store.tables import taken_files
from doctriage_workers.clock import Periodic
from doctriage_workers.runtime import Runtime

SCAN_SECONDS = 1.0
QUIET_SECONDS = 2.0
UNFINISHED_SECONDS = 300.0
LISTING_SHARE = 0.1
"""Files are never removed, so the folder grows. Listing it takes at most this share of a core."""

_TEMPORARY = {".tmp", ".part", ".partial", ".crdownload", ".download", ".filepart"}
_ENDINGS = {
    ".pdf": b"%%EOF",
    ".png": b"IEND",
    ".jpg": b"\xff\xd9",
    ".jpeg": b"\xff\xd9",
    ".docx": b"PK\x05\x06",
    ".xlsx": b"PK\x05\x06",
}
_TAIL_BYTES = 4096
_AT_ONCE = 500


class Watcher:
    def __init__(self, folder: Path, task_id: int) -> None:
        if not folder.is_dir():
            raise UsageError(f"{folder} is not a folder")
        self._folder = folder.resolve()
        self._task_id = task_id
        self._seen: dict[Path, tuple[tuple[int, int], float]] = {}
        self._taken: dict[Path, tuple[int, int]] = {}
        self._rests_until = 0.0

    @property
    def job(self) -> Periodic:
        name = f"watch {socket.gethostname()} {self._task_id} {str(self._folder)!a}"
        return Periodic(name, SCAN_SECONDS, self._scan_if_rested)

    def _scan_if_rested(self, runtime: Runtime) -> None:
        if time.monotonic() >= self._rests_until:
            self.scan(runtime)

    def scan(self, runtime: Runtime) -> None:
        now, began, present = time.monotonic(), time.thread_time(), {}
        for path in files_under(self._folder):
            with contextlib.suppress(OSError):
                status = path.stat()
                mark = status.st_size, status.st_mtime_ns
                before = self._seen.get(path)
                present[path] = before if before and before[0] == mark else (mark, now)
        self._seen = present
        self._taken = {path: mark for path, mark in self._taken.items() if path in present}
        ready = {
            path: mark
            for path, (mark, since) in present.items()
            if self._taken.get(path) != mark and _is_whole(path, now - since)
        }
        self._rests_until = now + (time.thread_time() - began) / LISTING_SHARE
        for batch in chunks(ready.items(), _AT_ONCE):
            self._take(runtime.store, {_digest(*file): file[0] for file in batch})
            self._taken.update(batch)

    def _take(self, store: Store, files: dict[str, Path]) -> None:
        before = select(taken_files.c.mark).filter_by(task_id=self._task_id)
        with store.read() as connection:
            taken = set(connection.execute(before.where(taken_files.c.mark.in_(files))).scalars())
        new = {mark: path for mark, path in files.items() if mark not in taken}
        names = {mark: path.relative_to(self._folder).as_posix() for mark, path in new.items()}
        sources = (each for mark in new for each in sources_in_file(new[mark], names[mark]))
        entered = intake.enter(store, store.row(self._task_id), sources)
        refused = {each.name for each in entered if each.problem}
        with store.write() as connection:
            for mark in (mark for mark in new if names[mark] not in refused):
                insert_if_absent(connection, taken_files, task_id=self._task_id, mark=mark)


def _digest(path: Path, mark: tuple[int, int]) -> str:
    return hashlib.sha256(ascii((str(path), mark)).encode()).hexdigest()[:32]


def _is_whole(path: Path, quiet: float) -> bool:
    """A file that looks unfinished is taken in the end, so that it fails where it can be seen."""
    if quiet < QUIET_SECONDS or path.suffix.lower() in _TEMPORARY or not path.is_file():
        return False
    try:
        with path.open("rb") as file:
            if _is_open_for_writing(file.fileno()):
                return False
            file.seek(max(file.seek(0, os.SEEK_END) - _TAIL_BYTES, 0))
            tail = file.read()
    except OSError:
        tail = b""
    ends_well = bool(tail) and _ENDINGS.get(path.suffix.lower(), b"") in tail
    return ends_well or quiet > UNFINISHED_SECONDS


def _is_open_for_writing(descriptor: int) -> bool:
    """Linux refuses a read lease on a file that has a writer. It tells only the file's owner."""
    if sys.platform != "linux":
        return False
    import fcntl

    try:
        # A writer that arrives during the lease raises a signal, which must be a harmless one.
        fcntl.fcntl(descriptor, fcntl.F_SETSIG, signal.SIGURG)
        fcntl.fcntl(descriptor, fcntl.F_SETLEASE, fcntl.F_RDLCK)
        fcntl.fcntl(descriptor, fcntl.F_SETLEASE, fcntl.F_UNLCK)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False
