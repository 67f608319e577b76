"""A tagger's figures by stage, and the cutoffs at which it does best."""

from collections.abc import Iterable, Sequence
from functools import cache
from itertools import product, starmap
from typing import NamedTuple

from msgspec import Struct

from doctriage_shared.scoring.score import Counts
from doctriage_shared.scoring.spans import pair_spans
from doctriage_shared.spans.span import Span
from doctriage_trainer.spans.card import Card, Cutoffs
from doctriage_trainer.spans.reading import Reading

_MARKS = (0.1, 0.15, 0.2, 0.25, 0.3, 0.4, 0.5, 0.6)
_KEEPS = (0.0, 0.1, 0.2, 0.3)
_LINKS = (0.3, 0.5, 0.7)


class Case(NamedTuple):
    """A text that the tagger has not seen, with the markups to judge it by."""

    reading: Reading
    markups: Sequence[Sequence[Span]]


class Stages(Struct, frozen=True):
    """F1 scores. `classing` and `linking` are given the true fragments; `triples` is not."""

    texts: int
    finding: float
    classing: float
    linking: float | None
    triples: float


def measure_stages(cases: Iterable[Case], card: Card) -> Stages:
    finding = classing = linking = triples = Counts()
    texts = 0
    for reading, markups in cases:
        texts += 1
        given = list(reading.spans(card.cutoffs))
        for wanted in markups:
            fragments = _only_fragments(wanted)
            classed = [span._replace(label=reading.label(span.fragment)) for span in fragments]
            linked = [
                span._replace(target=target)
                for span in fragments
                for target in reading.targets(span.fragment, card.cutoffs)
            ]
            finding += _count(_only_fragments(given), fragments)
            classing += _count(classed, list({span._replace(target=None) for span in wanted}))
            linking += _count(linked, list({span._replace(label="") for span in wanted}))
            triples += _count(given, wanted)
    return Stages(texts, finding.f1, classing.f1, linking.f1 if card.targets else None, triples.f1)


def best_cutoffs(cases: Sequence[Case], card: Card) -> tuple[float, Cutoffs]:
    """The best merit and its cutoffs. Merit is triple F1, half of a match counting by overlap."""

    @cache
    def credit(number: int, given: tuple[Span, ...]) -> Counts:
        return sum((_credit(given, wanted) for wanted in cases[number].markups), Counts())

    def merit(cutoffs: Cutoffs) -> float:
        answers = (tuple(case.reading.spans(cutoffs)) for case in cases)
        return sum(starmap(credit, enumerate(answers)), Counts()).f1

    grid = product(_MARKS, _KEEPS, _LINKS if card.targets else (Cutoffs().link,))
    merits = {cutoffs: merit(cutoffs) for cutoffs in starmap(Cutoffs, grid)}
    best = max(merits, key=merits.__getitem__)
    return merits[best], best


def _only_fragments(spans: Sequence[Span]) -> list[Span]:
    return list({Span(span.fragment, "") for span in spans})


def _count(given: Sequence[Span], wanted: Sequence[Span]) -> Counts:
    return Counts(len(pair_spans(given, wanted, Span.agrees)), len(given), len(wanted))


def _credit(given: Sequence[Span], wanted: Sequence[Span]) -> Counts:
    pairs = pair_spans(given, wanted, Span.agrees)
    overlap = sum(given[a].fragment.jaccard(wanted[b].fragment) for a, b in pairs)
    return Counts((len(pairs) + overlap) / 2, len(given), len(wanted))
