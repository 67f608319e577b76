"""Documents with their data, in the order in which they last changed."""

from collections.abc import Iterator, Sequence

from msgspec import Struct
from sqlalchemy import Connection, func, select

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
    # Later changes are left for the next export, so that no document comes twice.
    chosen = RESULTS.where(documents.c.task_id == row.id, documents.c.change <= row.changes)
    chosen = chosen.order_by(documents.c.change).limit(PAGE)
    if not everything:
        chosen = chosen.where(documents.c.released)
    after = since or 0
    while True:
        with store.read() as connection:
            found = connection.execute(chosen.where(documents.c.change > after)).all()
            page = results_of(connection, found, everything)
        if not page:
            return
        yield from (r for r in page if everything or since is not None or r.data is not None)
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
