"""Automation against the number of reviews: cold starts, stopped early and put to the test."""

import random
from collections.abc import Sequence

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from doctriage_shared.meter import Meter
from doctriage_shared.records import Example, Policy, Rung
from doctriage_trainer.study.holdout import Examiner, Fold
from doctriage_trainer.study.plans import by_certificate
from doctriage_trainer.study.ranking import Ranking

STEPS = 5
COLD_STARTS = 3
FEWEST_REVIEWS, MOST_REVIEWS = 20, 2000
MOST_TESTED = 200


class Milestone(Struct, frozen=True):
    """After so many random `reviews`, the shares of other documents that could skip review.

    `promised` is at the certified threshold, and `possible` at the best one in hindsight.
    """

    reviews: int
    promised: float
    possible: float


def learning_curve(
    examiner: Examiner,
    ladder: Sequence[Rung],
    policy: Policy,
    examples: Sequence[Example],
    seed: int,
    meter: Meter,
) -> list[Milestone]:
    """The mean of a few cold starts under `evidence`, each with the documents in another order."""
    policy, rng = replace(policy, name="evidence"), random.Random(seed)
    # An extractor that learns is taught again at every stop, which takes most of the time.
    starts = 1 if any(rung.learns for rung in ladder) else COLD_STARTS
    streams = [rng.sample(examples, len(examples)) for _ in range(starts)]
    stops = _review_counts(len(examples))
    milestones = []
    with meter("Trying cold starts", len(stops) * len(streams)) as advance:
        for reviews in stops:
            shares = []
            for stream in streams:
                sample = [replace(e, turn=at, group=None) for at, e in enumerate(stream[:reviews])]
                fold = examiner.fold(sample, stream[reviews:][-MOST_TESTED:])
                shares.append(_shares(examiner, ladder, policy, fold))
                advance()
            milestones.append(Milestone(reviews, *np.mean(shares, axis=0).tolist()))
    return milestones


def _review_counts(documents: int) -> list[int]:
    """Where to stop, always leaving a fifth of the documents to test on."""
    most = min(documents * 4 // 5, MOST_REVIEWS)
    if most < 2 * FEWEST_REVIEWS:
        return []
    return [round(step**2) for step in np.linspace(FEWEST_REVIEWS**0.5, most**0.5, STEPS).tolist()]


def _shares(
    examiner: Examiner, ladder: Sequence[Rung], policy: Policy, fold: Fold
) -> tuple[float, float]:
    model, judged = examiner.examine(ladder, policy, fold)
    routes = (by_certificate(each, ladder, model.certificate) for each in judged)
    promised = sum(route.treated == "easy" for route in routes)
    possible = Ranking.of(judged).swept().widest(policy.max_error)
    return promised / len(judged), possible / len(judged)
