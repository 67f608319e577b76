"""The words of each language, kept in `languages/`."""

from functools import cache
from importlib.resources import files

import msgspec
from msgspec import Struct


class Kind(Struct, frozen=True):
    """A type of document, the fictional companies that send it, and what they bill."""

    title: str
    companies: tuple[str, ...]
    items: tuple[str, ...]


class Wording(Struct, frozen=True, forbid_unknown_fields=True):
    """`dates` are Babel patterns. A sender takes one of each entry in `labels`."""

    decimal: str
    grouping: str
    currency: str
    tax_rate: int
    dates: tuple[str, ...]
    streets: tuple[str, ...]
    customer: str
    customers: tuple[str, ...]
    sentence: str
    for_all: str
    plus_tax: str
    flat_rate: str
    closing: str
    details: tuple[str, ...]
    categories: tuple[str, ...]
    labels: dict[str, tuple[str, ...]]
    abbreviations: dict[str, str]
    kinds: dict[str, Kind]

    def money(self, cents: int) -> str:
        whole = f"{cents // 100:,}".replace(",", self.grouping)
        return f"{whole}{self.decimal}{cents % 100:02}"


@cache
def languages() -> dict[str, Wording]:
    entries = sorted((files(__package__) / "languages").iterdir(), key=lambda entry: entry.name)
    return {
        entry.name.removesuffix(".toml"): msgspec.toml.decode(entry.read_bytes(), type=Wording)
        for entry in entries
        if entry.name.endswith(".toml")
    }
