"""Documents as they arrive: files, folders and JSONL batches."""

import json
import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from msgspec import Struct

from doctriage_shared.errors import Unreadable, UsageError
from doctriage_shared.jsonfiles import read_jsonl, with_plain_keys
from doctriage_shared.settings import DATABASE_FILE

MAX_FILE_BYTES = 200 * 2**20
TEXT = "text"
"""The format of text that is given as such: UTF-8, to be kept exactly."""
AIMED_TEXT = "aimed text"
"""The format of such text when it comes with candidate targets: JSON with both."""

_CLUTTER = {"thumbs.db", "desktop.ini", "__macosx", "icon\r", "$recycle.bin", "@eadir"}
# An editor's backup, and the note that Windows keeps of where a download came from.
_CLUTTER_ENDINGS = ("~", "zone.identifier")


class Source(Struct, frozen=True):
    """A named document: a file still on disk, bytes in hand, or a `problem` in place of either.

    `format` is TEXT, AIMED_TEXT, or the name's extension in lower case with its dot.
    """

    name: str
    format: str
    origin: Path | bytes = b""
    problem: str | None = None

    @classmethod
    def of_text(cls, name: str, text: str) -> "Source":
        return cls(_storable(name), TEXT, text.encode(errors="replace"))

    @classmethod
    def of_file(cls, name: str, origin: Path | bytes) -> "Source":
        return cls(_storable(name), Path(_storable(name)).suffix.lower(), origin)

    def read(self) -> bytes:
        """The bytes. Raises Unreadable."""
        if self.problem:
            raise Unreadable(self.problem)
        origin = self.origin
        try:
            size = len(origin) if isinstance(origin, bytes) else origin.stat().st_size
            if size > MAX_FILE_BYTES:
                raise Unreadable(
                    f"the file has {size >> 20} MiB, over the limit of "
                    f"{MAX_FILE_BYTES >> 20} MiB: split it"
                )
            return origin if isinstance(origin, bytes) else origin.read_bytes()
        except OSError as error:
            raise Unreadable(f"the file cannot be opened: {error.strerror}") from None


def find_sources(paths: Iterable[Path]) -> Iterator[Source]:
    """Every document under the paths, less hidden files and office programs' lock files."""
    paths = list(paths)
    for path in paths:
        if not os.path.exists(path):
            raise UsageError(f"{path} does not exist")
    return (source for path in paths for source in _under(path))


def files_under(folder: Path, on_error: Callable[[OSError], None] | None = None) -> Iterator[Path]:
    """A folder with a store in it is a home, whose files are no documents.

    A link to a folder is not followed, but is listed as a file, so that it is reported.
    """
    for parent, folders, names in os.walk(folder, onerror=on_error):
        home = DATABASE_FILE in names and Path(parent) != folder
        folders[:] = sorted(name for name in folders if not (home or _is_clutter(name)))
        names += (name for name in folders if Path(parent, name).is_symlink())
        yield from (Path(parent, name) for name in sorted(names) if not (home or _is_clutter(name)))


def _is_clutter(name: str) -> bool:
    folded = name.casefold()
    is_hidden = name.startswith((".", "~$", DATABASE_FILE))
    return is_hidden or folded in _CLUTTER or folded.endswith(_CLUTTER_ENDINGS)


def _under(path: Path) -> Iterator[Source]:
    if not path.is_dir():
        yield from sources_in_file(path, path.name)
        return
    unlisted: list[OSError] = []
    for file in files_under(path, unlisted.append):
        yield from sources_in_file(file, file.relative_to(path).as_posix())
    for error in unlisted:
        name = os.path.relpath(error.filename, path)
        yield Source(_storable(name), "", problem=f"the folder cannot be opened: {error.strerror}")


def sources_in_file(path: Path, name: str) -> Iterator[Source]:
    if path.is_dir():
        problem = "this is a link to a folder, which is not followed: give that folder too"
        yield Source(_storable(name), "", problem=problem)
    elif not path.is_file():
        yield Source(_storable(name), "", problem="this is a broken link or not a regular file")
    elif path.suffix.lower() in (".jsonl", ".ndjson"):
        yield from _batch(path, name)
    else:
        yield Source.of_file(name, path)


def _batch(path: Path, name: str) -> Iterator[Source]:
    bad: list[Source] = []
    number = 0

    def refuse(number: int, problem: str) -> None:
        bad.append(Source(_storable(f"{name}:{number}"), TEXT, problem=_storable(problem)))

    try:
        for number, given in read_jsonl(path, refuse):
            row = with_plain_keys(given)
            targets = row.get("candidate_targets")
            if not (isinstance(row.get("text"), str) and isinstance(row.get("id"), str | int)):
                refuse(number, f'{path} line {number} needs an "id" and a "text"')
            elif targets is None:
                yield Source.of_text(str(row["id"]), row["text"])
            elif isinstance(targets, list) and all(isinstance(each, str) for each in targets):
                both = json.dumps(
                    {"text": row["text"], "candidate_targets": targets}, ensure_ascii=False
                )
                yield Source(_storable(str(row["id"])), AIMED_TEXT, both.encode(errors="replace"))
            else:
                refuse(number, f'{path} line {number}: "candidate_targets" must be a list of names')
    except UsageError as error:
        bad.append(Source(_storable(name), TEXT, problem=_storable(str(error))))
    if not (number or bad):
        bad.append(Source(_storable(name), TEXT, problem="the file is empty"))
    yield from bad


def _storable(name: str) -> str:
    """A file system allows bytes in a name that are not text, and that no database takes."""
    return name.encode(errors="backslashreplace").decode().replace("\0", "\\0")
