"""The feature of a document in several languages."""

import re
from collections import defaultdict

import pycld2

from doctriage_router.features.grades import graded
from doctriage_router.features.outline import Outline, sample
from doctriage_router.features.rows import Row
from doctriage_router.features.vocabulary import WORD, roles_in
from doctriage_shared.records import Feature

_LONGEST_TEXT = 1000
_FEWEST_WORDS = 5
_MISREAD = 0.03
_SECOND_LANGUAGE_LETTERS = 40

_OTHER_SCRIPT = re.compile(r"[^\W\d_a-zA-Z\u00aa-\u024f\u1e00-\u1eff\ufb00-\ufb06]")
_LATIN_WORD = re.compile(r"(?<![\w@./-])[A-Za-z][a-z]{2,}(?![\w@/-]|\.\w)")


def multilingual(outline: Outline) -> Feature:
    """Headings given twice, two scripts, or sentences that cld2 puts in different languages."""
    doubled = [row for table in outline.tables for row in table.heading if _is_doubled(row)]
    if doubled:
        return graded(2, 1, doubled)
    rows = sample(outline.outside) + sample([r for t in outline.tables for r in t.records])
    letters, shown = max(_second_script(rows), _second_language(rows), key=lambda found: found[0])
    return graded(letters, _SECOND_LANGUAGE_LETTERS, shown)


def _is_doubled(row: Row) -> bool:
    """Whether headings say the same thing twice, as in "Menge / Quantity"."""
    sides = (cell.text.partition("/") for cell in row.cells)
    return sum(bool({*roles_in(a)} & {*roles_in(b)}) for a, _, b in sides) > 1


def _second_script(rows: list[Row]) -> tuple[int, list[Row]]:
    if all(row.text.isascii() for row in rows):
        return 0, []
    other = {row: count for row in rows if (count := len(_OTHER_SCRIPT.findall(row.text)))}
    if not other:
        return 0, []
    latin = {row: count for row in rows if (count := len("".join(_LATIN_WORD.findall(row.text))))}
    lesser = min(other, latin, key=lambda counts: sum(counts.values()))
    return sum(lesser.values()), list(lesser)


def _second_language(rows: list[Row]) -> tuple[int, list[Row]]:
    letters: dict[str, int] = defaultdict(int)
    shown = defaultdict(list)
    for row in rows:
        for cell in row.cells:
            if cell.text.count(" ") < _FEWEST_WORDS - 1:
                continue
            words = WORD.findall(cell.text[:_LONGEST_TEXT])
            # Names and addresses, which are capitalised, say little about the language.
            if len(words) >= _FEWEST_WORDS and 3 * sum(map(str.islower, words)) >= len(words):
                reliable, size, languages = pycld2.detect(" ".join(words), isPlainText=True)
                for _, code, percent, _ in languages if reliable else ():
                    if code != "un":
                        letters[code] += size * percent // 100
                        shown[code].append(row)
    if len(letters) < 2:
        return 0, []
    second = sorted(letters, key=letters.__getitem__)[-2]
    # Among many sentences, cld2 puts the odd one in a neighbouring language.
    return max(letters[second] - int(_MISREAD * sum(letters.values())), 0), shown[second]
