"""When an extractor gives no answer: telling a provider's trouble from a document's."""

import secrets

from doctriage_shared.content import Content
from doctriage_shared.errors import Blocked, CallFailed, Conflict, Outage, UsageError
from doctriage_shared.logs import log
from doctriage_shared.store import lanes, steps
from doctriage_shared.store.sql import AnyRow
from doctriage_shared.store.steps import Lease
from doctriage_workers.extractors.extractor import Job
from doctriage_workers.runtime import Runtime
from doctriage_workers.steps.extracting import ready
from doctriage_workers.steps.paying import Payer

FREE_OUTAGES = 3
RETRY_SECONDS = 0.5

TROUBLES = (Outage, CallFailed, Blocked, UsageError)


def is_for_others(runtime: Runtime, lane: AnyRow) -> bool:
    """A worker that lacks the key, say, must not block a lane that another is working on."""
    try:
        ready(runtime, runtime.store.row(lane.task_id), lane.extractor)
    except (Blocked, UsageError):
        return steps.any_leased(runtime.store, lane.id)
    return False


def put_back(runtime: Runtime, lease: Lease, trouble: Exception) -> bool:
    """Leave the steps to be tried later. False if that was the document's last attempt."""
    if isinstance(trouble, Blocked | UsageError):
        _block(runtime, lease, str(trouble))
    elif isinstance(trouble, Outage) and not _is_the_documents(runtime, lease, trouble):
        _wait_out(runtime, lease, trouble)
    elif len(lease.steps) == 1 and lease.tries + 1 >= runtime.settings.max_attempts:
        return False
    else:
        with runtime.store.change(lease.row.id) as tx:
            steps.release(lease, tx, wait=RETRY_SECONDS * (lease.tries + 1), tried=True)
    return True


def _block(runtime: Runtime, lease: Lease, cause: str) -> None:
    with runtime.store.change(lease.row.id) as tx:
        steps.release(lease, tx)
        lanes.block(tx, lease.lane.id, cause)
    log.info("extraction is stopped", extractor=lease.lane.extractor, cause=cause)


def _wait_out(runtime: Runtime, lease: Lease, outage: Outage) -> None:
    with runtime.store.change(lease.row.id) as tx:
        wait = RETRY_SECONDS * (1 + min(_outages(lease), FREE_OUTAGES))
        steps.release(lease, tx, wait=wait, outage=outage.retry_after is None)
        begins = lanes.pause(tx, lease.lane.id, str(outage), outage.retry_after)
    if begins:
        log.warning("waiting for the provider", extractor=lease.lane.extractor, cause=str(outage))


def _outages(lease: Lease) -> int:
    return int(max(step.outages for step in lease.steps.values()))


def _is_the_documents(runtime: Runtime, lease: Lease, outage: Outage) -> bool:
    """A provider that answers a trivial document is up, so the fault lies with this one."""
    if outage.retry_after is not None or _outages(lease) < FREE_OUTAGES:
        return False
    payer = Payer(runtime, lease, next(iter(lease.steps)))
    job = Job(lease.task, Content(f"Blank page {secrets.token_hex(4)}"), pay=payer)
    try:
        runtime.extractor(lease.lane.extractor).extract(job)
    except (Outage, Blocked, CallFailed, Conflict):
        return False
    with runtime.store.change(lease.row.id) as tx:
        lanes.recover(tx, lease.lane.id)
    return True
