"""What was found in gold documents, kept briefly: each fold and each refit reads them again."""

import time
from collections import OrderedDict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from threading import Lock, Timer
from typing import Any, TypeAlias

from doctriage_shared.content import Content
from doctriage_shared.tasks.task import Task
from doctriage_workers.extractors.extractor import Solved
from doctriage_workers.lessons import effort, within_effort

Note: TypeAlias = dict[Hashable, Any]
"""What was found in one document, by what was looked for."""

KEPT_SECONDS = 300.0
"""So soon after the last refit that used it, nothing is left of a deleted document."""

MOST_EFFORT = 6_000_000
"""Notes take about 25 bytes for each unit of effort."""

# Each fold leaves out other documents, and so reaches further back. All must fit at once.
_SHARE_OF_ONE_FOLD = 0.75


@dataclass(slots=True)
class _Kept:
    effort: int
    until: float = 0.0
    note: Note = field(default_factory=dict)


class Notes:
    def __init__(self, seconds: float = KEPT_SECONDS, most_effort: int = MOST_EFFORT) -> None:
        self._seconds, self._most_effort = seconds, most_effort
        self._kept: OrderedDict[int, _Kept] = OrderedDict()
        self._effort = 0
        self._lock = Lock()
        self._timer: Timer | None = None

    def on(self, task: Task, content: Content) -> Note:
        """A document's note. Unless the document is kept, so is nothing that is written there."""
        kept = self._kept.get(_key(task, content)) if self._kept else None
        return kept.note if kept else {}

    def keep(self, task: Task, solved: Sequence[Solved]) -> None:
        """Keeps notes on these documents from now on: on the newest, if all are too many."""
        newest = within_effort(solved[::-1], int(_SHARE_OF_ONE_FOLD * self._most_effort), 0)
        with self._lock:
            until = time.monotonic() + self._seconds
            for content, _ in reversed(newest):
                if (key := _key(task, content)) not in self._kept:
                    self._kept[key] = _Kept(effort(content))
                    self._effort += effort(content)
                self._kept[key].until = until
                self._kept.move_to_end(key)
            self._forget()

    def _forget(self) -> None:
        """Drops what is too old or too much, and comes back when the oldest of the rest is due."""
        if self._timer:
            self._timer.cancel()
        while self._kept:
            left = next(iter(self._kept.values())).until - time.monotonic()
            if left > 0 and self._effort <= self._most_effort:
                self._timer = Timer(left, self._on_time)
                self._timer.daemon = True
                self._timer.start()
                return
            self._effort -= self._kept.popitem(last=False)[1].effort

    def _on_time(self) -> None:
        with self._lock:
            self._forget()


def _key(task: Task, content: Content) -> int:
    return hash((task.version, content.text, content.pages, content.boxes))
