"""Cells that hold several fields, under headings such as "Make / Model"."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import dropwhile, takewhile

from doctriage_workers.extractors.layout.tables.arithmetic import billing_of
from doctriage_workers.extractors.layout.tables.cells import PRODUCT, TYPED, Cell, shape_of
from doctriage_workers.extractors.layout.tables.records import Record
from doctriage_workers.extractors.layout.tables.wanted import SURE, Wanted

_HEADING_PARTS = re.compile(r"\s*[/&,]\s*|\s+(?:and|und|et)\s+")
_VALUE_PARTS = (re.compile(r"\s+[/–x×@-]\s+"), re.compile(r"\s*[/,]\s*"))
_YEAR_FIRST = re.compile(r"(?:19|20)\d\d [^\W\d]")


def heading_parts(heading: str, wanted: Wanted) -> list[str]:
    """The parts of a heading such as "Make / Model"; none if it names one field."""
    whole = wanted.best(heading)
    listed = _HEADING_PARTS.split(heading)
    parts, least = (listed, 0.4) if len(listed) > 1 else (heading.split(" "), 1.0)
    if not 1 < len(parts) <= 4 or not all(parts) or whole >= 1:
        return []
    named = [wanted.scores(part) for part in parts if wanted.best(part) >= least]
    fields = {max(scores, key=scores.__getitem__) for scores in named}
    if " / " in heading:
        return parts if len(fields) == len(parts) or (fields and whole < SURE) else []
    return parts if len(fields) == len(parts) and whole < SURE else []


def led_by_years(
    records: Sequence[Record], named: Mapping[str, set[str]], wanted: Wanted
) -> dict[str, list[str]]:
    """A column that names no field and has values like "2019 Volvo VNL", with its parts."""
    taken = set[str]().union(*named.values())
    left = [target for target in wanted.targets.values() if target.name not in taken]
    left = list(dropwhile(lambda target: "year" not in target.concepts, left))
    parts = [*left[:1], *takewhile(lambda target: target.expects in ("text", ""), left[1:3])]
    for key in (key for key, names in named.items() if not names and len(parts) > 1):
        texts = [cells[0].text for record in records if (cells := record.cells.get(key))]
        if texts and all(_YEAR_FIRST.match(text) for text in texts):
            return {key: [target.key for target in parts]}
    return {}


def products(
    records: Sequence[Record], named: Mapping[str, set[str]], wanted: Wanted
) -> dict[str, list[str]]:
    """A column with values like "3 x 4.50", if no other holds the quantity or the price."""
    quantity, price, _ = billing_of(wanted)
    for key, first in records[0].anchor.cells.items() if records and quantity and price else ():
        elsewhere = set[str]().union(*(names for own, names in named.items() if own != key))
        if PRODUCT.fullmatch(first.text) and not elsewhere >= {quantity, price}:
            return {key: [wanted.targets[name].key for name in (quantity, price) if name]}
    return {}


def take_apart(records: Sequence[Record], key: str, headings: list[str]) -> dict[str, str]:
    """Moves a column's parts to columns of their own, and gives their headings by key."""
    filled = [record for record in records if record.cells.get(key)]
    by_words = all(sum(key in line.cells for line in record.lines) == 1 for record in filled)
    names = {f"{key}/{at}": heading for at, heading in enumerate(headings)}
    for record in filled:
        parts = _divided(record.cells.pop(key), len(headings), by_words)
        record.cells |= dict(zip(names, parts, strict=False))
    return names


def _divided(cells: list[Cell], count: int, by_words: bool) -> Iterator[list[Cell]]:
    """A cell's parts: divided by a sign, or else a line each, or else a word each."""
    first = cells[0]
    whole = " ".join(cell.text for cell in cells)
    signs = _VALUE_PARTS[: 1 if first.shape in ("date", "number") else 2]
    texts: Sequence[str] = next((t for sign in signs if len(t := sign.split(whole)) == count), ())
    if not texts and by_words and first.shape not in TYPED:
        texts = first.text.split(maxsplit=count - 1)
    if texts and (len(cells) < count or " / " in whole):
        yield from ([first._replace(text=text, shape=shape_of(text))] for text in texts if text)
    else:
        yield from ([cell] for cell in cells[: count - 1])
        yield cells[count - 1 :]
