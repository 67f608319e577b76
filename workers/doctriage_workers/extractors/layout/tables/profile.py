"""What a layout's rows look like, learned from the rows themselves."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from enum import IntEnum
from functools import cache
from typing import TypeAlias

from doctriage_workers.extractors.layout.tables.cells import TYPED, Shape
from doctriage_workers.extractors.layout.tables.columns import Placed
from doctriage_workers.extractors.layout.tables.sections import Layout, Section
from doctriage_workers.extractors.layout.tables.summaries import PAGE_NUMBER, sums_up
from doctriage_workers.extractors.layout.tables.wanted import LIKELY, Wanted

Pattern: TypeAlias = tuple[tuple[str, Shape], ...]

_USUAL = 0.8
_NEARLY_ALL = 0.85
_FIRST_ROWS = 12
_FAMILY = {"number": "figure", "code": "figure", "date": "date", "text": "words", "mixed": "words"}


class Fit(IntEnum):
    """How much a line looks like a row. A `FAINT` one has little but words and an amount."""

    NONE = 0
    FAINT = 1
    FAIR = 2
    FULL = 3


def pattern_of(placed: Placed) -> Pattern:
    return tuple([(key, cell.shape) for key, cell in placed.cells.items()])


class Profile:
    def __init__(self, layout: Layout, wanted: Wanted) -> None:
        self._wanted = wanted
        figures = {key for key, name in layout.names.items() if _names_a_number(name, wanted)}
        firsts = (_first_row(each, figures) for each in layout.sections if each.headed)
        seeds = [seed for seed, _ in Counter(filter(None, firsts)).most_common(_FIRST_ROWS)]
        patterns = Counter(
            pattern_of(placed)
            for section in layout.sections
            for placed in section.placed
            if len(placed.cells) > 1 and not sums_up(placed.row) and not self.is_detail(placed)
        )
        shapes: dict[str, Counter[Shape]] = defaultdict(Counter)
        rows = 0
        for pattern, count in patterns.items():
            if any(_alike(pattern, seed) for seed in seeds):
                rows += count
                for key, shape in pattern:
                    shapes[key][shape] += count
        keys = sorted(shapes, key=column_order)
        self.usual = [key for key in keys if shapes[key].total() >= _USUAL * rows]
        self.typed = {key for key in keys if _share(shapes[key], TYPED) >= _NEARLY_ALL}
        self.dates = {key for key in keys if _share(shapes[key], ["date"]) >= _NEARLY_ALL}
        self.numbers = [key for key in keys if _share(shapes[key], ["number"]) >= _NEARLY_ALL]
        self.lead = self.usual[0] if self.usual and self.usual[0] in self.typed - figures else None
        self.first = next(iter(layout.names))
        self.amounts = [key for key in self.numbers if key not in (self.lead, self.first)] or [
            key for key in self.numbers if key in figures
        ]
        self.fit = cache(self._fit)

    def is_detail(self, placed: Placed) -> bool:
        """Whether a line begins, between the columns, with the label of the figures on it."""
        key, cell = next(iter(placed.cells.items()))
        is_between = key[-1] == "+" and key[0] != "+" and cell.shape == "text"
        return is_between and _names_a_number(cell.text, self._wanted)

    def _fit(self, pattern: Pattern) -> Fit:
        cells = dict(pattern)
        clashes = {key for key, shape in pattern if self._clashes(key, shape)}
        sound = cells.keys() - clashes
        hits = len(sound.intersection(self.usual))
        figures = {key for key in sound & self.typed if cells[key] != "blank"}
        has_amount = not figures.isdisjoint(self.amounts)
        if not self.usual or len(sound) < 2:
            return Fit.NONE
        if len(clashes) > (hits >= 4):
            # One cell of another shape, such as "$500 deductible" among plain limits.
            is_whole = has_amount and len(clashes) == 1 and hits == len(self.usual) - 1
            return Fit.FAIR if is_whole and clashes <= {*self.usual[1:]} else Fit.NONE
        if self.typed.intersection(self.usual):
            if not figures:
                return Fit.NONE
        elif not has_amount and (self.usual[0] not in cells or hits < 0.7 * len(self.usual)):
            return Fit.NONE
        if hits == len(self.usual) and not clashes:
            return Fit.FULL
        if self.lead in figures and (has_amount or hits >= 0.5 * len(self.usual)):
            return Fit.FAIR
        if hits >= 0.65 * len(self.usual) and (
            has_amount or not self.amounts or (figures and self.usual[0] in sound)
        ):
            return Fit.FAIR
        return Fit.FAINT if figures and sound - self.typed and not clashes else Fit.NONE

    def _clashes(self, key: str, shape: Shape) -> bool:
        if shape == "blank" or key not in self.typed:
            return False
        return shape in ("text", "mixed") or (
            shape != "code" and (shape == "date") != (key in self.dates)
        )


def column_order(key: str) -> tuple[int, str]:
    digits = key.partition("/")[0].rstrip("+")
    return int(digits) if digits else -1, key


def _share(shapes: Counter[Shape], among: Iterable[str]) -> float:
    counts: dict[str, int] = {shape: count for shape, count in shapes.items() if shape != "blank"}
    return sum(counts.get(shape, 0) for shape in among) / max(sum(counts.values()), 1)


def _names_a_number(heading: str, wanted: Wanted) -> bool:
    scores = wanted.scores(heading)
    best = max(scores, key=scores.__getitem__, default="")
    return bool(best) and scores[best] >= LIKELY and wanted.targets[best].expects == "number"


def _first_row(section: Section, figures: set[str]) -> Pattern | None:
    """The pattern of the first line that can be a row, past titles and remarks."""
    lines = [
        placed
        for placed in section.placed[: 3 * _FIRST_ROWS]
        if len(placed.cells) > 1 and not PAGE_NUMBER.search(placed.row.line.text)
    ]
    end = next((at for at, placed in enumerate(lines) if at and sums_up(placed.row)), _FIRST_ROWS)
    lines = [placed for placed in lines[:end] if not sums_up(placed.row)] or lines[:1]
    widest = min(max((len(each.cells) for each in lines), default=0), len(section.columns.keys))
    full = [placed for placed in lines if len(placed.cells) >= 0.6 * widest]
    counted = (
        placed
        for placed in full
        if any(placed.cells[key].shape == "number" for key in figures & placed.cells.keys())
    )
    first = next(counted, full[0] if full else None)
    return pattern_of(first) if first else None


def _alike(pattern: Pattern, seed: Pattern) -> bool:
    shapes = dict(seed)
    shared = [(shape, shapes[key]) for key, shape in pattern if key in shapes]
    clashes = sum(
        _FAMILY[a] != _FAMILY[b] and {a, b} != {"code", "text"}
        for a, b in shared
        if "blank" not in (a, b)
    )
    has_figure = any(a in TYPED and b in TYPED for a, b in shared)
    needs_figure = any(shape in TYPED for shape in shapes.values()) and len(pattern) < len(seed)
    enough = len(shared) >= max(2, 0.55 * len(seed)) and (has_figure or not needs_figure)
    return enough and clashes <= 0.26 * len(shared)
