"""What a document says of a table's fields, in reading order."""

from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, field
from typing import Literal

from doctriage_workers.extractors.layout.tables.cells import DITTO, TYPED, Row, overlap
from doctriage_workers.extractors.layout.tables.columns import Placed
from doctriage_workers.extractors.layout.tables.facts import facts_in, value_for
from doctriage_workers.extractors.layout.tables.headings import ALIGNED
from doctriage_workers.extractors.layout.tables.mapping import Mapping
from doctriage_workers.extractors.layout.tables.records import Record
from doctriage_workers.extractors.layout.tables.summaries import CONTINUED, PAGE_NUMBER
from doctriage_workers.extractors.layout.tables.terms import concepts_of
from doctriage_workers.extractors.layout.tables.wanted import Target, Wanted


@dataclass(slots=True, eq=False)
class Entry:
    """A table's "row", a "part" of a record, a group's "title", or a "total".

    `source` is the heading or label that it was found by, and `labels` has each field's.
    A field that the source has and this
    entry leaves empty has the value "". `stand_ins` are words in the place of a figure, such as
    "pending", which a labelled value may replace.
    """

    kind: Literal["row", "part", "title", "total"]
    source: str
    values: dict[str, str]
    rows: list[Row]
    stand_ins: dict[str, str] = field(default_factory=dict)
    labels: dict[str, str] = field(default_factory=dict)


def lines_taken(target: Target) -> str:
    """How many of a cell's lines a field takes, unless gold says otherwise."""
    if target.expects in ("number", "date", "code"):
        return "first"
    is_name = "name" in concepts_of(target.field.description)
    return "all" if target.is_prose and not is_name else "wrapped"


def record_entries(
    mapping: Mapping, records: Sequence[Record], kind: Literal["row", "part"], wanted: Wanted
) -> list[Entry]:
    grid = mapping.grid
    entries: list[Entry] = []
    columns = [
        (name, key, mapping.lesson.lines.get(name) or lines_taken(wanted.targets[name]))
        for name, key in mapping.columns.items()
    ]
    labels = {name: grid.names.get(key, "") for name, key in mapping.columns.items()}
    for record in records:
        values = {name: grid.text(record, key, lines) for name, key, lines in columns}
        stand_ins = {}
        for name, key, _ in columns:
            if entries and any(cell.text in DITTO for cell in record.cells.get(key, ())):
                values[name] = entries[-1].values[name]
                continue
            target, text = wanted.targets[name], values[name]
            if (
                text
                and target.expects in ("number", "date")
                and record.cells[key][0].shape not in TYPED
            ):
                values[name] = value_for(target, text)
                stand_ins[name] = text
        if kind == "row" and mapping.signed:
            name, out, into = mapping.signed
            spent = grid.text(record, out, "first").strip("-−()")
            values[name] = f"-{spent}" if spent.strip("0.,") else grid.text(record, into, "first")
        for fact in grid.facts.get(record, ()):
            values[fact.field] = values.get(fact.field) or fact.value
        rows = [record.anchor.row, *(p.row for p in record.lines if p is not record.anchor)]
        entries.append(Entry(kind, grid.layout.key, values, rows, stand_ins, labels))
    if kind == "row":
        _fill_down(mapping, entries, wanted)
    return entries


def add_remarks(mapping: Mapping, entries: Sequence[Entry], stated: Set[Row], name: str) -> None:
    """Gives a field of prose the unlabelled lines that stand under most rows, in no column."""
    grid = mapping.grid
    texts = {key for n, key in mapping.columns.items() if key not in grid.profile.typed}
    remarks = {
        record.anchor.row: [
            placed.row.text
            for placed in record.lines[record.lines.index(record.anchor) + 1 :]
            if len(placed.row.cells) == 1
            and placed.row not in stated
            and (placed.spans or not texts & placed.cells.keys() or _is_indented(placed, record))
        ]
        for record in grid.body.records
    }
    if 2 * sum(map(bool, remarks.values())) >= len(remarks):
        for entry in entries:
            entry.values[name] = " ".join(remarks[entry.rows[0]])


def _is_indented(placed: Placed, record: Record) -> bool:
    left = placed.row.cells[0].left
    return all(abs(cell.left - left) > ALIGNED for cell in record.anchor.row.cells)


def _fill_down(mapping: Mapping, entries: list[Entry], wanted: Wanted) -> None:
    """A value at the left that is printed once for several rows belongs to them all."""
    fields = {key: name for name, key in mapping.columns.items()}
    leader: list[bool] = []
    for key in mapping.grid.shapes:
        name = fields.get(key, "")
        if not name:
            if mapping.grid.shapes[key].total() >= len(mapping.grid.sample) and leader:
                return
            continue
        target = wanted.targets[name]
        printed = [bool(entry.values[name]) for entry in entries]
        is_parent = wanted.is_parent(target)
        is_label = target.expects != "number" and not target.concepts & {
            "sku",
            "position",
            "barcode",
        }
        repeats = printed.count(False) >= (1 if target.expects == "date" else 0.3 * len(entries))
        if (
            not printed[0]
            or not (is_parent or (is_label and repeats))
            or leader not in ([], printed)
        ):
            return
        leader, value = printed, ""
        for entry in entries:
            value = entry.values[name] = entry.values[name] or value


def fact_entries(rows: Sequence[Row], wanted: Wanted, marked_only: Set[Row]) -> Iterator[Entry]:
    """The labelled values of some lines. Text runs on into the unlabelled lines below it."""
    open_ones: list[tuple[Entry, str, Row, int]] = []
    for row in rows:
        if row in marked_only and ":" not in row.line.text and len(row.cells) not in (2, 4, 6):
            continue
        facts = facts_in(row.cells, wanted)
        if not facts:
            open_ones = list(_run_on(open_ones, row, wanted))
            continue
        open_ones = []
        for fact in facts:
            if fact.field and (fact.marked or row not in marked_only):
                entry = Entry("part", f"{fact.label}:{fact.field}", {fact.field: fact.value}, [row])
                entry.labels[fact.field] = fact.label
                is_bare = (
                    fact.cell.text.rstrip(":").casefold().endswith(fact.label[-3:])
                    and not fact.value
                )
                if is_bare or wanted.targets[fact.field].is_prose:
                    at = next(n for n, cell in enumerate(row.cells) if cell is fact.cell)
                    open_ones.append((entry, fact.field, row, at))
                yield entry


def _run_on(
    open_ones: list[tuple[Entry, str, Row, int]], row: Row, wanted: Wanted
) -> Iterator[tuple[Entry, str, Row, int]]:
    for entry, name, above, at in open_ones:
        over, target = above.cells[at], wanted.targets[name]
        under = next((n for n, cell in enumerate(row.cells) if overlap(cell, over) > 0), None)
        if under is None or not row.follows(above) or PAGE_NUMBER.search(row.line.text):
            continue
        cell, so_far = row.cells[under], entry.values[name]
        is_full = over.right >= cell.right and len(over.text) > 30 and not so_far.endswith(".")
        goes_on = (
            cell.text[0].islower()
            or cell.left > above.cells[0].left + 20
            or (is_full and not cell.text.endswith("."))
        )
        if not so_far or (
            len(row.cells) == 1 and goes_on and not CONTINUED.search(cell.text[-40:])
        ):
            entry.values[name] = f"{so_far} {value_for(target, cell.text)}".strip()
            entry.rows.append(row)
            if target.is_prose:
                yield entry, name, row, under
