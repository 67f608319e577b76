"""What `layout` keeps of gold. Signs and words are kept as checksums, not as text."""

import math
from collections import defaultdict
from functools import cached_property, lru_cache

import msgspec
from msgspec import Struct

from doctriage_workers.extractors.layout.tables.lessons import TableLessons


class FieldLessons(Struct, frozen=True, omit_defaults=True):
    """What each sign adds to a candidate's score, and words that lead up to the value."""

    weights: dict[int, float] = {}
    cues: tuple[str, ...] = ()


class Spot(Struct, frozen=True, omit_defaults=True):
    """How one field went in one document.

    A candidate with these `signs` deserves `push` more, which is negative where the field should
    have stayed empty. `value` is the gold, if it is text, and `misread` what was read in its place
    when no candidate had it. `reading` is which of two readings of a date or number was right.
    """

    signs: tuple[int, ...] = ()
    push: float = 0.0
    value: str | None = None
    misread: str | None = None
    reading: int | None = None


class Memory(Struct, frozen=True, omit_defaults=True):
    """One gold document: the words of its letterhead and footer, and its sender's printed name."""

    sender: int
    words: tuple[int, ...]
    name: str | None
    spots: dict[str, Spot]


class Lessons(Struct, frozen=True, dict=True):
    """`memories` are newest first."""

    fields: dict[str, FieldLessons] = {}
    memories: tuple[Memory, ...] = ()
    tables: TableLessons | None = None

    @cached_property
    def by_word(self) -> dict[int, list[int]]:
        """The memories that have each word, by their place in `memories`."""
        places = defaultdict(list)
        for place, memory in enumerate(self.memories):
            for word in memory.words:
                places[word].append(place)
        return dict(places)

    @cached_property
    def rarities(self) -> dict[int, float]:
        count = len(self.memories)
        return {word: math.log(1 + count / len(places)) for word, places in self.by_word.items()}

    @cached_property
    def by_sender(self) -> dict[int, list[Memory]]:
        memories = defaultdict(list)
        for memory in self.memories:
            memories[memory.sender].append(memory)
        return dict(memories)


@lru_cache(maxsize=8)
def decode_lessons(encoded: bytes | None) -> Lessons:
    return msgspec.json.decode(encoded, type=Lessons) if encoded else Lessons()
