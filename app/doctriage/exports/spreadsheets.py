"""CSV and XLSX. Text from a document stays text, whatever it starts with."""

import csv
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import AbstractContextManager
from datetime import date
from pathlib import Path
from typing import IO, Any

from doctriage.exports.flat import FIRST, LAST, Cells, Sheet, flattened
from doctriage.exports.quotes import blank_quote, with_quotes
from doctriage.service.results import Result
from doctriage_shared.errors import UsageError
from doctriage_shared.store.store import Store, TaskRow
from doctriage_shared.tasks.record import RecordTask
from doctriage_shared.tasks.schema import Group, Node, Table
from doctriage_shared.tasks.span import SpanTask
from doctriage_shared.tasks.task import Task

MAX_CELL_LENGTH = 32_767
MAX_SHEET_ROWS = 1_048_576

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")
_NOT_IN_SHEET_NAMES = str.maketrans(dict.fromkeys("[]:*?/\\'", "_"))
_EXACT_DIGITS = 10**15


def write_csv(store: Store, row: TaskRow, results: Iterator[Result], path: Path) -> None:
    """A line for each table row, with its document's header fields repeated."""
    with (
        _flattened(store, row, results) as sheet,
        # Excel takes a file for UTF-8 only if it has the byte-order mark.
        path.open("w", encoding="utf-8-sig", newline="") as file,
    ):
        in_tables = dict.fromkeys(name for names in sheet.tables.values() for name in names)
        columns = [*sheet.header[: -len(LAST)], *in_tables, *LAST]
        writer = csv.writer(file)
        writer.writerow(map(_inert, columns))
        for header, tables in sheet.documents:
            for cells in [cells for rows in tables.values() for cells in rows] or [{}]:
                writer.writerow(_inert(cells.get(name, header.get(name))) for name in columns)


def _inert(value: Any) -> Any:
    return f"'{value}" if isinstance(value, str) and value.startswith(_FORMULA_STARTS) else value


def write_xlsx(store: Store, row: TaskRow, results: Iterator[Result], path: Path) -> None:
    """A sheet of documents, and one for each table, so that no total is counted twice."""
    # A workbook that is refused midway still closes as a valid one, so it is made aside.
    with _flattened(store, row, results) as sheet, tempfile.TemporaryFile() as made:
        _write_workbook(store.task_of(row), sheet, made)
        made.seek(0)
        with path.open("wb") as file:
            shutil.copyfileobj(made, file)


def _write_workbook(task: Task, sheet: Sheet, file: IO[bytes]) -> None:
    from xlsxwriter import Workbook

    with Workbook(file, {"constant_memory": True, "use_zip64": True}) as book:
        main = _Worksheet(book, task, "documents", sheet.header)
        context = _identifying(task, sheet)
        others = {
            name: _Worksheet(book, task, name, [*context, *columns, "document id"])
            for name, columns in sheet.tables.items()
        }
        for header, tables in sheet.documents:
            main.add(header)
            for name, rows in tables.items():
                for cells in rows:
                    others[name].add(header | cells)
        for worksheet in (main, *others.values()):
            worksheet.finish()


def _identifying(task: Task, sheet: Sheet) -> list[str]:
    """What a table's row is shown with: whose it is and when, but none of the amounts."""
    dates = [name for name, field in task.fields.items() if field.kind == "date"]
    wanted = {"document name", task.spec.sender, *task.spec.unique, *dates[:1]}
    return [name for name in sheet.header if name in wanted]


def _flattened(
    store: Store, row: TaskRow, results: Iterator[Result]
) -> AbstractContextManager[Sheet]:
    task = store.task_of(row)
    if isinstance(task, SpanTask):
        return flattened(blank_quote(task), with_quotes(store, row, results))
    assert isinstance(task, RecordTask)
    return flattened(_blank(task.root), results)


def _blank(node: Node) -> Any:
    if isinstance(node, Group):
        return {key: _blank(member) for key, member in node.members.items()}
    return [_blank(node.row)] if isinstance(node, Table) else None


class _Worksheet:
    def __init__(self, book: Any, task: Task, name: str, columns: list[str]) -> None:
        title = name.translate(_NOT_IN_SHEET_NAMES)[:28]
        if title.casefold() in {"history", *(taken.casefold() for taken in book.sheetnames)}:
            title += f" {len(book.sheetnames)}"
        self._sheet = book.add_worksheet(title)
        self._columns = columns
        self._kinds = [task.fields[c].kind if c in task.fields else None for c in columns]
        self._day = book.add_format({"num_format": "yyyy-mm-dd"})
        self._amount = book.add_format({"num_format": "#,##0.00####"})
        self._rows = 0
        titles = [column.removeprefix(f"{name}.") for column in columns]
        self._widths = [len(title) + 4 for title in titles]
        bold = book.add_format({"bold": True, "bottom": 1})
        for column, title in enumerate(titles):
            self._sheet.write_string(0, column, title, bold)

    def add(self, cells: Cells) -> None:
        self._rows += 1
        if self._rows >= MAX_SHEET_ROWS:
            raise UsageError(f"a sheet holds {MAX_SHEET_ROWS:,} rows: export as CSV, or in parts")
        for column, name in enumerate(self._columns):
            if (value := cells.get(name)) is None:
                continue
            length = len(str(value))
            if length > MAX_CELL_LENGTH and name not in FIRST + LAST:
                raise UsageError(
                    f"{name} in {cells['document name'][:200]} is too long for a cell: "
                    "export as CSV or JSONL"
                )
            self._write(column, value)
            self._widths[column] = max(self._widths[column], length + 3)

    def _write(self, column: int, value: Any) -> None:
        at = self._rows, column
        if isinstance(value, bool):
            self._sheet.write_boolean(*at, value)
        elif isinstance(value, int | float) and abs(value) < _EXACT_DIGITS:
            amount = self._kinds[column] == "number" and isinstance(value, float)
            self._sheet.write_number(*at, value, self._amount if amount else None)
        elif self._kinds[column] == "date" and (day := _day(value)):
            self._sheet.write_datetime(*at, day, self._day)
        else:
            self._sheet.write_string(*at, str(value))

    def finish(self) -> None:
        self._sheet.freeze_panes(1, 1)
        self._sheet.autofilter(0, 0, self._rows, len(self._columns) - 1)
        for column, width in enumerate(self._widths):
            self._sheet.set_column(column, column, min(width, 50))


def _day(value: Any) -> date | None:
    """A draft may hold a date as it was written, and Excel has no day before 1900."""
    try:
        day = date.fromisoformat(value)
    except (TypeError, ValueError):
        return None
    return day if day.year >= 1900 else None
