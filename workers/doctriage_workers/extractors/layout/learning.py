"""Lessons from gold: a ranker for each field, and memories of each sender."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from zlib import crc32

from doctriage_shared.tasks.record import RecordTask
from doctriage_shared.text import squash
from doctriage_workers.extractors.extractor import Solved
from doctriage_workers.extractors.layout.fields import wanted_fields
from doctriage_workers.extractors.layout.lessons import FieldLessons, Lessons, Memory, Spot
from doctriage_workers.extractors.layout.notes import Notes
from doctriage_workers.extractors.layout.ranker import fit_weights, rescored
from doctriage_workers.extractors.layout.sheet import HEAD
from doctriage_workers.extractors.layout.study import (
    FieldStudy,
    Study,
    gold_of,
    sender_field,
    study,
)
from doctriage_workers.extractors.layout.tables import learn_tables

MOST_DOCUMENTS = 1_500
MOST_OF_SENDER = 6
REMEMBERED_OF_SENDER = 3

_MOST_CUES = 20
_TELLING = 0.25
_LONGEST_VALUE = 300
_CONFIRMED = 2.0
_CORRECTED = 6.0

_studies: Notes[Study] = Notes(3 * MOST_DOCUMENTS)


def learn(task: RecordTask, solved: Sequence[Solved]) -> Lessons:
    chosen = _newest(task, solved)
    senders = [sender for sender, _ in chosen]
    cues = _cues(task, [each for _, each in chosen])
    studies = [_studied(task, each, cues) for _, each in chosen]
    # A sender's documents are much alike, so together they count for less than as many senders'.
    counts = Counter(senders)
    shares = [counts[sender] ** -0.5 for sender in senders]
    fields = {}
    for wanted in wanted_fields(task):
        name = wanted.field.name
        weights = fit_weights([each.fields[name] for each in studies], shares)
        fields[name] = FieldLessons(weights, cues.get(name, ()))
    remembered: Counter[int] = Counter()
    memories = []
    for sender, each in zip(senders, studies, strict=True):
        remembered[sender] += 1
        if remembered[sender] <= REMEMBERED_OF_SENDER and each.fields:
            spots = {name: _spot(own, fields[name].weights) for name, own in each.fields.items()}
            memories.append(Memory(sender, each.words, each.name, spots))
    return Lessons(fields, tuple(memories), learn_tables(task, solved))


def _newest(task: RecordTask, solved: Sequence[Solved]) -> list[tuple[int, Solved]]:
    """The documents to learn from, newest first, each with a checksum of its sender."""
    field = sender_field(task)
    counts: Counter[int] = Counter()
    chosen = []
    for each in reversed(solved):
        name = squash(str(gold_of(task, each, field) or "")) or each.content.text
        sender = crc32(name.encode(errors="replace"))
        counts[sender] += 1
        if counts[sender] <= MOST_OF_SENDER:
            chosen.append((sender, each))
        if len(chosen) == MOST_DOCUMENTS:
            break
    return chosen


def _studied(task: RecordTask, solved: Solved, cues: dict[str, tuple[str, ...]]) -> Study:
    text = solved.content.text
    lower = text.lower() if cues else ""
    printed = {name: tuple(cue for cue in own if cue in lower) for name, own in cues.items()}
    printed = {name: tuple(sorted(own)) for name, own in printed.items() if own}
    return _studies.on(task, solved, tuple(printed.items()), lambda: study(task, solved, printed))


def _cues(task: RecordTask, solved: list[Solved]) -> dict[str, tuple[str, ...]]:
    """For each field, words that lead up to its value on a fair share of their appearances."""
    led: dict[str, Counter[str]] = defaultdict(Counter)
    for each in solved:
        for name, own in _studied(task, each, {}).fields.items():
            led[name].update(sorted(own.cues))
    if not any(led.values()):
        return {}
    text = "\n".join(each.content.text[:HEAD] for each in solved).lower()
    cues = {}
    for name, counts in led.items():
        common = counts.most_common(3 * _MOST_CUES)
        cues[name] = tuple(cue for cue, n in common if n >= _TELLING * text.count(cue))[:_MOST_CUES]
    return cues


def _spot(own: FieldStudy, weights: dict[int, float]) -> Spot:
    scores = rescored(own, weights)
    best = max(range(len(scores)), key=scores.__getitem__, default=None)
    value = own.gold if isinstance(own.gold, str) and len(own.gold) <= _LONGEST_VALUE else None
    if own.right:
        right = max(own.right, key=scores.__getitem__)
        behind = max(*scores, 0.0) - scores[right]
        push = behind + (_CORRECTED if behind or 0 not in own.right else _CONFIRMED)
        return Spot(own.signs_at(right), round(push, 1), value, reading=own.reading)
    if best is None or (scores[best] <= 0 and own.gold is not None):
        return Spot(value=value, misread="")
    if own.gold is None:
        return Spot(own.signs_at(best), -round(max(scores[best], 0.0) + _CONFIRMED, 1))
    return Spot(value=value, misread=own.read[best] if own.read else None)
