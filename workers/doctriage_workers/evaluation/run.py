"""From a corpus folder to the study's figures and a prediction for every gold id."""

import random
from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from doctriage_shared.corpus import Corpus
from doctriage_shared.errors import Unreadable, UsageError
from doctriage_shared.meter import Meter, no_meter
from doctriage_shared.records import Data, Example, Extraction, Policy
from doctriage_shared.settings import Settings
from doctriage_shared.tasks.load import make_task
from doctriage_shared.tasks.spec import Thresholds
from doctriage_shared.tasks.task import Task
from doctriage_trainer.study.feature_sets import FeatureSet
from doctriage_trainer.study.options import Options
from doctriage_trainer.study.study import Study, run_study
from doctriage_workers.evaluation import features
from doctriage_workers.evaluation.asking import Asker
from doctriage_workers.evaluation.reading import Document, read_corpus
from doctriage_workers.extractors.extraction import run_extractor
from doctriage_workers.extractors.extractor import Extractor, Job
from doctriage_workers.extractors.registry import make_extractor
from doctriage_workers.lessons import teach
from doctriage_workers.readers.pool import ReaderPool

_UNANSWERED = ("no_answer", "failed")


class Request(Struct, frozen=True):
    """`easy` and `hard` replace the task's thresholds.

    `features` is a file of the user's own features, and `labeller` an extractor to label them.
    """

    extractors: tuple[str, ...] = ("layout",)
    policy: Policy = Policy()
    options: Options = Options()
    easy: float | None = None
    hard: float | None = None
    features: Path | None = None
    labeller: str | None = None
    max_spend: float | None = None


class Predicted(Struct, frozen=True):
    """The whole ladder's answer, out of fold, and its chance of being Easy."""

    id: str
    p_easy: float
    data: Data


class Evaluation(NamedTuple):
    study: Study
    predictions: list[Predicted]


def evaluate(
    folder: Path, request: Request, settings: Settings, meter: Meter = no_meter
) -> Evaluation:
    """Documents that cannot be read are listed in the study, and predicted empty."""
    if not (0 < request.policy.max_error < 1 and 0 < request.policy.confidence < 1):
        raise UsageError(
            "the error limit and the confidence must lie between 0 and 1, as 0.05 does"
        )
    corpus = Corpus(folder)
    task = _with_thresholds(corpus.task, request)
    ladder = _make_ladder(request.extractors, task, settings)
    labeller = _make_labeller(request.labeller, settings) if request.labeller else None
    if not corpus.gold:
        raise UsageError(f"{folder} has no gold to evaluate against: add a gold.jsonl")
    with closing(ReaderPool(settings.read_seconds)) as pool:
        documents, unreadable = read_corpus(corpus, pool, meter)
        if not documents:
            id, cause = next(iter(unreadable.items()))
            raise Unreadable(f"no document of {folder} can be read. {id}: {cause}")
        documents, known = _unseen(documents, ladder)
        asker = Asker(settings, pool, documents, meter, request.max_spend)
        more_features = _more_features(request.features, labeller, documents, asker)
        answers = [asker.ask_all(each, task) for each in ladder if not each.rung.learns]
    examples, flawed = _examples(corpus, documents, answers, request.options.seed)
    study, predictions = run_study(
        task,
        [extractor.rung for extractor in ladder],
        request.policy,
        examples,
        request.options,
        more_features=more_features,
        rebuild=partial(_rebuild, ladder, task),
        meter=meter,
    )
    notes = [*study.notes, *known, *_flawed_gold_note(flawed), *_unanswered_notes(answers)]
    study = replace(study, unreadable=unreadable, notes=notes)
    made = {id: Predicted(id, each.p_easy, each.data) for id, each in predictions.items()}
    return Evaluation(study, [made.get(id, Predicted(id, 0.0, task.empty())) for id in corpus.gold])


