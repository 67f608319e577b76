"""A value that a field might have, and the labels that stand around it."""

import re
from collections.abc import Iterable, Iterator
from itertools import compress, groupby, pairwise
from typing import Any, NamedTuple

from msgspec import Struct

from doctriage_shared.content import Piece
from doctriage_workers.extractors.layout.glossary import Terms, known_terms, terms_of
from doctriage_workers.extractors.layout.sheet import VALUE, Phrase, Sheet

_LAST_VALUE = re.compile(r".*\d(?![\d.,]* ?%)\S*", re.DOTALL)
_LAST_SENTENCE = re.compile(r".*(?:[^\W\d_]{6}\. (?=[A-ZА-Я][a-zа-я]{2})|[;!•·●] )", re.DOTALL)
_TRAILING_WORDS = re.compile(r"(?: ?€)?(?: [^\W\d_]{2,20}){1,2}(?=[).,;]|$)")
_REACH = 80
_MOST_WORDS = 40
_FIGURES_PASSED = 5
_NOTHING: Terms = frozenset()


class Label(NamedTuple):
    """Words near a value, where they stand, and how likely it is that they are about it."""

    terms: Terms
    side: str
    trust: float


class Candidate(Struct, eq=False):
    """`value` is printed at `phrase.text[start:end]`. Its likeliest label comes first.

    `marks` name what else is seen of it. `readings` are the two meanings of a date or number that
    nothing settles. A value over several lines ends in the phrase `last`.
    """

    value: Any
    phrase: Phrase
    start: int
    end: int
    labels: tuple[Label, ...] = ()
    marks: list[str] = []
    readings: tuple[Any, ...] = ()
    last: Phrase | None = None

    @property
    def written(self) -> str:
        return self.phrase.text[self.start : self.end]

    def mark(self, **seen: object) -> "Candidate":
        self.marks.extend(compress(seen, seen.values()))
        return self


def labelled(sheet: Sheet, value: Any, phrase: Phrase, start: int, end: int) -> Candidate:
    near = _labels(sheet, phrase, start) if start else sheet.found(_near, phrase)
    labels = [label for label in (*_words_over(phrase, start, end), *near) if label.terms]
    if (trailing := _TRAILING_WORDS.match(phrase.text, end)) and (terms := terms_of(trailing[0])):
        labels.append(Label(terms, "right", 0.6))
    return Candidate(value, phrase, start, end, tuple(labels))


def mark_repeats(candidates: list[Candidate], keys: Iterable[object]) -> None:
    """Marks each candidate whose key, one for each in order, is printed in another phrase too."""
    paired = list(zip(candidates, keys, strict=True))
    phrases: dict[object, set[Phrase]] = {}
    for candidate, key in paired:
        phrases.setdefault(key, set()).add(candidate.phrase)
    for candidate, key in paired:
        candidate.mark(repeated=len(phrases[key]) > 1)


def _words_over(phrase: Phrase, start: int, end: int) -> Iterator[Label]:
    """Of labels set so close that they make one phrase, the words nearest to this value."""
    above = phrase.over
    if above is None or above.has_value or len(above.terms & known_terms()) < 2:
        return
    sharing = [each for each in (phrase.before, phrase.after) if each and each.above is above]
    if not (sharing or " " in phrase.text) or len(above.text) > 2 * _REACH:
        return
    values = [word for word in phrase.line.words[:_MOST_WORDS] if VALUE.search(word.text)]
    own = [
        word
        for word in values
        if phrase.start + start < word.end and word.start < phrase.start + end
    ]
    if own and len(own) < len(values) and len(phrase.terms) < 2:
        words = (
            w
            for w in above.line.words[:_MOST_WORDS]
            if 0 <= w.start - above.start < len(above.text)
        )
        mine = (w.text for w in words if min(values, key=lambda v: _offset(v, w)) in own)
        yield Label(terms_of(" ".join(mine)), "above", 0.85)


def _offset(a: Piece, b: Piece) -> float:
    return abs(a.left + a.right - b.left - b.right)


