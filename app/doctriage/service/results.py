"""Documents with their data, in the order in which they last changed."""

from array import array
from collections.abc import Iterator, Sequence
from typing import Any, TypeAlias

from msgspec import Struct
from msgspec.structs import replace
from sqlalchemy import Connection, Select, func, select, type_coerce

from doctriage_shared.chunks import chunks
from doctriage_shared.errors import UsageError
from doctriage_shared.records import Data, Level, State
from doctriage_shared.store.columns import Json
from doctriage_shared.store.dossiers import HOLDS_DRAFT, load_names
from doctriage_shared.store.sql import DOCUMENT_IDS, AnyRow
from doctriage_shared.store.store import Store, TaskRow
from doctriage_shared.store.tables import calls, decisions, documents

PAGE = 500


class _Said(Struct, frozen=True):
    text: str


class Draft(Struct, frozen=True):
    """What a result needs of a stored decision. Its doubts, one for each cell, are not decoded."""

    data: Data | None = None
    level: Level | None = None
    p_easy: float | None = None
    reasons: tuple[_Said, ...] = ()


RESULTS = select(
    *documents.c["id", "uid", "state", "cause", "gold", "true_level", "change"],
    type_coerce(decisions.c.decision, Json(Draft)).label("draft"),
).outerjoin_from(documents, decisions, HOLDS_DRAFT)
_PAID = (
    select(calls.c.document_id)
    .add_columns(func.sum(calls.c.tokens_in + calls.c.tokens_out), func.sum(calls.c.cost))
    .where(calls.c.document_id.in_(DOCUMENT_IDS))
    .group_by(calls.c.document_id)
)


class Result(Struct, frozen=True):
    """`level` is the draft's: predicted, or measured once there is gold.

    Give the last `cursor` that you have seen as `since` to get only what has changed.
    """

    id: str
    names: list[str]
    state: State
    level: Level | None
    data: Data | None
    reasons: list[str]
    p_easy: float | None
    tokens: int
    cost: float
    cursor: int


_Page: TypeAlias = tuple[list[int], list[Result]]
"""Results, with their documents' keys in the store."""


def results(
    store: Store, row: TaskRow, everything: bool, since: int | None, at_once: int | None = None
) -> Iterator[Result]:
    """With `since`, one that was exported and is now in review or rejected comes without data."""
    if since is not None and not 0 <= since <= row.changes:
        raise UsageError(f"{since} is not a cursor of the task {row.name}")
    wanted = [documents.c.task_id == row.id, *([] if everything else [documents.c.released])]
    # Later changes are left for the next export, so that no document comes twice.
    chosen = RESULTS.where(*wanted, documents.c.change <= row.changes)
    pages = _pages(store, chosen, since or 0, everything, at_once or PAGE)
    if since is not None:
        return (result for _, page in pages for result in page)
    whole = _with_late_changes(store, row, pages, wanted, everything)
    return (result for result in whole if everything or result.data is not None)


def _pages(
    store: Store, chosen: Select[*tuple[Any, ...]], after: int, drafts: bool, size: int
) -> Iterator[_Page]:
    chosen = chosen.order_by(documents.c.change).limit(size)
    while True:
        with store.read() as connection:
            found = connection.execute(chosen.where(documents.c.change > after)).all()
            page = results_of(connection, found, drafts)
        yield [document.id for document in found], page
        if len(page) < size:
            return
        after = page[-1].cursor


def _with_late_changes(
    store: Store, row: TaskRow, pages: Iterator[_Page], wanted: list[Any], drafts: bool
) -> Iterator[Result]:
    """A whole export must also hold what has changed while it ran, and so moved past its end."""
    sent = array("q")
    for ids, page in pages:
        sent.extend(ids)
        yield from page
    with store.read() as connection:
        moved = select(documents.c.id).where(*wanted, documents.c.change > row.changes)
        missed = set(connection.scalars(moved)).difference(sent)
    for ids in chunks(sorted(missed), PAGE):
        with store.read() as connection:
            found = connection.execute(RESULTS.where(documents.c.id.in_(ids))).all()
            page = results_of(connection, found, drafts)
        yield from (replace(result, cursor=row.changes) for result in page)


def results_of(connection: Connection, found: Sequence[AnyRow], drafts: bool) -> list[Result]:
    """Rows of RESULTS, with their names and what they cost."""
    ids = [document.id for document in found]
    names = load_names(connection, ids)
    paid = connection.execute(_PAID, {"documents": ids})
    spent = {key: (int(tokens), cost) for key, tokens, cost in paid}
    return [_result(d, names[d.id], *spent.get(d.id, (0, 0.0)), drafts) for d in found]


def _result(document: AnyRow, names: list[str], tokens: int, cost: float, drafts: bool) -> Result:
    _, uid, state, cause, gold, true_level, change, draft = document
    draft = draft or Draft()
    data = None
    if state in ("reviewed", "accepted") or (drafts and state == "review"):
        data = draft.data if gold is None else gold
    reasons = [cause.text] if cause else []
    if state != "failed":
        reasons += [reason.text for reason in draft.reasons]
    return Result(
        id=uid,
        names=names,
        state=state,
        level=true_level if state == "reviewed" else draft.level,
        data=data,
        reasons=reasons,
        p_easy=draft.p_easy,
        tokens=tokens,
        cost=round(cost, 6),
        cursor=change,
    )
