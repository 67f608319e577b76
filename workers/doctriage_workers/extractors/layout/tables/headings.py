"""The lines that head a table's columns, or that label the values on the line below."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from doctriage_workers.extractors.layout.tables.cells import TYPED, Cell, Row, joined, overlap
from doctriage_workers.extractors.layout.tables.terms import is_known
from doctriage_workers.extractors.layout.tables.wanted import LIKELY, SURE, Wanted

ALIGNED = 1.6
"""How far apart two edges may be, in points, and still line up."""

_MOST_LINES = 6
_MOST_TIERS = 4
_LONGEST = 60
_YEAR = re.compile(r"(?:19|20)\d\d")
_NUMBERED = re.compile(r" (?!(?:19|20)\d\d$)\S*\d$")
_LABELLED = re.compile(r": *\S")


class Band(NamedTuple):
    """`rows[start:end]` is one heading."""

    start: int
    end: int


def find_bands(rows: list[Row], wanted: Wanted) -> Iterator[Band]:
    begun: dict[str, Counter[str]] = defaultdict(Counter)
    for row in rows:
        if len(row.cells) > 1 and row.cells[0].shape in ("text", "mixed"):
            begun[row.cells[0].text][row.text] += 1
    seen: set[str] = set()
    at = floor = 0
    while at < len(rows):
        row = rows[at]
        if len(row.cells) < 2 or not _is_wordy(row):
            at += 1
            continue
        is_likely = row.text in seen or _heads(rows, at, begun[row.cells[0].text], wanted)
        band = _widened(rows, at, floor, wanted) if is_likely else None
        if band and (row.text in seen or not _interrupts(rows, band)):
            seen.add(row.text)
            yield band
            at = floor = band.end
        else:
            at += 1


def _interrupts(rows: list[Row], band: Band) -> bool:
    """Whether these words are only a title inside a table, or the rest of a record."""
    if band.end == len(rows):
        return True
    lines, below = rows[band.start : band.end], rows[band.end]
    cells = [cell for line in lines for cell in line.cells]
    words = sum(len(cell.text.split()) for cell in cells)
    if min(words, 1.5 * len(cells)) < 0.7 * len(below.cells):
        return True
    is_prose = any(cell.text[0].islower() for cell in cells) or len(cells) < len(below.cells) - 1
    return is_prose and _is_inside_table(rows, band.start, below)


def _is_wordy(row: Row) -> bool:
    codes = 0
    for cell in row.cells:
        if cell.shape == "date" or (cell.shape == "number" and not _YEAR.fullmatch(cell.text)):
            return False
        if len(cell.text) > _LONGEST or _LABELLED.search(cell.text):
            return False
        if _NUMBERED.search(cell.text) and len(row.cells) < 4:
            return False
        codes += cell.shape in ("code", "mixed")
    colons = sum(cell.text.endswith(":") for cell in row.cells)
    return 2 * codes <= len(row.cells) and colons in (0, len(row.cells))


def _recognised(row: Row, wanted: Wanted) -> list[bool]:
    return [is_known(cell.text) or wanted.best(cell.text) >= LIKELY for cell in row.cells]


def _heads(rows: list[Row], at: int, begun: Counter[str], wanted: Wanted) -> bool:
    """`begun` counts the lines that begin as this one does. Labels recur, and values vary."""
    row = rows[at]
    known = _recognised(row, wanted)
    times = begun[row.text]
    recurs = times > 1 and times >= 0.8 * begun.total()
    is_plain = len(known) > 2 and all(known)
    if len(known) <= 6 and not is_plain:
        beside = (rows[near] for near in (at - 1, at + 1) if 0 <= near < len(rows))
        if (len(begun) > 2 and 2 * times < begun.total()) or (
            known[0] and any(_is_pair(each, row, wanted) for each in beside)
        ):
            return False
    if len(known) % 2 == 0 and all(known[::2]) and sum(known[1::2]) < (2 if len(known) < 6 else 1):
        # "Make  Ford  Model  Transit" is labels and values in turn.
        next_is_label = any(
            wanted.best(each.cells[0].text) >= SURE for each in rows[at + 1 : at + 2]
        )
        varies = len(begun) > 2 or (not all(known) and len(begun) > 1)
        if varies or (next_is_label and not (all(known) and recurs)):
            return False
        if not (all(known) or recurs):
            return _tops_figures(rows, at)
    if sum(known) >= 2 and (2 * sum(known) >= len(known) or sum(known) >= 4):
        return True
    is_named = any(wanted.best(cell.text) >= 0.7 for cell in row.cells)
    return (recurs and is_named and all(c.shape == "text" for c in row.cells)) or _tops_figures(
        rows, at
    )


def _is_pair(row: Row, near: Row, wanted: Wanted) -> bool:
    """Whether a line next to another is a field's label and then its value."""
    touches = abs(row.line.number - near.line.number) == 1 and len(row.cells) in (2, 4, 6)
    if not touches or abs(row.cells[0].left - near.cells[0].left) > ALIGNED:
        return False
    known = _recognised(row, wanted)
    is_other = (
        not wanted.scores(row.cells[0].text).keys() & wanted.scores(near.cells[0].text).keys()
    )
    is_as_long = 0 <= len(row.cells) - len(near.cells) < 2
    return all(known[::2]) and not any(known[1::2]) and is_other and is_as_long


