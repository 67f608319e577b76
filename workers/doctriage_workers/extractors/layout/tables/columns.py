"""Where a table's columns lie on one page, and which column each cell is in."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import NamedTuple

from doctriage_workers.extractors.layout.tables.cells import TYPED, Cell, Row, joined, overlap
from doctriage_workers.extractors.layout.tables.headings import ALIGNED

_FARTHEST = 400.0
_LONGEST_RUN = 300


class Placed(NamedTuple):
    """A row's cells by column. It `spans` if some text runs across columns, as a sentence does."""

    row: Row
    cells: dict[str, Cell]
    spans: bool


@dataclass(slots=True)
class _Track:
    """Values that stand below one another."""

    cell: Cell
    count: int = 1


class Columns:
    """Columns are keyed "0", "1"... by heading, and "1+" for one without a heading after "1"."""

    def __init__(self, heads: Sequence[Cell], sample: Sequence[Row]) -> None:
        self._lay([(str(at), head, None) for at, head in enumerate(heads)])
        lines = [[part for cell in row.cells for part in self._parts(row, cell)] for row in sample]
        tracks = _tracks(sorted(lines, key=lambda cells: -_agreement(cells, heads)))
        self._is_ragged = _is_ragged(heads, sample)
        if not self._is_ragged:
            self._lay(_paired(heads, tracks, len(sample)))

    def _lay(self, columns: Sequence[tuple[str, Cell, Cell | None]]) -> None:
        self.keys = [key for key, _, _ in columns]
        self._values = [values for _, _, values in columns]
        self.lefts = [min(head.left, (values or head).left) for _, head, values in columns]
        self.rights = [max(head.right, (values or head).right) for _, head, values in columns]
        for at in range(1, len(columns)):
            # Where a heading reaches over its neighbour's values, the values win.
            if self.lefts[at] < self.rights[at - 1]:
                values = self._values[at]
                edge = min(values.left, self.rights[at - 1]) if values else self.rights[at - 1]
                self.lefts[at] = self.rights[at - 1] = max(edge, self.lefts[at - 1])
                self.rights[at] = max(self.rights[at], self.lefts[at])

    def place(self, row: Row) -> Placed:
        if self._is_ragged and len(row.cells) == len(self.keys):
            return Placed(row, dict(zip(self.keys, row.cells, strict=True)), False)
        cells: dict[str, Cell] = {}
        spans = False
        for cell in row.cells:
            first = bisect_right(self.rights, cell.left)
            if bisect_left(self.lefts, cell.right) == first + 1 and self.keys[first] not in cells:
                cells[self.keys[first]] = cell
                continue
            for part in self._parts(row, cell):
                under = self._under(part)
                if len(under) > 1:
                    met = [at for at in under if (v := self._values[at]) and overlap(v, part) > 0]
                    under = range(met[0], met[-1] + 1) if met else under
                spans |= len(under) > 1 and part.shape not in TYPED
                if (at := self._column(part, under)) is not None:
                    key = self.keys[at]
                    cells[key] = joined([cells[key], part]) if key in cells else part
        return Placed(row, cells, spans)

    def room(self, key: str) -> float:
        """Where the column after this one begins."""
        after = self.keys.index(key) + 1
        return self.lefts[after] if after < len(self.keys) else self.rights[-1]

    def _under(self, cell: Cell) -> range:
        return range(bisect_right(self.rights, cell.left), bisect_left(self.lefts, cell.right))

    def _column(self, cell: Cell, under: range) -> int | None:
        if len(under) > 1 and cell.shape not in TYPED:
            return under[0]
        near = under or [at for at in (under.start - 1, under.start) if 0 <= at < len(self.keys)]
        if not under and len(near) == 2 and cell.shape == "number" and not self._values[near[0]]:
            # Figures are set to the right, whatever their heading does.
            return near[0]
        shared = {
            at: min(cell.right, self.rights[at]) - max(cell.left, self.lefts[at]) for at in near
        }
        best = max(shared, key=shared.__getitem__)
        return best if shared[best] > -_FARTHEST else None

    def _parts(self, row: Row, cell: Cell) -> list[Cell]:
        """Values so close that only a space divides them, parted. A sentence stays whole."""
        crossed = len(self._under(cell))
        is_sentence = len(row.cells) < 3 and crossed > 2 and not cell.text[-1].isdigit()
        if crossed < 2 or is_sentence or len(cell.text) > _LONGEST_RUN:
            return [cell]
        groups = groupby(row.words(cell), lambda word: self._column(word, self._under(word)))
        parts = [(at, joined(list(words))) for at, words in groups]
        whole = len(parts) > 1 and all(
            at is not None
            and (
                abs(right.left - self.lefts[at]) < ALIGNED
                or abs(right.left - (self._values[at] or cell).left)
                < ALIGNED
                < right.left - cell.left
                or (right.shape in TYPED and abs(right.right - self.rights[at]) < ALIGNED)
                or (right.shape in TYPED and left.shape in TYPED)
                or (left.shape in TYPED and cell.shape == "mixed" and left is parts[0][1])
            )
            for (_, left), (at, right) in pairwise(parts)
        )
        return [part for _, part in parts] if whole else [cell]


