"""Lines that look like a table's rows, but that no row of the answer stands on."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from doctriage_router.evidence.page import words_of
from doctriage_shared.content import Line

SHORTFALLS = (0.0, 0.1, 0.25, 0.5, 1.0, 2.0)
"""Steps in the number of lines left over for each row."""

_FEWEST_UNREAD = 5
_COMMON = 0.8
_RARE = 0.05
_LONGEST_ROW = 400
_FIGURE = re.compile(r"(?<![^\s|])[^\s|\d]*\d[^\s|]*")
_AMOUNT = re.compile(r"\D{0,4}[\d.,']*[.,]\d\d\D{0,4}")
_COUNT = re.compile(r"-?[\d.,]+")
_WORDED = re.compile(r"[^\W\d_]{4}")


class Shape(NamedTuple):
    """A letter for each of a line's last figures: an amount, a count or something else."""

    ending: str
    worded: bool
    figures: int


def left_over(rows: Sequence[Line], free: Sequence[Line]) -> list[Line]:
    """The `free` lines like those of the rows. With no rows, any run of like lines of figures."""
    if not rows:
        return _unread(free)
    lead, count = Counter(map(_lead, rows)).most_common(1)[0]
    labelled = lead.isalpha() and count >= max(3, _COMMON * len(rows))
    shapes = [shape for shape in map(_shape, rows) if shape.figures > 1 or labelled]
    tally = Counter(shape[:2] for shape in shapes)
    usual = {kind for kind, count in tally.items() if count >= _RARE * len(rows)}
    fewest = min((shape.figures for shape in shapes), default=0)
    lines = (line for line in free if not labelled or _lead(line) == lead) if usual else ()
    return [line for line in lines if (own := _shape(line))[:2] in usual and own.figures >= fewest]


def shortfall(rows: int, left: int) -> int:
    """How many of the steps a table's left-over lines reach. A stray line or two is the first."""
    return sum(left > step * (rows + _FEWEST_UNREAD * 4) for step in SHORTFALLS)


def _unread(free: Sequence[Line]) -> list[Line]:
    alike: dict[str, list[Line]] = {}
    for line in free:
        if (shape := _shape(line)).figures > 1:
            alike.setdefault(shape.ending, []).append(line)
    most = max(alike.values(), key=len, default=[])
    return most if len(most) >= _FEWEST_UNREAD else []


def _lead(line: Line) -> str:
    return next(iter(words_of(line.text[:40])), "")


def _shape(line: Line) -> Shape:
    text = line.text[-_LONGEST_ROW:]
    figures = _FIGURE.findall(text)
    ending = "".join(
        "a" if _AMOUNT.fullmatch(figure) else "c" if _COUNT.fullmatch(figure) else "x"
        for figure in figures[-3:]
    )
    return Shape(ending, bool(_WORDED.search(text)), len(figures))
