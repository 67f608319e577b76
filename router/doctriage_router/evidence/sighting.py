"""What the page alone says of one value."""

import math
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

from doctriage_router.evidence.formats import format_fault, has_symbol
from doctriage_router.evidence.page import (
    MAX_LABELS,
    Label,
    Page,
    ends,
    goes_on,
    name_stems,
    naming,
    words_of,
)
from doctriage_router.evidence.signs import SIDE_SIGNS, Signs
from doctriage_shared.places import Place
from doctriage_shared.tasks.schema import Field
from doctriage_shared.text import digits, is_identifier, squash
from doctriage_shared.values.sides import side_of

_CLOSE = 0.02
_SIMILAR = 0.9
_MOST_WORDS = 40
_RUNS = re.compile(r"(\d+)|[^\W\d_]+")
_JOINED = re.compile(r"[-/.]?\d|[^\W_]")


class Sighting(NamedTuple):
    """Signs for a value, and its `marks`: (kind, word) pairs whose meaning gold will teach.

    `neighbours` are the words on either side of its `place`, and `words` its own.
    """

    signs: Signs
    place: Place | None = None
    labels: tuple[Label, ...] = ()
    marks: tuple[tuple[str, str], ...] = ()
    words: tuple[str, ...] = ()
    neighbours: tuple[str, ...] = ()


def is_checkable(field: Field, value: Any) -> bool:
    """Whether a page could show the value as it is."""
    return field.kind != "boolean" and not isinstance(value, bool | dict | list)


def is_printed(value: Any, signs: Signs) -> bool:
    """A code that is only a part of a longer figure is not printed."""
    return "absent" not in signs and not ("cut_figure" in signs and is_identifier(value))


def sight(page: Page, field: Field, value: Any) -> Sighting:
    """A value looked for on the whole page."""
    if value is None:
        return Sighting({"empty": 1.0, "named_on_page": _mentioned(page, field)})
    if not is_checkable(field, value):
        return Sighting({"unchecked": 1.0})
    places = page.places.find(value, field.kind)
    if isinstance(value, str) and field.kind != "date":
        return _sight_text(page, field, value, places)
    return _sight_typed(page, field, value, [place for place in places if place.likeness == 1])


def _mentioned(page: Page, field: Field) -> float:
    stems = name_stems(field.name)
    return float(bool(stems) and stems <= page.stems)


def _sight_typed(page: Page, field: Field, value: Any, places: list[Place]) -> Sighting:
    signs: Signs = {}
    if not places and isinstance(value, str):
        places = [p for p in page.places.find(_day_first(value), "string") if p.likeness == 1]
    elif not places and (places := page.places.find(-value, field.kind)):
        signs["other_sign"] = 1.0
    elif places and not isinstance(value, str) and value:
        signs |= _direction_signs(page, field, value, places)
    if not places:
        return Sighting({"absent": 1.0}, marks=typed_marks(value))
    labels = page.labels(places)
    others = [rival for rival in page.rivals(field.kind) if rival.value != value]
    named = naming(field, labels)
    best = naming(field, tuple(label for rival in others for label in rival.labels))
    signs |= {"repeated": math.log(min(len(places), 5)), "named": named}
    signs |= {"lone": float(not others), "rival_named": max(best - named, 0.0)}
    if not isinstance(value, str) and others:
        signs["largest"] = float(all(rival.value < value for rival in others))
        signs["worked_out"] = float(round(value * 100) in page.worked_out)
        if (close := close_rival(page, field, value)) is not None:
            later = page.places.find(close, field.kind)[-1].start > places[-1].start
            signs["superseded" if later else "close_rival"] = 1.0
    return Sighting(signs, places[0], labels, typed_marks(value) + side_marks(signs))


def _direction_signs(page: Page, field: Field, value: float, places: list[Place]) -> Signs:
    """An amount is often printed several times, and the place with the field's label decides."""
    seen = [(place, side_signs(page, value, place)) for place in ends(places, MAX_LABELS)]
    opposite = (place for place in page.places.find(-value, field.kind) if place not in places)
    seen += [(place, {"other_sign": 1.0}) for place in islice(opposite, MAX_LABELS)]
    if not any(signs for _, signs in seen):
        is_owed = value > 0 and field.kind == "number" and page.is_credit_note
        return {"credit_note": 1.0} if is_owed else {}
    fits = [naming(field, (page.label(place.start),)) for place, _ in seen]
    best = [signs for fit, (_, signs) in zip(fits, seen, strict=True) if fit == max(fits)]
    # Where no label tells, a plain place will do: the other may be the payment of this amount.
    return max(best, key=len) if max(fits) else min(best, key=len)


def side_signs(page: Page, value: float, place: Place) -> Signs:
    """Whether a number's place leaves its sign open. Gold teaches what CR and DR mean to a task."""
    side = side_of(page.text, place.start, place.end) if value else None
    if side == "minus":
        return {"other_sign": 1.0} if value > 0 else {}
    return {f"{side}_{'plus' if value > 0 else 'minus'}": 1.0} if side else {}


