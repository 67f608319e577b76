"""A document that is being read, and what is already known of it."""

from collections.abc import Callable, Hashable
from typing import TypeVar

from msgspec.structs import replace

from doctriage_shared.content import Content
from doctriage_shared.places import Places
from doctriage_shared.tasks.record import RecordTask
from doctriage_workers.extractors.layout.notes import Note
from doctriage_workers.extractors.layout.sheet import Sheet

T = TypeVar("T")

_MOST_FINDINGS = 32


class Document:
    def __init__(self, task: RecordTask, content: Content, note: Note | None = None) -> None:
        self.task = task
        # A copy, or all of a refit's gold would hold on to its lines and words at once.
        self.content = replace(content)
        self.places = Places(self.content, task.spec.locale)
        self._note = {} if note is None else note
        self._sheet: Sheet | None = None

    @property
    def sheet(self) -> Sheet:
        if self._sheet is None:
            self._sheet = Sheet(self.content, self.places.conventions)
        return self._sheet

    def noted(self, about: Hashable, find: Callable[[], T]) -> T:
        """What `find` gives. All that it depends on, beyond the task and the page, is in `about`.

        That is what keeps one fold's gold out of another fold's answers.
        """
        found: T | None = self._note.get(about)
        if found is None:
            if len(self._note) >= _MOST_FINDINGS:
                self._note.clear()
            found = self._note[about] = find()
        return found
