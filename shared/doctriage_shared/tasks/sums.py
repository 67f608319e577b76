"""Sums that a task declares, such as `sum(lines.amount) = net_total`.

Each side is arithmetic over fields and numbers. A sum that names a table's field outside `sum()`
holds for each row, and `previous(rows.balance, opening)` is the row before's value, or `opening`
for the first row. `optional(tax)` is 0 when empty; any other empty value leaves a sum unchecked.
"""

import ast
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from doctriage_shared.errors import UsageError
from doctriage_shared.records import Data, Path, Reason
from doctriage_shared.tasks.schema import Field, member_of, show_path
from doctriage_shared.values.numbers import show_number

MAX_LENGTH = 500

_HALF_CENT = 0.005
_FUNCTIONS = {"sum": (1,), "optional": (1,), "previous": (1, 2)}
_OPERATORS = (ast.Add, ast.Sub, ast.Mult, ast.Div)


class Check(NamedTuple):
    """One sum worked out, for the document or for one row, and the cells that it read."""

    holds: bool
    left: float
    right: float
    paths: tuple[Path, ...]
    text: str

    @property
    def reason(self) -> Reason:
        return Reason("sum", self.text, self.paths[-1])


class _Unknown(Exception):
    """A value that the sum needs is empty."""


class Sum:
    def __init__(self, written: str, fields: Mapping[str, Field]) -> None:
        self.written = written
        self._fields = fields
        self._summed: dict[ast.expr, str] = {}
        try:
            if len(written) > MAX_LENGTH:
                raise ValueError
            self.left, self.right = (
                ast.parse(side.strip(), mode="eval").body for side in written.split("=")
            )
        except (SyntaxError, ValueError):
            raise self._wrong("should look like net_total + tax_total = total") from None
        tables = self._tables(self.left) | self._tables(self.right)
        if len(tables) > 1:
            raise self._wrong("mixes the rows of two tables")
        self.table = tables.pop() if tables else None

    def check(self, data: Data) -> Iterator[Check]:
        """The sum for the document, or for each row, wherever its values are present."""
        sheet = _Sheet(data, self._fields, self._summed, by_row=self.table is not None)
        for row in range(len(_rows(data, self.table))) if self.table else (0,):
            paths: list[Path] = []
            try:
                left, left_slack = sheet.value(self.left, row, paths)
                right, right_slack = sheet.value(self.right, row, paths)
            except (_Unknown, ArithmeticError):
                continue
            if paths:
                holds = abs(left - right) <= left_slack + right_slack + _HALF_CENT + 1e-9
                yield Check(holds, left, right, tuple(paths), self._say(left, right, row, paths))

    def _say(self, left: float, right: float, row: int, paths: list[Path]) -> str:
        found, stated = show_number(round(left, 4)), show_number(round(right, 4))
        if isinstance(self.left, ast.Call) and ast.unparse(self.left.func) == "sum":
            return f"rows add up to {found}, not {stated} ({show_path(paths[-1])})"
        side = ast.unparse(self.left).replace(f"{self.table}.", "").replace("optional", "")
        where = f"row {row + 1}: " if self.table else ""
        return f"{where}{side.replace('_', ' ').replace('*', '×')} is {found}, not {stated}"

    def _tables(self, node: ast.expr) -> set[str]:
        """The tables whose rows an expression ranges over. Refuses all but plain arithmetic."""
        match node:
            case ast.Constant(value=int() | float() as number) if number < 1e40:
                return set()
            case ast.UnaryOp(op=ast.USub(), operand=operand):
                return self._tables(operand)
            case ast.BinOp(left=left, op=op, right=right) if isinstance(op, _OPERATORS):
                return self._tables(left) | self._tables(right)
            case ast.Call(func=ast.Name(id=name), args=args, keywords=[]) if len(
                args
            ) in _FUNCTIONS.get(name, ()):
                tables = set[str]().union(*map(self._tables, args))
                if name != "optional" and len(tables) != 1:
                    raise self._wrong(f"needs the fields of one table inside {name}()")
                if name == "sum":
                    self._summed[args[0]] = tables.pop()
                return tables
            case ast.Name() | ast.Attribute():
                field = self._fields.get(ast.unparse(node))
                if field is None or field.kind not in ("number", "integer"):
                    raise self._wrong(f"names {ast.unparse(node)}, which is no number field")
                if field.nested:
                    raise self._wrong(f"names {field.name}, which is in a table within a table")
                return {field.table} if field.table else set()
        raise self._wrong("may use only + - * /, sum(), previous() and optional()")

    def _wrong(self, why: str) -> UsageError:
        return UsageError(f'the sum "{self.written[:MAX_LENGTH]}" {why}')


