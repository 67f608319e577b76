"""Generated documents written to a folder in the corpus format."""

import re
from collections.abc import Callable
from importlib.resources import files
from pathlib import Path

import msgspec

from doctriage_shared.errors import UsageError

MAX_COUNT = 1_000_000

_ENTRIES = {"task.json", "gold.jsonl", "features.jsonl", "documents"}
_GENERATED_NAME = re.compile(r"\d{5,}-[a-z]+-seed-?\d+\.\w+")


def write_corpus(
    folder: Path, count: int, seed: int, on_progress: Callable[[], object] = lambda: None
) -> None:
    """Write `count` documents. The folder is new, empty, or holds an earlier synthetic corpus."""
    if not 1 <= count <= MAX_COUNT:
        raise UsageError(f"the count must be from 1 to {MAX_COUNT:,}, not {count}")
    task = (files(__package__) / "task.json").read_bytes()
    try:
        for path in _earlier_documents(folder, task):
            path.unlink()
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "task.json").write_bytes(task)
        (folder / "documents").mkdir(exist_ok=True)
        _write_documents(folder, count, seed, on_progress)
    except OSError as error:
        raise UsageError(f"cannot write a corpus to {folder}: {error.strerror}") from None


def _write_documents(
    folder: Path, count: int, seed: int, on_progress: Callable[[], object]
) -> None:
    # reportlab and Babel's locale data load only when there is something to generate.
    from doctriage_trainer.synth.documents import generate

    with (
        (folder / "gold.jsonl").open("wb") as gold,
        (folder / "features.jsonl").open("wb") as features,
    ):
        for index in range(count):
            made = generate(seed, index)
            name = made.id + made.format
            (folder / "documents" / name).write_bytes(made.file)
            gold.write(_line(id=made.id, data=made.gold, group=made.sender))
            features.write(_line(name=name, features=made.features))
            on_progress()


def _line(**row: object) -> bytes:
    return msgspec.json.encode(row) + b"\n"


def _earlier_documents(folder: Path, task: bytes) -> list[Path]:
    """The documents of the synthetic corpus in a folder. Anything else there is refused."""
    entries = _listed(folder)
    foreign = [path for path in entries if path.name not in _ENTRIES or path.is_symlink()]
    task_file = folder / "task.json"
    if not (task_file.is_file() and task_file.read_bytes() == task):
        foreign = entries
    documents = [] if foreign else _listed(folder / "documents")
    foreign += (path for path in documents if not _GENERATED_NAME.fullmatch(path.name))
    if foreign:
        raise UsageError(
            f"{folder} holds {foreign[0].relative_to(folder)}, which is no part of a synthetic "
            "corpus: name a new or empty folder"
        )
    return documents


def _listed(folder: Path) -> list[Path]:
    paths = folder.iterdir() if folder.exists() else ()
    return sorted(path for path in paths if not path.name.startswith("."))
