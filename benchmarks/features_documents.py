"""Documents of types that `synth` does not write, with known features, to measure the labeller.

The types are in features_types.toml. Each feature is made by one change to a plain table.
"""

import csv
import html
import io
import tomllib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import date, timedelta
from pathlib import Path
from random import Random
from typing import Any

from doctriage_router.features import NAMES
from doctriage_trainer.synth.formats import FORMATS
from doctriage_trainer.synth.sheet import Block, Cells, Grid, Lines, Look, Title

CHANCE = 0.3
TYPES: dict[str, dict[str, Any]] = tomllib.loads(
    Path(__file__).with_name("features_types.toml").read_text(encoding="utf-8")
)


@dataclass
class Draft:
    """A document while its features are being added."""

    words: dict[str, Any]
    random: Random
    has: dict[str, bool]
    heading: list[str]
    rows: list[list[str]]
    head: list[str]
    foot: list[str]
    form: str = "grid"
    headed: bool = True
    titles: dict[int, str] = field(default_factory=dict)
    notes: dict[int, str] = field(default_factory=dict)
    wide: dict[int, int] = field(default_factory=dict)

    def way(self, *ways: str | bool) -> str:
        return self.random.choice([way for way in ways if isinstance(way, str)])


def documents(
    names: list[str], count: int, seed: int
) -> Iterator[tuple[bytes, str, dict[str, bool]]]:
    """Each document's bytes, its format and its features."""
    formats = FORMATS | {".html": _as_html, ".csv": _as_csv}
    for index in range(count):
        random = Random(f"{seed} {index}")
        draft = _plain(TYPES[names[index % len(names)]], random)
        for name, change in _CHANGES.items():
            if draft.has[name]:
                draft.has[name] = change(draft)
        format = random.choice(list(formats if draft.form == "grid" else FORMATS))
        look = Look(random.randint(2, 5), random.random() < 0.5, random.choice((8, 9, 11)))
        yield formats[format](_blocks(draft), look), format, draft.has


def _plain(words: dict[str, Any], random: Random) -> Draft:
    has = {name: random.random() < CHANCE for name in NAMES}
    count = random.randint(51, 90) if has["dense_listing"] else random.choice((6, 9, 14, 30, 48))
    start = date(2026, 1, 1) + timedelta(random.randrange(200))
    drawn = [_row(words, start + timedelta(index), random) for index in range(count)]
    head = [f"{words['labels'][0]}: {random.randint(10, 99)}/{random.randint(1000, 9999)}"]
    head.append(f"{words['labels'][1]}: {start:{words['date']}}")
    foot = [words["closing"]]
    if "total" in words:
        foot.insert(0, f"{words['total']}: {_decimal(words, sum(cents for _, cents in drawn))}")
    return Draft(words, random, has, list(words["heading"]), [row for row, _ in drawn], head, foot)


def _row(words: dict[str, Any], day: date, random: Random) -> tuple[list[str], int]:
    count, cents = random.randint(2, 40), random.randint(110, 9000)
    values = {
        "date": f"{day:{words['date']}}",
        "time": f"{random.randint(5, 22):02}:{random.randrange(60):02}",
        "code": f"{random.choice('KMT')}{random.randint(1000, 9999)}",
        "name": random.choice(words["names"]),
        "place": random.choice(words["places"]),
        "count": str(count),
        "rate": _decimal(words, cents),
        "product": _decimal(words, count * cents),
        "measure": _decimal(words, random.randint(100, 30000))[:-1],
        "limit": _decimal(words, random.randint(100, 30000))[:-1],
    }
    return [values[kind] for kind in words["columns"]], count * cents


def _decimal(words: dict[str, Any], cents: int) -> str:
    return f"{cents // 100}{words['decimal']}{cents % 100:02}"


def _implicit(draft: Draft) -> bool:
    draft.form = draft.way("sentences", "run-on")
    return True


def _multiline(draft: Draft) -> bool:
    if draft.form != "grid":
        return False
    way = draft.way("some", "every", "cards")
    if way == "cards":
        draft.form = "cards"
    else:
        chosen = range(len(draft.rows)) if way == "every" else range(1, len(draft.rows), 3)
        draft.notes = {index: draft.random.choice(draft.words["notes"]) for index in chosen}
    return True


