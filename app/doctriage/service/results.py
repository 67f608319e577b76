"""Documents with their data, in the order in which they last changed."""

from collections.abc import Iterator, Sequence
from typing import Any

from msgspec import Struct
from msgspec.structs import replace
from sqlalchemy import Connection, Select, func, select

from doctriage_shared.errors import UsageError
from doctriage_shared.records import Data, Level, State
from doctriage_shared.store.dossiers import HOLDS_DRAFT, load_names
from doctriage_shared.store.sql import AnyRow
from doctriage_shared.store.store import Store, TaskRow
from doctriage_shared.store.tables import calls, decisions, documents

PAGE = 500

RESULTS = select(
    *documents.c["id", "uid", "state", "cause", "gold", "true_level", "change"],
    decisions.c.decision,
).outerjoin_from(documents, decisions, HOLDS_DRAFT)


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


def results(store: Store, row: TaskRow, everything: bool, since: int | None) -> Iterator[Result]:
    """With `since`, one that was exported and is now in review or rejected comes without data."""
    if since is not None and not 0 <= since <= row.changes:
        raise UsageError(f"{since} is not a cursor of the task {row.name}")
    return _results(store, row, everything, since)


def _results(store: Store, row: TaskRow, everything: bool, since: int | None) -> Iterator[Result]:
    chosen = RESULTS.where(documents.c.task_id == row.id).order_by(documents.c.change).limit(PAGE)
    if not everything:
        chosen = chosen.where(documents.c.released)
    # Later changes are left for the next export, so that no document comes twice.
    so_far = _pages(store, chosen.where(documents.c.change <= row.changes), since or 0, everything)
    if since is not None:
        yield from so_far
        return
    sent = set()
    for result in so_far:
        sent.add(result.id)
        if everything or result.data is not None:
            yield result
    # A whole export must also hold what has changed while it ran, and so moved past its end.
    meanwhile = chosen.where(documents.c.change <= store.row(row.id).changes)
    for result in _pages(store, meanwhile, row.changes, everything):
        if result.id not in sent and (everything or result.data is not None):
            yield replace(result, cursor=row.changes)


def _pages(
    store: Store, chosen: Select[*tuple[Any, ...]], after: int, drafts: bool
) -> Iterator[Result]:
    while True:
        with store.read() as connection:
            found = connection.execute(chosen.where(documents.c.change > after)).all()
            page = results_of(connection, found, drafts)
        yield from page
        if len(page) < PAGE:
            return
        after = page[-1].cursor


def results_of(connection: Connection, found: Sequence[AnyRow], drafts: bool) -> list[Result]:
    """Rows of RESULTS, with their names and what they cost."""
    ids = [document.id for document in found]
    names = load_names(connection, ids)
    paid = (
        select(
            calls.c.document_id,
            func.sum(calls.c.tokens_in + calls.c.tokens_out),
            func.sum(calls.c.cost),
        )
        .where(calls.c.document_id.in_(ids))
        .group_by(calls.c.document_id)
    )
    spent = {key: (int(tokens), cost) for key, tokens, cost in connection.execute(paid)}
    return [_result(d, names[d.id], *spent.get(d.id, (0, 0.0)), drafts) for d in found]


def _result(document: AnyRow, names: list[str], tokens: int, cost: float, drafts: bool) -> Result:
    draft, state = document.decision or {}, document.state
    data = None
    if state == "reviewed":
        data = document.gold
    elif state == "accepted" or (drafts and state == "review"):
        data = draft.get("data") if document.gold is None else document.gold
    reasons = [document.cause.text] if document.cause else []
    if state != "failed":
        reasons += [reason["text"] for reason in draft.get("reasons", ())]
    return Result(
        id=document.uid,
        names=names,
        state=state,
        level=document.true_level if state == "reviewed" else draft.get("level"),
        data=data,
        reasons=reasons,
        p_easy=draft.get("p_easy"),
        tokens=tokens,
        cost=round(cost, 6),
        cursor=document.change,
    )
