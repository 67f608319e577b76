"""What the router is told about a document, and the steps that it can choose."""

from typing import TypeAlias

from msgspec import Struct

from doctriage_shared.content import Content
from doctriage_shared.records import Data, Extraction, Features, Level, Path, Reason, Rung
from doctriage_shared.tasks.task import Task


class Known(Struct, frozen=True):
    """All that is known about one document.

    `extractions` are those that still stand, by extractor name. A `sampled` document belongs to
    the random sample and is always reviewed; one that `climbs` is given to every rung.
    """

    task: Task
    ladder: tuple[Rung, ...]
    content: Content
    features: Features
    extractions: dict[str, Extraction]
    sampled: bool = False
    climbs: bool = False


class Extract(Struct, frozen=True):
    """Ask this extractor, showing it the gold documents with these ids."""

    extractor: str
    examples: tuple[str, ...] = ()


class Doubt(Struct, frozen=True):
    """One cell's chance of being right, and other values that were offered for it."""

    path: Path
    p_right: float
    rivals: tuple[object, ...] = ()


class Outcome(Struct, frozen=True, kw_only=True):
    """The answer to export or to correct. Without a classifier it has no level and no chance.

    `sender` and `key` identify who it is from and the task's unique key, where they are known.
    """

    data: Data
    level: Level | None = None
    p_easy: float | None = None
    reasons: tuple[Reason, ...] = ()
    doubts: tuple[Doubt, ...] = ()
    sender: str | None = None
    key: str | None = None


class Accept(Outcome, frozen=True, kw_only=True):
    pass


class Review(Outcome, frozen=True, kw_only=True):
    """An `audit` would have been accepted, had it not been drawn for the sample."""

    audit: bool = False


Step: TypeAlias = Extract | Accept | Review
