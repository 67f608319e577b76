"""Lessons from gold: a ranker for each field, and memories of each sender."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from zlib import crc32

from doctriage_shared.content import Content
from doctriage_shared.tasks.record import RecordTask
from doctriage_shared.text import squash
from doctriage_workers.extractors.extractor import Solved
from doctriage_workers.extractors.layout.document import Document
from doctriage_workers.extractors.layout.lessons import FieldLessons, Lessons, Memory, Spot
from doctriage_workers.extractors.layout.notes import Notes
from doctriage_workers.extractors.layout.observation import printed_cues
from doctriage_workers.extractors.layout.ranker import fit_weights
from doctriage_workers.extractors.layout.senders import SPELT_FORMS
from doctriage_workers.extractors.layout.sheet import HEAD
from doctriage_workers.extractors.layout.signs import learned_score
from doctriage_workers.extractors.layout.study import (
    FieldStudy,
    Study,
    gold_of,
    sender_field,
    study,
)
from doctriage_workers.extractors.layout.tables import learn_tables
from doctriage_workers.extractors.layout.vocabulary import Wanted, wanted_fields
from doctriage_workers.lessons import within_effort

MOST_DOCUMENTS = 1_500
MOST_OF_SENDER = 6
REMEMBERED_OF_SENDER = 3
NEWEST_TABLES = 300

_FIELD_EFFORT = 2_500_000
_TABLE_EFFORT = 1_000_000
_FEWEST = 30
_MOST_CUES = 20
_TELLING = 0.25
_LONGEST_VALUE = 300
_CONFIRMED = 2.0
_CORRECTED = 6.0


def learn(task: RecordTask, solved: Sequence[Solved], notes: Notes) -> Lessons:
    notes.keep(task, solved)

    def opened(content: Content) -> Document:
        return Document(task, content, notes.on(task, content))

    chosen = _newest(task, solved)
    senders = [sender for sender, _ in chosen]
    studies = [study(opened(content), gold, ()) for _, (content, gold) in chosen]
    cues = _cues(studies, [each.content.text for _, each in chosen])
    for at, (_, (content, gold)) in enumerate(chosen):
        if printed := printed_cues(content.text, cues):
            studies[at] = study(opened(content), gold, printed)
    # A sender's documents are much alike, so together they count for less than as many senders'.
    counts = Counter(senders)
    shares = [counts[sender] ** -0.5 for sender in senders]
    wanted, fields = wanted_fields(task), {}
    for name in wanted:
        weights = fit_weights([each.fields[name] for each in studies], shares)
        fields[name] = FieldLessons(weights, cues.get(name, ()))
    remembered: Counter[int] = Counter()
    memories = []
    for sender, each in zip(senders, studies, strict=True):
        remembered[sender] += 1
        if remembered[sender] <= REMEMBERED_OF_SENDER and each.fields:
            spots = {
                name: _spot(wanted[name], each.fields[name], fields[name].weights)
                for name in wanted
            }
            memories.append(Memory(sender, each.words, each.name, spots))
    newest = within_effort(solved[: -NEWEST_TABLES - 1 : -1], _TABLE_EFFORT, _FEWEST)
    tables = learn_tables(task, ((opened(content), gold) for content, gold in reversed(newest)))
    return Lessons(fields, tuple(memories), tables)


def _newest(task: RecordTask, solved: Sequence[Solved]) -> list[tuple[int, Solved]]:
    """The documents to learn from, newest first, each with a checksum of its sender."""
    field = sender_field(task)
    counts: Counter[int] = Counter()
    chosen = []
    for each in reversed(solved):
        name = squash(str(gold_of(each.gold, field) or "")) or each.content.text
        sender = crc32(name.encode(errors="replace"))
        counts[sender] += 1
        if counts[sender] <= MOST_OF_SENDER:
            chosen.append((sender, each))
        if len(chosen) == MOST_DOCUMENTS:
            break
    return chosen[: len(within_effort([each for _, each in chosen], _FIELD_EFFORT, _FEWEST))]


def _cues(studies: list[Study], texts: list[str]) -> dict[str, tuple[str, ...]]:
    """For each field, words that lead up to its value on a fair share of their appearances."""
    led: dict[str, Counter[str]] = defaultdict(Counter)
    for each in studies:
        for name, own in each.fields.items():
            if own.cues:
                led[name].update(sorted(own.cues))
    if not led:
        return {}
    text = "\n".join(each[:HEAD] for each in texts).lower()
    cues = {}
    for name, counts in led.items():
        common = counts.most_common(3 * _MOST_CUES)
        cues[name] = tuple(cue for cue, n in common if n >= _TELLING * text.count(cue))[:_MOST_CUES]
    return cues


def _spot(wanted: Wanted, own: FieldStudy, weights: dict[int, float]) -> Spot:
    pairs = zip(own.sightings, own.scores, strict=True)
    scores = [score + learned_score(each.signs, weights) for each, score in pairs]
    best = max(range(len(scores)), key=scores.__getitem__, default=None)
    value = own.gold if isinstance(own.gold, str) and len(own.gold) <= _LONGEST_VALUE else None
    if own.right:
        right = max(own.right, key=scores.__getitem__)
        behind = max(*scores, 0.0) - scores[right]
        push = behind + (_CORRECTED if behind or 0 not in own.right else _CONFIRMED)
        return Spot(tuple(own.sightings[right].signs), round(push, 1), value, reading=own.reading)
    if best is None or (scores[best] <= 0 and own.gold is not None):
        return Spot(value=value, misread="")
    if own.gold is None:
        return Spot(
            tuple(own.sightings[best].signs), -round(max(scores[best], 0.0) + _CONFIRMED, 1)
        )
    read = squash(str(own.sightings[best].value))
    return Spot(value=value, misread=read if wanted.form in SPELT_FORMS else None)
