"""An e-invoice's own XML as the answer, checked against the page that people see."""

from collections.abc import Iterator
from typing import Any

from doctriage_shared.content import Content
from doctriage_shared.places import Place, Places
from doctriage_shared.records import Path, Reason
from doctriage_shared.tasks.record import RecordTask
from doctriage_shared.tasks.schema import show_path
from doctriage_shared.tasks.task import Task
from doctriage_shared.values.numbers import show_number
from doctriage_workers.extractors.einvoice.amounts import Amounts
from doctriage_workers.extractors.einvoice.heading import rival_of
from doctriage_workers.extractors.einvoice.lines import rivals_in_lines
from doctriage_workers.extractors.extractor import Reply

_ROW_FIELDS = {"lines.description", "lines.quantity", "lines.unit_price", "lines.amount"}
_MOST_NAMED = 20
_LONGEST_SHOWN = 80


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
        for path, value, rival in list(_rivals(task, stated, page))[:_MOST_NAMED]:
            shown = _shown(page.content.text[rival.start : rival.end])
            text = f"{show_path(path)} is {_shown(value)} in the XML, but the page shows {shown}"
            problems.append(Reason("contradicted", text, path))
    return Reply({key: stated[key] for key in task.root.members}, tuple(problems))


def _rivals(
    task: RecordTask, stated: dict[str, Any], page: Places
) -> Iterator[tuple[Path, Any, Place]]:
    """Each value in whose place the page shows another. One that is merely unprinted has none."""
    amounts = Amounts(page)
    for name, field in task.fields.items():
        if stated.get(name) is not None and (rival := rival_of(field, stated, amounts)):
            yield (name,), stated[name], rival
    for row, key, rival in rivals_in_lines(stated, amounts) if "lines" in task.tables else ():
        if f"lines.{key}" in task.fields:
            yield ("lines", row, key), stated["lines"][row][key], rival


def _shown(value: Any) -> str:
    text = show_number(value) if isinstance(value, float) else " ".join(str(value).split())
    return text[:_LONGEST_SHOWN]


def _printed(content: Content) -> Content:
    """Only the pages. An email's other parts may include the XML itself."""
    first = content.pages[0].start
    return Content(content.text[first:]) if first else content
