"""The one interface behind which record tasks and span tasks differ."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Self

import msgspec

from doctriage_shared.content import Content
from doctriage_shared.merging.opinions import Merged, Opinion, latest
from doctriage_shared.records import Answer, Data
from doctriage_shared.scoring.score import Score
from doctriage_shared.tasks.schema import Cell, Field
from doctriage_shared.tasks.spec import ReviewRule, TaskSpec

# Merging and agreement are imported where they are used, as most commands need neither.
if TYPE_CHECKING:
    from doctriage_shared.agreement.codings import Codings
    from doctriage_shared.merging.loss import Matching


class Task(ABC):
    fields: dict[str, Field]
    """What cells and verdicts are named after: a record's leaves, or the classes of span."""

    may_be_empty: ClassVar[bool]
    """Whether an answer that says nothing can be right. If not, it goes to review."""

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
    def as_asked(self, data: Data, content: Content) -> Data:
        """Typed data in the shape of `answer_schema`, to show a model as an example."""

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
    def header(self, data: Data) -> Data:
        """Typed data without its tables or spans."""

    def answered_by(self, old: "Task") -> bool:
        """Whether gold made under `old` still answers this task in full."""
        return type(old) is type(self) and self._keeps_gold_of(old)

    @abstractmethod
    def _keeps_gold_of(self, old: Self) -> bool: ...

    @abstractmethod
    def score(self, answer: Data, gold: Data) -> Score:
        """Judge typed data against typed gold."""

    @abstractmethod
    def match(self, x: Data, y: Data) -> "Matching":
        """Two typed answers paired at the least Markup Matching Loss."""

    @abstractmethod
    def codings(self, answers: Sequence[Data], content: Content) -> "Codings":
        """The units on which these typed answers agree or differ: tokens, or cells."""

    def merge(
        self, reviews: Sequence[Opinion], content: Content, skills: bytes | None = None
    ) -> Merged:
        """One gold from typed reviews, by the task's policy. `skills` is from `learn_reviewers`."""
        reviews = latest(reviews)
        if all(review.data == reviews[0].data for review in reviews):
            return Merged(reviews[0].data if reviews else self.empty())
        return self._merge(reviews, content, skills)

    def learn_reviewers(
        self, documents: Sequence[tuple[Content, Sequence[Opinion]]]
    ) -> bytes | None:
        """How each reviewer errs, as JSON, learned without gold. None where it has no use."""
        each = ((content, latest(reviews)) for content, reviews in documents)
        shared = [(content, reviews) for content, reviews in each if len(reviews) > 1]
        skills = self._learn(shared) if shared and self.spec.review.merge == "default" else None
        return None if skills is None else msgspec.json.encode(skills)

    @abstractmethod
    def _merge(self, reviews: Sequence[Opinion], content: Content, skills: bytes | None) -> Merged:
        """Merge reviews that differ, one from each reviewer."""

    @abstractmethod
    def _learn(self, documents: Sequence[tuple[Content, Sequence[Opinion]]]) -> Any:
        """The skills, from documents that each have several reviews; None if they are too few."""