def side_marks(signs: Signs) -> tuple[tuple[str, str], ...]:
    return tuple(("side", name) for name in SIDE_SIGNS if name in signs)


def _day_first(day: str) -> str:
    """A date as it stands on a page that has lost its separators."""
    return "".join(reversed(day.split("-")))


def close_rival(page: Page, field: Field, value: float) -> float | None:
    """Another amount that differs as little as one before rounding does."""
    others = (rival.value for rival in page.rivals(field.kind))
    return next((other for other in others if 0 < abs(other - value) <= _CLOSE * abs(value)), None)


def typed_marks(value: Any) -> tuple[tuple[str, str], ...]:
    if isinstance(value, str):
        return (("first", value[:4]),)
    written = f"{value:.2f}"
    return ("shape", f"{'-' * (value < 0)}{len(written) if value else 0}"), ("last", written[-1])


def _sight_text(page: Page, field: Field, value: str, places: list[Place]) -> Sighting:
    words = tuple(words_of(value))
    marks = text_marks(value, words)
    signs = format_signs(field, value)
    exact = [place for place in places if place.likeness == 1]
    if not exact:
        signs |= inexact_signs(page, value, words, places[0] if places else None)
    if not places or "absent" in signs:
        return Sighting(signs, None, (), marks, words[:_MOST_WORDS])
    labels = page.labels(places)
    edges, place = min(
        ((_edges(page, place), place) for place in places[:8]),
        key=lambda each: sum(each[0].values()),
    )
    before, after = (words_of(side) for side in page.sides(place))
    signs |= edges if exact else {}
    signs |= {"named": naming(field, labels), "repeated": math.log(min(len(places), 5))}
    signs["lines"] = math.log1p(page.text.count("\n", place.start, place.end))
    marks += tuple(("next", _word_mark(word)) for word in after[:1])
    return Sighting(signs, place, labels, marks, words[:_MOST_WORDS], (*before[-1:], *after[:1]))


def format_signs(field: Field, value: str) -> Signs:
    fault = format_fault(field, value)
    return {} if fault is None else {"bad_format" if fault else "valid_format": 1.0}


def inexact_signs(page: Page, value: str, words: tuple[str, ...], near: Place | None) -> Signs:
    """How far from the page is a text that does not stand on it letter for letter."""
    if has_symbol(value, page.text) or (not words and value in page.text):
        return {}
    if len(words) > 1 and not is_identifier(value) and page.words.issuperset(words):
        return {"scattered": 1.0}
    if near is None or is_identifier(value):
        return {"absent": 1.0}
    # The nearest likeness is as long as the value, so it may lack a digit at either end.
    around = page.text[max(near.start - 2, 0) : near.end + 2]
    signs = {"misspelt": 1.0, "differs": min((1 - near.likeness) / (2 * (1 - _SIMILAR)), 1.5)}
    return signs | {"other_digits": float(digits(squash(value)) not in digits(around))}


def _edges(page: Page, place: Place) -> Signs:
    before, after = page.sides(place)
    signs = {"open_start": goes_on(before[::-1]) and not before.rstrip().endswith(":")}
    signs["open_end"] = goes_on(after)
    return {name: 1.0 for name, found in signs.items() if found} | cut_signs(page, place)


def cut_signs(page: Page, place: Place) -> Signs:
    """Whether the place begins or ends inside a word, or worse, inside a figure."""
    text = page.text
    before, after = (
        text[max(place.start - 2, 0) : place.start][::-1],
        text[place.end : place.end + 2],
    )
    for edge, side in ((text[place.start], before), (text[place.end - 1], after)):
        if edge.isdigit() and side[:1].isdigit():
            return {"cut_figure": 1.0}
    if before[:1].isalnum() or after[:1].isalnum():
        return {"cut_word": 1.0}
    joined = " " not in text[place.start : place.end] and (
        _JOINED.match(before) or _JOINED.match(after)
    )
    return {"cut_word": 1.0} if joined else {}


def text_marks(value: str, words: tuple[str, ...]) -> tuple[tuple[str, str], ...]:
    return tuple(_text_marks(value, words)) if words else ()


def _text_marks(value: str, words: tuple[str, ...]) -> Iterator[tuple[str, str]]:
    yield "first", _word_mark(words[0])
    yield "last", _word_mark(words[-1])
    if " " in value:
        yield "shape", f"{round(2 * math.log2(len(words)))} {bool(digits(value))}"
    else:
        yield "shape", _RUNS.sub(lambda run: "9" * len(run[0]) if run[1] else "a", value[:30])


def _word_mark(word: str) -> str:
    return "9" * min(len(word), 9) if word.isdigit() else word[:20]
