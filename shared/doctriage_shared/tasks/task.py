"""The one interface behind which record tasks and span tasks differ."""

import hashlib
from abc import ABC, abstractmethod
from functools import cached_property
from typing import Any

import msgspec

from doctriage_shared.content import Content
from doctriage_shared.records import Answer, Data
from doctriage_shared.scoring.score import Score
from doctriage_shared.tasks.schema import Cell
from doctriage_shared.tasks.spec import ReviewRule, TaskSpec


class Task(ABC):
    def __init__(self, spec: TaskSpec) -> None:
        self.spec = spec
        self.name = spec.name

    @cached_property
    def version(self) -> str:
        """Changes with anything that changes what is asked or how it is judged."""
        judged = msgspec.structs.replace(self.spec, review=ReviewRule())
        return hashlib.sha256(msgspec.json.encode(judged, order="sorted")).hexdigest()[:12]

    @property
    @abstractmethod
    def answer_schema(self) -> dict[str, Any]:
        """The JSON Schema of what a model is asked for, with no `$ref` in it."""

    @abstractmethod
    def empty(self) -> Data:
        """The answer that says nothing."""

    @abstractmethod
    def typed(self, raw: Any, content: Content | None = None) -> Answer:
        """Anything a model or a reviewer gave, in the task's shape, with its problems."""

    @abstractmethod
    def cells(self, data: Data) -> list[Cell]:
        """The parts of typed data that are each right or wrong, empty ones included."""

    @abstractmethod
    def score(self, answer: Data, gold: Data) -> Score:
        """Judge typed data against typed gold."""
