"""Dates."""

import re
from collections.abc import Iterator

from doctriage_shared.values import FoundDate, find_dates
from doctriage_workers.extractors.layout.candidates import Candidate, Label, labelled, mark_repeats
from doctriage_workers.extractors.layout.forms.countries import home_country
from doctriage_workers.extractors.layout.glossary import terms_of
from doctriage_workers.extractors.layout.sheet import Phrase, Sheet

TOP_ROWS = 20

_REACH = 70
_MAY_BE_DATED = re.compile(r"^(?!\W?\d+[.,]?\d*$).*?\d\d")
_TIME = re.compile(r"\d:\d\d")
_RANGE_GAP = re.compile(r"(?i) ?(?:[-–—]|to|through|thru|until|and|bis|au|al|t/m|tot|по|do) ?")
_PLACE = re.compile(r"(?:[^\d,:]{2,30}, ?)?(?:(?i:den|le|il|lì|dnia|a) )?")
_CODE_BEFORE = re.compile(r"[^\W_][/-]?$")


def printed_dates(sheet: Sheet) -> dict[Phrase, list[FoundDate]]:
    figured = (phrase for phrase in sheet.phrases if _MAY_BE_DATED.search(phrase.text))
    found = {each: list(find_dates(each.text, sheet.conventions.day_first)) for each in figured}
    return {phrase: days for phrase, days in found.items() if days}


def dates(sheet: Sheet) -> list[Candidate]:
    """A date that reads two ways gets the reading usual in the document's country, if any."""
    found: list[Candidate] = []
    for phrase, days in sheet.found(printed_dates).items():
        text = phrase.text
        for start, end, readings in days:
            each = labelled(sheet, readings[0], phrase, start, end).mark(
                first=not found,
                alone=end == len(text) and _PLACE.fullmatch(text, 0, start),
                top=phrase.row < TOP_ROWS,
                timed=_TIME.search(phrase.line.text, 0, 500),
                in_code=_CODE_BEFORE.search(text[max(start - 2, 0) : start]),
            )
            if len(readings) > 1:
                each.readings = readings
                country = sheet.found(home_country)
                each.value = readings[country.month_first] if country else each.written
            last = found[-1] if found else None
            if last and last.phrase is phrase and _RANGE_GAP.fullmatch(text, last.end, start):
                last.mark(range=True, range_start=True)
                each.mark(range=True, range_end=True)
                each.labels = (*_for_the_end(last.labels), *each.labels)
            found.append(each)
    mark_repeats(found, (each.value for each in found))
    latest = max((each.value for each in found), default=None)
    dated = {each.phrase for each in found}
    for each in found:
        is_headed = bool(each.labels) and each.labels[0].side in ("above", "column")
        rest = each.phrase.text[each.end : each.end + _REACH]
        each.mark(discounted=rest and "discount" in terms_of(rest) and not any(find_dates(rest)))
        neighbours = each.phrase.above, each.phrase.below
        each.mark(
            latest=each.value == latest, in_column=is_headed and dated.intersection(neighbours)
        )
    return found


def _for_the_end(labels: tuple[Label, ...]) -> Iterator[Label]:
    """In "Effective 1 May to 30 June" the first date's label makes the second the end."""
    for label in labels:
        if "start" in label.terms:
            yield label._replace(terms=label.terms - {"start"} | {"end"})
