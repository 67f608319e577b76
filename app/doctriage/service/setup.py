"""From what the user named to a stored task. What is not given stays as it was."""

import contextlib
import math
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypeAlias, TypedDict

import msgspec
from msgspec.structs import replace

from doctriage_shared.errors import Blocked, UsageError
from doctriage_shared.logs import log
from doctriage_shared.records import Policy, Rung
from doctriage_shared.store import lanes
from doctriage_shared.store.configure import configure, task_id_for
from doctriage_shared.store.store import Store, TaskRow
from doctriage_shared.tasks.load import load_task, parse_task
from doctriage_shared.tasks.task import Task
from doctriage_workers.extractors.registry import default_extractor
from doctriage_workers.review.assignments import apply_new_rule
from doctriage_workers.runtime import Runtime
from doctriage_workers.steps.paying import unpriced

LEAST_ERROR = 1e-6

TaskLike: TypeAlias = str | Path | dict[str, Any] | Task | None
"""A stored or built-in task's name, a task file, a task or schema as a dict, or the only task."""


class Options(TypedDict, total=False):
    """A task keeps each of these until it is given another. `max_spend=inf` lifts the cap."""

    extractors: Sequence[str] | None
    policy: str | None
    max_error: float | None
    confidence: float | None
    audit: float | None
    max_spend: float | None


def set_up(
    runtime: Runtime,
    named: TaskLike,
    options: Options,
    *,
    simulated: bool = False,
    wake: bool = True,
) -> TaskRow:
    """Without `wake`, a call that changes nothing leaves a blocked extractor as it is."""
    if unknown := options.keys() - Options.__annotations__.keys():
        raise UsageError(f"unknown option {', '.join(sorted(unknown))}")
    task, stored = resolve(runtime.store, named)
    same = stored is not None and task.spec == runtime.store.task_of(stored).spec
    if (
        stored
        and same
        and not (
            wake or simulated or stored.simulated or any(v is not None for v in options.values())
        )
    ):
        return stored
    ladder = _ladder(runtime, task, options.get("extractors"), stored)
    _policy(options, Policy())
    if _cap(options.get("max_spend"), None) is not None:
        for rung in (r for r in ladder if r.hosted and not runtime.settings.price_of(r.name)):
            raise UsageError(unpriced(rung.name))
    with runtime.store.change(task_id_for(runtime.store, task.name, simulated)) as tx:
        # What this caller did not give is taken under the lock, lest it undo another's change.
        row, old = tx.row, tx.task if tx.row.spec_id else None
        if old and not options.get("extractors") and (not stored or row.ladder != stored.ladder):
            ladder = row.ladder
        if old and named in (None, row.name):
            task = old
        policy = _policy(options, row.policy)
        if old and simulated and (old.spec, row.ladder, row.policy) != (task.spec, ladder, policy):
            raise UsageError("this home holds another replay: set DOCTRIAGE_HOME to a new folder")
        if old and old.version != task.version:
            _check_same_task(old, task)
            log.warning("the task has changed, so its calibration starts again", task=task.name)
        configure(tx, task, ladder, policy)
        row.max_spend, row.simulated = _cap(options.get("max_spend"), row.max_spend), simulated
        if old and old.spec.review != task.spec.review:
            apply_new_rule(tx)
        lanes.unblock(tx)
    return row


def refresh(runtime: Runtime) -> None:
    """Take up extractors that have changed, as a prompt does with an upgrade."""
    for row in runtime.store.rows():
        with contextlib.suppress(UsageError):
            if any(
                runtime.extractor(rung.name).rung.version != rung.version for rung in row.ladder
            ):
                set_up(runtime, row.name, {}, simulated=row.simulated)


def check_corpus(store: Store, corpus: Task) -> TaskLike:
    """The task that a corpus is imported into: the stored one of that name, or else its own."""
    if corpus.name not in {row.name for row in store.rows()}:
        return corpus
    _check_same_task(resolve(store, corpus.name)[0], corpus)
    return corpus.name


def _check_same_task(old: Task, new: Task) -> None:
    """Two files named schema.json must not be taken for two versions of one task."""
    if 2 * len(old.fields.keys() & new.fields.keys()) < min(len(old.fields), len(new.fields)):
        raise UsageError(
            f"another task named {new.name}, with other fields, is stored here: "
            'give this one a "name" or a file name of its own'
        )


def _cap(given: float | None, kept: float | None) -> float | None:
    if given is not None and not given >= 0:
        raise UsageError("the spending cap must not be negative")
    return kept if given is None else None if math.isinf(given) else given


def resolve(store: Store, named: TaskLike) -> tuple[Task, TaskRow | None]:
    """A stored task goes before a built-in one of the same name."""
    rows = {row.name: row for row in store.rows()}
    if named is None and not rows:
        raise UsageError("name a task with --task: a built-in one, a task file or a JSON Schema")
    if named is None or (isinstance(named, str) and named in rows):
        row = store.named(named, list(rows.values()))
        return store.task_of(row), row
    if isinstance(named, dict):
        named = parse_task(named, "task")
    task = named if isinstance(named, Task) else load_task(named)
    return task, rows.get(task.name)


def stored_task(store: Store, named: TaskLike) -> TaskRow:
    """The stored task that is meant, which may be named by its file."""
    if isinstance(named, str) and not os.path.isfile(named):
        return store.named(named)
    return store.named(None if named is None else resolve(store, named)[0].name)


def _ladder(
    runtime: Runtime, task: Task, names: Sequence[str] | None, stored: TaskRow | None
) -> tuple[Rung, ...]:
    if isinstance(names, str):
        names = [names]
    if not all(name.isprintable() for name in names or ()):
        raise UsageError("an extractor's name has a character that cannot be printed")
    kept = [rung.name for rung in stored.ladder] if stored else [default_extractor(task)]
    extractors = [runtime.extractor(name, afresh=bool(names)) for name in names or kept]
    ladder = tuple(extractor.rung for extractor in extractors)
    if stored and not names:
        # Only naming an extractor again gives documents to another server.
        ladder = tuple(
            replace(new, server=old.server) for new, old in zip(ladder, stored.ladder, strict=True)
        )
    if len({rung.name for rung in ladder}) < len(ladder):
        raise UsageError("the ladder names an extractor twice")
    for extractor in extractors:
        # A missing key is no wrong use: documents wait for it, and workers elsewhere may have it.
        with contextlib.suppress(Blocked):
            extractor.check(task)
    return ladder


def _policy(options: Options, kept: Policy) -> Policy:
    given = {"name" if key == "policy" else key: value for key, value in options.items()}
    values = msgspec.structs.asdict(kept)
    values |= {key: given[key] for key in values if given.get(key) is not None}
    if values["name"] not in ("evidence", "paper"):
        raise UsageError(f"{values['name']!r} is not a policy: use evidence or paper")
    try:
        policy = msgspec.convert(values, Policy)
    except msgspec.ValidationError as error:
        name = str(error).rpartition("$.")[2].rstrip("`")
        raise UsageError(f"{name} must be a share between 0 and 1, such as 0.05") from None
    if policy.max_error < LEAST_ERROR:
        raise UsageError(f"max_error must be at least {LEAST_ERROR:f}: no sample could show less")
    return policy
