"""The records that pass between the packages and into the store."""

from typing import Annotated, Any, Literal, TypeAlias

from msgspec import Meta, Struct

from doctriage_shared.content import Content

Data: TypeAlias = dict[str, Any]
Path: TypeAlias = tuple[str | int, ...]
"""A place in some data, such as `("lines", 2, "amount")`."""

Level: TypeAlias = Literal["easy", "medium", "hard"]
State: TypeAlias = Literal["accepted", "review", "reviewed", "failed", "pending"]


class Feature(Struct, frozen=True, array_like=True):
    """One of a page's features: whether it has it, how much (0 to 1), and lines that show it."""

    present: bool
    grade: float
    lines: tuple[int, ...] = ()


Features: TypeAlias = dict[str, Feature]


class Reason(Struct, frozen=True, omit_defaults=True):
    """A sentence for a clerk. `code` names its kind for programs; `path` is its cell."""

    code: str
    text: str
    path: Path = ()


class Answer(Struct, frozen=True):
    """Data typed by its task. A value that has a problem is kept as it was written."""

    data: Data
    problems: tuple[Reason, ...] = ()


class Rung(Struct, frozen=True):
    """One extractor of a ladder, and what it can do.

    `version` changes with its prompt template. A `paid` one is asked only where it can matter; a
    `hosted` one sends the document away and waits. One that `learns` is rebuilt from gold at each
    refit. One that `takes_examples` can be shown similar gold.
    """

    name: str
    version: str = "1"
    paid: bool = False
    hosted: bool = False
    learns: bool = False
    takes_examples: bool = False
    server: str = ""

    @property
    def recipient(self) -> str:
        """Who gets a document. The same model name on another server is someone else."""
        return f"{self.name} at {self.server}"


class Confidence(Struct, frozen=True):
    """An extractor's own chances: that each of its spans is right, and that it missed one."""

    spans: tuple[float, ...]
    missed: float


class Extraction(Struct, frozen=True, omit_defaults=True):
    """One extractor's typed answer. An answer with `problems` is never accepted as it stands.

    `version` is the rung's, `model_version` the published model whose lessons it used, and
    `examples` the ids of the gold documents that it was shown.
    """

    extractor: str
    data: Data
    problems: tuple[Reason, ...] = ()
    version: str = "1"
    model_version: int = 0
    examples: tuple[str, ...] = ()
    tokens_in: int = 0
    tokens_out: int = 0
    cost: float = 0.0
    confidence: Confidence | None = None


class Policy(Struct, frozen=True):
    """How a task's documents are routed, and what is promised of those accepted."""

    name: Literal["evidence", "paper"] = "evidence"
    max_error: Annotated[float, Meta(gt=0, lt=1)] = 0.05
    confidence: Annotated[float, Meta(gt=0, lt=1)] = 0.90
    audit: Annotated[float, Meta(gt=0, le=1)] = 0.05


class Example(Struct, frozen=True):
    """A document with gold, as the trainer gets it.

    `extractions` are by extractor name, out of sample, and may lack rungs that were never asked.
    `turn` is the document's place in the random sample, or None outside it. `gold` is None for a
    sampled document that reviewers skipped or rejected, which counts as wrong. A `group` stays
    within one fold.
    """

    id: str
    content: Content
    features: Features
    extractions: dict[str, Extraction]
    gold: Data | None
    group: str | None = None
    turn: int | None = None


class Standing(Struct, frozen=True):
    """What the store knows, at this moment, of a document's sender and unique key.

    `accepted` counts the sender's documents accepted unseen. `right` and `wrong` count its
    latest reviewed ones by whether the draft was Easy. `confirmed` is their gold, newest first,
    without tables. `repeats` names other documents with the same unique key.
    """

    accepted: int = 0
    right: int = 0
    wrong: int = 0
    confirmed: tuple[Data, ...] = ()
    repeats: tuple[str, ...] = ()
