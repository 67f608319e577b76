"""A heading or a field's name as terms, each with the concepts that it may stand for."""

import re
from functools import cache, lru_cache
from importlib.resources import files
from typing import NamedTuple

from doctriage_workers.extractors.layout.glossary import words_of

LONGEST_LABEL = 80

_SECOND_SENSE = 0.85
_LONGEST_PHRASE = 3
_PER = ("per", "pro", "je", "par", "por")
_PARTS = re.compile(r"(\d+)|(?<=[a-z]{2})(?=[A-Z])")
_SPACED_OUT = re.compile(r"(?<=[\u3040-\u9fff])\s+(?=[\u3040-\u9fff])")
_SIGNS = str.maketrans({"#": " no ", "№": " no ", "%": " percent ", "°": "o", "@": " each "})
_ENDING = re.compile(r"(?<=\w{3})(?:ies|ing|ed|es|s|e|y)$")
_FILLERS = frozenset(
    words_of(
        "a an the of in on at to for by per as is are was and or its this that which with also if "
        "each s de du des la le les del di da do der die das den van het en et und je pro "
        "printed shown written headed usd eur gbp chf cad aud euro"
    )
)


class Term(NamedTuple):
    """A word or a set phrase. `senses` says how surely it means each concept."""

    text: str
    stem: str
    senses: dict[str, float]


class Lexicon(NamedTuple):
    senses: dict[str, dict[str, float]]
    kinds: dict[str, str]


@cache
def lexicon() -> Lexicon:
    written = (files(__package__) / "headings.txt").read_text(encoding="utf-8")
    found = Lexicon({}, {})
    entries = re.findall(r"^(\w[\w ]*?)(?: \((\w+)\))?: (.*(?:\n .*)*)", written, re.MULTILINE)
    for concept, kind, phrases in entries:
        found.kinds[concept] = kind
        for phrase in phrases.split(","):
            sureness = _SECOND_SENSE if "~" in phrase else 1.0
            found.senses.setdefault(" ".join(words_of(phrase)), {})[concept] = sureness
    return found


@lru_cache(maxsize=4096)
def fold(text: str) -> str:
    """Words and figures without case, accents or punctuation; camel case is taken apart."""
    parts = filter(None, _PARTS.split(_SPACED_OUT.sub("", text).translate(_SIGNS)))
    return " ".join(w for part in parts for w in ((part,) if part.isdigit() else words_of(part)))


@lru_cache(maxsize=4096)
def terms_of(folded: str, longest: int = _LONGEST_PHRASE) -> tuple[Term, ...]:
    """The terms of a folded text, taking phrases of up to `longest` words as one."""
    senses, words = lexicon().senses, folded.split()
    terms = [term_of("each")] if len(words) > 1 and words[0] in _PER else []
    at = 0
    while at < len(words):
        size = next((n for n in range(longest, 1, -1) if " ".join(words[at : at + n]) in senses), 1)
        text = " ".join(words[at : at + size])
        if text not in _FILLERS or (len(words) == 1 and text in senses):
            terms += map(term_of, _compound(text))
        at += size
    return tuple(terms)


@lru_cache(maxsize=8192)
def term_of(text: str) -> Term:
    senses = lexicon().senses
    return Term(
        text,
        _ENDING.sub("", text),
        senses.get(text) or (senses.get(text.removesuffix("s"), {}) if len(text) > 3 else {}),
    )


def _compound(word: str) -> tuple[str, ...]:
    """ "nettopreis" as "netto" and "preis". A short unknown start, such as "un", is no part."""
    senses = lexicon().senses
    if word in senses or len(word) > 40:
        return (word,)
    for cut in range(2, len(word) - 1):
        head, tail = word[:cut], word[cut:]
        if tail in senses and (len(tail) > 3 or tail in ("nr", "tag") or not tail.isascii()):
            known = next((h for h in (head, head[:-1]) if h in senses and len(h) > 2), None)
            if known or (cut > 3 and len(tail) > 4):
                return known or head, tail
    return (word,)


def likeness(a: Term, b: Term) -> float:
    """How surely two terms mean the same, from 0 to 1."""
    if a.stem == b.stem:
        return 1.0
    shared = 0.0
    for sense in a.senses.keys() & b.senses.keys() if a.senses and b.senses else ():
        shared = max(shared, min(a.senses[sense], b.senses[sense]))
    shorter, longer = (a, b) if len(a.text) <= len(b.text) else (b, a)
    if shared or shorter.senses:
        return 0.94 * shared
    short, full = shorter.text, longer.text
    is_inflected = len(short) > 7 and full.startswith(short[:-2]) and len(full) - len(short) < 3
    return 0.85 if is_inflected or _abbreviates(short, full) else 0.0


def _abbreviates(short: str, full: str) -> bool:
    if len(short) < 3 or short[0] != full[0] or short.isdigit():
        return False
    if full.startswith(short):
        return True
    letters = iter(full)
    return not set(short[1:]) & set("aeiou") and all(letter in letters for letter in short)


def concepts_of(text: str) -> set[str]:
    """The concepts that are a first sense of any of a text's terms."""
    terms = terms_of(fold(text))
    return {sense for term in terms for sense, sure in term.senses.items() if sure == 1}


@lru_cache(maxsize=4096)
def is_known(text: str) -> bool:
    """Whether most of a text's terms are ones that head columns."""
    terms = terms_of(fold(text)) if len(text) <= LONGEST_LABEL else ()
    return 2 * sum(bool(term.senses) for term in terms) > len(terms)