class _Sheet:
    """One document's numbers. Each `sum()` is worked out once, however many rows use it."""

    def __init__(
        self, data: Data, fields: Mapping[str, Field], summed: Mapping[ast.expr, str], by_row: bool
    ) -> None:
        self._data = data
        self._fields = fields
        self._summed = summed
        self._by_row = by_row
        self._totals: dict[ast.expr, tuple[float, float] | None] = {}

    def value(self, node: ast.expr, row: int, paths: list[Path]) -> tuple[float, float]:
        """The value, and how far it may be off because a product was rounded to cents."""
        match node:
            case ast.Constant(value=int() | float() as number):
                return number, 0.0
            case ast.UnaryOp(operand=operand):
                value, slack = self.value(operand, row, paths)
                return -value, slack
            case ast.BinOp(left=left, op=op, right=right):
                a, a_slack = self.value(left, row, paths)
                b, b_slack = self.value(right, row, paths)
                if isinstance(op, ast.Add | ast.Sub):
                    return a + b if isinstance(op, ast.Add) else a - b, a_slack + b_slack
                return a * b if isinstance(op, ast.Mult) else a / b, a_slack + b_slack + _HALF_CENT
            case ast.Call(func=ast.Name(id="previous"), args=[each, *first]):
                if row == 0 and not first:
                    raise _Unknown
                return self.value(each if row else first[0], max(row - 1, 0), paths)
            case ast.Call(func=ast.Name(id="optional"), args=[each]):
                try:
                    return self.value(each, row, paths)
                except _Unknown:
                    return 0, 0.0
            case ast.Call(args=[each]):
                return self._total(each, [] if self._by_row else paths)
        return self._cell(self._fields[_name(node)], row, paths), 0.0

    def _total(self, each: ast.expr, paths: list[Path]) -> tuple[float, float]:
        if each not in self._totals:
            terms = []
            for row in range(len(_rows(self._data, self._summed[each]))):
                with suppress(_Unknown, ArithmeticError):
                    terms.append(self.value(each, row, paths))
            total = sum(value for value, _ in terms), sum(slack for _, slack in terms)
            self._totals[each] = total if terms else None
        if (known := self._totals[each]) is None:
            raise _Unknown
        return known

    def _cell(self, field: Field, row: int, paths: list[Path]) -> float:
        keys: list[str | int] = [*field.name.split(".")]
        if field.table:
            keys.insert(field.table.count(".") + 1, row)
        value: Any = self._data
        for key in keys:
            value = value[key] if isinstance(key, int) else member_of(value, key)
        if not isinstance(value, int | float):
            raise _Unknown
        paths.append(tuple(keys))
        return value


def _rows(data: Data, table: str | None) -> list[Any]:
    rows: Any = data
    for key in (table or "").split("."):
        rows = member_of(rows, key)
    return rows if isinstance(rows, list) else []


def _name(node: ast.expr) -> str:
    if isinstance(node, ast.Attribute):
        return f"{_name(node.value)}.{node.attr}"
    return node.id if isinstance(node, ast.Name) else ""
