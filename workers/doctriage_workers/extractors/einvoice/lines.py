"""What a page shows in place of an e-invoice's lines.

A page may leave the lines out, sum them up, or print them with tax. None of that contradicts them.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations
from typing import Any

from doctriage_shared.content import Content
from doctriage_shared.places import Place
from doctriage_workers.extractors.einvoice.amounts import HALF_CENT, Amounts

_WORD = re.compile(r"[^\W\d_]{4,}")
_MOST_TRIED = 40
_MOST_IN_ROW = 12

Rival = tuple[str, Place]


def rivals_in_lines(stated: dict[str, Any], amounts: Amounts) -> Iterator[tuple[int, str, Place]]:
    """The number of a line, the key of its value, and what stands in that value's place."""
    worded = _lines_by_word(amounts.page.content)
    net, total = stated["net_total"], stated["total"]
    taxes = [1 + rate / 100 for rate in sorted(amounts.rates)[:_MOST_TRIED]]
    if isinstance(net, float) and isinstance(total, float) and net:
        taxes.append(total / net)
    for number, line in enumerate(stated["lines"]):
        if not isinstance(line["amount"], float):
            continue
        if places := amounts.places(line["amount"]):
            rival = _rival_in_row(line, places, worded, amounts)
        else:
            rival = _rival_amount(line, taxes, worded, amounts)
        if rival:
            yield number, *rival


def _lines_by_word(content: Content) -> dict[str, list[int]]:
    lines = defaultdict(list)
    for line in content.lines:
        for word in _words(line.text):
            lines[word].append(line.number)
    return dict(lines)


def _words(text: str | None) -> list[str]:
    return _WORD.findall((text or "").casefold())


def _rival_amount(
    line: dict[str, Any], taxes: list[float], worded: dict[str, list[int]], amounts: Amounts
) -> Rival | None:
    """The amount beside the line's description."""
    # With tax, each unit's price is rounded.
    taxed = (line["amount"] * tax + cents / 100 for tax in taxes for cents in range(-2, 3))
    if not line["amount"] or any(map(amounts.places, taxed)):
        return None
    found = [worded[word] for word in _words(line["description"]) if word in worded]
    for row in min(found, key=len, default=[])[:_MOST_TRIED]:
        if money := [place for place, _ in amounts.by_line[row] if place in amounts.money]:
            return "amount", money[-1]
    return None


def _rival_in_row(
    line: dict[str, Any], places: list[Place], worded: dict[str, list[int]], amounts: Amounts
) -> Rival | None:
    """Another quantity, price or description, if every row that works out this amount has one."""
    content = amounts.page.content
    if len(places) > _MOST_TRIED or not line["amount"]:
        return None
    rivals: list[Rival] = []
    for place in places:
        row = content.line_at(place.start)
        numbers = [each for each in amounts.by_line[row.number][-_MOST_IN_ROW:] if each[0] != place]
        factors = _factors(numbers, abs(line["amount"]))
        lacking = [key for key in ("quantity", "unit_price") if _lacks(numbers, line[key])]
        words = _words(line["description"])
        is_named = not words or not _words(row.text) or any(word in worded for word in words)
        if factors and lacking:
            rivals.append((lacking[0], factors[lacking[0] == "unit_price"]))
        elif factors and not is_named:
            rivals.append(("description", Place(row.start, place.end)))
        elif not lacking and (factors or line["unit_price"] is not None):
            return None
    return next(iter(rivals), None)


def _factors(numbers: list[tuple[Place, float]], amount: float) -> tuple[Place, Place] | None:
    """A quantity and a price that make the amount."""
    for (one, a), (other, b) in reversed(list(combinations(numbers, 2))):
        if one.end <= other.start and abs(a * b - amount) < HALF_CENT:
            return (other, one) if isinstance(b, int) and isinstance(a, float) else (one, other)
    return None


def _lacks(numbers: list[tuple[Place, float]], value: Any) -> bool:
    return isinstance(value, float) and all(abs(abs(value) - n) > HALF_CENT for _, n in numbers)
