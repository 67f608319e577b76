"""Paid answers on disk, so that a rerun costs nothing."""

import hashlib
import os
import tempfile
import threading
from collections.abc import Callable
from pathlib import Path

import msgspec

from doctriage_shared.errors import UsageError
from doctriage_workers.extractors.extractor import Call


class AnswerCache:
    """One file a call. Threads may share it, and two that want the same call pay once."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._locks: dict[str, threading.Lock] = {}

    def pay(self, key: str, call: Callable[[], Call]) -> Call:
        path = self._folder / f"{hashlib.sha256(key.encode()).hexdigest()}.json"
        with self._locks.setdefault(key, threading.Lock()):
            try:
                return msgspec.json.decode(path.read_bytes(), type=Call)
            except (OSError, msgspec.DecodeError):
                return self._call_and_keep(call, path)

    def _call_and_keep(self, call: Callable[[], Call], path: Path) -> Call:
        # The file is made first, so that nothing is paid for which could not be kept.
        try:
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            descriptor, name = tempfile.mkstemp(".part", dir=self._folder)
        except OSError as error:
            raise UsageError(f"cannot keep answers in {self._folder}: {error.strerror}") from None
        try:
            with os.fdopen(descriptor, "wb") as file:
                answer = call()
                file.write(msgspec.json.encode(answer))
            Path(name).replace(path)
        finally:
            Path(name).unlink(missing_ok=True)
        return answer
