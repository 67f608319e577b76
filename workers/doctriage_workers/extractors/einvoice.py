"""An e-invoice's own XML as the answer, checked against the page that people see."""

import re
from collections.abc import Iterator
from itertools import chain, combinations
from typing import Any, NamedTuple

from doctriage_shared.content import Content, Line
from doctriage_shared.places import Places
from doctriage_shared.records import Reason
from doctriage_shared.tasks.record import RecordTask
from doctriage_shared.tasks.schema import Field
from doctriage_shared.tasks.task import Task
from doctriage_shared.text import squash
from doctriage_workers.extractors.extractor import Reply
from doctriage_workers.extractors.layout.glossary import terms_of
from doctriage_workers.extractors.layout.vocabulary import wanted_for

_ROW_FIELDS = {"lines.description", "lines.quantity", "lines.unit_price", "lines.amount"}
_CLEAR_LABEL = 0.75
_LABEL_REACH = 400
_HALF_CENT = 0.006
_MAX_PARTS = 12
_CENTS = re.compile(r"[.,]\d\d$")
_CODE = re.compile(r"(?<![\w./-])(?=[\w./-]{0,40}\d)\w[\w./-]{0,40}(?<=\w)")
_IBAN = re.compile(r"\b[A-Z]{2}\d\d(?: ?[A-Z0-9]{4}){2,7}(?: ?[A-Z0-9]{1,3})?\b")
_CURRENCY = re.compile(r"\b(?:EUR|USD|GBP|CHF|JPY|CAD|AUD|SEK|NOK|DKK|PLN|CZK|HUF|RON)\b|[€£]")
_SYMBOLS = {"€": "EUR", "£": "GBP"}


class _Span(NamedTuple):
    start: int
    end: int


def from_embedded(task: Task, content: Content) -> Reply | None:
    """The XML's answer, if there is XML and the task asks for nothing but an invoice's fields."""
    stated = content.embedded
    if not stated or not isinstance(task, RecordTask):
        return None
    if not task.fields.keys() <= stated.keys() | _ROW_FIELDS:
        return None
    problems = []
    if "lines" in task.tables and not stated["lines"]:
        problems.append(Reason("rows_missing", "the e-invoice's XML lists no lines", ("lines",)))
    if content.pages:
        page = Places(_printed(content), task.spec.locale)
        for field in task.fields.values():
            value = stated.get(field.name)
            if value is not None and (rival := _rival(field, value, page)):
                shown = page.content.text[rival.start : rival.end]
                text = f"{field.name} is {_shown(value)} in the XML, but the page shows {shown}"
                problems.append(Reason("contradicted", text, (field.name,)))
    return Reply({key: stated[key] for key in task.root.members}, tuple(problems))


def _shown(value: Any) -> str:
    return f"{value:.2f}" if isinstance(value, float) else str(value)[:80]


def _printed(content: Content) -> Content:
    """Only the pages. An email's other parts may include the XML itself."""
    first = content.pages[0].start
    return Content(content.text[first:]) if first else content


def _rival(field: Field, value: Any, page: Places) -> _Span | None:
    """What the page shows in place of this value. One that is merely unprinted has no rival."""
    text = page.content.text
    if field.name == "currency":
        shown = {_SYMBOLS.get(found[0], found[0]): found for found in _CURRENCY.finditer(text)}
        others = () if value in shown or str(value) in text else shown.values()
        return next((_Span(*found.span()) for found in others), None)
    if isinstance(value, float):
        return _rival_amount(field, abs(value), page)
    if _is_printed(str(value), field, page):
        return None
    if field.name == "iban":
        return next((_Span(*found.span()) for found in _IBAN.finditer(text)), None)
    dates = [_Span(date.start, date.end) for date in page.dates]
    if field.kind == "date":
        # The date of issue often stands alone in the letterhead.
        alone = (date for date in dates if field.name == "issue_date" and _is_bare(date, page))
        return next(chain(_labelled(field, dates, page), alone), None)
    if field.name == "seller":
        return None  # Often printed only in the logo, or under a trading name.
    starts = {date.start for date in dates}
    codes = [_Span(*code.span()) for code in _CODE.finditer(text) if code.start() not in starts]
    return next(_labelled(field, codes, page), None)


def _is_printed(value: str, field: Field, page: Places) -> bool:
    if field.kind == "date":
        return any(value in date.readings for date in page.dates)
    # Not as part of something longer: 42 is not printed where 1042 is.
    spelt = r"[\W_]{0,3}".join(map(re.escape, squash(value)[:100]))
    return bool(re.search(rf"(?<!\d){spelt}(?!\d)", page.content.text, re.IGNORECASE))


def _rival_amount(field: Field, value: float, page: Places) -> _Span | None:
    """Signs are ignored, since a credit note may print what its XML states as positive."""
    text = page.content.text
    equal = {
        _Span(number.start, number.end)
        for number in page.numbers
        if any(abs(abs(reading) - value) < _HALF_CENT for reading in number.readings)
    }
    amounts = {
        _Span(number.start, number.end): abs(number.readings[0])
        for number in page.numbers
        if _CENTS.search(text, number.start, number.end)
        and not re.match(r" ?%|[./]\d", text[number.end : number.end + 2])
    }
    if field.name != "total":
        labelled = [] if equal else list(_labelled(field, list(amounts), page))
        parts = [amounts[span] for span in labelled]
        return labelled[-1] if labelled and not _add_up(parts, value) else None
    labelled = list(_labelled(field, sorted(amounts.keys() | equal), page))
    if not equal:
        return max(labelled or amounts, key=amounts.__getitem__, default=None)
    if equal.intersection(labelled):
        return None
    # The XML's total stands on the page as something else, such as the sum before tax.
    return next((span for span in reversed(labelled) if amounts[span] > value), None)


def _add_up(parts: list[float], whole: float) -> bool:
    """Whether some of them do. Tax at several rates is often printed only in parts."""
    few = parts[-_MAX_PARTS:]
    sums = (sum(some) for count in range(2, 5) for some in combinations(few, count))
    return any(abs(added - whole) < _HALF_CENT for added in sums)


def _labelled(field: Field, spans: list[_Span], page: Places) -> Iterator[_Span]:
    """Those that have one of this field's labels before or above them."""
    wanted = wanted_for(field)
    for span in spans:
        if any(
            wanted.fit(terms_of(label)) >= _CLEAR_LABEL for label in _labels(span, page.content)
        ):
            yield span


def _is_bare(span: _Span, page: Places) -> bool:
    return not any(map(terms_of, _labels(span, page.content)))


def _labels(span: _Span, content: Content) -> Iterator[str]:
    line = content.line_at(span.start)
    before = content.text[max(line.start, span.start - _LABEL_REACH) : span.start]
    worded = [part for part in re.split(r"\s{2,}|\|", before) if re.search(r"[^\W\d]{2}", part)]
    if worded:
        yield worded[-1]
    elif line.number:
        yield from _above(span, line, content.lines[line.number - 1])


def _above(span: _Span, line: Line, above: Line) -> Iterator[str]:
    for own in line.segments:
        if own.start <= span.start < own.end:
            yield from (s.text for s in above.segments if s.left < own.right and own.left < s.right)
