"""What a page shows in place of an e-invoice's values outside its lines."""

import re
from collections.abc import Iterator
from itertools import combinations, islice, pairwise
from typing import Any

from doctriage_shared.places import MAX_PLACES, Place, Places
from doctriage_shared.tasks.schema import Field
from doctriage_shared.text import squash
from doctriage_shared.values.sides import is_credit_note
from doctriage_workers.extractors.einvoice.amounts import HALF_CENT, Amounts
from doctriage_workers.extractors.einvoice.labels import are_others, is_bare, labelled
from doctriage_workers.extractors.layout.forms.blocks import LEGAL_FORM

_MAX_PARTS = 12
_HIGHEST_TAX = 0.3
_TELLING_CODE = 6
_CODE = re.compile(r"(?<![\w./-])(?=[\w./-]{0,40}\d)\w[\w./-]{0,40}(?<=\w)")
_GLUED_LABEL = re.compile(r"(?:[^\W\d_]+\.|n[or])?", re.IGNORECASE)
_IBAN = re.compile(r"\b[A-Z]{2}\d\d(?: ?[A-Z0-9]{4}){2,7}(?: ?[A-Z0-9]{1,3})?\b")
_CURRENCY = re.compile(r"\b(?:EUR|USD|GBP|CHF|JPY|CAD|AUD|SEK|NOK|DKK|PLN|CZK|HUF|RON)\b|[€£]")
_SYMBOLS = {"€": "EUR", "£": "GBP"}
_NO_DOLLARS = {"EUR", "GBP", "CHF", "JPY", "SEK", "NOK", "DKK", "PLN", "CZK", "HUF", "RON"}
_WORD = re.compile(r"[^\W\d_]{3,}")


def rival_of(field: Field, stated: dict[str, Any], amounts: Amounts) -> Place | None:
    page, value = amounts.page, stated[field.name]
    if isinstance(value, float):
        rival = _rival_total if field.name == "total" else _rival_part
        return rival(field, stated, amounts) or _other_sign(value, amounts)
    if field.kind == "date":
        return _rival_date(field, stated, page)
    if field.name == "currency":
        return _rival_currency(value, page.content.text)
    if field.name == "seller":
        return _rival_seller(stated, page)
    return _rival_code(field, value, page)


def _rival_currency(value: str, text: str) -> Place | None:
    shown = {_SYMBOLS.get(found[0], found[0]): found for found in _CURRENCY.finditer(text)}
    others = () if value in shown or value in text else shown.values()
    dollars = re.finditer(r"\$", text) if not shown and value in _NO_DOLLARS else ()
    return next((Place(*found.span()) for found in (*others, *dollars)), None)


def _rival_date(field: Field, stated: dict[str, Any], page: Places) -> Place | None:
    dates = {Place(date.start, date.end): date.readings for date in page.dates}
    own = [place for place, days in dates.items() if stated[field.name] in days]
    if not are_others(field, own, page.content):
        return None
    others = [place for place, days in dates.items() if stated[field.name] not in days]
    rivals = labelled(field, others, page.content)
    if field.name == "issue_date" and not own:
        # The date of issue often stands alone in the letterhead, and no page is without one.
        rivals += [place for place in others if is_bare(place, page.content)]
        rivals += [place for place in others if stated["due_date"] not in dates[place]]
    return next(iter(rivals), None)


def _rival_code(field: Field, value: str, page: Places) -> Place | None:
    text = page.content.text
    own = _spellings(value, text)
    if field.name == "iban":
        return None if own else next((Place(*found.span()) for found in _IBAN.finditer(text)), None)
    days = {date.start for date in page.dates}
    codes = [Place(*code.span()) for code in _CODE.finditer(text) if code.start() not in days]
    longer = {place: _longer(place, codes, text) for place in own}
    whole = [place for place in own if not longer[place]]
    if own and not whole and len(value) >= _TELLING_CODE:
        return longer[own[0]]
    if not are_others(field, whole, page.content):
        return None
    return next(iter(labelled(field, codes, page.content)), None)


def _spellings(value: str, text: str) -> list[Place]:
    """With any punctuation, but not within a longer figure: 42 is not printed where 1042 is."""
    spelt = r"[\W_]{0,3}".join(map(re.escape, squash(value)[:100]))
    found = re.finditer(rf"(?<!\d){spelt}(?!\d)", text, re.IGNORECASE)
    return [Place(*each.span()) for each in islice(found, MAX_PLACES)]


