"""Labels in any language as sets of English terms: "Rechnungsdatum" is {invoice, date}."""

import re
import tomllib
import unicodedata
from functools import cache, lru_cache
from importlib.resources import files
from typing import NamedTuple, TypeAlias

from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

Terms: TypeAlias = frozenset[str]

_WORD = re.compile(r"[^\W\d_]+")
_CAMEL = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z]{2}|ID)")
_ACCENTS = re.compile("[\u0300-\u036f]")
_UNDECOMPOSED = str.maketrans({"ł": "l", "ø": "o", "æ": "ae", "ı": "i", "#": " no "})
_SPELT_OUT = re.compile(r"\b(?:[^\W\d_]\.){1,}[^\W\d_]\b|\b(?:[^\W\d_] ){3,}[^\W\d_]\b")
_LONGEST_PHRASE = 4
_LONGEST_WORD = 40
_SHORTEST_STEM = 4
_SHORTEST_MISREAD = 7
_JOINTS = ("", "s", "n", "en", "e")
# Other short words occur inside too many unrelated ones to split a compound at.
_SHORT_PARTS = frozenset({"nr", "id", "ust", "btw", "end", "mva", "alv"})


class _Glossary(NamedTuple):
    words: dict[str, tuple[str, ...]]
    stems: dict[str, tuple[str, ...]]
    openers: frozenset[str]
    long_words: list[str]
    terms: Terms


def words_of(text: str) -> tuple[str, ...]:
    """Words without case, accents, digits or punctuation. "V.A.T." and "T O T A L" are one word."""
    text = _CAMEL.sub(" ", text)
    if text.isascii():
        plain = text.lower().replace("#", " no ")
    else:
        plain = _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold())
        plain = plain.translate(_UNDECOMPOSED)
    words = _WORD.findall(plain)
    if 1 in map(len, words):
        words = _WORD.findall(_SPELT_OUT.sub(lambda spelt: spelt[0][::2], plain))
    return tuple(words)


@lru_cache(maxsize=20_000)
def terms_of(label: str) -> Terms:
    """What a short text says. A word that the glossary lacks stands for itself."""
    glossary, words = _glossary(), words_of(label)
    terms: list[str] = []
    at = 0
    while at < len(words):
        length = 1
        if words[at] in glossary.openers:
            lengths = range(min(_LONGEST_PHRASE, len(words) - at), 1, -1)
            length = next((n for n in lengths if " ".join(words[at : at + n]) in glossary.words), 1)
        terms += _meaning(" ".join(words[at : at + length]))
        at += length
    return frozenset(terms)


@cache
def known_terms() -> Terms:
    return _glossary().terms


@lru_cache(maxsize=50_000)
def _meaning(word: str) -> tuple[str, ...]:
    glossary = _glossary()
    if word in glossary.words:
        return glossary.words[word]
    if len(word) == 1:
        return ()
    if len(word) > _LONGEST_WORD:
        return (word,)
    found = _parts(word) or _inflected(word) or _misread(word) or _ending(word)
    return found or (word.removesuffix("s") if len(word) > 3 else word,)


def _parts(word: str) -> tuple[str, ...]:
    """The terms of a compound that is made of known words alone."""
    words = _glossary().words
    for cut in range(len(word), 1, -1):
        head, rest = word[:cut], word[cut:]
        if words.get(head) and (cut >= _SHORTEST_STEM or head in _SHORT_PARTS):
            if rest in _JOINTS and (not rest or cut > _SHORTEST_STEM):
                return words[head]
            for joint in _JOINTS:
                if rest.startswith(joint) and (tail := _parts(rest[len(joint) :])):
                    return words[head] + tail
    return ()


def _inflected(word: str) -> tuple[str, ...]:
    stems = _glossary().stems
    for cut in range(len(word), _SHORTEST_STEM - 1, -1):
        if word[:cut] in stems:
            return stems[word[:cut]] + _parts(word[cut:].removeprefix("s"))
    return ()


def _misread(word: str) -> tuple[str, ...]:
    """A long word with one letter wrong."""
    if len(word) < _SHORTEST_MISREAD:
        return ()
    glossary = _glossary()
    near = process.extractOne(
        word, glossary.long_words, scorer=Levenshtein.distance, score_cutoff=1
    )
    return glossary.words[near[0]] if near else ()


def _ending(word: str) -> tuple[str, ...]:
    """A compound of an unknown word and known ones, such as "Handelsrechnung"."""
    for cut in range(3, len(word) - _SHORTEST_STEM):
        if tail := _parts(word[cut:]):
            return (word[:cut], *tail)
    return ()


@cache
def _glossary() -> _Glossary:
    entries = tomllib.loads((files(__package__) / "glossary.toml").read_text(encoding="utf-8"))
    terms = frozenset(term for key in entries for term in key.split())
    words: dict[str, tuple[str, ...]] = {term: (term,) for term in terms}
    stems = {}
    for key, listed in entries.items():
        for entry in listed.split(","):
            folded = " ".join(word for part in entry.split() for word in words_of(part))
            words[folded] = tuple(key.split())
            if entry.endswith("*"):
                stems[folded] = words[folded]
    openers = frozenset(phrase.split()[0] for phrase in words if " " in phrase)
    long_words = sorted(
        word for word in words if len(word) >= _SHORTEST_MISREAD and " " not in word
    )
    return _Glossary(words, stems, openers, long_words, terms)