def _tops_figures(rows: list[Row], at: int) -> bool:
    """Whether words that mean nothing to us stand where a heading would."""
    row = rows[at]
    after = [each for each in rows[at + 1 : at + 4] if len(each.cells) > 1][:2]
    below = next((each for each in after if not _is_wordy(each)), None)
    if below is None or len(below.cells) < 0.6 * len(row.cells) or len(below.cells) < 2:
        return False
    if any(cell.shape != "text" for cell in row.cells) or any(":" in c.text for c in below.cells):
        return False
    if len(row.cells) == 2 and (len(below.cells) > 2 or _shapes(after[0]) != _shapes(after[-1])):
        return False
    figures = [cell for cell in below.cells[1:] if cell.shape in TYPED]
    return bool(figures) and not _is_inside_table(rows, at, below)


def _is_inside_table(rows: list[Row], at: int, below: Row) -> bool:
    """Whether a line lies between two like rows, as the rest of a record does."""
    for above in range(at - 1, max(at - 4, -1), -1):
        if not rows[above + 1].follows(rows[above]):
            break
        if _lines_up(rows[above], below):
            return True
    return False


def _shapes(row: Row) -> list[bool]:
    return [cell.shape in TYPED for cell in row.cells]


def _lines_up(a: Row, b: Row) -> bool:
    figures = [cell for cell in a.cells if cell.shape in TYPED]
    others = [cell for cell in b.cells if cell.shape in TYPED]
    met = sum(any(overlap(cell, other) > 0 for other in others) for cell in figures)
    return met > 0 and 2 * met >= max(len(figures), len(others))


def _widened(rows: list[Row], at: int, floor: int, wanted: Wanted) -> Band:
    """The heading with the lines above and below that its words wrap onto."""
    start, end = at, at + 1
    sample = next((row for row in rows[end : end + _MOST_LINES] if not _is_wordy(row)), None)
    while end < len(rows) and end - start < _MOST_LINES and rows[end].follows(rows[end - 1]):
        # On a card, values lie between one line of labels and the next.
        is_between = end + 1 < len(rows) and _lies_between(
            rows[at], rows[end], rows[end + 1], wanted
        )
        if is_between or not _is_part(rows[end], rows[at], sample, wanted):
            break
        end += 1
    while start > floor and end - start < _MOST_LINES and rows[start].follows(rows[start - 1]):
        above = rows[start - 1]
        apart = (
            start - 1 == 0 or above.gap_after(rows[start - 2]) > rows[start].gap_after(above) + 1
        )
        if not _is_part(above, rows[at], sample if apart else None, wanted):
            break
        start -= 1
    return Band(start, end)


def _lies_between(above: Row, row: Row, below: Row, wanted: Wanted) -> bool:
    if (
        not _is_wordy(below)
        or len(below.cells) < 2
        or not all(c.text[0].isupper() for c in row.cells)
    ):
        return False
    known, labels = _recognised(row, wanted), _recognised(below, wanted)
    is_unlike = 2 * sum(known) <= len(known) or (len(known) == 1 and len(below.cells) <= 4)
    return is_unlike and any(labels) and (2 * sum(labels) > len(labels) or not any(known))


