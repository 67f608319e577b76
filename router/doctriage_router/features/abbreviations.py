"""The feature of abbreviations that the document does not explain."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from doctriage_router.features.grades import graded
from doctriage_router.features.outline import Outline, sample
from doctriage_router.features.rows import Row
from doctriage_router.features.vocabulary import WELL_KNOWN, WORD, roles_in
from doctriage_shared.records import Feature

# One abbreviation is enough in a heading; it takes two among labels, and three in the text.
_IN_HEADING, _IN_LABEL, _IN_TEXT = 6, 3, 2
_LONGEST_CODE = 5
_LONGEST_TEXT = 300

_SHORT = re.compile(r"(?<![\w.'’/-])(?:[^\W\d_]{1,4}[./]){0,3}[^\W\d_]{1,6}\.?(?![\w'’-])")
_ACRONYM = re.compile(
    r"(?=[A-Z][A-Z])(?<![\w./-])(?<![A-Z] )[A-Z]{2,4}(?![\w/-]| [A-Z]{2}| \d{5}|\.\w)"
)
_VOWEL = re.compile(r"[aeiouyаеёиоуыэюя]|[^a-zа-я]")
_EXPLAINED = re.compile(
    r"(?<![^\s(*])([\w./]{1,10})(?: ?=| [–—-]) ?[^\W\d_]{3}|[^\W\d_]{3} \(([\w./]{1,10})\)"
)
_LEGEND = re.compile(r"(?<!\S)([A-ZА-Я./]{1,6}): [^\W\d_]{3}")


class _Use(NamedTuple):
    weight: int
    row: Row


def ambiguous(outline: Outline) -> Feature:
    found: dict[str, _Use] = {}
    for words, use in _uses(outline):
        for word in words:
            found.setdefault(_bare(word), use)
    for row in outline.outside if found else ():
        for word in _explained(row):
            found.pop(_bare(word), None)
    uses = found.values()
    return graded(sum(use.weight for use in uses), _IN_HEADING, (use.row for use in uses))


def _uses(outline: Outline) -> Iterator[tuple[list[str], _Use]]:
    """The abbreviations of each heading, column of codes, label and line, weightiest first."""
    for row in outline.headings:
        shouted = row.text.isupper() and any(len(word) > 5 for word in WORD.findall(row.text))
        yield _abbreviations(row.text, shouted), _Use(_IN_HEADING, row)
    for table in outline.tables:
        for column in table.columns:
            if column.kind == "text":
                codes = {cell.text for cell in column.cells if cell}
                if all(len(code) <= _LONGEST_CODE for code in codes):
                    yield _abbreviations(" ".join(codes), False), _Use(_IN_LABEL, table.records[0])
    rows = sample(outline.outside)
    for row in rows:
        if row.label:
            shouted = row.label.isupper() and len(row.label) > 3
            yield _abbreviations(row.label, shouted), _Use(_IN_LABEL, row)
    for row in rows:
        if not row.text.isupper() and (words := _ACRONYM.findall(row.text, 0, _LONGEST_TEXT)):
            yield [word for word in words if _is_abbreviation(word, False)], _Use(_IN_TEXT, row)


def _abbreviations(text: str, shouted: bool) -> list[str]:
    """Capitals say nothing where all the text is `shouted`."""
    return [word for word in _SHORT.findall(text) if _is_abbreviation(word, shouted)]


@lru_cache(maxsize=1024)
def _is_abbreviation(word: str, shouted: bool) -> bool:
    bare = _bare(word)
    if len(bare) < 2 or bare in WELL_KNOWN or roles_in(bare):
        return False
    if "." in word or ("/" in word and len(bare) <= 3):
        return True
    return (word.isupper() and len(bare) <= 4 and not shouted) or not _VOWEL.search(bare)


def _explained(row: Row) -> Iterator[str]:
    if any(sign in row.text for sign in "=(–—-"):
        yield from (before or within for before, within in _EXPLAINED.findall(row.text))
    if row.text.count(":") > 1 and len(row.cells) == 1:
        yield from _LEGEND.findall(row.text)


def _bare(word: str) -> str:
    return word.lower().replace(".", "").replace("/", "")
