"""Titles that name one of a schema's arrays, and the plain lists that follow them."""

import re
from collections.abc import Sequence
from itertools import pairwise

from doctriage_workers.extractors.layout.tables.cells import Row
from doctriage_workers.extractors.layout.tables.entries import Entry
from doctriage_workers.extractors.layout.tables.wanted import Wanted

_BULLET = re.compile(r"(?:[-*•·–▪●○]|\(?\w{1,2}[.)]) +")
_NUMBERING = re.compile(r"^\d\d?(?:\.\d\d?)+ ")
_AFTER_A_TITLE = re.compile(r":|(?<=\w{3}) (?:\(|\d|(?i:as at|as of|for the)\b)")
_LONGEST_TITLE = 60


def _title(row: Row) -> str:
    title = _AFTER_A_TITLE.split(_NUMBERING.sub("", row.cells[0].text[:200]), maxsplit=1)[0]
    is_short = len(title) <= _LONGEST_TITLE and row.cells[0].shape in ("text", "mixed")
    return title if is_short else ""


def scope_of(rows: Sequence[Row], wanted: Wanted) -> set[Row] | None:
    """Where a schema has several arrays, the lines that titles leave to this one."""
    if not wanted.has_siblings:
        return None
    owners: dict[Row, str | None] = {}
    owner = None
    for row in rows:
        if all(cell.shape == "text" for cell in row.cells[1:]):
            owner = wanted.array_named(_title(row)) or owner
        owners[row] = owner
    own = {row for row, name in owners.items() if name == wanted.table.name}
    return own or {row for row, name in owners.items() if name is None}


def listed(rows: Sequence[Row], wanted: Wanted) -> list[Entry]:
    """The points below the array's title, or the values after it on the same line."""
    name = next(iter(wanted.targets))
    for at, row in enumerate(rows):
        if len(row.cells) > 2 or wanted.array_named(_title(row)) != wanted.table.name:
            continue
        rest = row.cells[1].text if len(row.cells) == 2 else row.text.partition(":")[2].strip()
        if rest:
            return _values(rest, name, row)
        if entries := _points(rows[at + 1 :], name, wanted):
            return entries if len(entries) > 1 else _split(entries[0], name)
    return []


def has_title(rows: Sequence[Row], wanted: Wanted) -> bool:
    """Whether a title names the array, and the line after it has figures."""
    return any(
        len(row.cells) == 1
        and below.has_figures
        and wanted.array_named(_title(row)) == wanted.table.name
        for row, below in pairwise(rows)
    )


def _values(text: str, name: str, row: Row) -> list[Entry]:
    values = re.split(r"; *" if ";" in text else r", +(?![^(]{0,80}\))", text)
    return [Entry("row", "list", {name: value.rstrip(".")}, [row]) for value in values]


def _split(point: Entry, name: str) -> list[Entry]:
    """A lone line of short values, without a bullet, is the whole list."""
    values = _values(point.values[name], name, point.rows[0])
    is_list = all(each.values[name].count(" ") < 3 for each in values)
    return values if is_list and not _BULLET.match(point.rows[0].text) else [point]


def _points(rows: Sequence[Row], name: str, wanted: Wanted) -> list[Entry]:
    entries: list[Entry] = []
    has_bullets = bool(rows) and bool(_BULLET.match(rows[0].text))
    for row in rows:
        text = " ".join(cell.text for cell in row.cells)
        bullet = _BULLET.match(text)
        last = entries[-1].rows[-1] if entries else None
        if not bullet and (text.endswith(":") or text[0] == "#" or wanted.array_named(_title(row))):
            break
        if bullet and has_bullets:
            entries.append(Entry("row", "list", {name: text[bullet.end() :]}, [row]))
        elif last and not row.follows(last):
            break
        elif not has_bullets:
            entries.append(Entry("row", "list", {name: text}, [row]))
        elif row.cells[0].left > entries[-1].rows[0].cells[0].left or text[0].islower():
            entries[-1].values[name] += f" {text}"
            entries[-1].rows.append(row)
        else:
            break
    return entries
