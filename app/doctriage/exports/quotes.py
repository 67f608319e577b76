"""A span task's results, with the text that their offsets point into."""

from collections.abc import Iterator

from msgspec.structs import replace
from sqlalchemy import select

from doctriage.service.results import Result
from doctriage_shared.chunks import chunks
from doctriage_shared.records import Data
from doctriage_shared.spans.span import Fragment, spans_of
from doctriage_shared.store.store import Store, TaskRow
from doctriage_shared.store.tables import contents, documents
from doctriage_shared.tasks.span import SpanTask

_AT_ONCE = 50


def with_texts(
    store: Store, row: TaskRow, results: Iterator[Result]
) -> Iterator[tuple[Result, str]]:
    """A document that was never read has no text and no data. One just deleted is left out."""
    for batch in chunks(results, _AT_ONCE):
        chosen = select(documents.c.uid, contents.c.content).join_from(documents, contents)
        chosen = chosen.where(
            documents.c.task_id == row.id, documents.c.uid.in_(r.id for r in batch)
        )
        with store.read() as connection:
            texts = {uid: content.text for uid, content in connection.execute(chosen)}
        yield from ((r, texts.get(r.id, "")) for r in batch if r.id in texts or r.data is None)


def with_quotes(store: Store, row: TaskRow, results: Iterator[Result]) -> Iterator[Result]:
    """Each fragment and target with its `text` before its offsets."""
    for result, text in with_texts(store, row, results):
        spans = [
            {"label": label, **_quote(fragment, text)}
            | ({"target": _quote(target, text)} if target else {})
            for fragment, label, target in spans_of(result.data or {})
        ]
        yield replace(result, data=result.data and {"spans": spans})


def blank_quote(task: SpanTask) -> Data:
    """The shape of what `with_quotes` gives."""
    quote = _quote(Fragment(0, 0), "")
    return {"spans": [{"label": None, **quote} | ({"target": quote} if task.targets else {})]}


def _quote(fragment: Fragment, text: str) -> Data:
    return {"text": fragment.of(text), **fragment._asdict()}
