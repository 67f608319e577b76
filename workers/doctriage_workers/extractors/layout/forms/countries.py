"""The country that a document comes from."""

import re
import tomllib
from collections import Counter
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from itertools import pairwise
from typing import NamedTuple

from doctriage_workers.extractors.layout.forms.blocks import POSTCODES, owners
from doctriage_workers.extractors.layout.glossary import words_of
from doctriage_workers.extractors.layout.sheet import Sheet

_PREFIXED = re.compile(r"\b([A-Z]{2}) ?U?\d\d[ \dA-Z]{7}")
_DIALLED = re.compile(r"\+(\d{1,3})")
_END_ROWS = 40


class Country(NamedTuple):
    code: str
    currency: str
    dialling: str
    sign: str
    names: str

    @property
    def month_first(self) -> bool:
        return self.code == "US"


@cache
def countries() -> dict[str, Country]:
    written = tomllib.loads((files(__package__) / "countries.toml").read_text(encoding="utf-8"))
    return {code: Country(code, *facts) for code, facts in written.items()}


def home_country(sheet: Sheet) -> Country | None:
    """The one that most clues point to. The buyer's do not count, and the first counts most."""
    votes: Counter[str] = Counter()
    owner = sheet.found(owners)
    for phrase in sheet.phrases:
        at_an_end = min(phrase.row, len(sheet.rows) - phrase.row) < _END_ROWS
        if at_an_end and (phrase not in owner or owner[phrase].party == "seller"):
            for code in _clues(phrase.text[:200]):
                votes[code] += 2 if votes else 3
    return countries()[votes.most_common(1)[0][0]] if votes else None


def _clues(text: str) -> Iterator[str]:
    words = words_of(text)
    yield from filter(None, map(_by_name().get, (*words, *map(" ".join, pairwise(words)))))
    yield from (code for code in _PREFIXED.findall(text) if code in countries())
    yield from (code for code, pattern in POSTCODES.items() if pattern.search(text))
    for dialled in _DIALLED.findall(text):
        # Canada and the United States share the code 1.
        shared = dialled.startswith("1")
        yield from (
            c.code for c in countries().values() if dialled.startswith(c.dialling) and not shared
        )


@cache
def _by_name() -> dict[str, str]:
    return {
        " ".join(words_of(name)[-2:]): country.code
        for country in countries().values()
        for name in country.names.split(",")
    }
