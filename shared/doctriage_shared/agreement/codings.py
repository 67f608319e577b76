"""Several answers for one document as units, each with the value that each answer gives it."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from typing import TypeAlias

from doctriage_shared.merging.records import camps, lined_cells
from doctriage_shared.records import Data
from doctriage_shared.scoring.score import Counts
from doctriage_shared.scoring.values import canonical
from doctriage_shared.spans.span import Span
from doctriage_shared.spans.tokens import Tokens
from doctriage_shared.tasks.schema import Group

Codings: TypeAlias = Counter[tuple[str, tuple[Hashable, ...]]]
"""How many units of a field have these values, one from each answer. None is empty."""

UNMARKED = ""
"""The field that says whether a token is outside every span."""


def cell_codings(root: Group, answers: Sequence[Data]) -> Codings:
    """A unit is a cell that anyone filled. Values that scoring counts as the same are one value."""
    codings: Codings = Counter()
    for field, votes in lined_cells(root, dict(enumerate(answers))):
        values = {
            number: canonical(field, next(iter(camp.values())))
            for camp in camps(field, votes)
            for number in camp
        }
        codings[field.name, tuple(values[number] for number in range(len(answers)))] += 1
    return codings


def token_codings(classes: Sequence[str], markups: Sequence[list[Span]], text: str) -> Codings:
    """Each token is a unit of each class, which it is inside or not."""
    tokens = Tokens(text)
    inside: dict[str, dict[int, set[int]]] = {
        name: defaultdict(set) for name in (*classes, UNMARKED)
    }
    for number, markup in enumerate(markups):
        for fragment, label, _ in markup:
            for token in tokens.under(fragment):
                inside[label][token].add(number)
                inside[UNMARKED][token].add(number)
    codings: Codings = Counter()
    for name, marked in inside.items():
        for markers in marked.values():
            codings[name, tuple(n in markers or None for n in range(len(markups)))] += 1
        codings[name, (None,) * len(markups)] += len(tokens.words) - len(marked)
    return codings


def counts_by_field(codings: Codings, given: int, wanted: int) -> dict[str, Counts]:
    """One answer's units judged against another's."""
    counts: dict[str, Counts] = defaultdict(Counts)
    for (field, values), units in codings.items():
        a, b = values[given] is not None, values[wanted] is not None
        if field != UNMARKED and (a or b):
            counts[field] += Counts(units * (values[given] == values[wanted]), units * a, units * b)
    return counts
