"""A document cut at its headings. Sections under the same heading make one layout."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from doctriage_workers.extractors.layout.tables.cells import TYPED, Cell, Row
from doctriage_workers.extractors.layout.tables.columns import Columns, Placed
from doctriage_workers.extractors.layout.tables.headings import column_heads, find_bands
from doctriage_workers.extractors.layout.tables.summaries import summary_of, sums_up
from doctriage_workers.extractors.layout.tables.terms import fold
from doctriage_workers.extractors.layout.tables.wanted import Wanted

_SAMPLE = 24
_TITLE_LINES = 2


class Part(NamedTuple):
    """The rows from a heading to the next, with the few lines `above` it, nearest first."""

    above: list[Row]
    heading: list[Row]
    body: list[Row]

    @property
    def title(self) -> str:
        """The text of a lone line just above the heading."""
        return self.above[0].text if self.above and len(self.above[0].cells) == 1 else ""


class Section(NamedTuple):
    """One page of a part, its rows placed in columns. Only the first page is `headed`."""

    part: Part
    columns: Columns
    placed: list[Placed]
    headed: bool


class Layout(NamedTuple):
    """`names` has each column's heading by its key. `key` is alike for a sender's documents."""

    key: str
    names: dict[str, str]
    sections: list[Section]

    @property
    def heading_rows(self) -> list[Row]:
        return [row for section in self.sections if section.headed for row in section.part.heading]


def parts_of(rows: list[Row], wanted: Wanted) -> list[Part]:
    bands = list(find_bands(rows, wanted))
    ends = [band.start for band in bands[1:]] + [len(rows)]
    floors = [0] + [band.end for band in bands]
    return [
        Part(rows[max(start - _TITLE_LINES, floor) : start][::-1], rows[start:stop], rows[stop:end])
        for (start, stop), end, floor in zip(bands, ends, floors, strict=False)
    ]


def layouts_of(parts: Sequence[Part], wanted: Wanted, lines: slice = slice(None)) -> list[Layout]:
    """The parts by their headings, of which only these `lines` are read."""
    layouts: dict[str, Layout] = {}
    for part in parts:
        heading = part.heading[lines]
        sample = sample_of(part.body[: 2 * _SAMPLE], max(len(row.cells) for row in heading))
        heads = column_heads(heading, sample[:4], wanted)
        names = {str(at): head.text for at, head in enumerate(heads)}
        key = "|".join(fold(name) for name in names.values())
        layouts.setdefault(key, Layout(key, names, [])).sections.extend(_sections(part, heads))
    return list(layouts.values())


def _sections(part: Part, heads: list[Cell]) -> Iterator[Section]:
    """Columns are found anew on each page, as their widths may follow its contents."""
    columns = None
    for _, on_page in groupby(part.body, key=lambda row: row.line.page):
        rows = list(on_page)
        sample, headed = sample_of(rows, len(heads)), columns is None
        if columns is None or (len(sample) > 4 and not _still_fit(columns, sample)):
            columns = Columns(heads, sample)
        yield Section(part, columns, [columns.place(row) for row in rows], headed)


def _still_fit(columns: Columns, sample: list[Row]) -> bool:
    placed = [columns.place(row) for row in sample]
    return all(not each.spans and len(each.cells) >= len(each.row.cells) for each in placed)


def sample_of(rows: Sequence[Row], width: int) -> list[Row]:
    """Some of the fullest rows, from before the table's last total if there is one."""
    full: list[Row] = []
    for row in rows:
        if len(row.cells) < 2 or row.cells[0].text.endswith(":"):
            continue
        if not sums_up(row):
            full.append(row)
        elif full and len(rows) < 3 * _SAMPLE:
            break
    least = 0.6 * min(max((len(row.cells) for row in full[:_SAMPLE]), default=0), width)
    full = [row for row in full if len(row.cells) >= least]
    return full[:: len(full) // _SAMPLE + 1]


def headless_layout(rows: list[Row]) -> Layout | None:
    """The commonest pattern of figures and words, taken as a table that lacks a heading."""
    alike: dict[tuple[bool, ...], list[Row]] = defaultdict(list)
    for row in rows:
        pattern = tuple(cell.shape in TYPED for cell in row.cells)
        if (
            len(pattern) > 1
            and any(pattern)
            and not summary_of(row)
            and ":" not in row.cells[0].text
        ):
            alike[pattern].append(row)
    weights = Counter(
        {pattern: (len(like) - 1) * len(pattern) ** 2 for pattern, like in alike.items()}
    )
    if not weights or not weights.most_common(1)[0][1]:
        return None
    pattern = weights.most_common(1)[0][0]
    model = alike[pattern]
    start = rows.index(model[0])
    while start and len(rows[start - 1].cells) > 1 and rows[start].follows(rows[start - 1]):
        start -= 1
    heads = [cell._replace(text="") for cell in model[0].cells]
    key = "|".join(f"<{cell.shape if cell.shape in TYPED else 'text'}>" for cell in model[0].cells)
    part = Part(rows[max(start - _TITLE_LINES, 0) : start][::-1], [], rows[start:])
    return Layout(key, {str(at): "" for at in range(len(heads))}, list(_sections(part, heads)))
