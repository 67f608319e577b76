"""Sums that choose between candidates: those the task declares, or those its fields imply."""

import ast
import heapq
import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import lru_cache
from itertools import combinations, product
from typing import NamedTuple, TypeAlias

from doctriage_shared.records import Data
from doctriage_shared.tasks.record import RecordTask
from doctriage_shared.tasks.schema import Field
from doctriage_workers.extractors.layout.descriptions import spoken
from doctriage_workers.extractors.layout.forms.figures import StatedTax, cents
from doctriage_workers.extractors.layout.glossary import Terms, known_terms, terms_of
from doctriage_workers.extractors.layout.sightings import Option
from doctriage_workers.extractors.layout.vocabulary import wanted_for

_HOLDS = 3.5
_ROWS_HOLD = 2.2
_BROKEN = -1.0
_CONTRADICTED = -6.0
_UNPRINTED = -4.0
_DEDUCED = -2.5
_IMPLIED = -1.0
_ADDED_UP = -0.5
_LABELLED = 1.5
_TOTALS = ("net_total", "tax_total", "total")
_TRIED = 5
_MOST_TRIED = 300
_MOST_MOVES = 40
_PARTS_TRIED = 7
_HIGHEST_TAX = 0.35
_ROW_AMOUNTS = frozenset({"amount", "total", "subtotal", "net"})


class Term(NamedTuple):
    """A field, or the sum of a column, with its sign. An `optional` one is 0 when empty."""

    name: str
    sign: int
    optional: bool = False


Relation: TypeAlias = tuple[Term, ...]
"""Terms that add up to nothing."""


class Pick(NamedTuple):
    """A value in cents and its score. One that is worked out, not printed, has no `option`."""

    cents: int
    score: float
    option: Option | None = None


Picks: TypeAlias = dict[str, Pick | None]


def settle(
    task: RecordTask, options: Mapping[str, list[Option]], tables: Data, stated: StatedTax
) -> Picks:
    """For each field in a sum, the choice that best agrees with the labels and with the others."""
    relations = _relations(task)
    names = dict.fromkeys(term.name for relation in relations for term in relation)
    offers = {name: _offers(options[name]) for name in names if name in options}
    columns = {name: _column_sum(task, name, tables) for name in names if name not in options}
    solver = _Solver(task, relations, offers, columns, stated)
    return {name: pick for name, pick in solver.best().items() if name in offers}


def needs_stated_tax(task: RecordTask) -> bool:
    names = {term.name for relation in _relations(task) for term in relation}
    return any(wanted_for(task.fields[name]).concept == "tax_total" for name in names)


class _Solver:
    def __init__(
        self,
        task: RecordTask,
        relations: tuple[Relation, ...],
        offers: dict[str, dict[int, Pick]],
        columns: Picks,
        stated: StatedTax,
    ) -> None:
        self.named = {wanted_for(task.fields[name]).concept: name for name in offers}
        self.relations, self.offers, self.columns = relations, offers, columns
        self.stated = stated

    def best(self) -> Picks:
        """From each field's own best, takes whole solutions of one sum while they help."""
        picks = self.columns.copy()
        for name, offers in self.offers.items():
            picks[name] = next((pick for pick in offers.values() if pick.score > 0), None)
        if all(picks.values()) and all(
            self._agreement(r, picks) >= _ROWS_HOLD for r in self.relations
        ):
            return picks
        moves = [*self._tax_added()]
        for relation in self.relations:
            moves += heapq.nlargest(_MOST_MOVES, self._solutions(relation), key=_scores)
        moves += [{name: None} for name in self.offers]
        while (
            better := max([picks, *(picks | move for move in moves)], key=self._worth)
        ) is not picks:
            picks = better
        return picks

    def _worth(self, picks: Picks) -> float:
        return _scores(picks) + sum(self._agreement(relation, picks) for relation in self.relations)

    def _agreement(self, relation: Relation, picks: Picks) -> float:
        net, tax, total = self._totals(picks)
        rows = next((picks[term.name] for term in relation if term.name in self.columns), None)
        if rows and tax and total and tax.cents and rows.cents == total.cents:
            return _ROWS_HOLD  # The rows' prices include tax.
        if not rows and net and total and self.stated.added_rate and net.cents == total.cents:
            return _CONTRADICTED
        if not all(picks[term.name] or term.optional for term in relation):
            return 0.0
        if not rows and net and tax and not _is_tax_on(tax.cents, net.cents):
            return _BROKEN
        off = abs(sum(term.sign * pick.cents for term in relation if (pick := picks[term.name])))
        holds = _ROWS_HOLD if rows else _HOLDS
        return holds if off == 0 else holds / 2 if off == 1 else _BROKEN

    def _totals(self, picks: Picks) -> list[Pick | None]:
        """The sum before tax, the tax and the total, where the task has them."""
        return [picks.get(self.named.get(concept, "")) for concept in _TOTALS]

    def _solutions(self, relation: Relation) -> Iterator[Picks]:
        """Each way to fill all terms but one from their best offers, and the last to fit."""
        for last in relation:
            others = [term for term in relation if term is not last]
            if last.name in self.columns:
                continue
            ways = product(*(self._tried(term) for term in others))
            for _, chosen in zip(range(_MOST_TRIED), ways, strict=False):
                pairs = list(zip(others, chosen, strict=True))
                needed = -last.sign * sum(term.sign * pick.cents for term, pick in pairs if pick)
                picks = {term.name: pick for term, pick in pairs}
                yield picks | {last.name: self._completion(last.name, needed, picks)}

    def _tax_added(self) -> Iterator[Picks]:
        """The totals of a document that prints no tax, but says what rate comes on top."""
        rate = self.stated.added_rate
        if rate is None or not self.named.keys() >= set(_TOTALS):
            return
        net, tax, total = (self.named[concept] for concept in _TOTALS)
        rows = [Pick(pick.cents, _IMPLIED) for pick in self.columns.values() if pick]
        for pick in (
            (*list(self.offers[net].values())[:1], *rows) if not self._is_labelled(tax) else ()
        ):
            added = math.floor(pick.cents * rate / 100 + 0.5)
            yield {net: pick, tax: Pick(added, _IMPLIED), total: Pick(pick.cents + added, _IMPLIED)}

    def _is_labelled(self, name: str) -> bool:
        return any(pick.score > _LABELLED for pick in self.offers[name].values())

    def _tried(self, term: Term) -> list[Pick | None]:
        if term.name in self.columns:
            return [column] if (column := self.columns[term.name]) else []
        best: list[Pick | None] = [*list(self.offers[term.name].values())[:_TRIED]]
        return [None, *best[:2]] if term.optional else best

    def _completion(self, name: str, needed: int, others: Picks) -> Pick:
        """The printed value that completes a sum, or the same worked out, whichever is likelier."""
        worked_out = Pick(needed, self._belief(name, needed, others))
        printed = self.offers[name].get(needed)
        return printed if printed and printed.score > worked_out.score else worked_out

    def _belief(self, name: str, needed: int, others: Picks) -> float:
        """The score of a value that is not printed. With nothing to back it, no one sum pays it."""
        net, tax, total = self._totals(others)
        if name == self.named.get("tax_total") and needed == 0 and net and total:
            is_stated = self.stated.is_exempt or (
                min(net.score, total.score) > _LABELLED and not self.stated.has_rate
            )
            return _IMPLIED if is_stated and not self._is_labelled(name) else _UNPRINTED
        if name == self.named.get("net_total") and tax and total and tax.score > 0:
            return _DEDUCED
        return _UNPRINTED