def _is_part(row: Row, core: Row, sample: Row | None, wanted: Wanted) -> bool:
    """`sample` is a line of values. Words above its figures can only be a heading's."""
    if not _is_wordy(row) or any(_NUMBERED.search(cell.text) for cell in row.cells):
        return False
    first = row.cells[0]
    if len(row.cells) == 1 and first.left < core.cells[0].right:
        is_wrapped = (
            first.text[0] == "("
            or first.text[0].islower()
            or wanted.best(f"{core.cells[0].text} {first.text}")
            > max(SURE, wanted.best(core.cells[0].text))
        )
        return is_wrapped and first.right < core.cells[1].left
    known = _recognised(row, wanted)
    if 2 * sum(known) > len(known) or all(cell.text[0] == "(" for cell in row.cells):
        return True
    if sample is None or len(sample.cells) < 0.6 * len(core.cells):
        return False
    figures = [cell for cell in sample.cells if cell.shape in ("number", "date")]
    over = [cell for cell in row.cells if any(overlap(cell, each) > 0 for each in figures)]
    spanning = any(sum(overlap(cell, each) > 0 for each in core.cells) > 2 for cell in row.cells)
    return bool(over) and not spanning and all(cell.shape == "text" for cell in row.cells)


def may_be_tiers(lines: Sequence[Row], wanted: Wanted) -> bool:
    """Whether each line of a heading could name the columns of one line of a record."""
    if not 1 < len(lines) <= _MOST_TIERS:
        return False
    is_wide = len(lines[0].cells) >= max(2, *(0.7 * len(line.cells) for line in lines))
    return is_wide and all(any(_recognised(line, wanted)) for line in lines)


def column_heads(lines: Sequence[Row], sample: Sequence[Row], wanted: Wanted) -> list[Cell]:
    """One cell for each column, with all its heading's words, from the left."""
    tiers = [
        [part for cell in line.cells for part in _parted(line, cell, sample, wanted)]
        for line in lines
    ]
    widest = max(range(len(tiers)), key=lambda tier: (len(tiers[tier]), tier))
    columns = [[(widest, cell)] for cell in tiers[widest]]
    for tier, cells in enumerate(tiers):
        for cell in cells if tier != widest else ():
            under = [column for column in columns if overlap(column[0][1], cell) > 0]
            if len(under) > 1 and tier > widest:
                under = [max(under, key=lambda column: overlap(column[0][1], cell))]
            for column in under:
                # Words over several columns name them all, and widen none.
                own = column[0][1] if len(under) > 1 else cell
                column.append((tier, own._replace(text=cell.text)))
            if not under:
                columns.append([(tier, cell)])
    return sorted(map(_head, columns), key=lambda cell: cell.left)


def _head(column: list[tuple[int, Cell]]) -> Cell:
    cells = [cell for _, cell in sorted(column)]
    text = re.sub(r"(?<=\w)-\n(?=[a-z])", "", "\n".join(cell.text for cell in cells))
    return Cell(text, min(c.left for c in cells), max(c.right for c in cells), "text")


def _parted(line: Row, cell: Cell, sample: Sequence[Row], wanted: Wanted) -> list[Cell]:
    """Headings that only a space divides, parted where the values below them are."""
    if " " not in cell.text or " / " in cell.text or not sample or wanted.best(cell.text) >= SURE:
        return [cell]
    words = line.words(cell)
    parts, start = [], 0
    for cut in range(1, len(words)):
        left, right = joined(words[start:cut]), joined(words[cut:])
        known = is_known(left.text) and is_known(right.text)
        known &= wanted.best(cell.text) < max(
            wanted.best(left.text), wanted.best(right.text), 0.1
        ) - 0.3 or not wanted.best(cell.text)
        is_named = is_known(left.text) and wanted.best(right.text) >= SURE
        votes = sum(_divides(row, left, right, known, is_named) for row in sample)
        if votes > 0.7 * len(sample):
            parts.append(left)
            start = cut
    return [*parts, joined(words[start:])]


def _divides(row: Row, left: Cell, right: Cell, known: bool, is_named: bool) -> bool:
    under_left = [cell for cell in row.cells if overlap(cell, left) > 0]
    under_right = [cell for cell in row.cells if overlap(cell, right) > 0]
    if not under_right:
        return False
    first = under_right[0]
    if first not in under_left:
        return bool(under_left) or is_named
    words = row.words(first) if known and first.shape not in TYPED else []
    return any(
        (a.shape in TYPED and abs(b.left - right.left) < ALIGNED)
        or (a.shape == b.shape == "number" and abs(a.right - left.right) < ALIGNED)
        for a, b in pairwise(words)
    )
