"""Answers that a model gave earlier, from a file of `{"id", "data"}` lines."""

import threading
from pathlib import Path
from typing import Any

from doctriage_shared.corpus import ids_of, read_labelled
from doctriage_shared.errors import Blocked, UsageError
from doctriage_shared.records import Reason, Rung
from doctriage_shared.tasks.task import Task
from doctriage_workers.extractors.extractor import Extractor, Job, Reply
from doctriage_workers.extractors.replies import parse_reply


class RecordedExtractor(Extractor):
    """Stands in for a paid model, so the router asks it only where it would pay."""

    def __init__(self, file: str) -> None:
        self._path = Path(file).expanduser().resolve()
        self.rung = Rung(f"recorded:{self._path}", paid=True)
        self._lock = threading.Lock()
        self._read_at: tuple[int, int] | None = None
        self._by_id: dict[str, Any] = {}

    def check(self, task: Task) -> None:
        self._answers()

    def extract(self, job: Job) -> Reply:
        try:
            answers = self._answers()
        except UsageError as error:
            raise Blocked(str(error)) from None
        for key in (*job.names, *(ids_of(name)[-1] for name in job.names)):
            if (data := answers.get(key)) is not None:
                return parse_reply(data) if isinstance(data, str) else Reply(data)
        return Reply({}, (Reason("no_answer", f"{self._path.name} has no answer for it"),))

    def _answers(self) -> dict[str, Any]:
        """Read again when the file changes, as a worker can outlive it."""
        try:
            status = self._path.stat()
        except OSError as error:
            raise UsageError(f"cannot read {self._path}: {error.strerror}") from None
        with self._lock:
            if self._read_at != (stamp := (status.st_mtime_ns, status.st_size)):
                self._by_id, self._read_at = _read_answers(self._path), stamp
            return self._by_id


def _read_answers(path: Path) -> dict[str, Any]:
    answers: dict[str, Any] = {}
    for row in read_labelled(path):
        if row.id in answers and answers[row.id] != row.data:
            raise UsageError(f"{path} has two answers for {row.id}: keep one")
        answers[row.id] = row.data
    return answers
