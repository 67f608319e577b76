"""Month names, from Babel's locale data."""

import unicodedata
from functools import cache

_LANGUAGES = (
    "de de_AT fr es it nl pt ru uk pl cs sk sv da nb fi hu ro tr el bg ca id ms sl et lv lt"
)
# Common in print, but not in the locale data.
_UNLISTED = {"mrz": 3, "maerz": 3, "jaenner": 1, "feber": 2, "setiembre": 9}


def month_number(word: str) -> int | None:
    """1 to 12 for a month's name or abbreviation. English is tried before the rest is loaded."""
    key = _plain(word)
    return _names("en en_GB").get(key) or _UNLISTED.get(key) or _names(_LANGUAGES).get(key)


def _plain(word: str) -> str:
    decomposed = unicodedata.normalize("NFD", word.casefold().rstrip("."))
    return "".join(char for char in decomposed if not unicodedata.combining(char))


@cache
def _names(languages: str) -> dict[str, int]:
    from babel.dates import get_month_names

    names: dict[str, int] = {}
    for language in languages.split():
        for context in ("format", "stand-alone"):
            for width in ("wide", "abbreviated"):
                for number, name in get_month_names(width, context, language).items():
                    names.setdefault(_plain(name.split()[-1]), number)
    return {name: number for name, number in names.items() if len(name) >= 3}
