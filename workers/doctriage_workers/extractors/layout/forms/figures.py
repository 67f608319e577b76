"""Numbers, amounts and percentages."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from msgspec.structs import replace

from doctriage_shared.values import find_numbers
from doctriage_workers.extractors.layout.candidates import Candidate, Label, labelled, mark_repeats
from doctriage_workers.extractors.layout.forms.currency import sign_pattern
from doctriage_workers.extractors.layout.forms.dates import printed_dates
from doctriage_workers.extractors.layout.periods import years_back
from doctriage_workers.extractors.layout.sheet import Phrase, Sheet

_YEAR_MARKS = {"latest_year": 1.0, "earlier_year": -1.5, "before_years": -3.0}
NUMBER_MARKS = _YEAR_MARKS | {"part": -1.0, "in_code": -4.0, "followed": -0.3, "box_number": -3.0}
AMOUNT_MARKS = _YEAR_MARKS | {
    "part": -1.2,
    "in_code": -5.0,
    "whole": -1.8,
    "under_percent": -3.0,
    "under_price": -2.5,
    "odd_decimals": -2.0,
    "with_currency": 0.5,
    "followed": -0.5,
    "column_goes_on": -0.6,
    "column_sum": 1.5,
    "before_words": -0.6,
}

_DIGIT = re.compile(r"\d")
_PERCENT = re.compile(r" ?%")
_CENTS = re.compile(r"[.,]\d\d$")
_CODE_BEFORE = re.compile(r"(?:\d[:/-]|[^\W\d_][/-]?|[#§])$")
_CODE_AFTER = re.compile(r"[:/-]\d|[^\W\d_]")
_WORDS_AFTER = re.compile(r" [^\W\d_]{4}")
_BOX_NUMBER = re.compile(r"\d\d?[a-z.)]? [A-Z][a-z]+,? [^\W\d]")
_PERCENT_HEADING = re.compile(r"[^\d%]{0,20}%[^\d%]{0,20}")
_LONGEST_WHOLE = 9
_SUMMANDS_BACK = 7
_HIGHEST_RATE = 27
_MOST_RATES = 8
_COIN = 5


class StatedTax(NamedTuple):
    """What the words say of tax: that some rate applies, that none is due, or the one to add."""

    has_rate: bool = False
    is_exempt: bool = False
    added_rate: float | None = None


def numbers(sheet: Sheet) -> list[Candidate]:
    return sheet.found(_figures)


def percentages(sheet: Sheet) -> list[Candidate]:
    return [each for each in sheet.found(_figures) if {"percent", "under_percent"} & {*each.marks}]


def amounts(sheet: Sheet) -> list[Candidate]:
    """Last first, as of two equal labels the later one is nearer the end of the sum."""
    found = [
        replace(each, marks=[*each.marks])
        for each in sheet.found(_figures)
        if "percent" not in each.marks and ("in_code" not in each.marks or "cents" in each.marks)
    ]
    # Where cents are never printed, a whole number is no less an amount.
    printed = Counter(mark for each in found for mark in each.marks)
    for each in found:
        bare = not {"cents", "with_currency"}.intersection(each.marks)
        each.mark(
            whole=bare and "decimals" not in each.marks and printed["cents"],
            zero=not each.value,
            odd_decimals="decimals" in each.marks and printed["decimals"] < printed["cents"],
            under_price=each.phrase.after and any(map(_heads_prices, each.labels)),
            late=each.phrase.row > len(sheet.rows) / 2,
        )
    money = [each for each in found if "whole" not in each.marks and each.value]
    mark_repeats(money, (abs(each.value) for each in money))
    _mark_sums(money)
    _mark_column_sums(money)
    _mark_tax(money, {each.value for each in percentages(sheet)})
    _mark_rounding(money, sheet)
    return found[::-1]


def _heads_prices(label: Label) -> bool:
    return label.side == "above" and label.terms in ({"price"}, {"unit", "price"}, {"quantity"})


def stated_tax(sheet: Sheet) -> StatedTax:
    rates = [each for each in percentages(sheet) if "tax" in each.phrase.terms]
    values = {each.value for each in rates}
    is_added = len(values) == 1 and any(each.phrase.terms & {"plus", "excl"} for each in rates)
    is_exempt = any("exempt" in phrase.terms for phrase in sheet.phrases)
    return StatedTax(any(values), is_exempt or values == {0}, values.pop() if is_added else None)


def cents(value: float) -> int:
    return round(100 * value)


def _mark_sums(money: list[Candidate]) -> None:
    """Marks the largest amount, those in a sum nearby, and cash handed over less the change."""
    values = [abs(cents(each.value)) for each in money]
    sums, summands = set(), set()
    for at, value in enumerate(values):
        before = values[max(at - _SUMMANDS_BACK, 0) : at]
        for part in before:
            if before.count(value - part) > (2 * part == value):
                sums.add(value)
                summands.add(part)
    paid = {
        abs(cents(cash.value)) - abs(cents(change.value))
        for cash, change in pairwise(money)
        if change.labels and "change" in change.labels[0].terms
    }
    largest = max(values, default=0)
    for each, value in zip(money, values, strict=True):
        each.mark(
            largest=value == largest,
            sum=value in sums,
            summand=value in summands,
            paid_less_change=value in paid,
        )


def _mark_column_sums(money: list[Candidate]) -> None:
    """Marks a figure that adds up those right above it, as the last row of a tax summary does."""
    bare = {each.phrase: cents(each.value) for each in money if not each.phrase.terms}
    for each in money:
        if each.labels and each.labels[0].side == "column":
            parts: list[int] = []
            above = each.phrase.above
            while above and above in bare and len(parts) < _SUMMANDS_BACK:
                parts.append(bare[above])
                above = above.above
            each.mark(column_sum=len(parts) > 1 and sum(parts) == cents(each.value))


def _mark_tax(money: list[Candidate], rates: set[float]) -> None:
    """Marks amounts that are a printed percentage of another, whether added to it or part of it."""
    values = {abs(cents(each.value)) for each in money}
    shares, taxed = set(), set()
    for rate in sorted(rate for rate in rates if 0 < rate <= _HIGHEST_RATE)[:_MOST_RATES]:
        for value in values:
            added, included = round(value * rate / 100), round(value * rate / (100 + rate))
            shares |= {added, included}
            if added in values:
                taxed.add(value)
    for each in money:
        each.mark(tax_share=abs(cents(each.value)) in shares, taxed=abs(cents(each.value)) in taxed)


def _mark_rounding(money: list[Candidate], sheet: Sheet) -> None:
    """Marks a sum from before cash rounding, and the round one that follows it."""
    if not any("rounding" in phrase.terms for phrase in sheet.phrases):
        return
    values = [cents(each.value) for each in money]
    rounded = {
        before: after
        for at, before in enumerate(values)
        for after in values[at + 1 : at + _SUMMANDS_BACK]
        if before % _COIN and not after % _COIN and abs(after - before) < _COIN < before
    }
    results = set(rounded.values())
    for each, value in zip(money, values, strict=True):
        each.mark(unrounded=value in rounded, rounded=value in results)


def _figures(sheet: Sheet) -> list[Candidate]:
    found = [each for phrase in sheet.phrases for each in _in_phrase(sheet, phrase)]
    priced = {each.phrase for each in found if "cents" in each.marks}
    last_in_row = {each.phrase.row: each for each in found if "cents" in each.marks}
    for each in found:
        last = last_in_row.get(each.phrase.row, each)
        each.mark(
            followed=last.phrase.start + last.start >= each.phrase.start + each.end,
            column_goes_on=each.phrase.below in priced
            and bool(each.labels)
            and each.labels[0].side in ("above", "column")
            and bool(each.phrase.before or each.phrase.after),
        )
    years = dict(_year_columns(sheet))
    for each in found if years else ():
        each.marks += years.get(each.phrase, ())
    return found


def _year_columns(sheet: Sheet) -> Iterator[tuple[Phrase, list[str]]]:
    """Where each year has a column: which one a figure is in. One before them refers to a note."""
    columns: dict[Phrase, int] = {}
    for row in sheet.rows:
        if len(row) > 1 and (back := years_back([phrase.text for phrase in row])):
            columns = {row[at]: years for at, years in back.items()}
            continue
        first = next(iter(columns), None)
        if first is None or first.line.page != row[0].line.page:
            continue
        for phrase in row[1:]:
            nearest = min(columns, key=lambda heading: abs(heading.right - phrase.right))
            year = "earlier_year" if columns[nearest] else "latest_year"
            yield phrase, ["before_years" if phrase.right < first.left and phrase.after else year]


def _in_phrase(sheet: Sheet, phrase: Phrase) -> Iterator[Candidate]:
    text = phrase.text
    if not _DIGIT.search(text):
        return
    days = sheet.found(printed_dates).get(phrase, ())
    dated = {at for start, end, _ in days for at in range(start, end)}
    signs = (sign.span() for sign in sign_pattern().finditer(text))
    signed = {at for start, end in signs for at in (start - 1, start, end, end + 1, end + 2)}
    covered = 0
    for start, end, readings in find_numbers(text, sheet.conventions.decimal):
        written = text[start:end]
        if start in dated or (end <= covered and written.startswith("0")):
            continue
        if written.isdigit() and len(written) > _LONGEST_WHOLE:
            continue
        before = text[max(start - 6, 0) : start]
        with_currency = start in signed or end in signed or text.startswith((".-", ",-"), end)
        has_cents = _CENTS.search(written)
        in_code = (
            _CODE_BEFORE.search(before) or _CODE_AFTER.match(text, end)
        ) and not with_currency
        # An amount with three figures after its one mark is far more often thousands.
        found = labelled(sheet, readings[-1], phrase, start, end).mark(
            part=end <= covered,
            percent=_PERCENT.match(text, end),
            cents=has_cents,
            decimals=isinstance(readings[-1], float) and not has_cents,
            with_currency=with_currency,
            in_code=in_code and not (has_cents and not _CODE_AFTER.match(text, end)),
            before_words=not with_currency and _WORDS_AFTER.match(text, end),
            box_number=not start and _BOX_NUMBER.match(text),
            negative=readings[-1] < 0,
        )
        heading = phrase.above.text if phrase.above and written == text else ""
        found.mark(
            under_percent=_PERCENT_HEADING.fullmatch(heading) and found.value <= _HIGHEST_RATE
        )
        if len(readings) > 1:
            found.readings = readings
        covered = max(covered, end)
        yield found
