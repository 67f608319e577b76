"""Whether the words beside a value name a field."""

import re
from collections.abc import Iterable, Iterator

from doctriage_shared.content import Content, Line
from doctriage_shared.places import Place
from doctriage_shared.tasks.schema import Field
from doctriage_workers.extractors.layout.glossary import terms_of
from doctriage_workers.extractors.layout.vocabulary import wanted_for

_CLEAR = 0.75
_FAINT = 0.2
_REACH = 400
_LONGEST = 6


def labelled(field: Field, places: Iterable[Place], content: Content) -> list[Place]:
    """Those that have one of this field's labels before or above them."""
    return [place for place in places if _fit(field, place, content) >= _CLEAR]


def are_others(field: Field, places: Iterable[Place], content: Content) -> bool:
    """Whether each is labelled as something other than this field."""
    fits = (_fit(field, place, content) for place in places)
    return all(fit and fit < _FAINT for fit in fits)


def is_bare(place: Place, content: Content) -> bool:
    return not any(map(terms_of, _labels(place, content)))


def _fit(field: Field, place: Place, content: Content) -> float:
    fits = (wanted_for(field).fit(terms_of(label)) for label in _labels(place, content))
    return max(fits, default=0.0)


def _labels(place: Place, content: Content) -> Iterator[str]:
    line = content.line_at(place.start)
    before = content.text[max(line.start, place.start - _REACH) : place.start]
    worded = [part for part in re.split(r"\s{2,}|\|", before) if re.search(r"[^\W\d]{2}", part)]
    if worded:
        words = worded[-1].split()
        # In a sentence, only the last words lead up to the value.
        yield " ".join(words[-2:] if len(words) > _LONGEST else words)
    elif line.number:
        yield from _above(place, line, content.lines[line.number - 1])


def _above(place: Place, line: Line, above: Line) -> Iterator[str]:
    for own in line.segments:
        if own.start <= place.start < own.end:
            yield from (s.text for s in above.segments if s.left < own.right and own.left < s.right)
