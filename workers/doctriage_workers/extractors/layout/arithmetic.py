"""Sums that choose between candidates: those the task declares, or those its fields imply."""

import ast
from collections.abc import Iterator, Mapping
from functools import lru_cache
from itertools import combinations, product
from typing import NamedTuple, TypeAlias

from doctriage_shared.records import Data
from doctriage_shared.tasks.record import RecordTask
from doctriage_shared.tasks.schema import Field
from doctriage_workers.extractors.layout.forms.figures import cents
from doctriage_workers.extractors.layout.glossary import terms_of
from doctriage_workers.extractors.layout.ranking import Option
from doctriage_workers.extractors.layout.vocabulary import spoken, wanted_for

_HOLDS = 3.5
_ROWS_HOLD = 2.2
_BROKEN = -1.0
_UNPRINTED = -4.0
_PARTS_UNPRINTED = -1.0
_TRIED = 5
_MOST_TRIED = 300
_PARTS_TRIED = 7
_HIGHEST_TAX = 0.3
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
    task: RecordTask, options: Mapping[str, list[Option]], tables: Data, tax_free: bool
) -> Picks:
    """For each field in a sum, the choice that best agrees with the labels and with the others."""
    relations = _relations(task)
    names = dict.fromkeys(term.name for relation in relations for term in relation)
    offers = {name: _offers(options[name]) for name in names if name in options}
    columns = {name: _column_sum(task, name, tables) for name in names if name not in options}
    solver = _Solver(task, relations, offers, columns, tax_free)
    return {name: pick for name, pick in solver.best().items() if name in offers}


class _Solver:
    def __init__(
        self,
        task: RecordTask,
        relations: tuple[Relation, ...],
        offers: dict[str, dict[int, Pick]],
        columns: Picks,
        tax_free: bool,
    ) -> None:
        self.concepts = {name: wanted_for(task.fields[name]).concept for name in offers}
        self.relations, self.offers, self.columns = relations, offers, columns
        self.tax_free = tax_free

    def best(self) -> Picks:
        """Starts from each field's own best, and takes whole solutions of one sum while they help."""
        picks = self.columns.copy()
        for name, offers in self.offers.items():
            picks[name] = next((pick for pick in offers.values() if pick.score > 0), None)
        moves = [move for relation in self.relations for move in self._solutions(relation)]
        moves += [{name: None} for name in self.offers]
        for _ in range(len(self.relations) + 1):
            picks = max([picks, *(picks | move for move in moves)], key=self._worth)
        return picks

    def _worth(self, picks: Picks) -> float:
        worth = sum(pick.score for pick in picks.values() if pick)
        for relation in self.relations:
            if all(picks[term.name] or term.optional for term in relation):
                left = sum(t.sign * pick.cents for t in relation if (pick := picks[t.name]))
                has_rows = any(term.name in self.columns for term in relation)
                holds = _ROWS_HOLD if has_rows else _HOLDS
                worth += holds if left == 0 else holds / 2 if abs(left) == 1 else _BROKEN
        return worth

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
        best = [pick for pick in list(self.offers[name].values())[:_PARTS_TRIED] if pick.score > 0]
        for count in (2, 3):
            for parts in combinations(best, count):
                if sum(part.cents for part in parts) == needed and all(p.cents for p in parts):
                    return max(part.score for part in parts) + _PARTS_UNPRINTED
        known = {self.concepts.get(key): pick for key, pick in others.items() if pick}
        net, tax, total = map(known.get, ("net_total", "tax_total", "total"))
        if self.concepts[name] == "tax_total" and needed == 0 and net and total and not best:
            apart = (
                net.option and total.option and net.option.candidate is not total.option.candidate
            )
            if self.tax_free or (apart and net.score > 1):
                return _PARTS_UNPRINTED
        if self.concepts[name] == "net_total" and tax and total and tax.score > 0 and needed:
            plausible = 0 <= tax.cents / needed <= _HIGHEST_TAX
            return _UNPRINTED + 1.5 * plausible
        return _UNPRINTED


def _offers(options: list[Option]) -> dict[int, Pick]:
    """Each value at its best score, best first."""
    offers: dict[int, Pick] = {}
    for option in options:
        value = cents(option.value)
        if value not in offers:
            offers[value] = Pick(value, option.score, option)
    return offers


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
