"""Sums that hold within a row, which tell one column of figures from another."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import islice, permutations
from typing import Any, NamedTuple

from doctriage_shared.tasks.record import RecordTask
from doctriage_shared.tasks.sums import Sum
from doctriage_workers.extractors.layout.tables.wanted import Wanted

_MOST_TRIES = 400
_MOSTLY = 0.6

Figures = Mapping[str, Sequence[float | None]]
"""Some rows' numbers by column."""


class Relation(NamedTuple):
    """`share(columns)` is the share of rows where it holds, given a column for each field."""

    fields: tuple[str, ...]
    share: Callable[[Sequence[Sequence[float | None]]], float]

    def holds(self, columns: Mapping[str, str], figures: Figures) -> bool:
        return self.share([figures[columns[name]] for name in self.fields]) >= _MOSTLY


class Billing(NamedTuple):
    """The fields that stand for quantity x price = amount, where a table has them."""

    quantity: str | None
    price: str | None
    amount: str | None


def billing_of(wanted: Wanted) -> Billing:
    price = wanted.meaning("price", expects="number")
    figures = [t for t in wanted.targets.values() if t.expects == "number" and t.name != price]
    plain = [t for t in figures if not t.concepts & {"tax", "discount", "percent", "quantity"}]
    amount = next((t.name for c in ("amount", "total") for t in plain if c in t.concepts), None)
    other = next(
        (t.name for t in plain if t.key in ("subtotal", "cost", "charge", "value", "net")), None
    )
    return Billing(wanted.meaning("quantity", "hours", expects="number"), price, amount or other)


def multiplies(quantity: float, price: float, amount: float) -> bool:
    # A price rounded to cents is off by up to half a cent on each unit.
    return abs(abs(quantity * price) - abs(amount)) <= 0.011 + min(
        0.005 * abs(quantity), abs(amount) / 200
    )


def relations_of(wanted: Wanted) -> Iterator[Relation]:
    """The task's own sums, then those that the fields' names imply."""
    quantity, price, amount = billing_of(wanted)
    if quantity and price and amount:
        yield Relation((quantity, price, amount), _rowwise(multiplies))
    for declared in _declared(wanted.task, wanted.table.name):
        if set(declared.fields) != {quantity, price, amount}:
            yield declared
    figures = [t for t in wanted.targets.values() if t.expects == "number"]
    totals = [t.name for t in figures if t.concepts & {"total", "incurred", "gross"}]
    others = [t.name for t in figures if t.name not in totals and "year" not in t.concepts]
    if len(totals) == 1 and len(others) == 2 and not price:
        yield Relation((*others, *totals), _rowwise(lambda a, b, c: abs(a + b - c) < 0.011))


def _rowwise(holds: Callable[..., bool]) -> Callable[[Sequence[Sequence[float | None]]], float]:
    def share(columns: Sequence[Sequence[float | None]]) -> float:
        rows = [row for row in zip(*columns, strict=True) if None not in row and row[-1]]
        return sum(holds(*row) for row in rows) / max(len(rows), len(columns[0]) / 2)

    return share


@lru_cache(maxsize=64)
def _declared(task: RecordTask, table: str) -> list[Relation]:
    relations = []
    for declared in task.sums:
        if declared.table == table:
            words = set(declared.written.translate(str.maketrans("+-*/=(),", " " * 8)).split())
            own = tuple(
                name for name, f in task.fields.items() if f.table == table and name in words
            )
            relations.append(Relation(own, _checked(declared, table, own)))
    return relations


def _checked(
    declared: Sum, table: str, fields: Sequence[str]
) -> Callable[[Sequence[Sequence[float | None]]], float]:
    def share(columns: Sequence[Sequence[float | None]]) -> float:
        rows: list[dict[str, Any]] = []
        for values in zip(*columns, strict=True):
            rows.append({})
            for name, value in zip(fields, values, strict=True):
                put(rows[-1], name.removeprefix(f"{table}."), value)
        checks = list(declared.check(put({}, table, rows)))
        return sum(check.holds for check in checks) / max(len(checks), len(rows) / 2)

    return share


def put(data: dict[str, Any], dotted: str, value: Any) -> dict[str, Any]:
    """Sets a value inside nested objects, and gives them back."""
    *parents, key = dotted.split(".")
    inner = data
    for parent in parents:
        inner = inner.setdefault(parent, {})
    inner[key] = value
    return data


def solve(
    relation: Relation,
    figures: Figures,
    chosen: Mapping[str, str],
    merit: Callable[[str, str], float],
) -> dict[str, str] | None:
    """The columns, by field, that make a relation hold, and that their headings favour most."""
    taken = {key for name, key in chosen.items() if name not in relation.fields}
    keys = [key for key in figures if key not in taken]
    now = {name: chosen.get(name, "") for name in relation.fields}
    if all(key in figures for key in now.values()) and relation.holds(now, figures):
        return now
    options = sorted(
        islice(permutations(keys, len(relation.fields)), 10 * _MOST_TRIES),
        key=lambda option: -sum(map(merit, relation.fields, option)),
    )
    # Arithmetic may settle what the headings leave open, but never overrule clear ones.
    least = sum(merit(name, key) for name, key in now.items() if key)
    least -= 0.35 if all(now.values()) else 0.7
    for option in options[:_MOST_TRIES]:
        if sum(map(merit, relation.fields, option)) < least:
            break
        if relation.holds(columns := dict(zip(relation.fields, option, strict=True)), figures):
            return columns
    return None
