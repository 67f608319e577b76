"""How a document writes its numbers and dates."""

from collections import Counter
from collections.abc import Iterable
from functools import cache, cached_property
from typing import TypeVar

from doctriage_shared.values.dates import day_first_signs
from doctriage_shared.values.numbers import decimal_marks

T = TypeVar("T")

_CLEAR_MAJORITY = 0.8
_OUTWEIGHS_LOCALE = 2


class Conventions:
    """The decimal mark and the order of day and month; None where nothing settles them.

    The document's own unambiguous values count first, then the locale. One lone value against the
    locale settles nothing.
    """

    def __init__(self, text: str = "", locale: str | None = None) -> None:
        self._text = text
        self._locale = locale

    @cached_property
    def decimal(self) -> str | None:
        return _settle(decimal_marks(self._text), locale_habits(self._locale)[0])

    @cached_property
    def day_first(self) -> bool | None:
        return _settle(day_first_signs(self._text), locale_habits(self._locale)[1])


def _settle(signs: Iterable[T], habit: T | None) -> T | None:
    counts = Counter(signs)
    if not counts:
        return habit
    common, count = counts.most_common(1)[0]
    if count < _CLEAR_MAJORITY * counts.total():
        return habit
    return common if habit in (None, common) or count >= _OUTWEIGHS_LOCALE else None


@cache
def locale_habits(name: str | None) -> tuple[str | None, bool | None]:
    """A locale's decimal mark, and whether its day comes first. LookupError if it is unknown."""
    if name is None:
        return None, None
    from babel import Locale, UnknownLocaleError
    from babel.numbers import get_decimal_symbol

    try:
        locale = Locale.parse(name.replace("-", "_"))
    except (UnknownLocaleError, ValueError):
        raise LookupError(name) from None
    pattern = locale.date_formats["short"].pattern
    # English without a country says nothing about the order.
    order = None if name.casefold() == "en" else pattern.index("d") < pattern.index("M")
    return get_decimal_symbol(locale), order