def _labels(sheet: Sheet, phrase: Phrase, start: int) -> Iterator[Label]:
    begins = phrase.text.find(" ", start - _REACH, start) + 1 if start > _REACH else 0
    lead = _after(_LAST_SENTENCE, phrase.text[max(begins, start - _REACH) : start])
    whole, near = terms_of(lead), terms_of(_after(_LAST_VALUE, lead))
    has_colon = lead.rstrip(" *").endswith(":")
    if not whole & known_terms() and not (whole and has_colon):
        trust = 0.8 if whole else 1.0
        outside = sheet.found(_near, phrase)
        yield from (Label(terms, side, own * trust) for terms, side, own in outside)
        yield Label(whole, "inline", 1.0)
        return
    yield Label(whole, "inline", 1.0)
    if near != whole:
        # In "Order 12 of 3 May" the date is the order's; in "Order: 12 Date: 3 May" it is not.
        yield Label(near, "near", 1.0 if has_colon else 0.75)
    if not whole & known_terms():
        return
    for other, side, trust in ((phrase.before, "left", 0.9), (phrase.above, "above", 0.8)):
        if other and not other.has_value and not (side == "above" and _is_answered(other)):
            yield Label(whole | other.terms, f"inline and {side}", trust)


def _after(pattern: re.Pattern[str], text: str) -> str:
    found = pattern.match(text)
    return text[found.end() :] if found else text


def _near(sheet: Sheet, phrase: Phrase) -> tuple[Label, ...]:
    """The labels outside a phrase, which all its candidates share."""
    return tuple(_around(sheet, phrase))


def _around(sheet: Sheet, phrase: Phrase) -> Iterator[Label]:
    if stacked := sheet.found(_stacked).get(phrase):
        yield Label(stacked.terms, "stacked", 0.95)
    left, passed = _nearest_words(phrase, "before")
    above, skipped = _nearest_words(phrase, "above")
    beside = left.terms if left else _NOTHING
    is_label = left is not None and bool(beside & known_terms() or left.has_colon)
    if left and is_label and not left.has_value:
        yield Label(beside, "left", 0.9 if passed else 1.0)
        if above and (passed or skipped or phrase.after) and not _is_answered(above):
            yield Label(beside | above.terms, "left and above", 0.9)
            yield Label(above.terms, "above", 0.6)
        elif left.over and not left.over.after and not left.over.has_value:
            yield Label(beside | left.over.terms, "left, wrapped", 0.85)
        return
    if above:
        trust = 0.4 if _is_answered(above) else 0.7 if above.has_value else 0.95
        yield Label(above.terms, "column" if skipped else "above", trust - 0.1 * bool(skipped))
        if above.over and not skipped and not above.over.has_value:
            yield Label(above.terms | above.over.terms, "above, wrapped", 0.8 * trust)
    if left:
        yield Label(
            beside,
            "left",
            0.5 if _is_answered(left) and left.has_value else 0.85 if left.has_value else 1.0,
        )
    else:
        yield from _off_line(sheet, phrase)


def _stacked(sheet: Sheet) -> dict[Phrase, Phrase]:
    """The label of each value, where text gives a column of labels and then a column of values."""
    singles = (row[0] if len(row) == 1 else None for row in sheet.rows)
    runs = [(part, [each for each in run if each]) for part, run in groupby(singles, _part)]
    labels: dict[Phrase, Phrase] = {}
    for (first, names), (second, values) in pairwise(runs):
        if (first, second) == ("label", "value") and 1 < len(values) == len(names):
            labels |= zip(values, names, strict=True)
    return labels


def _part(phrase: Phrase | None) -> str | None:
    if phrase is None:
        return None
    is_known = bool(phrase.terms & known_terms())
    if phrase.has_value:
        return None if ":" in phrase.text or (" " in phrase.text[4:] and is_known) else "value"
    return "label" if is_known else None


def _off_line(sheet: Sheet, phrase: Phrase) -> Iterator[Label]:
    """A label up and to the left, as in a box, or a line away, as on a slanted scan."""
    for row, side, trust in ((phrase.row - 1, "earlier", 0.8), (phrase.row + 1, "later", 0.6)):
        if 0 <= row < len(sheet.rows):
            others = [each for each in sheet.rows[row] if each.left < phrase.right]
            other = others[-1] if others else phrase
            if other.right <= phrase.left and not other.has_value and not _is_answered(other):
                yield Label(other.terms, side, trust)


def _nearest_words(phrase: Phrase, direction: str) -> tuple[Phrase | None, int]:
    """The next phrase with words in that direction, and how many bare figures lie between."""
    other: Phrase | None = getattr(phrase, direction)
    passed = 0
    for _ in range(_FIGURES_PASSED):
        if other is None or other.terms:
            return other, passed
        passed += other.has_value
        other = getattr(other, direction)
    return None, passed


def _is_answered(label: Phrase) -> bool:
    """Whether a label has its own value: after its colon, or as a bare figure at its right."""
    if label.has_value and ":" in label.text:
        return True
    after = label.after
    if after is None or after.has_colon:
        return False
    return (label.has_colon and not label.text.endswith(":")) or (
        not after.terms and after.has_value
    )
