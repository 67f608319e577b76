"""Who a document is from, and its unique key."""

import re
from functools import lru_cache
from typing import Any
from zlib import crc32

from doctriage_shared.content import Content
from doctriage_shared.records import Data
from doctriage_shared.tasks.schema import Field, member_of
from doctriage_shared.tasks.task import Task
from doctriage_shared.text import squash

_MAX_KEY = 200
_HEADERS = 1_000
_FROM = re.compile(r"^From:[^\n@]*?([\w.+-]{1,64}@[\w.-]+)", re.MULTILINE)
_PARTIES = {"sender", "seller", "vendor", "supplier", "issuer", "merchant", "provider", "company"}
_PARTIES |= {"organisation", "organization", "bank", "carrier", "insurer", "employer", "author"}
_NO_NAMES = {"id", "no", "number", "code", "reference", "date", "time", "period", "currency"}
_NO_NAMES |= {"type", "status", "address", "phone", "email", "iban", "terms", "language"}


def value_at(data: Data, name: str) -> Any:
    """The value of a field outside the tables."""
    value: Any = data
    for key in name.split("."):
        value = member_of(value, key)
    return value


def key_of(value: Any) -> str:
    """Equal for values that differ only in case, spacing and punctuation; "" for an empty one."""
    if isinstance(value, str):
        return _text_key(value)
    if isinstance(value, int | float):
        return f"{value + 0.0:.15g}"
    return "" if value is None else _text_key(str(value))


@lru_cache(maxsize=2048)
def _text_key(text: str) -> str:
    """A long text keeps its start, and a checksum of the whole."""
    key = squash(text)
    return key if len(key) <= _MAX_KEY else f"{key[:_MAX_KEY]}{crc32(key.encode()):x}"


def sender_of(task: Task, content: Content, data: Data) -> str | None:
    """By the task's sender field, or else by the address in an email's From line."""
    name = _sender_field(task)
    if name is not None:
        return key_of(value_at(data, name)) or None
    found = _FROM.search(content.text, 0, _HEADERS)
    return found[1].casefold() if found else None


def unique_key(task: Task, data: Data) -> str | None:
    """None where the task has no key, or a part of it is empty."""
    parts = [key_of(value_at(data, name)) for name in task.spec.unique]
    return "/".join(parts) if parts and all(parts) else None


@lru_cache(maxsize=256)
def _sender_field(task: Task) -> str | None:
    """The declared one, or the first free text that the schema likens most to a party's name.

    It follows from the schema alone, since a sender's key must not change from refit to refit.
    """
    if task.spec.sender:
        return task.spec.sender
    texts = [
        field
        for field in task.fields.values()
        if field.kind == "string"
        and not (field.table or field.choices or field.format)
        and _NO_NAMES.isdisjoint(name_words(field.key))
    ]
    return max(texts, key=_likeness).name if texts else None


def _likeness(field: Field) -> tuple[bool, ...]:
    named, described = name_words(field.name), name_words(field.description)
    return not _PARTIES.isdisjoint(named), not _PARTIES.isdisjoint(described), "name" in named


def name_words(name: str) -> list[str]:
    """The words of a name in any of the usual spellings, such as `dueDate` or `due_date`."""
    return re.findall(r"[^\W\d_]{2,}", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())
