"""Which column fills which field: by lessons, headings, arithmetic, and last by elimination."""

import re
from collections.abc import Set
from functools import cached_property
from itertools import combinations, pairwise

from doctriage_shared.text import squash
from doctriage_workers.extractors.layout.tables.arithmetic import billing_of, relations_of, solve
from doctriage_workers.extractors.layout.tables.cells import number_in
from doctriage_workers.extractors.layout.tables.grids import Grid
from doctriage_workers.extractors.layout.tables.lessons import LayoutLesson
from doctriage_workers.extractors.layout.tables.terms import concepts_of, is_known
from doctriage_workers.extractors.layout.tables.wanted import LIKELY, SURE, Target, Wanted

_WEAK = 0.36
_GUESS = 0.25
_PROSE_GUESS = 0.44
_BY_VALUES = 0.8
_ROWS_TO_TRY = 12
_TEXTS = 60
_CENTS = re.compile(r"[.,]\d\d")


class Mapping:
    """`columns` has each field's column, `scores` how sure that is, and `guessed` the unsure."""

    def __init__(self, grid: Grid, wanted: Wanted, lesson: LayoutLesson, decimal: str | None):
        self.grid = grid
        self.lesson = lesson
        self.columns: dict[str, str] = {}
        self.scores: dict[str, float] = {}
        self.guessed: set[str] = set()
        self._headings = grid.names
        self._lost: set[str] = set()
        self._wanted = wanted
        self._decimal = decimal
        for key, name in lesson.columns.items():
            if name in wanted.targets and grid.shapes.get(key):
                self._take(name, key, 1.2)
        self._merits = {
            (name, key): score
            for key in grid.shapes
            for name, score in self._merits_of(key).items()
            if key not in lesson.columns
        }
        self._by_heading(LIKELY * 0.9, grid.labelled)

    @property
    def fields(self) -> set[str]:
        return self.columns.keys() | self.grid.labelled

    def forget_guesses(self) -> None:
        """For a layout that turns out to hold no rows."""
        self.columns = {n: key for n, key in self.columns.items() if self.scores[n] > _PROSE_GUESS}
        self.scores = {name: self.scores[name] for name in self.columns}

    @property
    def strength(self) -> float:
        is_named = sum(score > _PROSE_GUESS for score in self.scores.values()) > 1
        labelled = self.grid.labelled - self.columns.keys() if is_named else ()
        return sum(self.scores.values()) + _BY_VALUES * len(labelled)

    def complete(self, stated: Set[str]) -> None:
        """Finds columns for the other fields, but for those `stated` outside the columns."""
        if is_shifted := not self.lesson.columns and self._is_shifted():
            self.columns, self.scores, self._merits, self._headings = {}, {}, {}, {}
        for name, key in list(self.columns.items()):
            # A text set far from its heading may have been put in the next column.
            if self._wanted.targets[name].is_prose and not self.grid.shapes[key]:
                del self.columns[name], self.scores[name]
                self._merits = {
                    pair: merit for pair, merit in self._merits.items() if pair[1] != key
                }
                self._lost.add(name)
        self._by_arithmetic()
        named = set(self.columns)
        self._by_heading(_WEAK, self.grid.labelled)
        self.guessed |= {
            n for n in self.columns.keys() - named if self._wanted.targets[n].expects == "number"
        }
        left = [t for t in self._wanted.targets.values() if t.name not in self.fields]
        left = [t for t in left if t.name not in stated or t.is_prose]
        for target in sorted(left, key=_guessing_order):
            self._guess(target, left)
        self.guessed |= self.columns.keys() if is_shifted else set()

    def _is_shifted(self) -> bool:
        """Whether words stand under the heading of a figure, as when a heading is left out."""
        families = self.grid.families
        for key, shapes in self.grid.shapes.items():
            scores = self._wanted.scores(self._headings.get(key, ""))
            names = [name for name, score in scores.items() if score >= LIKELY]
            is_figure = all(self._wanted.targets[name].expects == "number" for name in names)
            is_words = shapes["text"] > 0.8 * shapes.total() >= 0.5 * len(self.grid.sample)
            if is_figure and is_words and max(scores.values(), default=0) >= SURE:
                return any(own not in self._headings for own in families)
        return False

    def follow(self, other: "Mapping") -> None:
        """Takes the fields of a table whose columns are like these in all but their headings."""
        mine, theirs = self.grid.families, other.grid.families
        named = {
            name: key for name, key in self.columns.items() if self.scores[name] > _PROSE_GUESS
        }
        agrees = named.items() <= other.columns.items() and (named or len(mine) > 4)
        if other is not self and mine == theirs and agrees and not self.lesson.columns:
            self.columns, self.guessed = dict(other.columns), set(other.guessed)
            self.scores = {name: 0.9 * score for name, score in other.scores.items()}

    @cached_property
    def signed(self) -> tuple[str, str, str] | None:
        """A lone amount field, with the columns of money out and money in that it stands for."""
        amount = billing_of(self._wanted).amount
        taken = {key for name, key in self.columns.items() if name != amount}
        concepts = {k: concepts_of(name) for k, name in self._headings.items() if k not in taken}
        out, into = (
            next((k for k in concepts if c in concepts[k]), None) for c in ("debit", "credit")
        )
        is_named = self.scores.get(amount or "", 0) > 0.9
        return (
            (amount, out, into)
            if amount and out and into and out != into and not is_named
            else None
        )

    def _take(self, name: str, key: str, score: float) -> None:
        self.columns[name], self.scores[name] = key, score

    def _fit(self, target: Target, key: str) -> float:
        shapes = self.grid.shapes[key]
        if not shapes:
            return 0.8
        return sum(target.fit(shape) * count for shape, count in shapes.items()) / shapes.total()

    def _texts(self, key: str) -> list[str]:
        records = self.grid.body.records[:_TEXTS]
        return [cells[0].text for record in records if (cells := record.cells.get(key))]

    def _merits_of(self, key: str) -> dict[str, float]:
        targets = self._wanted.targets
        scores = self._wanted.scores(self._headings.get(key, ""))
        merits = {name: score * self._fit(targets[name], key) for name, score in scores.items()}
        # A field of text takes whatever stands under its very name.
        merits |= {
            n: max(merits[n], 0.8)
            for n in merits
            if scores[n] > 1 and targets[n].field.kind == "string"
        }
        texts = self._texts(key) if merits else []
        is_fixed = len(set(texts)) == 1 and 2 < len(texts) <= len(self.grid.layout.sections)
        if is_fixed or _counts_up(texts):
            # Words that are the same on every page, or the rows' own numbers, need a clear heading.
            merits = {
                name: merit
                for name, merit in merits.items()
                if merit > 0.7 or "position" in targets[name].concepts
            }
        for target in targets.values():
            texts = self._texts(key) if target.choices and target.expects != "number" else []
            if texts and sum(squash(text) in target.choices for text in texts) > 0.8 * len(texts):
                merits[target.name] = max(merits.get(target.name, 0) + 0.1, _BY_VALUES)
        return merits

    def _by_heading(self, least: float, labelled: Set[str]) -> None:
        for (name, key), score in sorted(self._merits.items(), key=lambda pair: -pair[1]):
            is_free = name not in self.columns and key not in self.columns.values()
            if score >= least and is_free and (name not in labelled or score > 0.75):
                self._take(name, key, score)

    def _figures(self) -> dict[str, list[float | None]]:
        records = self.grid.body.records[:_ROWS_TO_TRY]
        return {
            key: [
                number_in(cells[0].text, self._decimal) if (cells := r.cells.get(key)) else None
                for r in records
            ]
            for key, shapes in self.grid.shapes.items()
            if shapes["number"] > 0.6 * shapes.total() and self.lesson.columns.get(key) != ""
        }

    def _by_arithmetic(self) -> None:
        figures = self._figures()
        order = {key: at for at, key in enumerate(figures)}
        for relation in relations_of(self._wanted) if len(figures) > 1 else ():
            if any(name in self.grid.labelled - self.columns.keys() for name in relation.fields):
                continue

            def merit(name: str, key: str, fields: tuple[str, ...] = relation.fields) -> float:
                if self.lesson.columns.get(key) == name:
                    return 2.0
                named = self._merits.get((name, key), 0.0)
                against = 0.3 * (not named and is_known(self._headings.get(key, "")))
                is_whole = not any(_CENTS.search(text) for text in self._texts(key)[:_ROWS_TO_TRY])
                counts = 0.1 * is_whole * ("quantity" in self._wanted.targets[name].concepts)
                return named - against + counts + 0.001 * order.get(key, 0) * fields.index(name)

            solved = solve(relation, figures, self.columns, merit) or {}
            for name, key in solved.items():
                kept = self.scores.get(name, 0) if self.columns.get(name) == key else 0
                self._take(name, key, max(kept, _BY_VALUES) + 0.1)
            taught = self.lesson.columns.values()
            unnamed = [
                n for n, key in solved.items() if (n, key) not in self._merits and n not in taught
            ]
            # Terms that could change places are a guess, except that a count stands out.
            for a, b in combinations(unnamed, 2):
                swapped = solved | {a: solved[b], b: solved[a]}
                if billing_of(self._wanted).quantity not in (a, b) and relation.holds(
                    swapped, figures
                ):
                    self.guessed |= {a, b}

    def _guess(self, target: Target, left: list[Target]) -> None:
        used = {*self.columns.values(), *self.lesson.columns, *(self.signed or ())[1:]}
        free = [key for key, shapes in self.grid.shapes.items() if shapes and key not in used]
        fitting = [key for key in free if self._could_be(target, key)]
        if not fitting or (self.signed and self.signed[0] == target.name):
            return
        if target.is_prose:
            key = max(fitting, key=lambda key: sum(map(len, self._texts(key))))
            self._take(target.name, key, _PROSE_GUESS)
            return
        is_last = target.name == billing_of(self._wanted).amount and not any(
            "balance" in each.concepts for each in left
        )
        # Of two columns of money, the first is this period's.
        is_last &= len(fitting) != 2 or all(len(text) < 4 for text in self._texts(fitting[0]))
        self._take(target.name, fitting[-1 if is_last else 0], _GUESS)
        alike = [each for each in self._wanted.targets.values() if each.expects == target.expects]
        if len(fitting) > 1 or len(alike) > 1 or target.expects not in ("number", "date", "text"):
            self.guessed.add(target.name)

    def _is_akin(self, target: Target, heading: str) -> bool:
        """Whether a heading that we know as something else may yet be this field's."""
        concepts = concepts_of(heading)
        if "amount" in target.concepts and concepts <= {"amount", "total", "balance"}:
            return True
        named = sum(score > _PROSE_GUESS for score in self.scores.values())
        is_like = {"date": "date", "code": "number"}.get(target.expects) in concepts
        return is_like and 2 * named < len(self._wanted.targets)

    def _could_be(self, target: Target, key: str) -> bool:
        heading, shapes = self._headings.get(key, ""), self.grid.shapes[key]
        if self._fit(target, key) < 0.85 or target.choices or target.field.kind == "boolean":
            return False
        if target.is_prose:
            is_other = is_known(heading) and not concepts_of(heading) & {"product", "party", "name"}
            is_other &= self._wanted.array_named(heading) != self._wanted.table.name
            is_other &= target.name not in self._lost or "sku" not in concepts_of(heading)
            return (
                not is_other
                and "note" not in target.concepts
                and 2 * shapes.total() > len(self.grid.sample)
            )
        if is_known(heading) and not self._is_akin(target, heading):
            return False
        texts = self._texts(key)
        if "year" in target.concepts:
            return all(text.isdecimal() and 1900 <= int(text[:9]) <= 2100 for text in texts)
        if _counts_up(texts):
            return "position" in target.concepts or target.expects == "code"
        if target.expects == "code":
            return shapes["text"] < 0.5 * shapes.total() and not any(
                "." in t or "," in t for t in texts
            )
        return True


def _counts_up(texts: list[str]) -> bool:
    numbers = [int(text) for text in texts if text.isdecimal() and len(text) < 7]
    steps = [b - a for a, b in pairwise(numbers) if b != 1]
    return len(numbers) == len(texts) > 1 and numbers[0] == 1 and set(steps) == {1}


def _guessing_order(target: Target) -> int:
    """Fields whose values are easiest to tell choose first."""
    if "year" in target.concepts or target.expects == "date" or target.is_prose:
        return 0
    return 1 if target.concepts & {"amount"} else 2
