"""The rows among a table's records: titles of the records below, or the rest of the one above."""

import re
from itertools import pairwise

from doctriage_router.features.rows import Row

_LONGEST_TITLE = 60
_ROUGHLY = 4.0
_DIGIT = re.compile(r"\d")


def sort_asides(
    body: list[Row], records: list[Row], before: list[Row], heading: list[Row]
) -> tuple[list[Row], list[Row]]:
    """The titles and the continuations in `body`, which runs to one row past the table.

    A title looks like the row that leads the first record, or is set apart from the record above.
    """
    starts = set(records)
    marks = [at for at, row in enumerate(body) if row in starts]
    opening = body[: marks[0]]
    leads = [row for row in (opening or before)[-1:] if _could_title(row)]
    titles: list[Row] = []
    continuations: list[Row] = []
    for above, below in pairwise(marks):
        if below > above + 1 and body[above].page == body[below].page:
            gap = [row for row in body[above + 1 : below] if row.form != "total"]
            own = [row for row in gap if not _repeats(row, heading)]
            # Under a heading, a title is led by one like it, or has the heading repeated below it.
            alike = leads if opening or not heading or len(own) < len(gap) else []
            if own and _is_title(own[-1], alike, body[below], len(records[0].cells)):
                titles.append(own.pop())
            continuations += (row for row in own[:1] if not row.apart)
    if len(titles) > max(0.75 * len(records), 2) or len(titles) == len(records) - 1 > 1:
        return [], titles + continuations
    after = body[marks[-1] + 1 :][:1]
    continuations += (row for row in after if _ends_record(row, records[-1], continuations))
    return leads + titles if titles or (opening and heading) else [], continuations


def _repeats(row: Row, heading: list[Row]) -> bool:
    return len(row.cells) > 1 and any(row.text.split() == each.text.split() for each in heading)


def _could_title(row: Row) -> bool:
    short = len(row.cells) < 3 and sum(len(cell.text) for cell in row.cells) <= _LONGEST_TITLE
    worded = row.form in ("text", "words", "pair") and row.cells[0].kind in ("text", "date")
    return short and worded and not row.text[0].islower()


def _is_title(row: Row, leads: list[Row], below: Row, width: int) -> bool:
    if any(_style(row) == _style(lead) for lead in leads):
        return True
    if not _could_title(row):
        return False
    first = below.cells[0]
    outdent = first.left - row.cells[0].left
    outdented = outdent > _ROUGHLY and first.kind == "text" and len(below.cells) == width
    set_apart = row.apart and (not below.apart or row.grid != below.grid or bool(leads))
    shouted = row.text.isupper() and not below.text.isupper() and not _DIGIT.search(row.text)
    return shouted or (outdented and not row.grid) or (set_apart and outdent > -_ROUGHLY)


def _ends_record(row: Row, record: Row, continuations: list[Row]) -> bool:
    """Whether the row after the last record is still part of it."""
    if row.apart or row.form == "total" or row.grid != record.grid or row.page != record.page:
        return False
    if continuations and _style(row) == _style(continuations[-1]):
        return True
    first = row.cells[0]
    inner = first.left > record.cells[0].left + _ROUGHLY or row.text[0].islower()
    under = any(
        cell.kind == "text" and cell.left - _ROUGHLY <= first.left < cell.right
        for cell in record.cells
    )
    return inner and under and len(row.cells) == 1


def _style(row: Row) -> tuple[object, ...]:
    cell = row.cells[0]
    opens = row.text.lstrip("| ")[:1]
    case = "upper" if cell.text.isupper() else "lower" if opens.islower() else ""
    ornament = "" if opens.isalnum() else opens
    place = round(cell.left / _ROUGHLY)
    return place, len(row.cells), row.label, case, ornament, cell.kind == "text"
