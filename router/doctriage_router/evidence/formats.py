"""Values that carry a check of their own, or that a page may write as a symbol."""

import re
from collections.abc import Callable
from functools import lru_cache

from doctriage_shared.tasks.schema import Field
from doctriage_shared.text import squash

_IBAN = re.compile(r"[a-z]{2}\d\d[a-z0-9]{11,30}", re.ASCII)
_EMAIL = re.compile(r"[^@\s]+@[^@\s.]+(?:\.[^@\s.]+)+")
_CURRENCY = re.compile(r"[A-Z]{3}")


def _is_iban(written: str) -> bool:
    bare = squash(written)
    if not _IBAN.fullmatch(bare):
        return False
    return int("".join(str(int(sign, 36)) for sign in bare[4:] + bare[:4])) % 97 == 1


_FORMATS: dict[str, tuple[Callable[[str], object], str]] = {
    "iban": (_is_iban, "fails the IBAN check digits"),
    "email": (_EMAIL.fullmatch, "is not an email address"),
}


def format_fault(field: Field, written: str) -> str | None:
    """What is wrong with a value's form; "" if nothing is, and None if it has no known form."""
    known = _FORMATS.get(field.format or field.key.casefold())
    if known is None:
        return None
    return "" if known[0](written) else known[1]


def has_symbol(written: str, text: str) -> bool:
    """Whether this is a currency's code, and the text has that currency's symbol."""
    symbol = _symbol(written) if _CURRENCY.fullmatch(written) else ""
    return bool(symbol) and symbol in text


@lru_cache(maxsize=512)
def _symbol(code: str) -> str:
    from babel.numbers import get_currency_symbol

    return re.sub("[A-Z]", "", get_currency_symbol(code, "en"))
