"""Amounts and quantities: either decimal mark, any grouping, currencies, accountants' negatives."""

import math
import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from doctriage_shared.values.problems import Ambiguous, BadValue, two_readings

_MINUS = r"\-−–‒"
_GAPS = " '’\u00a0\u202f\u2009"
_UNGAP = str.maketrans("", "", _GAPS)
_FIGURE = (
    rf"(?:\d{{1,3}}(?:[{_GAPS}]\d{{3}})+(?!\d)(?:[.,]\d+)?(?![.,]?\d)"
    r"|\d+(?:[.,]\d+)*|(?<![\w.,])[.,]\d+)"
)
_FIGURES = re.compile(rf"(?=[\d.,]){_FIGURE}")
_THREE_PLACES = re.compile(r"[.,]\d{3}(?!\d)")
_UNSPACED = re.compile(r"\d+(?:[.,]\d+)*")
_WHOLE = re.compile(rf"(?P<before>\D{{0,16}}?)(?P<figure>{_FIGURE})(?P<after>\D{{0,24}})")
_SHEET_ERROR = re.compile(r"#[^\W\d]+/0!|Err:\d{3}")
_EXPONENT = re.compile(r"[-+]?\d+(?:\.\d+)?[eE][-+]?\d{1,2}")
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:[.,]\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3}")
_SCALE = re.compile(
    r"(?:[kKMB]|MM|mn|bn|(?i:mio|mrd|tsd|thousands?|[mb]illions?|lakhs?|crores?|тыс|млн|млрд))\b|[万億亿千]"
)
_SIGNS = re.compile(rf"[{_MINUS}(]")
_SIGN_BEFORE = re.compile(
    rf"(?:(?<![\w{_MINUS}])[{_MINUS}]|\()(?:[^\w\s{_MINUS}]|[A-Z]{{2,3}})? ?$"
)
_SIGN_AFTER = re.compile(rf"[{_MINUS}](?![\w{_MINUS}])")
# Neither "Sub-total 5" nor "5 - paid" is negative.
_LEADING_MINUS = re.compile(rf"(?<![^\W\d])[{_MINUS}]|[{_MINUS}](?![^\W\d])")
_TRAILING_MINUS = re.compile(rf"^[{_MINUS}](?!\w)|[{_MINUS}](?:\W*| [A-Z]{{2,3}})$")
_FULL_WIDTH = re.compile(r"(?<![０-９])[０-９]++(?:[．，][０-９]+)+")
# A credit lowers an invoice and raises a bank balance, so these say nothing sure of the sign.
_LEDGER_SIDE = re.compile(r"\b(?:cr|dr|credit|debit)\b", re.IGNORECASE)
_POWER = re.compile(r"[²³]|(?<=m)[23]\b")
# Arabic decimal and group marks, and the triangles that Japanese accounts use for a minus.
_AS_LATIN = str.maketrans("٫٬▲△", ". --")
_MAX_DIGITS = 40


class FoundNumber(NamedTuple):
    """A number in a text. It has two `readings` while its decimal mark is unsettled."""

    start: int
    end: int
    readings: tuple[float, ...]


def readings(figure: str, decimal: str | None = None) -> tuple[float, ...]:
    """What an unsigned figure can mean. `decimal` settles those like 1,234."""
    if len(figure) <= _MAX_DIGITS:
        if figure.isdecimal():
            return (int(figure),)
        if figure[:-3].isdecimal() and figure[-3] in ".," and figure[-2:].isdecimal():
            return (float(figure.replace(",", ".")),)
    bare = figure.translate(_UNGAP)
    if len(bare) > _MAX_DIGITS:
        return ()
    last = max(bare.rfind("."), bare.rfind(","))
    if last < 0:
        return (int(bare),)
    mark, whole, fraction = bare[last], bare[:last], bare[last + 1 :]
    ungrouped = whole.replace(".", "").replace(",", "")
    if mark in whole:
        other = "," if mark == "." else "."
        return (
            (int(ungrouped + fraction),) if _GROUPED.fullmatch(bare) and other not in bare else ()
        )
    if ungrouped != whole and not _GROUPED.fullmatch(whole):
        return ()
    fractional = float(f"{ungrouped or 0}.{fraction}")
    if bare != figure or ungrouped != whole or not _GROUPED.fullmatch(bare) or decimal == mark:
        return (fractional,)
    grouped = int(whole + fraction)
    return (grouped,) if decimal else (fractional, grouped)


