"""What gold has taught about tables."""

from typing import NamedTuple

from msgspec import Struct, field


class LayoutLesson(Struct, frozen=True, omit_defaults=True):
    """How to read one layout.

    `columns` has the field of each column by its key, or "" for a column that fills none. `lines`
    says how many of a cell's lines a field takes: "first", "wrapped" or "all". `unfilled` fields
    take no value from above the table. An `ignored` layout is some other table.
    """

    columns: dict[str, str] = field(default_factory=dict)
    lines: dict[str, str] = field(default_factory=dict)
    unfilled: tuple[str, ...] = ()
    ignored: bool = False


class TableLesson(Struct, frozen=True, omit_defaults=True):
    """For one array: the field that each folded heading or label names, and the layouts seen.

    It `may_be_empty` if gold often has no rows for it.
    """

    headings: dict[str, str] = field(default_factory=dict)
    layouts: dict[str, LayoutLesson] = field(default_factory=dict)
    may_be_empty: bool | None = None


class TableLessons(Struct, frozen=True, omit_defaults=True):
    tables: dict[str, TableLesson] = field(default_factory=dict)


class Consulted:
    """A lesson that knows what it was asked. Any that gives the same answers reads alike."""

    def __init__(self, lesson: TableLesson) -> None:
        self._lesson = lesson
        self.may_be_empty = lesson.may_be_empty
        self._headings: set[str] = set()
        self._layouts: set[str] = set()

    def field_of(self, heading: str) -> str | None:
        self._headings.add(heading)
        return self._lesson.headings.get(heading)

    def layout(self, key: str) -> LayoutLesson:
        self._layouts.add(key)
        return self._lesson.layouts.get(key, LayoutLesson())

    def questions(self) -> "Questions":
        return Questions(tuple(self._headings), tuple(self._layouts))


class Questions(NamedTuple):
    headings: tuple[str, ...]
    layouts: tuple[str, ...]

    def answers(self, lesson: TableLesson) -> tuple[object, ...]:
        layouts = map(lesson.layouts.get, self.layouts)
        return (lesson.may_be_empty, *map(lesson.headings.get, self.headings), *layouts)
