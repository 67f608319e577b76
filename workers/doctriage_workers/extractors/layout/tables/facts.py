"""Values that carry their own label, such as "Driver: Ann Lee" or "paid $12.00"."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from doctriage_shared.values import find_dates
from doctriage_workers.extractors.layout.tables.cells import CURRENCY, TYPED, Cell, shape_of
from doctriage_workers.extractors.layout.tables.summaries import CONTINUED
from doctriage_workers.extractors.layout.tables.terms import fold, is_known
from doctriage_workers.extractors.layout.tables.wanted import LIKELY, SURE, Target, Wanted

_LONGEST_TEXT = 2000
_LABEL_WORDS = 5
_BARE = 0.65
_LEADS = 0.85
_CLAUSES = re.compile(r"(; +| [/•·–—-] (?=[^\W\d])|(?<=\d), (?=[^\W\d])|, (?=[\w .#]{1,25}:))")
_COLON = re.compile(r" ?:(?!\d\d\b|//) *")
_AMOUNT = re.compile(rf"[-−(]?(?:{CURRENCY} ?)?[-−(]?\d(?:[\d.,'’]| (?=\d{{3}}))*(?<![.,])[-)]?")
_AFTER_A_CODE = re.compile(r" [-–—(/]|, ")


class Fact(NamedTuple):
    """`field` is "" if the label names none. A `marked` one has a colon or its own cell."""

    field: str
    value: str
    label: str
    marked: bool
    cell: Cell


def facts_in(cells: Sequence[Cell], wanted: Wanted) -> list[Fact]:
    """The labelled values on one line. A label with nothing after it has the value ""."""
    facts: list[Fact] = []
    at = 0
    while at < len(cells):
        cell = cells[at]
        at += 1
        if cell.shape in ("number", "date") or len(cell.text) > _LONGEST_TEXT:
            continue
        if not _is_label(cell, wanted):
            facts += _inside(cell, wanted)
        elif at < len(cells) and not _begins_with_label(cells[at], cell, wanted):
            fact = _fact(cell.text, cells[at].text, True, cells[at], wanted)
            at += 1
            if fact.field and wanted.targets[fact.field].expects == "number":
                fact = _figure(fact, cells[at:], cell.text.endswith(":"))
            facts.append(fact)
        else:
            facts.append(_fact(cell.text, "", True, cell, wanted))
    return facts


def _figure(fact: Fact, rest: Sequence[Cell], has_colon: bool) -> Fact:
    """Of several figures after a label the last is their total. A figure among words is none."""
    if len(rest) > 1 and all(cell.shape == "number" for cell in rest):
        return fact._replace(value=rest[-1].text, cell=rest[-1])
    is_first = has_colon or not fact.cell.text[0].isalpha() or fact.cell.shape == "number"
    return fact if is_first else fact._replace(value="")


def _is_label(cell: Cell, wanted: Wanted) -> bool:
    if cell.text.endswith(":"):
        return cell.text.count(":") == 1
    return (
        cell.shape == "text"
        and cell.text.count(" ") < _LABEL_WORDS - 1
        and ":" not in cell.text
        and cell.text[-1] not in "-–—"
        and wanted.best(cell.text) >= _BARE
        and (not _leading(cell.text.split(), wanted))
    )


def _begins_with_label(cell: Cell, label: Cell, wanted: Wanted) -> bool:
    if _COLON.search(cell.text):
        return True
    # After "Status", the word "Closed" is a value although it labels a date elsewhere.
    return not label.text.endswith(":") and wanted.best(cell.text) > 1


def _inside(cell: Cell, wanted: Wanted) -> list[Fact]:
    facts: list[Fact] = []
    pieces = _CLAUSES.split(cell.text.lstrip("-*•#> "))
    for divider, clause in zip(["", *pieces[1::2]], pieces[::2], strict=True):
        last = wanted.targets.get(facts[-1].field) if facts else None
        in_prose = last is not None and last.is_prose
        found = list(_with_colons(clause, cell, wanted))
        if not found and not in_prose:
            found = list(_without_colon(clause.split(), cell, wanted))
        if found:
            facts += found
        elif last and last.expects in ("text", "") and (in_prose or divider != "; "):
            facts[-1] = facts[-1]._replace(value=f"{facts[-1].value}{divider}{clause}")
    return facts


def _with_colons(clause: str, cell: Cell, wanted: Wanted) -> Iterator[Fact]:
    label, *rest = _COLON.split(clause)
    if rest and len(label.split()) > _LABEL_WORDS + 1:
        return
    for at, text in enumerate(rest, 1):
        words = text.split()
        size = _label_size(words[1:] or words, wanted, LIKELY) or 1 if at < len(rest) else 0
        value = words[: len(words) - size]
        fact = _fact(label, " ".join(value), True, cell, wanted)
        # In "Details: paid 5.00" the first label is only a caption.
        inner = list(_without_colon(value, cell, wanted)) if wanted.best(label) < SURE else []
        if inner and (not fact.field or inner[0].label.startswith(fold(value[0]))):
            yield from (fact._replace(field="", value=""), *inner)
        else:
            yield fact
        label = " ".join(words[len(value) :])


def _label_size(words: Sequence[str], wanted: Wanted, least: float) -> int:
    """How many of the last words make the best label; 0 if none is good enough."""
    sizes = range(1, min(len(words), _LABEL_WORDS - 1) + 1)
    score, size = max(((wanted.best(" ".join(words[-n:])), n) for n in sizes), default=(0, 0))
    return size if score >= least else 0


def _leading(words: Sequence[str], wanted: Wanted) -> int:
    """How many first words label the rest, set off by their case: "driver Ann Lee"."""
    best, found = _LEADS, 0
    for size in range(1, min(len(words), _LABEL_WORDS - 1)):
        label, value = " ".join(words[:size]), words[size:]
        is_set_off = (label.isupper() and not value[0].isupper()) or (
            len(value) <= 4 and all(word[0].isupper() for word in value)
        )
        if (
            is_set_off
            and not is_known(" ".join(value))
            and (score := wanted.best(label)) >= max(best, _LEADS) - 0.1
        ):
            best, found = score, size
    return found if found and wanted.best(" ".join(words)) < min(SURE, best - 0.1) else 0


def _without_colon(words: list[str], cell: Cell, wanted: Wanted) -> Iterator[Fact]:
    if size := _leading(words, wanted):
        fact = _fact(" ".join(words[:size]), " ".join(words[size:]), False, cell, wanted)
        if fact.value and wanted.targets[fact.field].expects in ("text", ""):
            yield fact
            return
    start = 0
    for at, word in enumerate(words):
        if at == start or not (shape_of(word.rstrip(".,;")) in TYPED or word in "-–—"):
            continue
        before = words[start:at]
        if len(before) > 1 and shape_of(f"{before[-1]} {word.rstrip(',')}") == "date":
            before = before[:-1]
        if size := _label_size(before, wanted, _BARE):
            after = " ".join(words[start + len(before) : at + 4])
            label = " ".join(before[-size:])
            fact = _fact(label, after, False, cell, wanted, word.rstrip(".,;"))
            if fact.value or word in "-–—":
                yield fact
        start = at + 1


def _fact(label: str, value: str, marked: bool, cell: Cell, wanted: Wanted, word: str = "") -> Fact:
    """`word` is as much of the value as a field of text may take."""
    label = label.strip("-*•#>: ")
    scores = {name: score for name, score in wanted.scores(label).items() if score >= LIKELY}
    named = max(scores, key=scores.__getitem__, default="")
    best, fact = 0.0, Fact(named, "" if named else value, fold(label), marked, cell)
    for name, score in scores.items():
        target = wanted.targets[name]
        typed = target.expects in ("number", "date")
        own = value_for(target, value if typed else word or value, at_start=not marked)
        fit = score * target.fit(shape_of(own)) if own else 0.0
        if fit > best:
            best, fact = fit, fact._replace(field=name, value=own)
    return fact


def value_for(target: Target, text: str, at_start: bool = False) -> str:
    """As much of a text as is a value of this field, or ""."""
    text = CONTINUED.sub("", text).strip(" *") if len(text) < 200 else text
    shape = shape_of(text)
    if shape == "blank":
        return ""
    if target.expects == "number":
        found = (_AMOUNT.match if at_start else _AMOUNT.search)(text)
        return found[0] if found and shape_of(text.split()[0].rstrip(".,;")) != "date" else ""
    if target.expects == "date":
        day = next(find_dates(text), None)
        if day and shape != "date" and not (at_start and day.start):
            return text[day.start : day.end]
        return text if shape == "date" else ""
    if target.expects == "code" and shape == "mixed":
        return _AFTER_A_CODE.split(text)[0].lstrip("#")
    return text.lstrip("#")
