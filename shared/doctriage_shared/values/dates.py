"""Calendar days, in figures or with the month's name. A time of day is ignored."""

import re
import unicodedata
from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

from doctriage_shared.values.months import month_number
from doctriage_shared.values.problems import Ambiguous, BadValue, two_readings

_NAME = r"[^\W\d_]{3,12}"
_DAY = r"(?:st|nd|rd|th|er|º|°)?"
_YEAR = r"(?:(?:19|20)\d\d|\d\d(?![\d:]))"
# "2 Set 15,00" is two sets and their price, not a day in September.
_NO_CENTS = r"(?![.,]\d\d(?![\d:.,]))"
_FIGURES = (
    r"(?<!\d[./-])(?P<a>\d\d?)(?P<gap>[./–-]| /(?= \d\d? / \d{4})) ?(?P<b>\d\d?)(?P=gap) ?"
    rf"(?P<y>{_YEAR})"
)
_DATE = re.compile(
    r"(?=\w)(?:(?=\d)(?<!\d)(?:"
    r"(?P<y1>\d{4}) ?[-/.年년] ?(?P<m1>\d\d?) ?[-/.月월] ?(?P<d1>\d\d?)(?!\d)[日일]?"
    rf"|{_FIGURES}(?![./-]\d(?!\d?:))"
    rf"|(?P<d2>\d\d?){_DAY}[»\"”]?[ ./-]{{0,2}}(?:(?:day )?of |de )?"
    rf"(?P<m2>{_NAME})[ .,/'-]{{0,3}}(?:del? )?"
    rf"(?P<y2>{_YEAR}){_NO_CENTS}"
    rf"|(?P<y4>\d{{4}})[ ./-]{{1,2}}(?P<m4>{_NAME})[ ./-]{{1,2}}(?P<d4>\d\d?)(?![\d:]|,? \d{{4}})"
    rf")|\b(?P<m3>{_NAME}+)[ ./-]{{1,2}}(?P<d3>\d\d?){_DAY}(?:[,.] |,(?=\d{{4}})|[ /-])"
    rf"(?P<y3>{_YEAR}){_NO_CENTS})"
)
_IN_FIGURES = re.compile(rf"(?=\d\d?(?:[./–-]| /))(?<!\d){_FIGURES}(?![./-]?\d)")
_COMPACT = re.compile(r"((?:19|20)\d\d)(\d\d)(\d\d)(?:T[\d:]+Z?)?")
_SPACED = re.compile(r"(\d\d?) (\d\d?) (\d{4})")
_ERA = re.compile(r"(令和|平成|昭和) ?(\d\d?|元) ?年")
_ERA_STARTS = {"令和": 2018, "平成": 1988, "昭和": 1925}
_FROM_DAY = re.compile(r"(?<![\d./:-])\d\d?\.? ?(?:[-–]|to|bis) ?$")
_CENTURY_TURNS = 69


class FoundDate(NamedTuple):
    """A date in a text, as ISO `readings`: two while the order of day and month is unsettled."""

    start: int
    end: int
    readings: tuple[str, ...]


def find_dates(text: str, day_first: bool | None = None) -> Iterator[FoundDate]:
    position = 0
    while match := _DATE.search(text, position):
        days = _readings(match, day_first)
        if days:
            yield FoundDate(match.start(), match.end(), days)
        position = match.end() if days else match.start() + 1


def parse_date(written: str, day_first: bool | None = None) -> str:
    """The one day written, as YYYY-MM-DD."""
    text = " ".join(unicodedata.normalize("NFKC", written).split())
    if (compact := _COMPACT.fullmatch(text)) and (day := _iso(*compact.groups())):
        return day
    text = _ERA.sub(_western_year, "/".join(text.split()) if _SPACED.fullmatch(text) else text)
    dates = list(find_dates(text, day_first))
    found = {each.readings for each in dates}
    if len(found) != 1 or _FROM_DAY.search(text, max(dates[0].start - 9, 0), dates[0].start):
        raise BadValue("is not one calendar day")
    days = found.pop()
    if len(days) > 1:
        raise Ambiguous(two_readings(*days))
    return days[0]


def day_first_signs(text: str) -> Iterator[bool]:
    """For each date in figures that reads only one way, whether its day comes first."""
    for match in _IN_FIGURES.finditer(text):
        a, b = int(match["a"]), int(match["b"])
        if (a > 12) != (b > 12) and _readings(match, None):
            yield a > 12


def _western_year(era: re.Match[str]) -> str:
    return f"{_ERA_STARTS[era[1]] + (1 if era[2] == '元' else int(era[2]))}年"


def _readings(match: re.Match[str], day_first: bool | None) -> tuple[str, ...]:
    if match["a"]:
        both = _iso(match["y"], match["b"], match["a"]), _iso(match["y"], match["a"], match["b"])
        days = tuple(dict.fromkeys(filter(None, both)))
        # No country writes the month first with dots.
        first = True if match["gap"] == "." and day_first is None else day_first
        return days if first is None or len(days) < 2 else (days[0 if first else 1],)
    year, month, day = next(
        match.group(f"y{n}", f"m{n}", f"d{n}") for n in "1234" if match[f"y{n}"]
    )
    iso = _iso(year, month if month.isdigit() else month_number(month) or 0, day)
    return (iso,) if iso else ()


def _iso(year: str, month: str | int, day: str) -> str | None:
    century = 0 if len(year) == 4 else 2000 if int(year) < _CENTURY_TURNS else 1900
    try:
        return date(century + int(year), int(month), int(day)).isoformat()
    except ValueError:
        return None
