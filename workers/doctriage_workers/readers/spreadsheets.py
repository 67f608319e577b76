"""XLSX, XLSB, XLS and ODS: every visible sheet as a grid."""

import datetime
import io
from collections.abc import Iterator
from typing import Any

from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    CellError,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from doctriage_shared.content import Content
from doctriage_shared.errors import Unreadable
from doctriage_workers.readers.grid import grid
from doctriage_workers.readers.number_formats import plain
from doctriage_workers.readers.xlsx import Dressing, Xlsx

_UNDRESSED = Dressing({}, [], [])


def read(data: bytes, xlsx: Xlsx | None = None) -> Content:
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    except PasswordError:
        raise Unreadable("the file needs a password: save a copy without one") from None
    grids = {}
    for sheet in book.sheets_metadata:
        if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible:
            dressing = xlsx.dressing(sheet.name) if xlsx else _UNDRESSED
            cells = grid(_rows(book, sheet.name, dressing))
            if text := "\n".join([*dressing.above, *cells, *dressing.below]):
                grids[sheet.name] = text
    if len(grids) == 1:
        return Content(grids.popitem()[1])
    return Content("\n\n".join(f"# {name}\n{text}" for name, text in grids.items()))


def _rows(book: CalamineWorkbook, name: str, dressing: Dressing) -> Iterator[list[str]]:
    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    except CalamineError as error:
        if "limit" not in str(error):
            raise
        raise Unreadable("a sheet spans too many cells: clear those far from its table") from None
    # The rows come from the sheet's first, and their cells from the first column in use.
    first = sheet.start[1] if sheet.start else 0
    rows: Iterator[list[Any]] = sheet.iter_rows(preserve_errors=True)
    for number, row in enumerate(rows):
        for column, format in dressing.formats.get(number, {}).items():
            if 0 <= (at := column - first) < len(row) and type(row[at]) in (int, float):
                row[at] = format.show(row[at])
        yield [cell if isinstance(cell, str) else _written(cell) for cell in row]


def _written(cell: object) -> str:
    match cell:
        case float():
            return plain(cell)
        case bool():
            return str(cell).upper()
        case datetime.datetime() if cell.time() == datetime.time():
            return str(cell.date())
        case datetime.timedelta():
            minutes, seconds = divmod(round(abs(cell.total_seconds())), 60)
            return f"{'-' * (cell.days < 0)}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
        case CellError():
            return cell.value
    return str(cell)
