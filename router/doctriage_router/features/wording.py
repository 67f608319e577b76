"""Features of how values are named: not at all, or by abbreviations."""

import re
from collections.abc import Iterator
from itertools import pairwise, takewhile

from doctriage_router.features.grades import graded
from doctriage_router.features.outline import Outline
from doctriage_router.features.rows import VALUES, Row
from doctriage_router.features.vocabulary import TAX, TOTAL, WELL_KNOWN, WORD, roles_in
from doctriage_shared.records import Feature

_FEWEST_BARE = 2
_FEWEST_ABBREVIATIONS = 2
_LONGEST_LABEL_WORDS = 4

_SHORT = re.compile(r"(?<![\w.'’/-])(?:[^\W\d_]{1,4}[./]){0,3}[^\W\d_]{1,6}\.?(?![\w'’-])")
_VOWEL = re.compile(r"[aeiouyà-æè-ïò-öø-ýąęаеёиоуыэюяіїє]|[^a-zа-я]")
_EXPLAINED = re.compile(
    r"(?<![^\s(*])([\w./]{1,10})(?: ?=| [–—-]) ?[^\W\d_]{3}|[^\W\d_]{3} \(([\w./]{1,10})\)"
)
_LEGEND = re.compile(r"(?<!\S)([A-ZА-Я./]{1,6}): [^\W\d_]{3}")


def unlabeled(outline: Outline) -> Feature:
    """Columns without headings, and values that stand with no word to say what they are."""
    rows = [row for row, count in _bare_values(outline.outside) for _ in range(count)]
    headed = {len(table.columns) for table in outline.tables if table.heading}
    for table in outline.tables:
        # Beside one figure, the row's own words are its label.
        if not table.heading and len(table.columns) > 2 and len(table.columns) not in headed:
            rows += table.records
    if not _has_heading(outline):
        rows += (row for row in outline.running if _ends_in_bare_figures(row))
    return graded(len(rows), _FEWEST_BARE, rows)


def _bare_values(rows: list[Row]) -> Iterator[tuple[Row, int]]:
    for above, row in pairwise([None, *rows]):
        if row is None or row.cells[0].kind == "text":
            continue
        if above and above.number + 1 == row.number and _labels_next(above, row):
            continue
        leading = takewhile(lambda cell: cell.kind != "text", row.cells)
        yield row, sum(cell.kind in VALUES and len(cell.text) > 3 for cell in leading)


def _labels_next(above: Row, row: Row) -> bool:
    last = above.cells[-1].text
    if above.form == "words" or last.endswith(":"):
        return True
    short = last.count(" ") < _LONGEST_LABEL_WORDS and len(row.cells) == 1
    return short and bool(roles_in(last) or TOTAL.search(last) or TAX.search(last))


def _has_heading(outline: Outline) -> bool:
    """Whether running records have a line of column names above them."""
    first = outline.running[0].number if outline.running else 0
    above = [row for row in outline.outside if row.number < first][-3:]
    return any(len(roles_in(row.text)) > 1 and not re.search(r"\d", row.text) for row in above)


def _ends_in_bare_figures(row: Row) -> bool:
    words = row.text.rsplit(None, 2)[-2:]
    return all(not WORD.search(word) and any(map(str.isdigit, word)) for word in words)


def ambiguous(outline: Outline) -> Feature:
    """Abbreviations among headings, labels and columns of codes, less those that are explained."""
    found: dict[str, Row] = {}
    for row, text, shouted in _names(outline):
        for word in _SHORT.findall(text):
            if _is_abbreviation(word, shouted):
                found.setdefault(_bare(word), row)
    for row in outline.rows if found else ():
        for word in _explained(row):
            found.pop(_bare(word), None)
    return graded(len(found), _FEWEST_ABBREVIATIONS, found.values())


def _names(outline: Outline) -> Iterator[tuple[Row, str, bool]]:
    """Each text that names something, and whether all around it is in capitals too."""
    for row in outline.outside:
        if row.label:
            yield row, row.label, row.label.isupper() and len(row.label) > 3
    for table in outline.tables:
        for row in table.heading:
            shouted = row.text.isupper() and any(len(word) > 5 for word in WORD.findall(row.text))
            yield row, row.text, shouted
        for column in table.columns:
            if column.kind == "text":
                codes = {cell.text for cell in column.cells if cell}
                if all(len(code) <= 5 for code in codes):
                    yield table.records[0], " ".join(sorted(codes)), False


def _is_abbreviation(word: str, shouted: bool) -> bool:
    bare = _bare(word)
    if bare in WELL_KNOWN or (len(bare) < 2 and not word.isupper()) or roles_in(bare):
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
