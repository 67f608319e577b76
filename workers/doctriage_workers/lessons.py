"""What extractors learn from gold, and their answers to that gold without having seen it."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, TypeVar

from msgspec.structs import replace

from doctriage_shared.chunks import first_within
from doctriage_shared.content import Content
from doctriage_shared.records import Example
from doctriage_shared.tasks.task import Task
from doctriage_trainer.folds import split
from doctriage_workers.extractors.extraction import run_extractor
from doctriage_workers.extractors.extractor import Extractor, Job, Solved

MOST_EFFORT = 4_000_000
"""A refit answers so much gold again: about 20 seconds of work for `layout`."""
FEWEST = 200

_KEPT_FOR_OTHERS = 1 / 3
_EFFORT_OF_A_DOCUMENT = 400
T = TypeVar("T", Example, Solved)


class Taught(NamedTuple):
    examples: list[Example]
    lessons: dict[str, bytes]


def teach(
    extractors: Sequence[Extractor],
    task: Task,
    examples: Sequence[Example],
    by: Literal["group", "random"] = "group",
    older: Sequence[Solved] = (),
    fewest_sampled: int = 0,
) -> Taught:
    """Lessons from all the gold, and the examples with each learner's answer redone out of fold.

    `older` gold answers only a part of the task, so it teaches but cannot judge, and so does the
    gold that there is no time to answer again. A document that a learner was trained on beforehand
    is left without its answer.
    """
    learners = [extractor for extractor in extractors if extractor.rung.learns]
    judges = _judges(examples, fewest_sampled) if learners else set(range(len(examples)))
    answered, lessons = dict(enumerate(examples)), {}

    def learn(extractor: Extractor, without: set[int]) -> bytes | None:
        solved = [
            Solved(example.content, example.gold)
            for index, example in enumerate(examples)
            if example.gold is not None and index not in without
        ]
        return extractor.learn(task, [*older, *solved]) if older or solved else None

    for extractor in learners:
        # First, so that an extractor that takes notes on its gold has them for every fold.
        if whole := learn(extractor, set()):
            lessons[extractor.rung.name] = whole
        for fold in map(set, split(examples, by)):
            blind = learn(extractor, fold) if fold & judges else None
            for index in sorted(fold & judges):
                answered[index] = _answered(answered[index], extractor, task, blind)
    return Taught([answered[index] for index in sorted(judges)], lessons)


def effort(content: Content) -> int:
    """About how long a learner takes over a document, in the time that it gives to a character."""
    return _EFFORT_OF_A_DOCUMENT + len(content.text)


def within_effort(documents: Sequence[T], most: int, fewest: int) -> Sequence[T]:
    """The first documents that take no more than the `most` effort, and at least the `fewest`."""
    return first_within(documents, lambda each: effort(each.content), most, fewest)


def _judges(examples: Sequence[Example], fewest_sampled: int) -> set[int]:
    """The indexes of the sample's last turns and of the newest other gold."""
    sample = sorted((e for e in examples if e.turn is not None), key=lambda e: -(e.turn or 0))
    others = [example for example in reversed(examples) if example.turn is None]
    reserved = min(_spent(others), int(_KEPT_FOR_OTHERS * MOST_EFFORT))
    sampled = within_effort(sample, MOST_EFFORT - reserved, max(FEWEST, fewest_sampled))
    kept = {e.id for e in (*sampled, *within_effort(others, MOST_EFFORT - _spent(sampled), FEWEST))}
    return {index for index, example in enumerate(examples) if example.id in kept}


def _spent(examples: Sequence[Example]) -> int:
    return sum(effort(example.content) for example in examples)


def _answered(example: Example, extractor: Extractor, task: Task, lessons: bytes | None) -> Example:
    name = extractor.rung.name
    extractions = {key: each for key, each in example.extractions.items() if key != name}
    if not extractor.has_seen(example.content):
        extractions[name] = run_extractor(extractor, Job(task, example.content, lessons=lessons))
    return replace(example, extractions=extractions)
