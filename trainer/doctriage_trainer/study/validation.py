"""Cross-validation of both policies, for the whole ladder and for each rung alone."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from doctriage_shared.meter import Meter
from doctriage_shared.records import Example, Policy, Rung
from doctriage_trainer.folds import split
from doctriage_trainer.predict import Prediction
from doctriage_trainer.study.holdout import Examiner, Judged, distinct
from doctriage_trainer.study.options import Options

POLICIES = ("evidence", "paper")
SMALLEST_SAMPLE = 30


class Validation(NamedTuple):
    """`runs` has every example judged, for each policy and ladder. Figures use only `ids`."""

    ladder: tuple[Rung, ...]
    policy: Policy
    fold_count: int
    ids: list[str]
    runs: dict[tuple[str, tuple[Rung, ...]], dict[str, Judged]]

    @property
    def examples(self) -> list[Example]:
        """Those that the figures use, each with the answers it got when it was held out."""
        return [each.example for each in self.judged(self.policy.name, self.ladder)]

    def judged(self, policy: str, ladder: Sequence[Rung]) -> list[Judged]:
        run = [self.runs[policy, tuple(ladder)][id] for id in self.ids]
        if tuple(ladder) == self.ladder:
            return run
        return [each for each in run if ladder[0].name in each.example.extractions]

    def predictions(self, policy: str, ladder: Sequence[Rung]) -> dict[str, Prediction]:
        return {id: each.prediction for id, each in self.runs[policy, tuple(ladder)].items()}


def validate(
    examiner: Examiner,
    ladder: Sequence[Rung],
    policy: Policy,
    examples: Sequence[Example],
    options: Options,
    meter: Meter,
) -> Validation:
    ladders = [tuple(ladder), *((rung,) for rung in ladder)]
    runs: dict[tuple[str, tuple[Rung, ...]], dict[str, Judged]] = {
        (name, rungs): {} for name in POLICIES for rungs in ladders
    }
    if options.folds == "random":
        # The folds within each training part must be of the same kind as the outer ones.
        examples = [replace(example, group=None) for example in examples]
    parts = split(examples, options.folds, seed=options.seed)
    with meter("Cross-validating", len(parts) * len(runs)) as advance:
        for part in parts:
            held_out = set(part)
            # Without turns there is no certificate to work out, which no fold needs.
            rest = (replace(e, turn=None) for at, e in enumerate(examples) if at not in held_out)
            fold = examiner.fold(distinct(rest), [examples[at] for at in part])
            for (name, rungs), run in runs.items():
                _, judged = examiner.examine(rungs, replace(policy, name=name), fold)
                run |= {each.example.id: each for each in judged}
                advance()
    return Validation(tuple(ladder), policy, len(parts), _ids_to_judge(examples), runs)


def _ids_to_judge(examples: Sequence[Example]) -> list[str]:
    """The random sample in turn order, or everything if too little was sampled."""
    sample = sorted((e for e in examples if e.turn is not None), key=lambda e: e.turn or 0)
    is_enough = sum(e.gold is not None for e in sample) >= min(SMALLEST_SAMPLE, len(examples))
    return [example.id for example in distinct(sample if is_enough else examples)]