def _unseen(documents: list[Document], ladder: list[Extractor]) -> tuple[list[Document], list[str]]:
    """The documents that no extractor was trained on, and a note on the others."""
    unseen = [d for d in documents if not any(each.has_seen(d.content) for each in ladder)]
    if not unseen:
        raise UsageError("the tagger was trained on all of these documents: evaluate it on others")
    note = (
        f"{len(documents) - len(unseen):,} documents are left out: the tagger was trained on them."
    )
    return unseen, [note] * (len(unseen) < len(documents))


def _with_thresholds(task: Task, request: Request) -> Task:
    given = task.spec.thresholds
    easy = given.easy if request.easy is None else request.easy
    hard = given.hard if request.hard is None else request.hard
    if not 0 <= hard <= easy <= 1:
        raise UsageError(
            f"the thresholds need 0 <= hard <= easy <= 1, but are {hard:g} and {easy:g}"
        )
    return make_task(replace(task.spec, thresholds=Thresholds(easy, hard)))


def _make_ladder(names: Sequence[str], task: Task, settings: Settings) -> list[Extractor]:
    ladder = [make_extractor(name, settings) for name in names]
    if len({extractor.rung.name for extractor in ladder}) < len(ladder):
        raise UsageError("an extractor is named twice: give each --extractor once")
    for extractor in ladder:
        extractor.check(task)
    return ladder


def _make_labeller(name: str, settings: Settings) -> Extractor:
    [labeller] = _make_ladder([name], features.labelling_task(), settings)
    if labeller.rung.learns:
        raise UsageError(f"{name} cannot label features: name a model, such as openai:MODEL")
    return labeller


def _more_features(
    path: Path | None, labeller: Extractor | None, documents: Sequence[Document], asker: Asker
) -> dict[str, FeatureSet]:
    sets = {"supplied": features.supplied_features(path, documents)} if path else {}
    if labeller:
        answers = asker.ask_all(labeller, features.labelling_task())
        sets["LLM-labelled"] = features.labelled_features(documents, answers)
    return sets


def _examples(
    corpus: Corpus, documents: Sequence[Document], answers: list[list[Extraction]], seed: int
) -> tuple[list[Example], list[str]]:
    """The corpus as a sample in random order, and what is wrong with any of its gold."""
    turns = random.Random(seed).sample(range(len(documents)), len(documents))
    examples, flawed = [], []
    for at, (id, _, content, labelled) in enumerate(documents):
        gold = corpus.task.typed(corpus.gold[id].data, content)
        faults = [problem.text for problem in gold.problems]
        if not corpus.task.may_be_empty and gold.data == corpus.task.empty():
            faults.append("it fills none of the task's fields")
        flawed += [f"{id}: {fault}" for fault in faults[:1]]
        extractions = {each[at].extractor: each[at] for each in answers}
        group = corpus.gold[id].group
        examples.append(Example(id, content, labelled, extractions, gold.data, group, turns[at]))
    return examples, flawed


def _flawed_gold_note(flawed: Sequence[str]) -> list[str]:
    return [
        f"The gold does not fit the task for {len(flawed):,} of the documents, and is used as "
        f"written. For example, {first}."
        for first in flawed[:1]
    ]


def _unanswered_notes(answers: Sequence[Sequence[Extraction]]) -> Iterator[str]:
    """Ids that match no document, or a failing provider, would pass for a poor model."""
    for given in answers:
        causes = [p.text for each in given for p in each.problems if p.code in _UNANSWERED]
        if causes:
            yield (
                f"There is no answer for {len(causes):,} of the documents, which counts as wrong. "
                f"For example, {causes[0]}."
            )


def _rebuild(
    ladder: Sequence[Extractor],
    task: Task,
    training: Sequence[Example],
    held_out: Sequence[Example],
) -> tuple[Sequence[Example], Sequence[Example]]:
    taught = teach(ladder, task, training)
    learners = {each.rung.name: each for each in ladder if each.rung.learns}

    def answered(example: Example) -> Example:
        learned = {
            name: run_extractor(each, Job(task, example.content, lessons=taught.lessons.get(name)))
            for name, each in learners.items()
        }
        return replace(example, extractions=example.extractions | learned)

    return taught.examples, [answered(example) for example in held_out]
