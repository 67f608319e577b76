"""A document as evidence: the words around each value, and the values that compete with it."""

import re
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

from doctriage_router.identity import name_words
from doctriage_shared.content import Content, Line, Piece
from doctriage_shared.places import Place, Places
from doctriage_shared.records import Reason
from doctriage_shared.tasks.schema import Field, Kind
from doctriage_shared.values.sides import is_credit_note

MAX_RIVALS = 60
MAX_LABELS = 6

WORD = re.compile(r"[^\W_]+")
# For ASCII, a table does the work of `WORD` and of case folding in a third of the time.
_ASCII_WORDS = bytes(code if chr(code).isalnum() else ord(" ") for code in range(256)).lower()
_LETTERS = re.compile(r"[^\W\d_]{2,}")
_GAP = re.compile(r"  |\t|\|")
_UNSPACED = re.compile(r"^[^\s|]*")
_AFTER_LABEL = " \t:|.,-0123456789"
_REACH = 60
_LABEL_WORDS = 3
_STEM = 6
_TOP_LINES = 10
_MAX_READ = 200_000

Label = tuple[str, ...]


class Rival(NamedTuple):
    """A number or date on the page, with the label at each of its places."""

    value: Any
    labels: tuple[Label, ...]


class Page:
    def __init__(self, content: Content, locale: str | None) -> None:
        self.content = content
        self.text = content.text
        self.places = Places(content, locale)
        self.poor = any(page.poor for page in content.pages)
        self._labels: dict[int, Label] = {}
        self._rivals: dict[Kind, list[Rival]] = {}
        self._open: dict[Kind, dict[int, tuple[Any, ...]]] = {}

    @cached_property
    def _has_columns(self) -> bool:
        return bool(_GAP.search(self.text))

    @cached_property
    def is_credit_note(self) -> bool:
        return is_credit_note(self.text)

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(words_of(self.text))

    @cached_property
    def stems(self) -> frozenset[str]:
        return frozenset(word[:_STEM] for word in words_of(self.text[:_MAX_READ]))

    @cached_property
    def short_lines(self) -> list[tuple[Line, str, str]]:
        """The top lines that could be a value by themselves, with their first and last words."""
        short = (line for line in self.content.lines[:_TOP_LINES] if len(line.text) < _REACH)
        return [(line, w[0], w[-1]) for line in short if len(w := words_of(line.text)) > 1]

    @cached_property
    def worked_out(self) -> set[int]:
        """In cents, the sums and differences of amounts that stand one after the other."""
        found = ends(self._found("number"), 4 * MAX_RIVALS)
        cents = [round(abs(v) * 100) for _, _, (v, *_) in found if isinstance(v, float) and v]
        return {each for a, b in pairwise(cents) for each in (a + b, a - b)}

    def faults(self) -> list[Reason]:
        """What keeps every answer for this document from being accepted."""
        unread = next((at for at, page in enumerate(self.content.pages, 1) if page.unread), None)
        if unread is None:
            return []
        text = (
            f"OCR could not read much of page {unread}: scan it more clearly or, for Cyrillic, "
            "Greek, Hebrew, Arabic or Korean, install tesseract with that language"
        )
        return [Reason("unread", text)]

    def labels(self, places: list[Place]) -> tuple[Label, ...]:
        """The distinct labels of a value's first and last places."""
        if len(places) == 1:
            return (self.label(places[0].start),)
        return tuple(dict.fromkeys([self.label(place.start) for place in ends(places, MAX_LABELS)]))

    def label(self, start: int) -> Label:
        """The stems of the last words before this offset on its line, or else of those above it."""
        if start not in self._labels:
            begin, end = self._label_span(start)
            self._labels[start] = _stems(self.text[begin:end].rstrip(_AFTER_LABEL))
        return self._labels[start]

    def as_printed(self, label: Label) -> str:
        """One of this page's labels in the page's own words."""
        start = next((at for at, each in self._labels.items() if each == label), 0)
        begin, end = self._label_span(start)
        while begin and self.text[begin - 1].isalpha() and start - begin < 2 * _REACH:
            begin -= 1
        words = list(_LETTERS.finditer(self.text, begin, end))[-_LABEL_WORDS:]
        if not label or not words:
            return ""
        printed, end = self.text[words[0].start() : words[-1].end()], words[-1].end()
        return f"{printed})" if "(" in printed and self.text.startswith(")", end) else printed

    def rivals(self, kind: Kind) -> list[Rival]:
        """The distinct values of a kind. A number competes with amounts, if the page has any."""
        if kind not in self._rivals:
            found = self._found(kind)
            if kind == "number":
                found = [each for each in found if isinstance(each.readings[0], float)] or found
            values = dict.fromkeys(each.readings[0] for each in ends(found, 4 * MAX_RIVALS))
            self._rivals[kind] = [
                Rival(value, self.labels(self.places.find(value, kind)))
                for value in ends(list(values), MAX_RIVALS)
            ]
        return self._rivals[kind]

    def open_readings(self, kind: Kind) -> dict[int, tuple[Any, ...]]:
        """By offset, the values of a kind that can be read in two ways."""
        if kind not in self._open:
            found = self._found(kind) if kind != "integer" else []
            self._open[kind] = {at: readings for at, _, readings in found if len(readings) > 1}
        return self._open[kind]

    def sides(self, place: Place) -> tuple[str, str]:
        """The text just before a place, and just after it."""
        before = self.text[max(place.start - _REACH // 2, 0) : place.start]
        return before, self.text[place.end : place.end + _REACH // 2]

    def whole_words(self, place: Place) -> str:
        """The text at a place, widened to whole words, on one line."""
        before, after = self.sides(place)
        lead, rest = _UNSPACED.findall(before[::-1])[0][::-1], _UNSPACED.findall(after)[0]
        return " ".join(f"{lead}{self.text[place.start : place.end]}{rest}".split())

    def _found(self, kind: Kind) -> list[Any]:
        if kind == "date":
            return self.places.dates
        return self.places.numbers if kind in ("number", "integer") else []

    def _label_span(self, start: int) -> tuple[int, int]:
        """The stretch of text whose last words label the value at this offset."""
        text, floor, end = self.text, max(start - _REACH, 0), start
        while end > floor:
            begin = text.rfind("\n", floor, end) + 1 or floor
            if _LETTERS.search(text, begin, end):
                return begin, end
            if end == start and self._has_columns and (heading := self._heading(start)):
                return heading.start, heading.end
            end = begin - 1
        return start, start

    def _heading(self, start: int) -> Piece | None:
        """The words straight above, where the line above has columns."""
        line = self.content.line_at(start)
        above = self.content.lines[line.number - 1]
        if not line.number or len(line.text) + len(above.text) > 600 or not _GAP.search(above.text):
            return None
        own = next((word for word in line.words if word.end > start), None)
        for piece in above.segments if own else ():
            if own and piece.left < own.right and own.left < piece.right:
                return piece if _LETTERS.search(piece.text) else None
        return None


@lru_cache(maxsize=1024)
def _stems(label: str) -> Label:
    return tuple(word[:_STEM] for word in _LETTERS.findall(label.casefold())[-_LABEL_WORDS:])


def ends(items: list[Any], most: int) -> list[Any]:
    """At most so many items, from the start and the end: where headings and totals stand."""
    return items if len(items) <= most else items[: most // 2] + items[-(most // 2) :]


def words_of(text: str) -> list[str]:
    if text.isascii():
        return text.encode().translate(_ASCII_WORDS).decode().split()
    return WORD.findall(text.casefold())


def goes_on(side: str) -> bool:
    """Whether words follow at once, in the same cell of the same line."""
    return bool(WORD.search(_GAP.split(side.partition("\n")[0], 1)[0]))


@lru_cache(maxsize=4096)
def name_stems(name: str) -> frozenset[str]:
    """The words of a field's own key, as labels have them."""
    return frozenset(word[:_STEM] for word in name_words(name.rpartition(".")[2]))


def naming(field: Field, labels: tuple[Label, ...]) -> float:
    """From 0 to 1, how fully the best label has the words that the schema uses for the field."""
    own, described = name_stems(field.name), _described(field.description)
    best = 0.0
    for label in labels:
        fit = 0.0 if described.isdisjoint(label) else 0.5
        if not own.isdisjoint(label):
            fit += len(own.intersection(label)) / len(own)
        if fit > best:
            best = fit
    return min(best, 1.0)


@lru_cache(maxsize=4096)
def _described(description: str) -> frozenset[str]:
    return frozenset(w[:_STEM] for w in _LETTERS.findall(description.casefold()) if len(w) > 3)
