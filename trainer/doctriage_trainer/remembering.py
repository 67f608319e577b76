"""Lessons added up into the memory that the router reads."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain, islice
from typing import NamedTuple

from doctriage_router.evidence.memory import Memory, Precedent, Share

MAX_FACTS = 40_000

_CORRECTIONS_KEPT = 3


class Facts(NamedTuple):
    """Facts that went with a right value, and facts that went with a wrong one."""

    right: set[str]
    wrong: set[str]


class Lesson(NamedTuple):
    """What one document teaches.

    `events` count once for each document. `cues` count once for each sender, or a frequent
    sender's habits would pass for everyone's.
    """

    precedent: Precedent
    sender: str | None
    events: Facts
    cues: Facts
    corrections: dict[str, str]


def remember(lessons: Sequence[Lesson]) -> Memory:
    """The lessons, oldest first, added up. Beyond a limit the rarest and oldest facts go."""
    newest = lessons[::-1]
    corrections: dict[str, dict[str, str]] = {}
    for lesson in newest:
        for wrong, text in lesson.corrections.items():
            if len(made := corrections.setdefault(wrong, {})) < _CORRECTIONS_KEPT:
                made[lesson.precedent.id] = text
    return Memory(
        _count(newest, 0),
        _count(newest, 1),
        dict(islice(corrections.items(), MAX_FACTS // 10)),
        tuple(lesson.precedent for lesson in lessons),
    )


def shares(lessons: Sequence[Lesson]) -> dict[str, Share]:
    """By document, the counts that the memory would lack without it."""
    found = {}
    for group in _by_sender(lessons):
        tallies = [Counter(chain.from_iterable(e.cues[side] for e in group)) for side in (0, 1)]
        for lesson in group:
            right, wrong = (
                frozenset(events).union(cue for cue in cues if tally[cue] == 1)
                for events, cues, tally in zip(lesson.events, lesson.cues, tallies, strict=True)
            )
            found[lesson.precedent.id] = Share(lesson.precedent.id, right, wrong)
    return found


def _by_sender(lessons: Sequence[Lesson]) -> Iterable[list[Lesson]]:
    groups: dict[str | int, list[Lesson]] = defaultdict(list)
    for number, lesson in enumerate(lessons):
        groups[lesson.sender or number].append(lesson)
    return groups.values()


def _count(lessons: Sequence[Lesson], side: int) -> dict[str, int]:
    counts = Counter(chain.from_iterable(lesson.events[side] for lesson in lessons))
    for group in _by_sender(lessons):
        counts.update(set[str]().union(*(lesson.cues[side] for lesson in group)))
    return dict(counts if len(counts) <= MAX_FACTS else counts.most_common(MAX_FACTS))
