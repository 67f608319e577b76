"""Headings that set one year's figures beside another's, as accounts do."""

import re
from collections.abc import Sequence

_PERIOD = re.compile(
    r"(?:(?:FY|\d\d?[./ -]{1,2}(?:\d\d?|[^\W\d]{3,10})[./ -]{1,2}|[^\W\d]{3,10}\.? \d\d?,) ?)?"
    r"((?:19|20)\d\d)(?:-\d\d-\d\d)?"
)


def years_back(texts: Sequence[str]) -> dict[int, int]:
    """For the last cells of a line, if they name years in a row: how far each is from the latest.

    Dates must be of the same day in each year.
    """
    found: list[re.Match[str]] = []
    for text in reversed(texts):
        if not (period := _PERIOD.fullmatch(text)):
            break
        found.insert(0, period)
    if len(found) < 2:
        return {}
    years = [int(period[1]) for period in found]
    days = {period[0].replace(period[1], "") for period in found}
    if len(days) > 1 or sorted(years) != list(range(min(years), min(years) + len(years))):
        return {}
    return {at: max(years) - year for at, year in enumerate(years, len(texts) - len(years))}