def _scores(picks: Picks) -> float:
    return sum(pick.score for pick in picks.values() if pick)


def _is_tax_on(tax: int, net: int) -> bool:
    return tax == 0 or (net != 0 and 0 < tax / net <= _HIGHEST_TAX)


def _offers(options: list[Option]) -> dict[int, Pick]:
    """Each value at its best score, best first."""
    printed = (Pick(cents(option.value), option.score, option) for option in options)
    offers: dict[int, Pick] = {}
    for pick in sorted((*printed, *_sums_of_parts(options)), key=lambda pick: -pick.score):
        offers.setdefault(pick.cents, pick)
    return offers


def _sums_of_parts(options: list[Option]) -> Iterator[Pick]:
    """Amounts on nearby lines under the same label, such as tax at each rate, added up."""
    alike: dict[Terms, list[Option]] = defaultdict(list)
    for each in options[:_PARTS_TRIED]:
        if each.score > 0 and each.sighting.label:
            alike[each.sighting.label.terms & known_terms()].append(each)
    for count, labelled in product((2, 3, 4), alike.values()):
        for parts in combinations(labelled, count):
            rows = {part.sighting.row for part in parts}
            if len(rows) == count and max(rows) - min(rows) < 2 * count:
                score = min(part.score for part in parts) + _ADDED_UP
                yield Pick(sum(cents(part.value) for part in parts), score)


def _column_sum(task: RecordTask, name: str, tables: Data) -> Pick | None:
    field = task.fields[name]
    rows = (
        row.get(field.key) for row in tables.get(field.table or "", ()) if isinstance(row, dict)
    )
    values = [cents(value) for value in rows if isinstance(value, int | float)]
    return Pick(sum(values), 0.0) if values else None


@lru_cache(maxsize=64)
def _relations(task: RecordTask) -> tuple[Relation, ...]:
    if not task.sums:
        return tuple(_implied(task))
    relations = []
    for declared in task.sums:
        if declared.table is None:
            try:
                relations.append((*_terms(declared.left, 1), *_terms(declared.right, -1)))
            except _NotLinear:
                continue
    return tuple(relations)


class _NotLinear(Exception):
    """A sum with products or constants in it, which is checked later but chooses nothing here."""


def _terms(node: ast.expr, sign: int, optional: bool = False) -> list[Term]:
    match node:
        case ast.BinOp(left=left, op=ast.Add() | ast.Sub() as op, right=right):
            other = sign if isinstance(op, ast.Add) else -sign
            return _terms(left, sign, optional) + _terms(right, other, optional)
        case ast.Call(func=ast.Name(id="sum" | "optional" as function), args=[each]):
            return _terms(each, sign, optional or function == "optional")
        case ast.Name() | ast.Attribute():
            return [Term(ast.unparse(node), sign, optional)]
    raise _NotLinear


def _implied(task: RecordTask) -> Iterator[Relation]:
    numeric = [field for field in task.fields.values() if field.kind in ("number", "integer")]
    named = {wanted_for(field).concept: field.name for field in reversed(numeric)}
    net, tax = named.get("net_total"), named.get("tax_total")
    total = named.get("total") or named.get("amount_due")
    if net and tax and total:
        extras = (("shipping", 1), ("tip", 1), ("discount", -1))
        optional = (Term(named[key], sign, True) for key, sign in extras if key in named)
        yield (Term(net, 1), Term(tax, 1), *optional, Term(total, -1))
    columns = [field for field in numeric if field.table and _is_row_amount(field)]
    if len(columns) == 1 and (summed := net or total):
        yield (Term(columns[0].name, 1), Term(summed, -1))


def _is_row_amount(field: Field) -> bool:
    terms = terms_of(spoken(field.key)) - {"line", "item", "row", "price"}
    return bool(terms) and terms <= _ROW_AMOUNTS
