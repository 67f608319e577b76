"""Lines without a label that head a group of records, such as a category in a price list."""

from collections import Counter
from collections.abc import Sequence, Set
from itertools import pairwise

from doctriage_workers.extractors.layout.tables.cells import Row
from doctriage_workers.extractors.layout.tables.entries import Entry
from doctriage_workers.extractors.layout.tables.facts import value_for
from doctriage_workers.extractors.layout.tables.grids import Grid
from doctriage_workers.extractors.layout.tables.summaries import CONTINUED
from doctriage_workers.extractors.layout.tables.wanted import Target, Wanted

_GROUP_WORDS = ("above", "heading", "group", "section", "category")
_LONGEST = 60


def table_titles(grids: Sequence[Grid], rows: Sequence[Row]) -> list[Row]:
    """The titles among the rows, or else those above the headings if they differ."""
    # What stands at the top of the first page stands there on the others too.
    running = {row.text for row in rows[:2]}
    inside = [row for grid in grids for row in grid.body.titles]
    inside = [row for row in inside if row.text not in running or row in rows[:2]]
    parts = [section.part for grid in grids for section in grid.layout.sections if section.headed]
    above = [part.above[0] for part in parts if 0 < len(part.title) <= _LONGEST]
    varies = len({CONTINUED.sub("", row.text) for row in above}) > 1
    return inside or (above if varies else [])


def card_titles(entries: Sequence[Entry], rows: Sequence[Row], labels: Set[Row]) -> list[Row]:
    """The lone lines just before a card. `labels` are the lines of labels above values."""
    used = {row for entry in entries for row in entry.rows}
    firsts = {entry.rows[0] for entry in entries if entry.source == entries[0].source}
    plain = [row for row in rows if row not in labels]
    pairs = pairwise(plain[1:])
    return [
        row for row, below in pairs if below in firsts and len(row.cells) == 1 and row not in used
    ]


def title_entries(titles: Sequence[Row], entries: Sequence[Entry], wanted: Wanted) -> list[Entry]:
    """The titles as values of a field that nothing else fills, if one field is plainly meant."""
    titles = [row for row in titles if _is_plain(row.cells[0].text)]
    if not titles:
        return []
    filled = {name for entry in entries for name in entry.values}
    left = [t for t in wanted.targets.values() if t.name not in filled and t.expects != "number"]
    hinted = [target for target in left if _names_a_group(target, wanted)]
    shape = Counter(row.cells[0].shape for row in titles).most_common(1)[0][0]
    fitting = [target for target in hinted or left if target.fit(shape) >= 0.9]
    if not fitting or (not hinted and (len(fitting) > 1 or len(titles) < 2)):
        return []
    values = ((row, value_for(fitting[0], row.cells[0].text.strip("#*: "))) for row in titles)
    return [Entry("title", "title", {fitting[0].name: text}, [row]) for row, text in values if text]


def _is_plain(title: str) -> bool:
    return len(title) <= _LONGEST and ":" not in title[:-1]


def _names_a_group(target: Target, wanted: Wanted) -> bool:
    words = f"{target.key} {target.field.description.casefold()}"
    is_said = "category" in target.concepts or any(word in words for word in _GROUP_WORDS)
    return is_said or wanted.is_parent(target)
