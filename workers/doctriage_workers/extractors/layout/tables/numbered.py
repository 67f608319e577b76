"""Rows whose text begins with another field's number: "Bill No. 4 Roofing", or "2 Coffee"."""

import re
from collections.abc import Sequence, Set

from doctriage_workers.extractors.layout.tables.assembly import Item
from doctriage_workers.extractors.layout.tables.wanted import SURE, Wanted

_LEAD = re.compile(
    r"(?P<words>(?:[^\W\d]{2,12}\.? ){0,2})(?P<number>\d{1,3})[.:)x]? (?:[-–] )?"
    r"(?=[A-ZÀ-ÞА-Я][^\W\d])"
)
_MOST_BOUGHT = 20


def move_numbers(items: Sequence[Item], wanted: Wanted, unfilled: Set[str]) -> set[str]:
    """Gives the numbers to a field that nothing else fills. Returns it, if it is only a guess."""
    filled = {name for item in items for name, text in item.texts.items() if text}
    if len(filled) == len(wanted.targets):
        return set()
    for source in (name for name in sorted(filled) if wanted.targets[name].expects in ("text", "")):
        leads = {item: lead for item in items if (lead := _LEAD.match(item.values.get(source, "")))}
        heading = _heading(list(leads.values()), len(items))
        scores = wanted.scores(heading)
        name = max(scores, key=scores.__getitem__, default=None)
        if name and name not in filled | unfilled and scores[name] >= SURE:
            for item, lead in leads.items():
                item.values |= {name: lead["number"], source: lead.string[lead.end() :]}
            return {name} if heading == "quantity" else set()
    return set()


def _heading(leads: Sequence[re.Match[str]], rows: int) -> str:
    """What a column of these numbers would be headed, or ""."""
    words = {lead["words"] for lead in leads}
    numbers = [int(lead["number"]) for lead in leads]
    if len(leads) < 2 or len(words) > 1:
        return ""
    if any(words):
        return f"{words.pop()}no" if len(leads) == rows else ""
    if numbers == list(range(1, rows + 1)):
        return "position"
    return "quantity" if max(numbers) <= _MOST_BOUGHT else ""
