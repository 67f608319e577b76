"""Steps leased and taken by hand, with no broker."""

from sqlalchemy import select

from doctriage_shared.store import steps, tables
from doctriage_workers.actors import perform

ALL = ("label", "route", "extract")


def lease_of(triage, *queues, seconds=60, most=10):
    store = triage.runtime.store
    with store.read() as connection:
        chosen = select(tables.lanes).where(tables.lanes.c.queue.in_(queues))
        lanes = connection.execute(chosen.order_by(tables.lanes.c.id)).all()
    leases = (steps.claim(store, lane, [0], most, seconds)[0] for lane in lanes)
    return next(filter(None, leases), None)


def work_off(triage, served=ALL):
    while lease := lease_of(triage, *ALL):
        perform(triage.runtime, lease, served)


def kinds(triage, name):
    return [event.kind for event in triage.explain(name).events]
