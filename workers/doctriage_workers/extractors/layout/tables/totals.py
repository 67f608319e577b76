"""Whether the rows that were read add up to the totals that are printed among them."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate, groupby, product
from typing import NamedTuple

from doctriage_shared.values import find_numbers
from doctriage_shared.values.numbers import show_number
from doctriage_workers.extractors.layout.tables.arithmetic import billing_of
from doctriage_workers.extractors.layout.tables.cells import Row, number_in
from doctriage_workers.extractors.layout.tables.values import Flat
from doctriage_workers.extractors.layout.tables.wanted import Wanted

_NOT_ADDED = frozenset({"price", "percent", "balance", "year", "position", "number", "limit"})
_MOST_FIGURES = 16


class Total(NamedTuple):
    """A line that sums up, `after` so many rows. `stated` has its figures by field.

    One that `adjusts` may be a tax or a discount that lies between the rows' sum and a total.
    """

    row: Row
    after: int
    stated: Mapping[str, str]
    adjusts: bool = True


class Tally(NamedTuple):
    """The rows up to `confirmed` are borne out by totals."""

    confirmed: int
    faults: list[str]


class _Sums:
    """One field's running sum in hundredths, and its values where a total may have begun."""

    def __init__(self, values: Sequence[object]) -> None:
        cents = (100 * v if isinstance(v, int | float) else 0 for v in values)
        self.before = [0, *map(round, accumulate(cents))]
        self.is_whole = not any(cents % 100 for cents in self.before)
        self.starts: set[int] = set()
        self.may_start_at(0)

    def reach(self, count: int, figure: float) -> bool:
        reached, cents = self.before[count], round(100 * figure)
        return bool(figure) and (reached - cents in self.starts or reached + cents in self.starts)

    def may_start_at(self, count: int) -> None:
        # Rows rounded one by one may miss their total by a cent or two.
        self.starts.update(range(self.before[count] - 2, self.before[count] + 3))


def tally(
    totals: Sequence[Total],
    flats: Sequence[Flat],
    starts: Sequence[int],
    wanted: Wanted,
    decimal: str | None,
) -> Tally:
    """`starts` are the numbers of the rows that begin a group or a page."""
    names = [
        target.name
        for target in wanted.targets.values()
        if target.expects == "number" and not target.concepts & _NOT_ADDED
    ]
    sums = {name: _Sums([flat.get(name) for flat in flats]) for name in names}
    sums = {name: each for name, each in sums.items() if any(each.before)}
    amount = billing_of(wanted).amount
    waiting = list(reversed(starts))
    blocks: list[tuple[list[Total], set[str], int]] = []
    last = 0
    for count, group in groupby((t for t in totals if t.after), key=lambda total: total.after):
        block = list(group)
        while waiting and waiting[-1] < count:
            start = waiting.pop()
            for each in sums.values():
                each.may_start_at(start)
        met = {name for name, each in sums.items() if _is_met(each, block, decimal)}
        if any(amount in total.stated for total in block) and amount in sums.keys() - met:
            # A sum of quantities is small, and meets a tax rate or the like by chance.
            met = {name for name in met if not sums[name].is_whole}
        nil = {n for t in block for n, text in t.stated.items() if number_in(text, decimal) == 0}
        nil = {n for n in nil & sums.keys() if sums[n].before[count] in sums[n].starts}
        blocks.append((block, met | nil if met else met, last))
        for each in sums.values():
            each.may_start_at(count)
        last = count
    confirmed = max((block[0].after for block, met, _ in blocks if met), default=0)
    return Tally(confirmed, list(_faults(blocks, sums, decimal)))


def _is_met(sums: _Sums, block: Sequence[Total], decimal: str | None) -> bool:
    """By a figure of the block, or by one before or after a tax or a discount that it shows."""
    count = block[0].after
    lines = [
        [
            (value, total.adjusts)
            for each in find_numbers(total.row.text, decimal)
            for value in each.readings
        ]
        for total in block[:_MOST_FIGURES]
    ]
    figures = [figure for line in lines for figure in line]
    if any(sums.reach(count, figure) for figure, _ in figures):
        return True
    # Several taxes may come before the one total.
    lasts = [value for line in lines for value, adjusts in line[-1:] if adjusts]
    del figures[_MOST_FIGURES if len(block) > 1 else 0 :]
    adjustments = [value for value, adjusts in figures if adjusts] + list(accumulate(lasts))[1:]
    return any(
        sums.reach(count, a + b) or sums.reach(count, a - b)
        for (a, _), b in product(figures, adjustments)
        if abs(a) > abs(b)
    )


def _faults(
    blocks: Sequence[tuple[list[Total], set[str], int]],
    sums: Mapping[str, _Sums],
    decimal: str | None,
) -> Iterator[str]:
    met_in = Counter(name for _, met, _ in blocks for name in met)
    for block, met, last in blocks:
        count = block[0].after
        stated = {
            name: figure
            for total in reversed(block)
            for name, text in total.stated.items()
            if name in sums and (figure := number_in(text, decimal)) is not None
        }
        for name in (name for name in sums if name not in met):
            added = (sums[name].before[count] - sums[name].before[last]) / 100
            is_usual = 2 * met_in[name] > len(blocks)
            figure = stated.get(name)
            if (figure or added) and (
                (figure is not None and (not met or is_usual)) or (is_usual and not met)
            ):
                printed = "the total" if figure is None else show_number(figure)
                line, rows = block[0].row.line.number + 1, f"rows {last + 1} to {count}"
                yield f"{rows} add up to {show_number(added)}, not {printed} (line {line})"
                break