def _is_ragged(heads: Sequence[Cell], sample: Sequence[Row]) -> bool:
    """Whether typed lines have a cell for each heading, and gaps that take no heed of columns."""
    if len(heads) < 3 or not sample or sample[0].line.boxes or sample[0].in_grid:
        return False
    if any(len(row.cells) != len(heads) for row in sample):
        return False
    pairs = [pair for row in sample for pair in zip(heads[1:], row.cells[1:], strict=True)]
    gaps = {b.left - a.right for row in sample for a, b in pairwise(row.cells)}
    return len(gaps) == 1 and any(overlap(head, cell) <= 0 for head, cell in pairs)


def _agreement(cells: Sequence[Cell], heads: Sequence[Cell]) -> float:
    """More for a line with a cell in every column, and less for one with too many."""
    return min(len(cells), len(heads)) - 0.5 * max(len(cells) - len(heads), 0)


def _tracks(lines: Sequence[Sequence[Cell]]) -> list[_Track]:
    tracks: list[_Track] = []
    for cells in lines:
        lefts = [track.cell.left for track in tracks]
        rights = [track.cell.right for track in tracks]
        under = [range(bisect_right(rights, c.left), bisect_left(lefts, c.right)) for c in cells]
        if any(len(each) > 1 for each in under):
            continue
        for cell, each in zip(cells, under, strict=True):
            if not each:
                tracks.append(_Track(cell))
                continue
            track = tracks[each[0]]
            track.count += 1
            if cell.left < track.cell.left or cell.right > track.cell.right:
                track.cell = _union(track.cell, cell)
        tracks.sort(key=lambda track: track.cell.left)
    return tracks


def _union(a: Cell, b: Cell) -> Cell:
    return Cell(a.text, min(a.left, b.left), max(a.right, b.right), a.shape)


def _paired(
    heads: Sequence[Cell], tracks: Sequence[_Track], lines: int
) -> list[tuple[str, Cell, Cell | None]]:
    """Each heading with its values, and the well-filled tracks that have no heading."""
    owner = _aligned(heads, tracks)
    values = {head: tracks[track].cell for track, head in owner.items()}
    unnamed = []
    for at, track in enumerate(tracks):
        if at in owner:
            continue
        over = [head for head in values if overlap(heads[head], track.cell) > 0]
        pair = (values[over[0]], track.cell) if over else ()
        if pair and any(c.shape == "text" and len(c.text) <= 5 for c in pair):
            values[over[0]] = _union(*pair)  # A unit or a currency beside its figure.
        elif 2 * track.count >= lines:
            unnamed.append(track.cell)
    columns: list[tuple[str, Cell, Cell | None]] = [
        (str(at), head, values.get(at)) for at, head in enumerate(heads)
    ]
    columns += [("", cell, cell) for cell in unnamed]
    columns.sort(key=lambda column: (column[2] or column[1]).left)
    key = ""
    for at, (own, head, cell) in enumerate(columns):
        key = own or f"{key}+"
        columns[at] = (key, head, cell)
    return columns


def _aligned(heads: Sequence[Cell], tracks: Sequence[_Track]) -> dict[int, int]:
    """The heading of each track: the best pairing that keeps both in order."""
    rights = [head.right for head in heads]
    lefts = [head.left for head in heads]
    # For each last heading used: the best gain so far, and its pairs.
    best: dict[int, tuple[float, dict[int, int]]] = {-1: (0.0, {})}
    for at, track in enumerate(tracks):
        first, end = bisect_right(rights, track.cell.left), bisect_left(lefts, track.cell.right)
        found = {}
        for head in range(max(first - 1, 0), min(end + 1, len(heads))):
            gain = _gain(heads[head], track.cell) * min(track.count, 3) ** 0.5
            before, pairs = max((v for last, v in best.items() if last < head), key=lambda v: v[0])
            if gain > 0 and before + gain > best.get(head, (0.0,))[0]:
                found[head] = (before + gain, pairs | {at: head})
        best |= found
    return max(best.values(), key=lambda each: each[0])[1]


def _gain(head: Cell, values: Cell) -> float:
    shared = overlap(head, values)
    if shared > 0:
        edges = (head.left - values.left, head.right - values.right)
        in_line = min(abs(edges[0]), abs(edges[1]), abs(sum(edges)) / 2) < 2 * ALIGNED
        return 1 + 0.3 * in_line + 0.2 * shared / (head.right - head.left)
    # Figures are mostly set to the right of their column, and words to the left.
    usual = (values.left > head.left) == (values.shape == "number")
    return (0.8 if usual else 0.55) * (1 + shared / _FARTHEST)
