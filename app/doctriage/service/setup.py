"""From what the user named to a stored task. What is not given stays as it was."""

import contextlib
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypeAlias, TypedDict

import msgspec

from doctriage_shared.errors import Blocked, UsageError
from doctriage_shared.records import Policy, Rung
from doctriage_shared.store.configure import configure
from doctriage_shared.store.store import Store, TaskRow
from doctriage_shared.tasks.load import load_task, parse_task
from doctriage_shared.tasks.task import Task
from doctriage_workers.runtime import Runtime
from doctriage_workers.steps.paying import unpriced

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
    runtime: Runtime, named: TaskLike, options: Options, *, simulated: bool = False
) -> TaskRow:
    if unknown := options.keys() - Options.__annotations__.keys():
        raise UsageError(f"unknown option {', '.join(sorted(unknown))}")
    task, stored = resolve(runtime.store, named)
    ladder = _ladder(runtime, task, options.get("extractors"), stored)
    policy = _policy(options, stored.policy if stored else Policy())
    cap = options.get("max_spend")
    if cap is not None and not cap >= 0:
        raise UsageError("the spending cap must not be negative")
    if cap is None:
        cap = stored.max_spend if stored else None
    elif math.isinf(cap):
        cap = None
    for rung in ladder:
        if rung.hosted and runtime.settings.price_of(rung.name) is None and cap is not None:
            raise UsageError(unpriced(rung.name))
    if (
        simulated
        and stored
        and stored.simulated
        and (stored.ladder, stored.policy) != (ladder, policy)
    ):
        raise UsageError("this home holds a replay with other options: use another DOCTRIAGE_HOME")
    return configure(runtime.store, task, ladder, policy, cap, simulated)


def resolve(store: Store, named: TaskLike) -> tuple[Task, TaskRow | None]:
    """A stored task goes before a built-in one of the same name."""
    rows = {row.name: row for row in store.rows()}
    if named is None and not rows:
        raise UsageError("name a task with --task: a built-in one, a task file or a JSON Schema")
    if named is None or (isinstance(named, str) and named in rows):
        row = store.named(named)
        with store.read() as connection:
            return store.task(connection, row.spec_id), row
    if isinstance(named, dict):
        named = parse_task(named, "task")
    task = named if isinstance(named, Task) else load_task(named)
    return task, rows.get(task.name)


def stored_task(store: Store, named: TaskLike) -> TaskRow:
    """The stored task that is meant, which may be named by its file."""
    if isinstance(named, str) and not Path(named).is_file():
        return store.named(named)
    return store.named(None if named is None else resolve(store, named)[0].name)


def _ladder(
    runtime: Runtime, task: Task, names: Sequence[str] | None, stored: TaskRow | None
) -> tuple[Rung, ...]:
    if isinstance(names, str):
        names = [names]
    kept = [rung.name for rung in stored.ladder] if stored else ["layout"]
    extractors = [runtime.extractor(name, afresh=bool(names)) for name in names or kept]
    ladder = tuple(extractor.rung for extractor in extractors)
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
        return msgspec.convert(values, Policy)
    except msgspec.ValidationError as error:
        name = str(error).rpartition("$.")[2].rstrip("`")
        raise UsageError(f"{name} must be a share between 0 and 1, such as 0.05") from None
