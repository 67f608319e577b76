"""Short ways to state a schema and read a table from text."""

from textwrap import dedent

from doctriage_shared.content import Content
from doctriage_shared.tasks.load import parse_task
from doctriage_workers.extractors.layout.document import Document
from doctriage_workers.extractors.layout.tables import learn_tables, read_table

_KINDS = {
    "": {"type": "string"},
    "#": {"type": "number"},
    "@": {"type": "string", "format": "date"},
    "?": {"type": "boolean"},
}


def array(fields, **more):
    """`fields` is like "name amount# day@ done?": text, a number, a date, a flag."""
    properties = {
        key.rstrip("#@?"): _KINDS[key[len(key.rstrip("#@?")) :]] for key in fields.split()
    }
    return {"type": "array", "items": {"type": "object", "properties": properties | more}}


def task_with(sums=(), **arrays):
    return parse_task({"schema": {"type": "object", "properties": arrays}, "sums": sums}, "test")


INVOICE = task_with(rows=array("description quantity# unit_price# amount#"))


def content_of(text):
    return Content(dedent(text).strip("\n"))


def read(task, text, name="rows", lessons=None):
    task = task_with(rows=array(task)) if isinstance(task, str) else task
    content = content_of(text) if isinstance(text, str) else text
    return read_table(Document(task, content), task.tables[name], lessons)


def lessons_from(task, solved):
    return learn_tables(task, [(Document(task, content), gold) for content, gold in solved])


def values(task, text, name="rows", lessons=None):
    """The rows as tuples, from a table that must have no problem."""
    found = read(task, text, name, lessons)
    assert found.problems == (), found
    return [tuple(row.values()) if isinstance(row, dict) else row for row in found.rows]


def problems(task, text):
    return " ".join(problem.text for problem in read(task, text).problems)
