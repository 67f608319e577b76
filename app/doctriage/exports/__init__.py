"""Results written as files. A new format is one function and one line in the table."""

from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

from doctriage.service.results import Result
from doctriage_shared.errors import UsageError
from doctriage_shared.store.store import Store, TaskRow

FORMATS = {
    "jsonl": ("lines", "write_lines"),
    "csv": ("spreadsheets", "write_csv"),
    "xlsx": ("spreadsheets", "write_xlsx"),
    "html": ("highlights", "write_highlights"),
    "corpus": ("corpus", "write_corpus"),
}


def write_export(
    store: Store, row: TaskRow, results: Iterator[Result], format: str, path: Path
) -> None:
    if format not in FORMATS:
        raise UsageError(f"{format} is not a format: use {', '.join(FORMATS)}")
    module, function = FORMATS[format]
    try:
        getattr(import_module(f"{__name__}.{module}"), function)(store, row, results, path)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise UsageError(f"cannot write {path}: {error.strerror}") from None
