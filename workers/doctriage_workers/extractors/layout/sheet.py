"""A document as phrases that know their neighbours."""

import re
from collections.abc import Callable, Iterator
from typing import Any, TypeVar, TypeVarTuple

from doctriage_shared.content import Content, Line, Piece
from doctriage_shared.values import Conventions
from doctriage_workers.extractors.layout.glossary import terms_of

T = TypeVar("T")
About = TypeVarTuple("About")

HEAD = 60_000
TAIL = 20_000
"""Fields are looked for in this many characters at the start and at the end of a document."""

VALUE = re.compile(r"\d(?![\d.,]* ?%)")

_MARKUP = re.compile(r"(?:#{1,6} |[-*>•] |[*_:=\s])*")
_SAYS_SOMETHING = re.compile(r"[^\W_]|[$€£¥₹₽☐☑☒✓✔]")
_COLON = re.compile(r":|.[\s*]{0,80}:")
_MOST_IN_LINE = 40
_LONGEST_LABEL = 90
_ROWS_UP = 4
_FAR = 3.2
_APART = 0.95
_APART_OF_USUAL = 1.3
_GRID_COLUMN = 100.0


class Phrase:
    """Words between column gaps, without markup. `row` counts lines that say something.

    `terms` are what it says as a label. It `has_value` if it holds a figure other than a
    percentage, and `has_colon` if one follows, at once or after a gap. `over` and `under` are the
    phrases above and below, if they are lines of the same block.
    """

    def __init__(self, piece: Piece, line: Line, row: int) -> None:
        self.text, self.start, self.left, self.top, self.right, self.bottom = piece
        self.line = line
        self.row = row
        self.height = self.bottom - self.top
        # The "n" of "n/a" would pass for "No.".
        self.terms = terms_of("" if self.text in ("n/a", "N/A") else self.text[-_LONGEST_LABEL:])
        self.has_value = bool(VALUE.search(self.text))
        end = self.start - line.start + len(self.text)
        self.has_colon = bool(_COLON.match(line.text, end - 1))
        self.before: Phrase | None = None
        self.after: Phrase | None = None
        self.above: Phrase | None = None
        self.below: Phrase | None = None
        self.over: Phrase | None = None
        self.under: Phrase | None = None


class Sheet:
    def __init__(self, content: Content, conventions: Conventions) -> None:
        self.content = content
        self.conventions = conventions
        self.rows: list[list[Phrase]] = []
        for line in content.lines:
            if row := [Phrase(piece, line, len(self.rows)) for piece in _pieces(line, content)]:
                self._link(row)
                self.rows.append(row)
        self.phrases = [phrase for row in self.rows for phrase in row]
        self._join_blocks()
        self.first_page_rows = sum(row[0].line.page == 0 for row in self.rows)
        self._found: dict[tuple[object, ...], Any] = {}

    def found(self, find: Callable[["Sheet", *About], T], *about: *About) -> T:
        """What `find` makes of this sheet, or of something in it, worked out once."""
        key = (find, *about)
        if key not in self._found:
            self._found[key] = find(self, *about)
        result: T = self._found[key]
        return result

    def _join_blocks(self) -> None:
        pairs = [(phrase, phrase.above) for phrase in self.phrases if phrase.above]
        gaps = sorted(phrase.top - above.bottom for phrase, above in pairs)
        for phrase, above in pairs:
            usual = _APART_OF_USUAL * gaps[len(gaps) // 3]
            if phrase.top - above.bottom <= max(_APART * max(phrase.height, above.height), usual):
                phrase.over = above
                above.under = phrase if above.below is phrase else above.under

    def _link(self, row: list[Phrase]) -> None:
        for before, phrase in zip([None, *row], row, strict=False):
            if before:
                phrase.before, before.after = before, phrase
            phrase.above = self._above(phrase)
            if phrase.above and not phrase.above.below:
                phrase.above.below = phrase

    def _above(self, phrase: Phrase) -> Phrase | None:
        for row in reversed(self.rows[-_ROWS_UP:]):
            if row[0].line.page != phrase.line.page:
                break
            best, most = None, 0.0
            for other in row:
                if other.right > phrase.left and other.left < phrase.right:
                    shared = min(other.right, phrase.right) - max(other.left, phrase.left)
                    if shared > most:
                        best, most = other, shared
            if best:
                far = phrase.top - best.bottom > _FAR * max(phrase.height, best.height)
                return None if far else best
        return None


def _pieces(line: Line, content: Content) -> Iterator[Piece]:
    tail = len(content.text) - TAIL
    if line.start > HEAD and line.start + len(line.text) < tail:
        return
    in_grid = not line.boxes and line.text.lstrip().startswith("|")
    for piece in line.segments[:_MOST_IN_LINE]:
        if not _SAYS_SOMETHING.search(piece.text):
            continue
        markup = _MARKUP.match(piece.text)
        skip = markup.end() if markup else 0
        text = piece.text[skip : skip + TAIL].rstrip("*_= ")
        left, right = piece.left, piece.right
        if in_grid:
            left = _GRID_COLUMN * (line.text.count("|", 0, piece.start - line.start) - 1)
            right = left + _GRID_COLUMN / 2
        yield Piece(text, piece.start + skip, left, piece.top, right, piece.bottom)
