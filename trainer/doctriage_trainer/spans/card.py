"""What a trained tagger's folder says of itself. Reading it needs no torch."""

import hashlib
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryFile
from typing import NamedTuple

import msgspec
from msgspec import Struct

from doctriage_shared.content import Content
from doctriage_shared.errors import UsageError
from doctriage_shared.extras import how_to_install
from doctriage_shared.spans.span import Span
from doctriage_shared.tasks.span import SpanTask
from doctriage_shared.tasks.task import Task
from doctriage_shared.text import squash

CARD = "tagger.json"


class Marked(NamedTuple):
    """A text to learn from: its gold, or each reviewer's markup. A `group` is held out whole."""

    content: Content
    markups: Sequence[Sequence[Span]]
    group: str | None = None


class Cutoffs(Struct, frozen=True):
    """The chances from which a word is marked, a span is kept, and a further target is linked."""

    mark: float = 0.5
    keep: float = 0.0
    link: float = 0.5


class Card(Struct, frozen=True):
    """`seen` has the fingerprints of the texts that it learned from or was tuned on.

    `always_aimed` says that fragments were hardly ever without a target. `ner` names the model
    that proposes targets in place of the tagger's own. `weights` is a digest of the heads.
    Half of its texts had up to `usual_length` characters, and 95% up to `long_length`.
    """

    encoder: str
    classes: list[str]
    targets: bool
    always_aimed: bool = False
    usual_length: int = 0
    long_length: int = 0
    ner: str | None = None
    cutoffs: Cutoffs = Cutoffs()
    weights: str = ""
    seen: frozenset[str] = frozenset()

    def has_seen(self, content: Content) -> bool:
        return fingerprint(content) in self.seen


def fingerprint(content: Content) -> str:
    """The same for a text that differs only in case, spacing or punctuation."""
    return hashlib.blake2b(squash(content.text).encode(), digest_size=8).hexdigest()


def read_card(folder: Path) -> Card:
    try:
        return msgspec.json.decode((folder / CARD).read_bytes(), type=Card)
    except (OSError, msgspec.DecodeError) as error:
        raise UsageError(
            f"{folder} is not a trained tagger, as its {CARD} cannot be read ({error}): "
            "make one with `doctriage spans train CORPUS --out DIR`"
        ) from error


def prepare_folder(folder: Path) -> None:
    """A tagger is never written over, as a task's calibration may rest on it."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if any(folder.iterdir()):
            raise UsageError(f"{folder} is not empty: name a new folder for the model")
        TemporaryFile(dir=folder).close()
    except OSError as error:
        raise UsageError(f"cannot write to the folder {folder}: {error.strerror}") from None


def span_task(task: Task) -> SpanTask:
    if not isinstance(task, SpanTask):
        raise UsageError(f'a tagger marks spans, but the task {task.name} has no "spans"')
    return task


def check_task(card: Card, folder: Path, task: Task) -> None:
    if (set(card.classes), card.targets) != (set(task.fields), span_task(task).targets):
        raise UsageError(
            f"{folder} was trained for the classes {', '.join(card.classes)}, "
            f"{'with' if card.targets else 'without'} targets, and the task {task.name} differs: "
            "train a tagger for it with `doctriage spans train`"
        )


def require_extra() -> None:
    if not (find_spec("torch") and find_spec("transformers")):
        raise UsageError(f"the tagger needs torch and transformers: {how_to_install('spans')}")
