"""A page's numbers, without their signs."""

import re
from collections import defaultdict

from doctriage_shared.places import Place, Places

HALF_CENT = 0.006

_CENTS = re.compile(r"[.,]\d\d$")
_PERCENT = re.compile(r" ?%")
_DATE_GOES_ON = re.compile(r"[./]\d")


class Amounts:
    """`money` has the numbers that are printed with cents, and `rates` the percentages."""

    def __init__(self, page: Places) -> None:
        self.page = page
        self.money: dict[Place, float] = {}
        self.rates: set[float] = set()
        self.by_line: dict[int, list[tuple[Place, float]]] = defaultdict(list)
        self._by_cents: dict[int, list[Place]] = defaultdict(list)
        text = page.content.text
        for start, end, readings in page.numbers:
            place, size = Place(start, end), abs(readings[0])
            if _PERCENT.match(text, end):
                self.rates.add(size)
                continue
            if _CENTS.search(text, start, end) and not _DATE_GOES_ON.match(text, end):
                self.money[place] = size
            for reading in map(abs, readings):
                self._by_cents[round(100 * reading)].append(place)
                self.by_line[page.content.line_at(start).number].append((place, reading))

    def places(self, value: float) -> list[Place]:
        """Where it stands, to the cent."""
        return self._by_cents.get(round(100 * abs(value)), [])
