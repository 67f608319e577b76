"""What was found in each gold document: a refit learns several times from mostly the same ones."""

from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

import msgspec

from doctriage_shared.tasks.task import Task
from doctriage_workers.extractors.extractor import Solved

T = TypeVar("T")


class Notes(Generic[T]):
    def __init__(self, most: int) -> None:
        self._most = most
        self._kept: dict[Hashable, T] = {}

    def on(self, task: Task, solved: Solved, about: Hashable, find: Callable[[], T]) -> T:
        content, gold = solved.content, msgspec.json.encode(solved.gold)
        key = task.version, hash(content.text), len(content.boxes), hash(gold), about
        found = self._kept.get(key)
        if found is None:
            if len(self._kept) > self._most:
                self._kept.clear()
            found = self._kept[key] = find()
        return found