def _longer(place: Place, codes: list[Place], text: str) -> Place | None:
    """The code of which this is only a part. "No.42" is 42."""
    for code in codes:
        if code.start <= place.start and place.end <= code.end:
            is_whole = _GLUED_LABEL.fullmatch(text, code.start, place.start)
            return None if is_whole and code.end == place.end else code
    return None


def _rival_seller(stated: dict[str, Any], page: Places) -> Place | None:
    """A letterhead may be a picture. One that has the seller's numbers as text has its name too."""
    text = page.content.text
    words = [squash(word) for word in _WORD.findall(LEGAL_FORM.sub(" ", stated["seller"]))]
    if not words or any(map(squash(text).__contains__, words)):
        return None
    if not any(stated[key] and _spellings(stated[key], text) for key in ("seller_tax_id", "iban")):
        return None
    firm = LEGAL_FORM.search(text)
    segments = page.content.line_at(firm.start()).segments if firm else []
    return next((Place(s.start, s.end) for s in segments if LEGAL_FORM.search(s.text)), None)


def _rival_total(field: Field, stated: dict[str, Any], amounts: Amounts) -> Place | None:
    value, money = abs(stated["total"]), amounts.money
    own = set(amounts.places(value))
    named = labelled(field, sorted(money.keys() | own), amounts.page.content)
    if not own:
        return max(named or money, key=money.__getitem__, default=None)
    if own.intersection(named):
        return None
    # The XML's total stands on the page as something else, such as the sum before tax.
    larger = (place for place in reversed(named) if money[place] > value)
    return next(larger, None) or _taxed(value, amounts)


def _rival_part(field: Field, stated: dict[str, Any], amounts: Amounts) -> Place | None:
    """For the net total or the tax."""
    value, money, content = abs(stated[field.name]), amounts.money, amounts.page.content
    own = amounts.places(value)
    if labelled(field, own, content) or (own and _is_consistent(stated)):
        return None
    if named := labelled(field, money, content):
        return None if _add_up([money[place] for place in named], value) else named[-1]
    total, tax = stated["total"], stated["tax_total"]
    if not (isinstance(total, float) and isinstance(tax, float) and tax) or amounts.places(tax):
        return None
    # With no label to go by, the page's own sum tells: net, tax, total.
    sums = (each for each in _sums(amounts) if abs(money[each[2]] - abs(total)) < HALF_CENT)
    return next((each[field.name == "tax_total"] for each in sums if not own), None)


def _is_consistent(stated: dict[str, Any]) -> bool:
    net, tax, total = (stated[key] or 0.0 for key in ("net_total", "tax_total", "total"))
    is_typed = all(isinstance(amount, float) for amount in (net, tax, total))
    return is_typed and abs(net + tax - total) < 3 * HALF_CENT


def _taxed(value: float, amounts: Amounts) -> Place | None:
    """The total of a sum in which this is the net or the tax."""
    money = amounts.money
    for net, tax, total in _sums(amounts):
        is_taxed = any(abs(money[net] * r / 100 - money[tax]) < HALF_CENT for r in amounts.rates)
        if is_taxed and value in (money[net], money[tax]):
            return total
    return None


def _sums(amounts: Amounts) -> Iterator[tuple[Place, Place, Place]]:
    """Three amounts in a row that could be a net total, its tax and their sum."""
    for ((net, a), (tax, b)), (_, (total, c)) in pairwise(pairwise(amounts.money.items())):
        if 0 < b <= _HIGHEST_TAX * a and abs(a + b - c) < HALF_CENT:
            yield net, tax, total


def _add_up(parts: list[float], whole: float) -> bool:
    """Whether some of them do. Tax at several rates is often printed only in parts."""
    few = parts[-_MAX_PARTS:]
    sums = (sum(some) for count in range(2, 5) for some in combinations(few, count))
    return any(abs(added - whole) < HALF_CENT for added in sums)


def _other_sign(value: float, amounts: Amounts) -> Place | None:
    """A credit note may print as negative what its XML states as positive, or the reverse."""
    page = amounts.page
    if page.find(value, "number") or is_credit_note(page.content.text):
        return None
    return next(iter(page.find(-value, "number")), None)
