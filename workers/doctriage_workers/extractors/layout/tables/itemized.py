"""Items without columns, as on a receipt: "2x Coffee 5.00", "- Cable: 3 x 1.20 = 3.60"."""

import re
from collections.abc import Iterator, Sequence
from itertools import permutations
from math import sqrt
from typing import NamedTuple

from doctriage_workers.extractors.layout.tables.arithmetic import billing_of, multiplies
from doctriage_workers.extractors.layout.tables.cells import CURRENCY, Row, number_in, shape_of
from doctriage_workers.extractors.layout.tables.entries import Entry
from doctriage_workers.extractors.layout.tables.summaries import names_nothing_else, summary_of
from doctriage_workers.extractors.layout.tables.wanted import Wanted

_LONGEST = 300
_MOST_BETWEEN = 6
_MONEY = re.compile(rf"\d[.,](?:\d\d|-)(?!\d)|{CURRENCY}")
_SIGN = re.compile(
    rf"{CURRENCY}|[x×X*@=à:/–—-]|at|each|ea\.?|je|per|pcs?\.?|hrs?\.?|hours?|Stk\.?|kg"
)
_FLAG = re.compile(rf"{CURRENCY}|[A-Z*#]{{1,2}}")
_COUNT = re.compile(r"(\d{1,4}(?:[.,]\d{1,3})?) ?([x×X*])? +(?=\S)")
_BULLET = re.compile(r"^(?:[-*•·–]|\d{1,3}[.)]) +")


class _Line(NamedTuple):
    """An item's texts as written, and its amount as a number."""

    row: Row
    name: str
    quantity: str
    price: str
    amount: str
    value: float
    day: str = ""


def itemized(rows: Sequence[Row], wanted: Wanted, decimal: str | None) -> list[Entry]:
    """The best run of such lines: one that adds up, or multiplies out, or is longest."""
    name = wanted.meaning("description", "product", "name", expects="text") or next(
        (t.name for t in wanted.targets.values() if t.expects in ("text", "")), None
    )
    quantity, price, amount = billing_of(wanted)
    figures = [t.name for t in wanted.targets.values() if t.expects == "number"]
    amount = amount or (figures[0] if len(figures) == 1 else price)
    if not name or not amount:
        return []
    _, run = max(_runs(rows, decimal), key=lambda pair: pair[0], default=(0, []))
    fields = (name, quantity, price, amount)
    dated = next((t.name for t in wanted.targets.values() if t.expects == "date"), None)
    entries = []
    for line in run:
        texts = line.name if dated else f"{line.day} {line.name}".strip(), *line[2:5], line.day
        values = {f: v for f, v in zip((*fields, dated), texts, strict=True) if f and v}
        entries.append(Entry("row", "itemized", values, [line.row]))
    return entries


def _runs(rows: Sequence[Row], decimal: str | None) -> Iterator[tuple[float, list[_Line]]]:
    run: list[_Line] = []
    total, between, is_closed = 0.0, 0, False
    for at, row in enumerate(rows):
        line = _parse(row, decimal)
        if line is None:
            between += 1
            continue
        summary = None if line.price else summary_of(row)
        adds_up = bool(run) and abs(line.value - total) < 0.015 and not line.quantity
        is_summary = summary and (summary != "closing" or names_nothing_else(row))
        if summary == "carried":
            continue
        if is_summary or (adds_up and len(run) > 1) or between > _MOST_BETWEEN:
            if run:
                yield _merit(run, adds_up, bool(is_summary)) - 3 * is_closed, run
            is_closed = bool(is_summary or adds_up) and (is_closed or bool(run))
            run, total = [], 0.0
        if not is_summary and not (adds_up and not run):
            if not line.name and at and between:
                line = line._replace(name=rows[at - 1].text)
            if line.name:
                run.append(line)
                total += line.value
        between = 0
    if run:
        yield _merit(run, False, False) - 3 * is_closed, run


def _merit(run: Sequence[_Line], adds_up: bool, is_closed: bool) -> float:
    return (
        4 * adds_up + is_closed + sqrt(len(run)) + 3 * sum(bool(x.quantity) for x in run) / len(run)
    )


def _words(row: Row) -> list[str]:
    words: list[str] = []
    for cell in row.cells:
        text = cell.text if words else _BULLET.sub("", cell.text)
        words += [text] if cell.shape == "number" else text.split()
    return words


def _parse(row: Row, decimal: str | None) -> _Line | None:
    if len(row.line.text.strip()) > _LONGEST or not _MONEY.search(row.line.text):
        return None
    words = _words(row)
    day = words.pop(0) if len(words) > 2 and shape_of(words[0]) == "date" else ""
    flags = 0
    while flags < min(2, len(words) - 1) and _FLAG.fullmatch(words[-1 - flags]):
        flags += 1
    end = len(words) - flags - 1
    if end < 1 or shape_of(words[end]) != "number" or "%" in words[end]:
        return None
    value = number_in(words[end], decimal)
    if value is None or not _MONEY.search(
        " ".join(words[end - 1 :][-2 - flags :])
        if _FLAG.fullmatch(words[end - 1])
        else " ".join(words[end:])
    ):
        return None
    start = end
    while start and (shape_of(words[start - 1]) == "number" or _SIGN.fullmatch(words[start - 1])):
        start -= 1
    line = _divide(row, words[:end], max(start, end - 10), words[end], value, decimal)
    return line._replace(day=day)


def _divide(
    row: Row, words: list[str], start: int, amount: str, value: float, decimal: str | None
) -> _Line:
    """`words[start:]` are figures and signs, which may hold the quantity and the price."""
    count = _COUNT.match(" ".join(words)) if start else None
    places = [at for at in range(start, len(words)) if shape_of(words[at]) == "number"]
    figures = {at: words[at] for at in reversed(places)} | ({0: count[1]} if count else {})
    numbers = {at: number_in(text, decimal) or 0 for at, text in figures.items()}
    for q, p in sorted(
        permutations(figures, 2), key=lambda pair: (_has_cents(figures[pair[0]]), pair[0] > pair[1])
    ):
        if (p or not count) and multiplies(numbers[q], numbers[p], value):
            leads = bool(count) and q == 0
            name = " ".join(words[: p if leads else min(p, q)])
            return _Line(
                row,
                _trimmed(name[count.end() :] if leads and count else name),
                figures[q].strip("x×@"),
                figures[p].strip("x×@"),
                amount,
                value,
            )
    money = next((at for at in places if _MONEY.search(words[at])), len(words))
    name = " ".join(words[:money])
    if count and (count[2] or row.cells[0].text == count[1]):
        return _Line(row, _trimmed(name[count.end() :]), count[1], "", amount, value)
    return _Line(row, _trimmed(name), "", "", amount, value)


def _has_cents(figure: str) -> bool:
    return bool(_MONEY.search(figure))


def _trimmed(name: str) -> str:
    words = name.split()
    while words and _SIGN.fullmatch(words[-1]) and not words[-1].isalpha():
        words.pop()
    return " ".join(words).rstrip(":,") if any(c.isalpha() for c in name) else ""
