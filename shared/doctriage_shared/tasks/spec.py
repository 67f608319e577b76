"""A task file, as it is written and stored."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, field

Share = Annotated[float, Meta(ge=0, le=1)]
ClassName = Annotated[str, Meta(pattern=r"\S", max_length=100)]


class _Strict(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    pass


class FieldRule(_Strict, frozen=True):
    """How one field is judged. `tolerance` is the largest difference between equal numbers."""

    match: Literal["auto", "exact", "equal", "similar"] = "auto"
    tolerance: Annotated[float, Meta(ge=0, le=1e15)] = 0.0
    critical: bool | None = None
    weight: Annotated[float, Meta(ge=0, le=1e6)] = 1.0


class Thresholds(_Strict, frozen=True):
    """A score from `easy` up is Easy; one below `hard` is Hard."""

    easy: Share = 0.85
    hard: Share = 0.70


class MergePolicy(_Strict, frozen=True):
    """What a merge does where reviewers differ. `label` also picks among a cell's rival values."""

    unmatched: Literal["vote", "keep", "drop"] = "vote"
    fragment: Literal["vote", "longer", "shorter"] = "vote"
    label: Literal["vote", "random"] = "vote"
    target: Literal["vote", "random"] = "vote"
    seed: int = 0


class ReviewRule(_Strict, frozen=True):
    """`reviewers` people see `share` of the reviewed documents; one person sees the rest."""

    reviewers: Annotated[int, Meta(ge=1, le=50)] = 1
    share: Share = 1.0
    hide_draft: bool = False
    merge: Literal["default", "vote", "thesis"] | MergePolicy = "default"


class Wording(_Strict, frozen=True):
    """A class of span as one language puts it."""

    name: ClassName
    group: str = ""
    definition: str = ""
    example: str = ""


class SpanClass(Wording, frozen=True):
    """Data always has the class's `name`; its names in other `languages` are read too."""

    languages: dict[str, Wording] = field(default_factory=dict)


class SpanRule(_Strict, frozen=True):
    classes: Annotated[tuple[ClassName | SpanClass, ...], Meta(min_length=1, max_length=200)]
    targets: bool = False


class TaskSpec(_Strict, frozen=True):
    """A record task has a `schema`, a span task has `spans`.

    Fields are named by their path without row numbers, as in `lines.amount`. `sender` is the field
    that says who a document is from, and `guarded` values must not change for a sender.
    """

    name: Annotated[str, Meta(pattern=r"^\w[\w .-]{0,99}\Z")]
    description: str = ""
    locale: str | None = None
    schema: dict[str, Any] | None = None
    spans: SpanRule | None = None
    fields: dict[str, FieldRule] = field(default_factory=dict)
    thresholds: Thresholds = Thresholds()
    sums: tuple[str, ...] = ()
    unique: tuple[str, ...] = ()
    sender: str | None = None
    guarded: tuple[str, ...] = ()
    review: ReviewRule = ReviewRule()
