"""What a reader makes of a file: text, and where each word stands on the page."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

from msgspec import Struct

CHAR_WIDTH = 6.0
LINE_HEIGHT = 12.0

_WORD = re.compile(r"[^\s|]+")
_SEGMENT = re.compile(r"[^\s|]+(?:[^\S\t][^\s|]+)*")


class Box(Struct, frozen=True, array_like=True, gc=False):
    """`text[start:end]` is printed here, in points from the page's top left corner."""

    start: int
    end: int
    left: float
    top: float
    right: float
    bottom: float


class Page(Struct, frozen=True):
    """A page that begins at `text[start]`. `poor` text came from OCR or looks damaged.

    Its size and its boxes are those of the page once turned upright, `turn` degrees anticlockwise.
    It is `unread` if OCR could not make out much of it, as with a script that it lacks.
    """

    start: int
    width: float
    height: float
    poor: bool = False
    turn: float = 0.0
    unread: bool = False


class Piece(NamedTuple):
    """A word, or a run of words, with its offset in the text and its box."""

    text: str
    start: int
    left: float
    top: float
    right: float
    bottom: float

    @property
    def end(self) -> int:
        return self.start + len(self.text)


class Line(Struct, frozen=True, dict=True):
    """One line of the text. `number` and `page` count from 0."""

    number: int
    page: int
    start: int
    text: str
    boxes: tuple[Box, ...]

    @cached_property
    def words(self) -> list[Piece]:
        """Words with their printed boxes; plain text is measured as if typewritten."""
        if not self.boxes:
            return list(self._typewritten(_WORD))
        return [self._printed(box, box) for box in self.boxes]

    @cached_property
    def segments(self) -> list[Piece]:
        """Runs of words between column gaps: two or more spaces, a tab or a bar."""
        if not self.boxes:
            return list(self._typewritten(_SEGMENT))
        starts = [box.start - self.start for box in self.boxes]
        runs = (
            self.boxes[bisect_right(starts, run.start() - 1) : bisect_right(starts, run.end() - 1)]
            for run in _SEGMENT.finditer(self.text)
        )
        return [self._printed(run[0], run[-1]) for run in runs if run]

    def _printed(self, first: Box, last: Box) -> Piece:
        text = self.text[first.start - self.start : last.end - self.start]
        top, bottom = min(first.top, last.top), max(first.bottom, last.bottom)
        left, right = min(first.left, last.left), max(first.right, last.right)
        return Piece(text, first.start, left, top, right, bottom)

    def _typewritten(self, pattern: re.Pattern[str]) -> Iterator[Piece]:
        top = self.number * LINE_HEIGHT
        for found in pattern.finditer(self.text):
            left, right = found.start() * CHAR_WIDTH, found.end() * CHAR_WIDTH
            yield Piece(found[0], self.start + found.start(), left, top, right, top + LINE_HEIGHT)


class Content(Struct, frozen=True, dict=True, omit_defaults=True):
    """A document's text in reading order, one printed line to a line of `text`.

    Readers show a column gap as two or more spaces, and a grid (a spreadsheet, an HTML table) as
    `| a | b |` rows. Only printed formats have `pages` and `boxes`. `embedded` is data that the
    file states about itself, such as an e-invoice's XML, under the built-in invoice's field names.
    `candidate_targets` are the only names that its spans may be aimed at, if it came with any.
    """

    text: str
    pages: tuple[Page, ...] = ()
    boxes: tuple[Box, ...] = ()
    embedded: dict[str, Any] | None = None
    candidate_targets: tuple[str, ...] | None = None

    @cached_property
    def lines(self) -> list[Line]:
        page_starts = [page.start for page in self.pages]
        box_starts = [box.start for box in self.boxes]
        lines = []
        start = first = 0
        for number, text in enumerate(self.text.split("\n")):
            end = start + len(text)
            last = bisect_right(box_starts, end, first)
            page = max(bisect_right(page_starts, start) - 1, 0)
            lines.append(Line(number, page, start, text.rstrip("\r"), self.boxes[first:last]))
            start, first = end + 1, last
        return lines

    def line_at(self, offset: int) -> Line:
        return self.lines[bisect_right(self.lines, offset, key=lambda line: line.start) - 1]
