"""A schema's arrays, read from the tables, lists and cards of a document."""

from doctriage_workers.extractors.layout.tables.learning import learn_tables
from doctriage_workers.extractors.layout.tables.lessons import TableLessons
from doctriage_workers.extractors.layout.tables.reading import FoundTable, read_table

__all__ = ["FoundTable", "TableLessons", "learn_tables", "read_table"]
