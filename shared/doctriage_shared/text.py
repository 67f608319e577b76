"""Text reduced to what matters when comparing it."""

import re
import unicodedata
from functools import lru_cache

from rapidfuzz import fuzz

SIMILAR = 90.0

_DIGITS = re.compile(r"\d")


class _Kept(dict[int, int | None]):
    """A `str.translate` table, filled as needed, that drops spaces and punctuation."""

    def __missing__(self, code: int) -> int | None:
        self[code] = None if unicodedata.category(chr(code))[0] in "PZC" else code
        return self[code]


_KEPT = _Kept()


def squash(text: str) -> str:
    """NFKC, case folded, without spaces and punctuation."""
    return unicodedata.normalize("NFKC", text).casefold().translate(_KEPT)


def digits(text: str) -> str:
    return "".join(_DIGITS.findall(text))


@lru_cache(maxsize=1024)
def is_identifier(text: str) -> bool:
    """One word, or at least half digits: such text is right only when it is equal."""
    squashed = squash(text)
    return len(text.split()) == 1 or 2 * len(digits(squashed)) >= len(squashed)


def similar(a: str, b: str) -> bool:
    """Whether two squashed texts have the same digits and nearly the same letters."""
    return a == b or (fuzz.ratio(a, b) >= SIMILAR and digits(a) == digits(b))
