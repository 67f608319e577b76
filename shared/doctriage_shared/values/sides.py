"""What a page may put in place of a plain minus."""

import re
from typing import Literal, TypeAlias

from doctriage_shared.values.numbers import is_negative

Side: TypeAlias = Literal["credit", "debit", "minus"]

_UNIT = r"(?:[A-Z]{0,3}[$€£¥₹₽]|[A-Z]{3}|kr\.?|zł)"
_CELL_START = r"(?:^|\n|  |\t|[|:] ?)"
_CELL_END = r"(?= ?(?:$|\n|\t|\|)|  )"
# "Dr Smith" and "CR 2032" are names.
_LEDGER_AFTER = re.compile(
    rf"(?: ?{_UNIT})?[ \t|]{{0,40}}\(?(?:(?P<credit>CR|Cr|cr)|DR|Dr|dr)\b(?!\.? ?\w)"
)
_LEDGER_BEFORE = re.compile(rf"(?<![\d.,] )(?<!\w)(?:(?P<credit>CR|Cr)|DR|Dr)\.? ?(?:{_UNIT} ?)?\Z")
_MINUS_BEFORE = re.compile(rf"(?:(?:  |\t|[|:] ?|{_UNIT} ?)[-−–] |[-−–] ?{_UNIT} ?|[▲△] ?)\Z")
_MINUS_AFTER = re.compile(rf"(?: ?{_UNIT})? ?[-−–]{_CELL_END}")
_OPENED = re.compile(rf"(?P<alone>{_CELL_START})?[(<] ?(?P<unit>{_UNIT} ?)?\Z")
_CLOSED = re.compile(rf"(?P<unit> ?{_UNIT})? ?[)>]")
_REACH = 12

_CREDIT_NOTE = re.compile(
    r"(?:^|  |\t|\| |# )(?:tax |e-?)?(?:credit ?(?:note|memo)|gutschrift|rechnungskorrektur"
    r"|(?:storno|korrektur)rechnung|(?:facture d')?avoir|note de cr[ée]dit"
    r"|nota (?:de |di )?cr[ée]dito|factura rectificativa|credit(?:nota|factuur)"
    r"|kredit(?:nota|faktura)|faktura korygująca|dobropis|TypeCode: 381)\b",
    re.IGNORECASE | re.MULTILINE,
)
# Most pages have none of these, which is many times quicker to see.
_STEMS = ("redit", "rédit", "gutschr", "kor", "storno", "avoir", "rectif", "dobropis", ": 381")
_FIRST_PAGE = 6_000


def side_of(text: str, start: int, end: int) -> Side | None:
    """The mark that may make `text[start:end]` negative, where no plain minus does."""
    if is_negative(text, start, end):
        return None
    reach = max(start - _REACH, 0)
    if ledger := _LEDGER_AFTER.match(text, end) or _LEDGER_BEFORE.search(text, reach, start):
        return "credit" if ledger["credit"] else "debit"
    if _MINUS_BEFORE.search(text, reach, start) or _MINUS_AFTER.match(text, end):
        return "minus"
    if (closed := _CLOSED.match(text, end)) and (opened := _OPENED.search(text, reach, start)):
        # "Items (5)" is a count.
        is_amount = opened["unit"] or closed["unit"] or opened["alone"] is not None
        return "minus" if is_amount else None
    return None


def is_credit_note(text: str) -> bool:
    """Whether a heading says so. Its amounts are owed the other way, however they are printed."""
    head = text[:_FIRST_PAGE]
    return any(map(head.lower().__contains__, _STEMS)) and bool(_CREDIT_NOTE.search(head))
