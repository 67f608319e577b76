"""The extract step: ask one extractor, and tell a provider's trouble from a document's."""

import secrets
from collections.abc import Sequence
from functools import partial

import structlog
from msgspec.structs import replace
from sqlalchemy import Connection, bindparam, select, update

from doctriage_shared.content import Content
from doctriage_shared.errors import Blocked, CallFailed, Conflict, Outage, Unreadable, UsageError
from doctriage_shared.records import Extraction, Reason, Rung
from doctriage_shared.store import lanes, steps
from doctriage_shared.store.dossiers import Dossier, load_dossiers, load_names
from doctriage_shared.store.sql import DOCUMENT_IDS, insert_all
from doctriage_shared.store.steps import Lease
from doctriage_shared.store.tables import contents, documents, extractions
from doctriage_workers.extractors.extraction import run_extractor
from doctriage_workers.extractors.extractor import Job, Solved
from doctriage_workers.runtime import Runtime
from doctriage_workers.steps.paying import Payer

log = structlog.get_logger()

FREE_OUTAGES = 3
RETRY_SECONDS = 0.5

_STANDING = update(extractions).where(
    extractions.c.document_id.in_(DOCUMENT_IDS),
    extractions.c.extractor == bindparam("name"),
    extractions.c.stands,
)


def extract(runtime: Runtime, lease: Lease) -> None:
    try:
        _extract(runtime, lease)
    except Outage as outage:
        _wait_out(runtime, lease, outage)
    except CallFailed as failure:
        _spend_attempt(runtime, lease, str(failure))
    except (Blocked, UsageError) as trouble:
        with runtime.store.change(lease.row.id) as tx:
            steps.release(lease, tx)
            lanes.block(tx, lease.lane.id, str(trouble))
        log.info("extraction is stopped", extractor=lease.lane.extractor, cause=str(trouble))
    except Conflict:
        return


def give_up(runtime: Runtime, lease: Lease, cause: str) -> None:
    """An empty answer that states its problem, which sends the document on or to review."""
    name = lease.lane.extractor
    failed = Extraction(
        name,
        lease.task.empty(),
        (Reason("failed", f"{name} gave no answer: {cause}"),),
        runtime.extractor(name).rung.version,
    )
    _record(runtime, lease, dict.fromkeys(lease.steps, failed), set())


def _extract(runtime: Runtime, lease: Lease) -> None:
    extractor = runtime.extractor(lease.lane.extractor)
    extractor.check(lease.task)
    name, row = extractor.rung.name, lease.row
    _check_unchanged(extractor.rung, row.ladder)
    with runtime.store.read() as connection:
        dossiers = load_dossiers(connection, row, lease.steps)
        names = {} if lease.hosted else load_names(connection, lease.steps)
        published = runtime.published(connection, row)
        shown = {key: _examples(connection, lease, key) for key in lease.steps}
    made = {}
    for dossier in dossiers:
        key = dossier.document.id
        payer = Payer(runtime, lease, key)
        job = Job(
            lease.task,
            dossier.content,
            tuple(names.get(key, ())),
            tuple(shown[key].values()),
            published.lessons.get(name),
            partial(_images, runtime, dossier),
            payer,
        )
        made[key] = replace(
            run_extractor(extractor, job),
            model_version=published.version,
            examples=tuple(shown[key]),
            tokens_in=payer.tokens_in,
            tokens_out=payer.tokens_out,
            cost=payer.cost,
        )
    _record(runtime, lease, made, {d.document.id for d in dossiers if _repeats(d, made)})


def _check_unchanged(ours: Rung, ladder: Sequence[Rung]) -> None:
    for rung in (rung for rung in ladder if rung.name == ours.name):
        # A worker may choose the server where the user named none, but never undo their choice.
        if rung.server not in ("", ours.server):
            raise Blocked(
                f"documents were given to {rung.recipient}, but this worker would call another: "
                "set its base URL, or name it again with --extractor"
            )
        if rung.version != ours.version:
            raise Blocked(f"{ours.name} has changed: restart every worker")


