"""What a reviewer is shown: nothing of another's review, and no sign of an audit."""

import msgspec

from doctriage_router.steps import Doubt, Review
from doctriage_shared.errors import Conflict
from doctriage_shared.merging.opinions import Opinion
from doctriage_shared.records import Data, Reason
from doctriage_shared.store.dossiers import load_dossiers, load_drafts, load_names
from doctriage_shared.store.sql import AnyRow
from doctriage_shared.store.store import TaskRow
from doctriage_workers.review.gold import opinions_of
from doctriage_workers.runtime import Runtime

_TELLTALE = {"audit", "sample", "chance"}
_PLAIN = Reason("check", "check the draft against the document")
_BLANK = Reason("check", "fill in the answer from the document")


class Markup(msgspec.Struct, frozen=True):
    reviewer: str
    data: Data


class Claim(msgspec.Struct, frozen=True):
    """An assignment in a reviewer's hands. `data` is the draft to correct.

    `findings` are the `reasons` with the cells that they are about. An adjudicator gets the
    `reviews` that conflict, and their merge as the draft.
    """

    claim: str
    id: str
    task: str
    names: list[str]
    data: Data
    reasons: list[str]
    findings: list[Reason]
    doubts: tuple[Doubt, ...]
    reviews: list[Markup]
    expires_at: float
    text: str


def view_of(runtime: Runtime, row: TaskRow, assignment: AnyRow, token: str, until: float) -> Claim:
    key = assignment.document_id
    with runtime.store.read() as connection:
        task = runtime.store.task(connection, row.spec_id)
        dossiers = load_dossiers(connection, row, [key])
        if not dossiers:
            raise Conflict("the document has just been deleted: claim again")
        document, content = dossiers[0].document, dossiers[0].content
        names = load_names(connection, [key])[key]
        draft = msgspec.convert(load_drafts(connection, [key]).get(key, {"data": {}}), Review)
        opinions: list[Opinion] = []
        if assignment.adjudication:
            opinions = opinions_of(connection, task, dossiers[0])
            merged = task.merge(opinions, content, runtime.published(connection, row).skills)
            draft = Review(data=merged.data, reasons=merged.conflicts)
        elif task.spec.review.hide_draft:
            draft = Review(data=task.empty(), reasons=(_BLANK,))
        elif document.gold is not None:
            draft = Review(data=document.gold)
    reasons = [r for r in (document.cause, *draft.reasons) if r and r.code not in _TELLTALE]
    findings = reasons or [_PLAIN]
    return Claim(
        claim=token,
        id=document.uid,
        task=row.name,
        names=names,
        data=task.typed(draft.data, content).data,
        reasons=[finding.text for finding in findings],
        findings=findings,
        doubts=draft.doubts,
        reviews=[Markup(*opinion) for opinion in opinions],
        expires_at=until,
        text=content.text,
    )
