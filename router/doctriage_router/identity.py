"""Who a document is from, and its unique key."""

from typing import Any

from doctriage_shared.records import Data
from doctriage_shared.tasks.schema import member_of
from doctriage_shared.tasks.task import Task
from doctriage_shared.text import squash

_MAX_KEY = 200


def value_at(data: Data, name: str) -> Any:
    """The value of a field outside the tables."""
    value: Any = data
    for key in name.split("."):
        value = member_of(value, key)
    return value


def key_of(value: Any) -> str:
    """Equal for values that differ only in case, spacing and punctuation; "" for an empty one."""
    if isinstance(value, int | float):
        return f"{value + 0:.15g}"
    return "" if value is None else squash(str(value))[:_MAX_KEY]


def sender_of(task: Task, data: Data) -> str | None:
    return (key_of(value_at(data, task.spec.sender)) or None) if task.spec.sender else None


def unique_key(task: Task, data: Data) -> str | None:
    """None where the task has no key, or a part of it is empty."""
    parts = [key_of(value_at(data, name)) for name in task.spec.unique]
    return "/".join(parts) if parts and all(parts) else None
