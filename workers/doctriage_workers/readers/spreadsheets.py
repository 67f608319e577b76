"""XLSX, XLSB, XLS and ODS: every visible sheet as a grid."""

import datetime
import io
import re
from collections.abc import Iterator
from decimal import Decimal
from zipfile import ZipFile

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

_LOOKS_GROUPED = re.compile(r"-?[1-9]\d{0,2}\.\d{3}")
# A formula whose result is the empty string has t="str".
_UNCALCULATED = re.compile(
    rb'<c r="(\w+)"(?![^<>]*t="str")[^<>]*><f[^<>]*>[^<]*</f>(?:<v ?/>|<v></v>)?</c>'
)


def read(data: bytes) -> Content:
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    except PasswordError:
        raise Unreadable("the file needs a password: save a copy without one") from None
    shown = (
        sheet.name
        for sheet in book.sheets_metadata
        if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
    )
    grids = {name: text for name in shown if (text := "\n".join(grid(_rows(book, name))))}
    if len(grids) == 1:
        return Content(grids.popitem()[1])
    return Content("\n\n".join(f"# {name}\n{text}" for name, text in grids.items()))


def check_calculated(archive: ZipFile) -> None:
    """Programs write formulas without their results, which would be read as empty cells."""
    for name in archive.namelist():
        is_sheet = name.startswith("xl/worksheets/") and name.endswith(".xml")
        if is_sheet and (found := _UNCALCULATED.search(archive.read(name))):
            raise Unreadable(
                f"the formula in cell {found[1].decode()} has no saved result: "
                "open the file in a spreadsheet program and save it"
            )


def _rows(book: CalamineWorkbook, name: str) -> Iterator[list[str]]:
    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    except CalamineError as error:
        if "limit" not in str(error):
            raise
        raise Unreadable("a sheet spans too many cells: clear those far from its table") from None
    for row in sheet.iter_rows(preserve_errors=True):
        yield [cell if isinstance(cell, str) else _written(cell) for cell in row]


def _written(cell: object) -> str:
    match cell:
        case bool():
            return str(cell).upper()
        case float():
            # Spreadsheets keep 15 digits; the rest is the noise of binary fractions.
            text = format(Decimal(f"{cell:.15g}"), "f")
            # 1.234 could be taken for a thousand and more, and 1.2340 cannot.
            return f"{text}0" if _LOOKS_GROUPED.fullmatch(text) else text
        case datetime.datetime() if cell.time() == datetime.time():
            return str(cell.date())
        case CellError():
            return cell.value
    return str(cell)
