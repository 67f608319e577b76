"""What extractors learn from gold, and their answers to that gold without having seen it."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from msgspec.structs import replace

from doctriage_shared.records import Example
from doctriage_shared.tasks.task import Task
from doctriage_trainer.folds import split
from doctriage_workers.extractors.extraction import run_extractor
from doctriage_workers.extractors.extractor import Extractor, Job, Solved


class Taught(NamedTuple):
    examples: list[Example]
    lessons: dict[str, bytes]


def teach(
    extractors: Sequence[Extractor],
    task: Task,
    examples: Sequence[Example],
    by: Literal["group", "random"] = "group",
    older: Sequence[Solved] = (),
) -> Taught:
    """Lessons from all the gold, and the examples with each learner's answer redone out of fold.

    `older` gold answers only a part of the task, so it teaches but cannot judge. A document that
    a learner was trained on beforehand is left without its answer.
    """
    taught = Taught(list(examples), {})

    def learn(extractor: Extractor, without: set[int]) -> bytes | None:
        solved = [
            Solved(example.content, example.gold)
            for index, example in enumerate(examples)
            if example.gold is not None and index not in without
        ]
        return extractor.learn(task, [*older, *solved]) if older or solved else None

    for extractor in (extractor for extractor in extractors if extractor.rung.learns):
        name = extractor.rung.name
        for fold in split(examples, by):
            lessons = learn(extractor, set(fold))
            for index in fold:
                example = taught.examples[index]
                extractions = {
                    key: each for key, each in example.extractions.items() if key != name
                }
                if not extractor.has_seen(example.content):
                    job = Job(task, example.content, lessons=lessons)
                    extractions[name] = run_extractor(extractor, job)
                taught.examples[index] = replace(example, extractions=extractions)
        if lessons := learn(extractor, set()):
            taught.lessons[name] = lessons
    return taught