def _repeats(dossier: Dossier, made: dict[int, Extraction]) -> bool:
    new = made[dossier.document.id]
    old = dossier.extractions.get(new.extractor)
    return old is not None and (old.data, old.problems) == (new.data, new.problems)


def _examples(connection: Connection, lease: Lease, document_id: int) -> dict[str, Solved]:
    """The chosen gold that still exists, less any that was never given to this extractor."""
    wanted = lease.steps[document_id].examples
    if not wanted:
        return {}
    chosen = (
        select(documents.c.uid, documents.c.gold, documents.c.given_to, contents.c.content)
        .join(contents)
        .where(documents.c.uid.in_(wanted), documents.c.id != document_id)
        .where(documents.c.task_id == lease.row.id, documents.c.gold.is_not(None))
    )
    recipients = {rung.recipient for rung in lease.row.ladder if rung.name == lease.lane.extractor}
    found = {
        gold.uid: Solved(gold.content, lease.task.typed(gold.gold, gold.content).data)
        for gold in connection.execute(chosen)
        if not lease.hosted or recipients & set(gold.given_to)
    }
    return {uid: found[uid] for uid in wanted if uid in found}


def _images(runtime: Runtime, dossier: Dossier, pages: Sequence[int]) -> list[bytes]:
    try:
        return runtime.render(dossier.document.id, dossier.content, pages)
    except Unreadable:
        return []


def _record(runtime: Runtime, lease: Lease, made: dict[int, Extraction], same: set[int]) -> None:
    """An answer that is the `same` as the one that stands only confirms it."""
    name, version = lease.lane.extractor, lease.row.model_version
    with runtime.store.change(lease.row.id) as tx:
        ours = steps.finish(lease, tx)
        new = [key for key in ours if key not in same]
        if confirmed := [key for key in ours if key in same]:
            tx.execute(_STANDING, {"documents": confirmed, "name": name, "model_version": version})
        tx.execute(_STANDING, {"documents": new, "name": name, "stands": False})
        shared = {"extractor": name, "spec_id": lease.row.spec_id, "model_version": version}
        rows = [shared | {"document_id": k, "extraction": made[k], "at": tx.now} for k in new]
        insert_all(tx.connection, extractions, rows)
        steps.pass_on(lease, tx, [lease.then(key, "route") for key in ours])
        if lease.hosted or lease.lane.trouble:
            lanes.recover(tx, lease.lane.id)


def _wait_out(runtime: Runtime, lease: Lease, outage: Outage) -> None:
    outages = max(step.outages for step in lease.steps.values())
    unexplained = outage.retry_after is None
    if unexplained and outages >= FREE_OUTAGES and _answers_another(runtime, lease):
        _spend_attempt(runtime, lease, str(outage))
        return
    with runtime.store.change(lease.row.id) as tx:
        wait = RETRY_SECONDS * (1 + min(outages, FREE_OUTAGES))
        steps.release(lease, tx, wait=wait, outage=unexplained)
        begins = lanes.pause(tx, lease.lane.id, str(outage), outage.retry_after)
    if begins:
        log.warning("waiting for the provider", extractor=lease.lane.extractor, cause=str(outage))


def _answers_another(runtime: Runtime, lease: Lease) -> bool:
    """A provider that answers a trivial document is up, so the fault lies with this one."""
    payer = Payer(runtime, lease, next(iter(lease.steps)))
    job = Job(lease.task, Content(f"Blank page {secrets.token_hex(4)}"), pay=payer)
    try:
        runtime.extractor(lease.lane.extractor).extract(job)
    except (Outage, Blocked, CallFailed, Conflict):
        return False
    with runtime.store.change(lease.row.id) as tx:
        lanes.recover(tx, lease.lane.id)
    return True


def _spend_attempt(runtime: Runtime, lease: Lease, cause: str) -> None:
    if len(lease.steps) == 1 and lease.tries + 1 >= runtime.settings.max_attempts:
        give_up(runtime, lease, cause)
        return
    with runtime.store.change(lease.row.id) as tx:
        steps.release(lease, tx, wait=RETRY_SECONDS * (lease.tries + 1), tried=True)
