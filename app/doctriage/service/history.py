"""All that has happened to one document."""

from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

import msgspec
from sqlalchemy import Connection, select

from doctriage.service.results import RESULTS, Result, results_of
from doctriage_shared.errors import NotFound
from doctriage_shared.store.sql import AnyRow
from doctriage_shared.store.store import Store
from doctriage_shared.store.tables import (
    calls,
    contents,
    decisions,
    documents,
    extractions,
    reviews,
)


class Event(msgspec.Struct, frozen=True):
    """`kind` is arrived, call, extraction, decision or review. `details` is the stored record."""

    at: datetime
    kind: str
    summary: str
    details: dict[str, Any]


class History(msgspec.Struct, frozen=True):
    """`features` has, for each feature of the page, the lines that show it."""

    document: Result
    task: str
    sampled: bool
    features: dict[str, list[str]]
    events: list[Event]


def history_of(store: Store, document: AnyRow) -> History:
    row = store.row(document.task_id)
    with store.read() as connection:
        found = connection.execute(RESULTS.where(documents.c.id == document.id)).all()
        if not found:
            raise NotFound(f"{document.name} has just been deleted")
        read = connection.execute(select(contents).filter_by(document_id=document.id)).first()
        features = {
            name: [read.content.lines[number].text.strip() for number in feature.lines]
            for name, feature in (read.features.items() if read else ())
            if read and feature.present
        }
        events = sorted(_events(connection, document), key=_moment)
        result = results_of(connection, found, drafts=True)[0]
    return History(result, row.name, document.sampled, features, events)


def _moment(event: Event) -> tuple[datetime, bool]:
    """Of events with one time, the decision to ask an extractor comes before its answer."""
    return event.at, event.kind != "arrived" and event.details.get("kind") != "extract"


def _events(connection: Connection, document: AnyRow) -> Iterator[Event]:
    yield Event(_time(document.at), "arrived", f"as {document.name}", {"draw": document.draw})
    for kind, (table, describe) in _KINDS.items():
        for record in connection.execute(select(table).filter_by(document_id=document.id)):
            details = {k: v for k, v in record._mapping.items() if k not in _INTERNAL}
            yield Event(_time(record.at), kind, describe(record), msgspec.to_builtins(details))


def _call(call: AnyRow) -> str:
    if call.answer is None:
        return f"{call.extractor} gave no answer"
    return (
        f"{call.extractor}: {call.tokens_in} tokens in, {call.tokens_out} out, cost {call.cost:g}"
    )


def _extraction(stored: AnyRow) -> str:
    problems = [problem.text for problem in stored.extraction.problems[:3]]
    return "; ".join([f"by {stored.extractor}", *problems])


def _decision(stored: AnyRow) -> str:
    step = stored.decision
    if stored.kind == "extract":
        return f"extract with {step['extractor']}"
    text = "audit" if step.get("audit") else stored.kind
    if step["p_easy"] is not None:
        text += f" ({step['level']}, {step['p_easy']:.0%} Easy, model {stored.model_version})"
    return "; ".join([text, *(reason["text"] for reason in step["reasons"][:5])])


def _time(seconds: float) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)


_KINDS = {
    "call": (calls, _call),
    "extraction": (extractions, _extraction),
    "decision": (decisions, _decision),
    "review": (reviews, lambda review: f"{review.kind} by {review.reviewer}"),
}
_INTERNAL = {"id", "document_id", "at", "claim"}