def parse_number(written: str, decimal: str | None = None) -> float:
    """The one number written, which may carry a currency or a unit."""
    text = unicodedata.normalize("NFKC", _POWER.sub("", written)).translate(_AS_LATIN).strip()
    if _EXPONENT.fullmatch(text):
        return float(text)
    match = _WHOLE.fullmatch(text)
    if not match or _SHEET_ERROR.fullmatch(text):
        raise BadValue("is not a number")
    if _SCALE.match(match["after"].strip()) or re.search("[<>≤≥~]", match["before"]):
        raise BadValue("is not a number")
    values = readings(match["figure"], decimal)
    if not values:
        raise BadValue("is not a number")
    if len(values) > 1:
        # With a fourth decimal, what the message offers is not ambiguous in its turn.
        raise Ambiguous(two_readings(f"{values[0]:.4f}", values[1]))
    # "12,-" is twelve and no cents.
    before, after = match["before"], re.sub(rf"^[.,][{_MINUS}—]+", "", match["after"])
    negative = (
        _LEADING_MINUS.search(before)
        or _TRAILING_MINUS.search(after)
        or ("(" in before.rpartition(")")[2] and ")" in after.partition("(")[0])
    )
    side = None if negative or "+" in before else _LEDGER_SIDE.search(f"{before} {after}")
    if side and values[0]:
        shown = show_number(values[0])
        raise Ambiguous(f"could be {shown} or -{shown}: write one of them, without {side[0]}")
    return -values[0] if negative and values[0] else values[0]


def find_numbers(text: str, decimal: str | None = None) -> Iterator[FoundNumber]:
    """Every number in a text. "1 193.00" is given whole, and then as 1 and as 193.00."""
    # A spreadsheet's error is no zero.
    text = narrowed(text).replace("#DIV/0!", "#DIV/_!")
    for whole in _FIGURES.finditer(text):
        parts = _UNSPACED.finditer(text, *whole.span()) if " " in whole[0] else ()
        for figure in (whole, *parts):
            start, end = figure.span()
            if values := readings(figure[0], decimal):
                if is_negative(text, start, end):
                    values = tuple(-value for value in values)
                yield FoundNumber(start, end, values)


def narrowed(text: str) -> str:
    """With １０．５ as 10.5, at the same offsets."""
    if "．" not in text and "，" not in text:
        return text
    return _FULL_WIDTH.sub(lambda figure: unicodedata.normalize("NFKC", figure[0]), text)


def is_negative(text: str, start: int, end: int) -> bool:
    reach = start - 5 if start > 5 else 0
    if not _SIGNS.search(text, reach, end + 1):
        return False
    before = _SIGN_BEFORE.search(text, reach, start)
    if before and before[0].startswith("("):
        return text[end : end + 1] == ")" and not text[start:end].isdigit()
    if before and before[0][1:] != " ":
        return True
    return bool(_SIGN_AFTER.match(text, end))


def turns_on_decimal(text: str) -> bool:
    """Whether the decimal mark could change how any figure in a text is read."""
    return bool(_THREE_PLACES.search(text))


def decimal_marks(text: str) -> Iterator[str]:
    """The decimal mark of each figure in a text that leaves no doubt about it."""
    for figure in _UNSPACED.findall(text):
        if not figure.isdigit() and len(values := readings(figure)) == 1:
            mark = figure[max(figure.rfind("."), figure.rfind(","))]
            if isinstance(values[0], float):
                yield mark
            else:
                yield "," if mark == "." else "."


def show_number(value: float) -> str:
    """A number for a sentence: whole ones plain, others with at least two decimals."""
    if isinstance(value, int) or not math.isfinite(value):
        return str(value)
    return f"{value:.2f}" if round(value, 2) == round(value, 9) else f"{value:.10g}"
