"""A span: a fragment of the text, its class, and the fragment that it is aimed at."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from doctriage_shared.jsonfiles import whole_characters
from doctriage_shared.records import Data

_SHOWN = 60


class Fragment(NamedTuple):
    """`text[start:end]`, in code points."""

    start: int
    end: int

    @property
    def length(self) -> int:
        return self.end - self.start

    def overlaps(self, other: "Fragment") -> bool:
        return self.start < other.end and other.start < self.end

    def jaccard(self, other: "Fragment") -> float:
        shared = min(self.end, other.end) - max(self.start, other.start)
        return shared / (self.length + other.length - shared) if shared > 0 else 0.0

    def of(self, text: str) -> str:
        return text[self.start : self.end]


class Span(NamedTuple):
    fragment: Fragment
    label: str
    target: Fragment | None = None

    def agrees(self, other: "Span") -> bool:
        """The scoring rule: fragments overlap, the class is the same, and targets overlap."""
        return (
            self.label == other.label
            and self.fragment.overlaps(other.fragment)
            and same_target(self.target, other.target)
        )


def same_target(a: Fragment | None, b: Fragment | None) -> bool:
    return a.overlaps(b) if a and b else a == b


def spans_of(data: Data) -> list[Span]:
    """The spans of typed data."""
    return [
        Span(
            Fragment(span["start"], span["end"]),
            span["label"],
            Fragment(target["start"], target["end"]) if (target := span.get("target")) else None,
        )
        for span in data.get("spans", ())
    ]


def in_order(spans: Iterable[Span]) -> list[Span]:
    """Each span once, in the order of the text."""
    return sorted(set(spans), key=lambda span: (span.fragment, span.label, span.target or ()))


def data_of(spans: Iterable[Span]) -> Data:
    return {
        "spans": [
            {"start": fragment.start, "end": fragment.end, "label": label}
            | ({"target": target._asdict()} if target else {})
            for fragment, label, target in in_order(spans)
        ]
    }


def overlapping(left: Sequence[Fragment], right: Sequence[Fragment]) -> Iterator[tuple[int, int]]:
    """The (left, right) numbers of every two fragments that overlap, found in one sweep."""
    starts = sorted(
        (fragment, side, number)
        for side, fragments in enumerate((left, right))
        for number, fragment in enumerate(fragments)
    )
    begun: list[list[tuple[int, int]]] = [[], []]
    for (start, end), side, number in starts:
        begun[1 - side] = [other for other in begun[1 - side] if other[0] > start]
        for _, other in begun[1 - side]:
            yield (other, number) if side else (number, other)
        begun[side].append((end, number))


def runs(fragments: Sequence[Fragment]) -> list[list[int]]:
    """The fragments' numbers, grouped so that overlapping ones stay together, in text order."""
    groups: list[list[int]] = []
    reached = 0
    for number in sorted(range(len(fragments)), key=fragments.__getitem__):
        if fragments[number].start >= reached:
            groups.append([])
        groups[-1].append(number)
        reached = max(reached, fragments[number].end)
    return groups


def show_quote(quote: str) -> str:
    """A quotation for a sentence."""
    short = " ".join(whole_characters(quote[:_SHOWN]).split())
    return f'"{short}…"' if len(quote) > _SHOWN else f'"{short}"'
