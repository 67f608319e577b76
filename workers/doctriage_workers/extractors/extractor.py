"""What every extractor is given, and what it gives back."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from msgspec import Struct

from doctriage_shared.content import Content
from doctriage_shared.records import Confidence, Data, Reason, Rung
from doctriage_shared.tasks.task import Task


class Call(Struct, frozen=True):
    """What one paid call returned. `fault` says why its text is not a whole answer."""

    text: str
    fault: Reason | None = None
    tokens_in: int = 0
    tokens_out: int = 0


class Solved(NamedTuple):
    """A document with its gold: an example to show a model, or something to learn from."""

    content: Content
    gold: Data


def _call_now(key: str, call: Callable[[], Call]) -> Call:
    return call()


class Job(Struct, frozen=True):
    """One document to extract.

    `lessons` is what this extractor's `learn` returned. `images(pages)` renders those pages of the
    original as JPEG. Every paid call goes through `pay(key, call)`, which records the attempt,
    counts its tokens, and returns the earlier result of the same `key` instead of paying again.
    """

    task: Task
    content: Content
    names: tuple[str, ...] = ()
    examples: tuple[Solved, ...] = ()
    lessons: bytes | None = None
    images: Callable[[Sequence[int]], list[bytes]] = lambda pages: []
    pay: Callable[[str, Callable[[], Call]], Call] = _call_now


class Reply(NamedTuple):
    """An answer as given, not yet typed. Any of `problems` keeps it from being accepted.

    One with a `confidence` has its spans in the order that typing leaves them in.
    """

    data: Any
    problems: tuple[Reason, ...] = ()
    confidence: Confidence | None = None


class Extractor(ABC):
    """One instance serves many threads. It declares what it can do in `rung`."""

    rung: Rung
    quick = True
    """Whether it takes only milliseconds a page and never waits, so that any thread may run it."""

    def check(self, task: Task) -> None:  # noqa: B027
        """Raise UsageError if this extractor cannot serve the task, or Blocked without its key."""

    @abstractmethod
    def extract(self, job: Job) -> Reply:
        """May raise Outage, Blocked or CallFailed."""

    def has_seen(self, content: Content) -> bool:
        """Whether it was trained on this document beforehand, which no refit can undo."""
        return False

    def learn(self, task: Task, solved: Sequence[Solved]) -> bytes | None:
        """Lessons as JSON, from gold in order of age, oldest first. Only if the rung `learns`."""
        return None
