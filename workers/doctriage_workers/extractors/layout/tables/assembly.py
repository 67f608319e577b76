"""Entries put together as records: parts join their row or card, and a group's values join all."""

from collections import Counter
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from doctriage_workers.extractors.layout.tables.cells import Row
from doctriage_workers.extractors.layout.tables.entries import Entry
from doctriage_workers.extractors.layout.tables.terms import fold
from doctriage_workers.extractors.layout.tables.wanted import Wanted


@dataclass(slots=True, eq=False)
class Item:
    """One record. `group` has the values of the headings above it."""

    values: dict[str, str]
    rows: list[Row]
    group: dict[str, str] = field(default_factory=dict)
    is_card: bool = False
    sources: set[str] = field(default_factory=set)
    touches: "Item | None" = None
    stand_ins: dict[str, str] = field(default_factory=dict)
    labels: set[str] = field(default_factory=set)

    @property
    def texts(self) -> dict[str, str]:
        unfilled = {name: text for name, text in self.stand_ins.items() if not self.values[name]}
        return self.group | self.values | unfilled

    @property
    def filled(self) -> int:
        return sum(map(bool, self.values.values()))

    def clashes(self, values: dict[str, str]) -> bool:
        return any(
            value and self.values.get(name, "") not in ("", value) for name, value in values.items()
        )

    def take(self, values: dict[str, str], rows: Sequence[Row]) -> None:
        fresh = {name: value for name, value in values.items() if not self.values.get(name)}
        self.values |= fresh
        if any(fresh.values()):
            self.rows += rows


class Assembled(NamedTuple):
    """`scraps` are the first lines of cards that have too few values to be sure of."""

    items: list[Item]
    scraps: list[Row]


def assemble(entries: Sequence[Entry], wanted: Wanted, unfilled: Set[str]) -> Assembled:
    """No group gives a value to the `unfilled` fields."""
    groups = _group_sources(entries, wanted)
    counts = Counter(entry.source for entry in entries)
    items: list[Item] = []
    context: dict[str, str] = {}
    current: Item | None = None
    opener = ""
    after_total = False
    for entry in entries:
        if entry.kind == "total":
            current, after_total = None, True
            continue
        if after_total and entry.kind == "part" and _only_figures(entry, wanted):
            continue
        after_total = False
        if entry.kind == "title" or entry.source in groups:
            shared = _shared(entry, counts[entry.source], wanted)
            changed = {name: value for name, value in shared if name not in unfilled}
            if changed.items() - context.items():
                context, current = context | changed, None
        elif current and _joins(entry, current, opener, wanted):
            current.take(entry.values, entry.rows)
            current.sources.add(entry.source)
            current.is_card &= entry.kind != "row"
        elif any(entry.values.values()):
            is_card = entry.kind == "part"
            current = Item(
                dict(entry.values),
                [*entry.rows],
                context,
                is_card,
                {entry.source},
                current,
                entry.stand_ins,
            )
            items.append(current)
            opener = entry.source
        if current:
            current.labels.update(map(fold, entry.labels.values()))
    return _without_scraps(items, wanted)


def _shared(entry: Entry, times: int, wanted: Wanted) -> Iterator[tuple[str, str]]:
    """A group's values. An amount is none, nor is what the document says once of itself."""
    for name, value in entry.values.items():
        is_own = times == 1 and wanted.is_the_documents(entry.labels.get(name, ""), name)
        if wanted.targets[name].expects != "number" and not is_own:
            yield name, value


def _only_figures(entry: Entry, wanted: Wanted) -> bool:
    return all(wanted.targets[name].expects == "number" for name in entry.values)


def _joins(entry: Entry, current: Item, opener: str, wanted: Wanted) -> bool:
    if entry.kind == "row":
        return current.is_card and not any(map(current.values.get, entry.values))
    if current.is_card and entry.source == opener:
        return False
    if not current.clashes(entry.values) or (not current.is_card and _only_figures(entry, wanted)):
        return True
    # A card ignores a second value for a field, unless its label has come round again.
    fresh = sum(not current.values.get(name) for name in entry.values)
    is_minor = 2 * fresh > len(entry.values) or (len(entry.values) == 1 and current.filled > 2)
    return current.is_card and entry.source not in current.sources and is_minor


def _group_sources(entries: Sequence[Entry], wanted: Wanted) -> set[str]:
    """The labels whose values belong to all the records after them, not to the one before."""
    counts = Counter(entry.source for entry in entries if entry.kind == "part")
    rows = [entry for entry in entries if entry.kind == "row"]
    records = max(len(rows), *counts.values(), 0)
    in_columns = {name for entry in rows for name in entry.values}
    groups: set[str] = set()
    shared: set[str] = set()
    seen: set[str] = set()
    begun = False
    for before, (entry, after) in zip([None, *entries], pairwise([*entries, None]), strict=False):
        assert entry
        begun |= entry.kind == "row" or counts[entry.source] >= records
        if entry.kind != "part" or entry.source in seen:
            continue
        seen.add(entry.source)
        own = entry.values.keys() - in_columns
        opens = before and before.kind == "total" and after and after.kind == "row"
        is_like = own and own <= shared and 2 * counts[entry.source] < records
        if not begun or is_like or (own and opens and not _only_figures(entry, wanted)):
            groups.add(entry.source)
            shared |= own if not begun and (rows or counts[entry.source] > 1) else set()
    return groups


def _without_scraps(items: list[Item], wanted: Wanted) -> Assembled:
    """A card with few values is a remark on the record before it, or no record at all."""
    rows = [item.filled for item in items if not item.is_card]
    cards = sorted(item.filled for item in items if item.is_card)
    usual = median(rows) if rows else cards[len(cards) * 3 // 4] if cards else 0
    least = max(0.7 * usual if rows else 0.5 * usual, min(2, len(wanted.targets)))
    kept: list[Item] = []
    doubtful: list[Row] = []
    for item in items:
        has_words = any(v and wanted.targets[n].expects != "number" for n, v in item.values.items())
        is_repeat = bool(rows) and len(cards) < 2 and item.filled < usual
        if not item.is_card or (item.filled >= least and (has_words or not rows) and not is_repeat):
            kept.append(item)
        elif kept and item.touches is kept[-1] and not kept[-1].is_card:
            kept[-1].take(item.values, item.rows)
        elif has_words and item.filled >= max(2, 0.6 * least):
            doubtful.append(item.rows[0])
    return Assembled(kept, doubtful)
