"""The titles and headings that a phrase stands under, which may complete its label."""

from collections.abc import Iterator
from typing import NamedTuple

from doctriage_workers.extractors.layout.glossary import Terms, terms_of
from doctriage_workers.extractors.layout.outline import outline_of
from doctriage_workers.extractors.layout.sheet import Phrase, Sheet

_LINES_UP = 7
_MOST_TERMS = 7
_LONGEST = 80


class Heading(NamedTuple):
    """One that `is_answered` has a value of its own, as "Agent: Ann Lee" has."""

    terms: Terms
    distance: int
    is_answered: bool = False


def headings_over(sheet: Sheet, phrase: Phrase) -> list[Heading]:
    """Nearest first: the elements around it in an outline, or else the lines above it."""
    return sheet.found(_headings_over, phrase)


def outline_paths(sheet: Sheet) -> dict[int, tuple[str, ...]]:
    """By line, the names down to its own. Empty unless the document is an outline."""
    return {element.line: element.path for element in outline_of(sheet.content)}


def _headings_over(sheet: Sheet, phrase: Phrase) -> list[Heading]:
    if paths := sheet.found(outline_paths):
        names = paths.get(phrase.line.number, ())[-2 : -_LINES_UP - 2 : -1]
        return [Heading(terms_of(name), at) for at, name in enumerate(names, 1)]
    return list(_lines_above(phrase))


def _lines_above(phrase: Phrase) -> Iterator[Heading]:
    """Those of its block, the one above the block, and a label at the left of any."""
    line: Phrase | None = phrase
    is_in_block = True
    for distance in range(_LINES_UP):
        if line is None:
            return
        side = line.before
        if side and not side.has_value and (side.under is None or side.under.has_colon):
            yield from _heading(side, distance)
        yield from _heading(line, distance) if distance else ()
        if not is_in_block:
            return
        is_in_block = line.over is not None
        line = line.above


def _heading(phrase: Phrase, distance: int) -> Iterator[Heading]:
    label, _, value = phrase.text[:_LONGEST].partition(":")
    terms = terms_of(label)
    has_figure = phrase.after is not None and phrase.after.has_value and not phrase.after.terms
    if 0 < len(terms) <= _MOST_TERMS:
        yield Heading(terms, distance, bool(value.strip()) or has_figure)
