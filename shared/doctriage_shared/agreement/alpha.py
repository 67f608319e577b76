"""Krippendorff's alpha for nominal values, with any number of reviewers for each unit."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable

from doctriage_shared.agreement.codings import Codings


class Coincidences:
    """Disagreement within units, and what chance would give, kept apart for each field."""

    def __init__(self) -> None:
        self._observed: dict[str, float] = defaultdict(float)
        self._values: dict[str, Counter[Hashable]] = defaultdict(Counter)

    def add(self, codings: Codings) -> None:
        """A unit that only one reviewer saw says nothing."""
        for (field, values), units in codings.items():
            if len(values) > 1:
                self._observed[field] += units * _disagreement(Counter(values).values())
                for value in values:
                    self._values[field][value] += units

    def alpha(self, field: str | None = None) -> float | None:
        """For one field, or for all together. None where only one value was ever given."""
        fields = list(self._values) if field is None else [field]
        expected = sum(_disagreement(self._values[name].values()) for name in fields)
        return 1 - sum(self._observed[name] for name in fields) / expected if expected else None


def _disagreement(counts: Iterable[int]) -> float:
    """The ordered pairs of unequal values, over one less than the number of values."""
    counts = list(counts)
    total = sum(counts)
    return (total**2 - sum(count**2 for count in counts)) / (total - 1) if total > 1 else 0.0
