"""What gold has taught about tables."""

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
    """For one array: the field that each folded heading or label names, and the layouts seen."""

    headings: dict[str, str] = field(default_factory=dict)
    layouts: dict[str, LayoutLesson] = field(default_factory=dict)


class TableLessons(Struct, frozen=True, omit_defaults=True):
    tables: dict[str, TableLesson] = field(default_factory=dict)
