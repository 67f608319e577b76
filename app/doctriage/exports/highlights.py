"""A span task as one HTML page: a summary by target and class, then each text highlighted."""

import shutil
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined

from doctriage.exports.quotes import with_texts
from doctriage.service.results import Result
from doctriage_shared.errors import UsageError
from doctriage_shared.spans.span import Fragment, Span, overlapping, spans_of
from doctriage_shared.store.store import Store, TaskRow
from doctriage_shared.tasks.span import SpanTask

_FIRST_HUE, _GOLDEN_ANGLE = 215, 137.5
_OPEN_TARGETS = 15


class Piece(NamedTuple):
    """Text that the same spans cover, the innermost last. The spans in `closed` end with it."""

    text: str
    spans: list[Span]
    is_target: bool
    closed: list[Span]


class Summary:
    """Targets that differ only in case or spacing are one, spelt as they were first met."""

    def __init__(self) -> None:
        self.states: Counter[str] = Counter()
        self.spans: Counter[str] = Counter()
        self.documents: Counter[str] = Counter()
        self._targets: dict[str, tuple[str, Counter[str]]] = {}

    def add(self, state: str, text: str, spans: Sequence[Span]) -> None:
        self.states[state] += 1
        self.spans.update(span.label for span in spans)
        self.documents.update({span.label for span in spans})
        for _, label, target in spans:
            name = " ".join(target.of(text).split()) if target else ""
            self._targets.setdefault(name.casefold(), (name, Counter()))[1][label] += 1

    @property
    def targets(self) -> list[tuple[str, Counter[str]]]:
        return sorted(self._targets.values(), key=lambda each: -each[1].total())


def write_highlights(store: Store, row: TaskRow, results: Iterator[Result], path: Path) -> None:
    task = store.task_of(row)
    if not isinstance(task, SpanTask):
        raise UsageError(f"html shows spans, and the task {task.name} has none: use csv or xlsx")
    page, summary = _template(task), Summary()
    # The summary comes first on the page but is known last, so the texts wait on disk.
    with tempfile.TemporaryFile("w+", encoding="utf-8", newline="") as spool:
        for result, text in with_texts(store, row, results):
            spans = spans_of(result.data or {})
            summary.add(result.state, text, spans)
            spool.write(page.document(result, text, _pieces(text, spans)))
        spool.seek(0)
        with path.open("w", encoding="utf-8", newline="") as file:
            file.write(page.opening(summary))
            shutil.copyfileobj(spool, file)


def _template(task: SpanTask) -> Any:
    environment = Environment(
        loader=PackageLoader(__package__, ""),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    hues = {name: round(_FIRST_HUE + n * _GOLDEN_ANGLE) % 360 for n, name in enumerate(task.fields)}
    shared = {"task": task, "hues": defaultdict(int, hues), "open_targets": _OPEN_TARGETS}
    return environment.get_template("highlights.html").make_module(shared)


def _pieces(text: str, spans: list[Span]) -> list[Piece]:
    """The text cut wherever a fragment or a target begins or ends."""
    outermost_first = sorted(spans, key=lambda span: -span.fragment.length)
    fragments = [span.fragment for span in outermost_first]
    targets = list({span.target for span in spans if span.target})
    edges = sorted({0, len(text), *(edge for each in fragments + targets for edge in each)})
    cuts = [Fragment(*pair) for pair in pairwise(edges)]
    aimed = {cut for cut, _ in overlapping(cuts, targets)}
    pieces = [Piece(cut.of(text), [], number in aimed, []) for number, cut in enumerate(cuts)]
    for cut, number in sorted(overlapping(cuts, fragments)):
        span = outermost_first[number]
        pieces[cut].spans.append(span)
        if span.fragment.end == cuts[cut].end:
            pieces[cut].closed.append(span)
    return pieces
