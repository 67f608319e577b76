"""The review queue. The token's name is the reviewer."""

from typing import Any

from litestar import Response, post
from litestar.openapi import ResponseSpec
from litestar.params import FromPath, FromQuery, JSONBody
from msgspec import Struct

from doctriage.service.viewing import Checked
from doctriage.web.call import Call
from doctriage_shared.records import State
from doctriage_workers.review.view import Claim

_NONE_WAITS = {204: ResponseSpec(None, description="No assignment waits for this reviewer.")}


class Given(Struct, forbid_unknown_fields=True):
    data: dict[str, Any]


class Submitted(Struct):
    """`state` is reviewed, or review while the document waits for someone else."""

    state: State


class Renewed(Struct):
    expires_at: float


@post("/claims", role="review", status_code=200, responses=_NONE_WAITS, sync_to_thread=True)
def next_claim(
    request: Call, task: FromQuery[str | None] = None, id: FromQuery[str | None] = None
) -> Response[Claim | None]:
    """Take the next assignment, or 204 if none waits. With `id`, take that document's."""
    name = request.stored(task).name if task or not id else None
    found = request.triage.claim(name, reviewer=request.user.name, id=id or None)
    return Response(found, status_code=200 if found else 204)


@post("/claims/{claim:str}/submit", role="review", status_code=200, sync_to_thread=True)
def submit(request: Call, claim: FromPath[str], data: JSONBody[Given]) -> Submitted:
    """Give the right data. Sending the same again is harmless."""
    return Submitted(request.triage.submit(claim, data.data, reviewer=request.user.name))


@post("/claims/{claim:str}/renew", role="review", status_code=200, sync_to_thread=True)
def renew(request: Call, claim: FromPath[str]) -> Renewed:
    """Keep a claim for longer."""
    return Renewed(request.triage.renew(claim, reviewer=request.user.name))


@post("/claims/{claim:str}/release", role="review", status_code=204, sync_to_thread=True)
def release(request: Call, claim: FromPath[str]) -> None:
    """Give the document back, to be handed out next."""
    request.triage.release(claim, reviewer=request.user.name)


@post("/claims/{claim:str}/skip", role="review", status_code=204, sync_to_thread=True)
def skip(request: Call, claim: FromPath[str]) -> None:
    """Send the document to the back of the queue."""
    request.triage.skip(claim, reviewer=request.user.name)


@post("/claims/{claim:str}/reject", role="review", status_code=204, sync_to_thread=True)
def reject(request: Call, claim: FromPath[str]) -> None:
    """Fail the document as not this kind of document."""
    request.triage.reject(claim, reviewer=request.user.name)


@post("/documents/{id:str}/reopen", role="review", status_code=204, sync_to_thread=True)
def reopen(request: Call, id: FromPath[str]) -> None:
    """Put an accepted, reviewed or rejected document back in review."""
    request.triage.reopen(id)


@post("/documents/{id:str}/check", status_code=200, sync_to_thread=True)
def check(request: Call, id: FromPath[str], data: JSONBody[Given]) -> Checked:
    """Type some data, work out its sums and find its values on the page. Nothing is stored."""
    return request.services.viewer.check(id, data.data)


ROUTES = [next_claim, submit, renew, release, skip, reject, reopen, check]