def _context(draft: Draft) -> bool:
    way = draft.way("statement", draft.form == "grid" and "titles", draft.form == "grid" and "caps")
    if way == "statement":
        draft.head.append(draft.words["statement"])
    else:
        starts = (0, len(draft.rows) // 3, 2 * len(draft.rows) // 3)
        groups = [name.upper() if way == "caps" else name for name in draft.words["groups"]]
        draft.titles = dict(zip(starts, groups, strict=True))
    return True


def _calculations(draft: Draft) -> bool:
    if "total" not in draft.words:
        return False
    way = draft.way("total", "rate", draft.form == "grid" and "product")
    if way == "total":
        del draft.foot[0]
    elif way == "rate":
        draft.foot.insert(1, draft.words["surcharge"])
    else:
        for row in (draft.heading, *draft.rows):
            del row[-1]
    return True


def _ambiguous(draft: Draft) -> bool:
    if draft.form == "sentences":
        return False
    draft.heading = draft.words["short"][: len(draft.heading)]
    return True


def _multilingual(draft: Draft) -> bool:
    named = draft.form != "sentences" and not draft.has["has_ambiguous_fields"]
    if draft.way("closing", named and "heading") == "closing":
        draft.foot.append(draft.words["foreign_closing"])
    else:
        pairs = zip(draft.heading, draft.words["foreign"], strict=False)
        draft.heading = [f"{own} / {foreign}" for own, foreign in pairs]
    return True


def _compound(draft: Draft) -> bool:
    if draft.form not in ("grid", "cards"):
        return False
    at = draft.words["columns"].index("name")
    joined = draft.way("{} / {}", "{} ({})", "{}; {}", "{} - {}")
    other = draft.words["joined"]
    draft.heading[at] = f"{draft.heading[at]}, {other['heading']}"
    for row in draft.rows:
        row[at] = joined.format(row[at], draft.random.choice(other["values"]))
    return True


def _spanning(draft: Draft) -> bool:
    if draft.form != "grid":
        return False
    way = draft.way("blank", "ditto", "across")
    for index, row in enumerate(draft.rows):
        if way == "across" and index % 7 == 4:
            row[-2:] = [draft.words["across"], ""]
            draft.wide[index] = len(row) - 2
        elif way != "across" and index % 2 and index not in draft.titles:
            row[0] = "" if way == "blank" else '-"-'
    return True


def _mismatch(draft: Draft) -> bool:
    if draft.form != "grid":
        return False
    heading = draft.heading
    way = draft.way("rotated", "dropped", "blank")
    draft.heading = {
        "rotated": [*heading[1:], heading[0]],
        "dropped": [*heading[1:], ""],
        "blank": [*heading[:-2], "", heading[-1]],
    }[way]
    return True


def _unlabeled(draft: Draft) -> bool:
    needs = ("has_ambiguous_fields", "has_header_data_mismatch", "has_multilingual_content")
    free = draft.form in ("grid", "run-on") and not any(draft.has[name] for name in needs)
    if draft.way("head", free and "heading") == "head":
        draft.head[:2] = [line.partition(": ")[2] for line in draft.head[:2]]
    else:
        draft.headed = False
    return True


# In this order, each change can tell whether the earlier ones left room for it.
_CHANGES: dict[str, Callable[[Draft], bool]] = {
    "has_implicit_structure": _implicit,
    "has_multiline_records": _multiline,
    "has_contextual_dependencies": _context,
    "requires_calculations": _calculations,
    "has_ambiguous_fields": _ambiguous,
    "has_multilingual_content": _multilingual,
    "has_compound_cells": _compound,
    "has_spanning_data": _spanning,
    "has_header_data_mismatch": _mismatch,
    "has_unlabeled_data": _unlabeled,
}


def _blocks(draft: Draft) -> list[Block]:
    return [Title(draft.words["title"]), Lines(draft.head), *_records(draft), Lines(draft.foot)]


def _records(draft: Draft) -> list[Block]:
    if draft.form == "sentences":
        return [Lines([draft.words["sentence"].format(*row) for row in draft.rows])]
    if draft.form == "run-on":
        return [Lines([" ".join(row) for row in [draft.heading] * draft.headed + draft.rows])]
    if draft.form == "cards":
        return [Lines(list(map("{}: {}".format, draft.heading, row))) for row in draft.rows]
    kinds = draft.words["columns"][: len(draft.heading)]
    rows: list[Cells | Title] = []
    for index, row in enumerate(draft.rows):
        rows += [Title(draft.titles[index])] if index in draft.titles else []
        rows.append(Cells(row, draft.wide.get(index)))
        if index in draft.notes:
            rows.append(Cells([draft.notes[index] if kind == "name" else "" for kind in kinds]))
    right = [kind in ("count", "rate", "product", "measure", "limit") for kind in kinds]
    return [Grid(draft.heading if draft.headed else None, rows, right)]


def _as_html(blocks: list[Block], _: Look) -> bytes:
    def row(tag: str, cells: list[str], wide: int | None = None, span: int = 2) -> str:
        shown = cells if wide is None else cells[: wide + 1]
        spans = [f' colspan="{span}"' if at == wide else "" for at in range(len(shown))]
        inner = (
            f"<{tag}{s}>{html.escape(text)}</{tag}>" for s, text in zip(spans, shown, strict=True)
        )
        return f"<tr>{''.join(inner)}</tr>"

    parts = ['<!doctype html><meta charset="utf-8">']
    for block in blocks:
        if isinstance(block, Grid):
            parts += ["<table>", row("th", block.heading) if block.heading else ""]
            parts += (
                row("th", [each.text], 0, len(block.right))
                if isinstance(each, Title)
                else row("td", *each)
                for each in block.rows
            )
            parts.append("</table>")
        else:
            lines = [block.text] if isinstance(block, Title) else block.lines
            parts += (f"<p>{html.escape(line)}</p>" for line in lines)
    return "\n".join(parts).encode()


def _as_csv(blocks: list[Block], _: Look) -> bytes:
    rows: list[list[str]] = []
    for block in blocks:
        if isinstance(block, Grid):
            rows += [block.heading] if block.heading else []
            rows += ([each.text] if isinstance(each, Title) else each.cells for each in block.rows)
        else:
            rows += ([line] for line in ([block.text] if isinstance(block, Title) else block.lines))
        rows.append([])
    width = max(map(len, rows))
    file = io.StringIO()
    csv.writer(file).writerows(row + [""] * (width - len(row)) for row in rows)
    return file.getvalue().encode()
