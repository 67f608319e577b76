"""The whole study, over plain examples: a corpus, or the gold of a live task."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from msgspec import Struct, field
from msgspec.structs import replace

from doctriage_shared.errors import UsageError
from doctriage_shared.meter import Meter, no_meter
from doctriage_shared.records import Example, Policy, Rung
from doctriage_shared.tasks.spec import Thresholds
from doctriage_shared.tasks.task import Task
from doctriage_trainer.predict import Prediction
from doctriage_trainer.study import extractors
from doctriage_trainer.study.extractors import Answers, ExtractorStudy
from doctriage_trainer.study.feature_sets import (
    BINARY,
    GRADED,
    CorpusCheck,
    FeatureSet,
    FeatureTable,
    built_in,
    check_corpus,
)
from doctriage_trainer.study.holdout import Examiner, Rebuild, keep_answers
from doctriage_trainer.study.learning import Milestone, learning_curve
from doctriage_trainer.study.mistakes import Mistakes, find_mistakes
from doctriage_trainer.study.options import Losses, Options, simple_losses
from doctriage_trainer.study.plans import Prices
from doctriage_trainer.study.routing import Routing, study_routing
from doctriage_trainer.study.validation import POLICIES, Validation, validate

FEW_DOCUMENTS = 100


class Study(Struct, frozen=True, kw_only=True):
    """Every figure is out of fold, over the `judged` ones of the `documents` that were read.

    `policies` are for the whole ladder, and `corpus` is by set of features.
    """

    task: str
    description: str
    policy: Policy
    thresholds: Thresholds
    classes: Literal["strict", "record-f1"]
    folds: Literal["group", "random"]
    fold_count: int
    losses: Losses
    losses_assumed: bool
    documents: int
    judged: int
    unreadable: dict[str, str] = field(default_factory=dict)
    notes: list[str]
    policies: dict[str, Routing]
    extractors: list[ExtractorStudy]
    learning: list[Milestone]
    mistakes: Mistakes
    corpus: dict[str, CorpusCheck]


class Results(NamedTuple):
    """The figures, and the chosen policy's prediction for each example by its id."""

    study: Study
    predictions: dict[str, Prediction]


def run_study(
    task: Task,
    ladder: Sequence[Rung],
    policy: Policy,
    examples: Sequence[Example],
    options: Options = Options(),  # noqa: B008
    *,
    more_features: Mapping[str, FeatureSet] | None = None,
    rebuild: Rebuild = keep_answers,
    meter: Meter = no_meter,
) -> Results:
    """Examples come oldest first. Where enough have a turn, the figures are for those alone."""
    examiner = Examiner(task, rebuild)
    validation = validate(examiner, ladder, policy, examples, options, meter)
    judged = validation.examples
    answers = [each for rung in ladder if (each := Answers(task, rung, judged)).scores]
    if not answers:
        raise UsageError("no answer has gold to be judged by yet: review or import some documents")
    prices = _prices(answers, options)
    feature_sets = built_in(judged) | dict(more_features or {})
    with meter("Comparing extractors", len(answers)) as advance:
        compared = []
        for each in answers:
            compared.append(_compare(each, validation, feature_sets, prices, options))
            advance()
    study = Study(
        task=task.name,
        description=task.spec.description,
        policy=policy,
        thresholds=task.spec.thresholds,
        classes=options.classes,
        folds=options.folds if any(example.group for example in examples) else "random",
        fold_count=validation.fold_count,
        losses=prices.losses,
        losses_assumed=options.losses is None,
        documents=len(examples),
        judged=len(judged),
        notes=_notes(validation, examples),
        policies={name: _routing(validation, name, ladder, prices) for name in POLICIES},
        extractors=compared,
        learning=learning_curve(examiner, ladder, policy, judged, options.seed, meter),
        mistakes=find_mistakes(task, validation.judged(policy.name, ladder)),
        corpus=_check_corpus(feature_sets, judged),
    )
    return Results(study, validation.predictions(policy.name, ladder))


def _prices(answers: Sequence[Answers], options: Options) -> Prices:
    costs = {each.rung.name: each.usage().cost or 0.0 for each in answers}
    prices = Prices(options.losses or simple_losses(), costs)
    all_reviewed, none_reviewed = answers[0].references(prices)
    return prices._replace(references=(all_reviewed.cost.total, none_reviewed.cost.total))


def _routing(validation: Validation, name: str, ladder: Sequence[Rung], prices: Prices) -> Routing:
    policy = replace(validation.policy, name=name)
    return study_routing(validation.judged(name, ladder), ladder, policy, prices)


def _compare(
    answers: Answers,
    validation: Validation,
    feature_sets: Mapping[str, FeatureSet],
    prices: Prices,
    options: Options,
) -> ExtractorStudy:
    rung, ladder = answers.rung, validation.ladder
    with_ladder = validation.judged("evidence", ladder)
    calls = {
        "evidence": extractors.calls_with_ladder(with_ladder, ladder.index(rung)),
        "paper": extractors.calls_at_first_look(validation.judged("paper", [rung])),
    }
    alone = {name: _routing(validation, name, [rung], prices) for name in POLICIES}
    return extractors.study_extractor(answers, alone, calls, feature_sets, prices, options)


def _check_corpus(
    feature_sets: Mapping[str, FeatureSet], examples: Sequence[Example]
) -> dict[str, CorpusCheck]:
    tables = {name: FeatureTable.of(each, examples) for name, each in feature_sets.items()}
    reference = tables[BINARY]
    return {
        name: check_corpus(table, None if table is reference else reference)
        for name, table in tables.items()
        if name != GRADED
    }


def _notes(validation: Validation, examples: Sequence[Example]) -> list[str]:
    judged = validation.examples
    repeats = len(examples) - len({example.content.text for example in examples})
    set_aside = sum(example.gold is None for example in judged)
    notes = {
        f"A text given twice is counted once. Repeats left out: {repeats:,}.": repeats,
        "A skipped or rejected document counts as wrong for routing, and is left out of the "
        f"extractors' figures. Such documents: {set_aside:,}.": set_aside,
        f"With under {FEW_DOCUMENTS} documents the figures are rough: mind their ranges.": (
            len(judged) < FEW_DOCUMENTS
        ),
        "Too few of these documents were drawn at random. Reviewed documents are mostly the "
        "doubtful ones, so the task as a whole may do better than these figures.": any(
            example.turn is None for example in judged
        ),
        "The documents form a single group, so none could be held out from the rest and nothing "
        "was learned. Use random folds.": validation.fold_count == 1 and len(judged) > 1,
    }
    return [note for note, applies in notes.items() if applies]
