"""The feature of a document in several languages."""

import re
from collections import Counter, defaultdict

import pycld2

from doctriage_router.features.grades import graded
from doctriage_router.features.outline import Outline, sample
from doctriage_router.features.rows import Row
from doctriage_router.features.vocabulary import WORD, roles_in
from doctriage_shared.records import Feature

_LONGEST_TEXT = 1000
_FEWEST_WORDS = 5
_FEWEST_DOUBLED = 3

# cld2 takes the odd sentence for a close relative of its language, so those need a real share.
_NEIGHBOURS = [
    set(family.split())
    for family in (
        "es gl pt ca",
        "da no nn sv",
        "ru uk be bg mk sr",
        "nl af",
        "cs sk",
        "id ms",
        "en sco",
    )
]
_NEIGHBOUR_SHARE = 0.2
_NEIGHBOUR_LETTERS = 70

_SECOND_LANGUAGE_LETTERS = 50

_SIDES = re.compile(r"\b(\w{1,30}) ?/ ?(\w{1,30})")
_OTHER_SCRIPT = re.compile(r"[^\W\d_a-zA-Z\u00aa-\u024f\u1e00-\u1eff\ufb00-\ufb06]")
_LATIN_WORD = re.compile(r"(?<![\w@./-])[A-Za-z][a-z]{2,}(?![\w@/-]|\.\w)")


def multilingual(outline: Outline) -> Feature:
    """Headings given twice, two scripts, or sentences that cld2 puts in different languages."""
    doubled = [row for row in outline.headings if _is_doubled(row.text)]
    labelled = [row for row in sample(outline.outside) if row.label and " / " in row.label]
    if len({row.label for row in labelled}) >= _FEWEST_DOUBLED:
        doubled += labelled
    if doubled:
        return graded(2, 1, doubled)
    sentences = sample([row for row in outline.rows if _has_sentence(row)])
    found = _second_script(sample(outline.rows)), _second_language(sentences)
    letters, shown = max(found, key=lambda each: each[0])
    return graded(letters, _SECOND_LANGUAGE_LETTERS, shown)


def _is_doubled(heading: str) -> bool:
    """Whether headings say the same thing twice, as in "Menge / Quantity"."""
    if heading.count(" / ") >= _FEWEST_DOUBLED:
        return True
    sides = _SIDES.findall(heading) if "/" in heading else ()
    return sum(bool({*roles_in(a)} & {*roles_in(b)}) for a, b in sides) > 1


def _has_sentence(row: Row) -> bool:
    return max([cell.text.count(" ") for cell in row.cells]) >= _FEWEST_WORDS - 1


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
    letters: Counter[str] = Counter()
    shown = defaultdict(list)
    sentences = {max((cell.text for cell in row.cells), key=len): row for row in rows}
    for text, row in sentences.items():
        for code, size in _languages_of(text):
            letters[code] += size
            shown[code].append(row)
    ranked = letters.most_common()
    enough = max(_NEIGHBOUR_SHARE * letters.total(), _NEIGHBOUR_LETTERS)
    for code, size in ranked[1:]:
        if size >= enough or not _are_neighbours(code, ranked[0][0]):
            return size, shown[code]
    return 0, []


def _languages_of(text: str) -> list[tuple[str, int]]:
    """Each language that cld2 is sure of in a sentence, and how many letters are in it."""
    words = WORD.findall(text[:_LONGEST_TEXT])
    # Names and addresses, which are capitalised, say little about the language.
    if len(words) < _FEWEST_WORDS or 3 * sum(map(str.islower, words)) < len(words):
        return []
    plain = " ".join(words)
    reliable, _, languages = pycld2.detect(plain, isPlainText=True)
    found = [(code, len(plain) * percent // 100) for _, code, percent, _ in languages]
    return [(code, size) for code, size in found if code != "un"] if reliable else []


def _are_neighbours(a: str, b: str) -> bool:
    return any(a in family and b in family for family in _NEIGHBOURS)
