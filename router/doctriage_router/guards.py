"""The checks that need the store's word on a document's sender and key."""

from collections.abc import Iterator

from msgspec.structs import asdict, replace

from doctriage_router import bursts
from doctriage_router.identity import key_of, sender_of, unique_key, value_at
from doctriage_router.model import Model
from doctriage_router.steps import Accept, Review
from doctriage_shared.content import Content
from doctriage_shared.records import Data, Policy, Reason, Standing
from doctriage_shared.tasks.schema import show_path
from doctriage_shared.tasks.task import Task


def identify(task: Task, content: Content, data: Data) -> tuple[str | None, str | None]:
    """Who a document is from and its unique key, by an answer or by gold."""
    return sender_of(task, content, data), unique_key(task, data)


def guard(
    outcome: Accept | Review, standing: Standing, task: Task, model: Model | None, policy: Policy
) -> Accept | Review:
    """The outcome as it is, or a review with further reasons."""
    reasons = [*_repeats(task, standing), *_changes(task, outcome.data, standing)]
    passes = isinstance(outcome, Accept) or outcome.audit
    watched = passes and not reasons and policy.name == "evidence" and outcome.sender is not None
    proof = model.certificate if model else None
    if watched and (held := bursts.hold(standing, outcome.p_easy or 0.0, policy, proof)):
        reasons.append(held)
    if not reasons:
        return outcome
    reasons += (reason for reason in outcome.reasons if reason.code != "audit")
    return replace(Review(**asdict(outcome)), reasons=tuple(reasons), audit=False)


def _repeats(task: Task, standing: Standing) -> Iterator[Reason]:
    if standing.repeats and task.spec.unique:
        paths = [tuple(name.split(".")) for name in task.spec.unique]
        fields, others = " and ".join(map(show_path, paths)), ", ".join(standing.repeats[:3])
        yield Reason("repeat", f"the same {fields} as {others}: it may be a duplicate", paths[-1])


def _changes(task: Task, data: Data, standing: Standing) -> Iterator[Reason]:
    for name in task.spec.guarded:
        value = value_at(data, name)
        confirmed = [v for gold in standing.confirmed if key_of(v := value_at(gold, name))]
        if key_of(value) and confirmed and key_of(value) not in map(key_of, confirmed):
            path = tuple(name.split("."))
            text = f"{show_path(path)} {value} differs from {confirmed[0]}"
            yield Reason("changed", f"{text}, which was confirmed for this sender", path)
