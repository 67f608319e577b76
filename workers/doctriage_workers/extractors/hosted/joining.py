"""The answers to a document's parts, joined into one by the shape of the form."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from doctriage_shared.records import Path, Reason
from doctriage_shared.tasks.schema import Field, Group, Node, Table, member_of, show_path
from doctriage_shared.tasks.shaping import is_empty, typed_value
from doctriage_shared.text import squash
from doctriage_shared.values import BadValue, Conventions

_WORD = re.compile(r"\w+")


class Joiner:
    """`data` is the answer so far. It grows in place, so a long table is never copied."""

    def __init__(self, root: Node) -> None:
        self.data: Any = None
        self.problems: list[Reason] = []
        self._root = root
        self._seen: set[str] = set()
        self._text = self._previous = self._headings = _Lines("")

    def add(self, given: Any, text: str, headings: str) -> None:
        """Join on the answer to the next part, which was shown this text and these headings."""
        self._previous, self._text, self._headings = self._text, _Lines(text), _Lines(headings)
        self.data = self._join(self._root, self.data, given, ())

    def last_rows(self) -> Any:
        """Each table's last row, which holds the values of the group that is still open."""
        return _last_rows(self._root, self.data)

    def _join(self, node: Node, joined: Any, given: Any, path: Path) -> Any:
        if given is None:
            return joined
        if isinstance(node, Field):
            return self._value(node, joined, given, path)
        if isinstance(node, Table) and isinstance(given, list):
            return self._rows(node, joined or [], given, path)
        if isinstance(node, Group) and isinstance(given, dict):
            group, unknown = joined or {}, given.keys() - node.members.keys()
            for key, member in node.members.items():
                group[key] = self._join(member, group.get(key), given.get(key), (*path, key))
            # An unknown key in place of one of ours may hold this part's rows.
            if not unknown or given.keys() >= node.members.keys():
                return group
            joined = group
        text = f"{show_path(path) or 'the answer'} has the wrong shape in one part of the document"
        self.problems.append(Reason("invalid", text, path))
        return joined

    def _value(self, field: Field, joined: Any, given: Any, path: Path) -> Any:
        old, new = _meaning(field, joined), _meaning(field, given)
        if old is None or new is None or old == new:
            return given if old is None else joined
        text = f'{show_path(path)} is "{joined!s:.80}" in one part and "{given!s:.80}" in another'
        self.problems.append(Reason("parts_differ", text, path))
        # Totals come at the end of a document, and names at its top.
        return given if field.kind == "number" else joined

    def _rows(self, table: Table, rows: list[Any], given: list[Any], path: Path) -> list[Any]:
        new = [row for row in given if not is_empty(row)]
        if rows and new and _is_same_group(table.row, rows[-1], new[0]):
            self._join(table.row, rows[-1], new.pop(0), (*path, len(rows) - 1))
        elif rows and new and _extends(new[0], rows[-1]) and self._is_echo(rows[-1], path):
            rows[-1] = new.pop(0)
        keys = [repr((path, row)) for row in new]
        rows += (
            row
            for key, row in zip(keys, new, strict=True)
            if key not in self._seen or not self._is_echo(row, path)
        )
        self._seen.update(keys)
        return rows

    def _is_echo(self, row: Any, path: Path) -> bool:
        """Whether a row seen before came from the context. One printed again is a row again."""
        values = set(_values(row))
        if self._headings.most_of(values) == len(values):
            before = len(values)
        else:
            # What a row takes from its group's heading says nothing of where it is printed.
            values = {value for value in values if not self._headings.most_of({value})}
            before = self._previous.most_of(values)
        here = self._text.most_of(values)
        if before / 2 < here < before:
            text = f"a row of {show_path(path)} may be doubled where the document was split"
            self.problems.append(Reason("parts_differ", text, path))
        return before > 0 and here <= before / 2


class _Lines:
    def __init__(self, text: str) -> None:
        self._text = text

    @cached_property
    def _lines(self) -> set[str]:
        return set(map(_words, self._text.splitlines()))

    def most_of(self, values: set[str]) -> int:
        """The most of these values that any one line holds."""
        return max((sum(value in line for value in values) for line in self._lines), default=0)


def _last_rows(node: Node, joined: Any) -> Any:
    if isinstance(node, Table):
        if not isinstance(joined, list) or not joined:
            return []
        row, inner = joined[-1], _last_rows(node.row, joined[-1])
        return [row | inner if isinstance(node.row, Group) and isinstance(row, dict) else row]
    members = node.members.items() if isinstance(node, Group) else ()
    return {
        key: rows for key, member in members if (rows := _last_rows(member, member_of(joined, key)))
    }


def _meaning(field: Field, written: Any) -> Any:
    try:
        value = typed_value(field, written, Conventions())
    except BadValue:
        return written
    return squash(value) or None if isinstance(value, str) else value


def _is_same_group(row: Node, last: Any, first: Any) -> bool:
    """Whether a row that holds a table of its own runs on over the cut."""
    if not (isinstance(row, Group) and isinstance(last, dict) and isinstance(first, dict)):
        return False
    members = row.members.values()
    if not any(isinstance(member, Table) and isinstance(member.row, Group) for member in members):
        return False
    pairs = [
        (_meaning(member, last.get(key)), _meaning(member, first.get(key)))
        for key, member in row.members.items()
        if isinstance(member, Field)
    ]
    both = [old == new for old, new in pairs if None not in (old, new)]
    return all(both) if both else all(new is None for _, new in pairs)


def _extends(new: Any, old: Any) -> bool:
    """Whether `new` says all that `old` does."""
    if isinstance(old, dict) and isinstance(new, dict):
        return all(_extends(new.get(key), value) for key, value in old.items())
    if isinstance(old, str) and isinstance(new, str):
        return f"{new} ".startswith(f"{old} ") or not old
    return is_empty(old) or bool(new == old)


def _values(row: Any) -> Iterator[str]:
    if isinstance(row, dict | list):
        for member in row.values() if isinstance(row, dict) else row:
            yield from _values(member)
    elif row is not None and (words := _words(str(row))).strip():
        yield words


def _words(text: str) -> str:
    return f" {' '.join(_WORD.findall(text.casefold()))} "
