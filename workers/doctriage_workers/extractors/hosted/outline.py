"""A long text's lines, told apart into rows and the headings that give them their meaning."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import Literal, NamedTuple, TypeAlias

MAX_LINE_CHARS = 1_000
MAX_HEADING_CHARS = 240
TOP_LINES = 15
RECENT_HEADINGS = 12
LOOK_BACK_LINES = 5_000

_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_CELL = re.compile(r"[^\s|]+(?: [^\s|]+)*")
_WORD = re.compile(r"[^\s|;]+")
_DIGITS = re.compile(r"\d+")
_BREAKS = (re.compile(r".*(?:[.!?]\s|[。！？])", re.DOTALL), re.compile(r".*\s", re.DOTALL))


Role: TypeAlias = Literal["blank", "row", "columns", "heading", "prose"]


class Entry(NamedTuple):
    """A line, or a piece of a very long one. `cells` counts its columns, or else its words."""

    start: int
    end: int
    chars: int
    cells: int
    role: Role


def printed_chars(text: str) -> int:
    """Its length without the spaces that line up columns, which cost hardly any tokens."""
    return len(" ".join(text.split()))


class Outline:
    """The entries cover the text exactly."""

    def __init__(self, text: str) -> None:
        self._text = text
        self.entries = list(_entries(text))

    def headings_before(self, first: int) -> str:
        """The latest heading of each sort, from just before an entry and from the very top."""
        back = range(first - 1, max(first - LOOK_BACK_LINES, 0) - 1, -1)
        top = [n for n in range(min(first, 4 * TOP_LINES)) if self.entries[n].cells][:TOP_LINES]
        latest: dict[str, int] = {}
        for number in filter(self._is_heading, back):
            latest.setdefault(self._sort(number), number)
            if len(latest) == RECENT_HEADINGS:
                break
        columns = islice((n for n in back if self.entries[n].role == "columns"), 1)
        kept = (n for n in top if self._is_heading(n) and self._sort(n) not in latest)
        return "\n".join(map(self._line, sorted({*kept, *columns, *latest.values()})))

    def _is_heading(self, number: int) -> bool:
        return self.entries[number].role in ("heading", "columns")

    def _sort(self, number: int) -> str:
        """Alike for "Unit 7" and "Unit 12", so that the later one supersedes the earlier."""
        words = _DIGITS.sub("0", self._line(number)).split()
        return f"{words[0]} {min(len(words), 3)}"

    def _line(self, number: int) -> str:
        entry = self.entries[number]
        return self._text[entry.start : entry.end].rstrip()


def _entries(text: str) -> Iterator[Entry]:
    """A row is about as wide as most lines with figures."""
    spans = list(_spans(text))
    lines = [text[start:end] for start, end in spans]
    figures = [bool(_DIGITS.search(line)) for line in lines]
    widths, in_columns = _widths(lines, figures)
    common = Counter(n for n, has in zip(widths, figures, strict=True) if has and n > 1)
    usual = common.most_common(1)[0][0] if common else 0
    for number, width in enumerate(widths):
        chars = printed_chars(lines[number])
        is_wide = width > 1 and 3 * width > 2 * usual
        # Without figures, only the first of a run of like lines names the columns.
        follows = in_columns and number and widths[number - 1] == width and not figures[number - 1]
        role: Role = "columns" if is_wide else "heading" if width else "blank"
        if is_wide and (figures[number] or follows):
            role = "row"
        elif chars > MAX_HEADING_CHARS:
            role = "prose"
        yield Entry(*spans[number], chars, width, role)


def _widths(lines: list[str], figures: list[bool]) -> tuple[list[int], bool]:
    """Each line's cells, or its words in a text that shows no column gaps."""
    cells = [len(_CELL.findall(line)) for line in lines]
    gapped = sum(has and count > 1 for count, has in zip(cells, figures, strict=True))
    if 3 * gapped >= sum(figures):
        return cells, True
    return [len(_WORD.findall(line)) for line in lines], False


def _spans(text: str) -> Iterator[tuple[int, int]]:
    for line in _LINE.finditer(text):
        start, end = line.span()
        while end - start > MAX_LINE_CHARS:
            earliest, latest = start + MAX_LINE_CHARS // 4, start + MAX_LINE_CHARS
            breaks = (pattern.match(text, earliest, latest) for pattern in _BREAKS)
            cut = next((found.end() for found in breaks if found), latest)
            yield start, cut
            start = cut
        yield start, end
