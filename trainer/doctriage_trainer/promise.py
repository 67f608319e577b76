"""The promise: the loosest threshold at which the sample shows the error to be within the limit."""

from bisect import bisect_left
from collections.abc import Sequence
from math import log
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.special import betainc, betaln

from doctriage_router.certificate import Certificate
from doctriage_shared.records import Policy

Floats: TypeAlias = NDArray[np.float64]

PRIOR_SHAPE = 0.5
"""Rates below the limit are weighted by rate ** (PRIOR_SHAPE - 1). Low rates get most weight,
since they are the only ones that a small sample can show."""
MARGIN = 2.0
"""Ville's inequality covers one threshold over time, or all thresholds at one time. This factor
pays for trying all thresholds at every refit; benchmarks/promise.py checks that it is enough."""

MOST_REVIEWS = 100_000
_FORECAST_THRESHOLDS = 40


class Trial(NamedTuple):
    """One sampled document: its cross-fitted `(p_easy, wrong)` after each rung.

    At a threshold it is accepted at the first stage that reaches it. An answer that could never
    be accepted has a `p_easy` of 0.
    """

    stages: tuple[tuple[float, bool], ...]
    sender: str | None = None


class Sweep(NamedTuple):
    """How many trials are `accepted`, and `wrong`, at each threshold from strict to loose."""

    thresholds: Floats
    accepted: Floats
    wrong: Floats


def counted(finished: Sequence[bool]) -> int:
    """How many of the sample, in turn order, count: those before the first unfinished review.

    Reviewers put off bad documents, so whatever is finished beyond that point looks too good.
    """
    return next((turn for turn, done in enumerate(finished) if not done), len(finished))


def certify(trials: Sequence[Trial], policy: Policy) -> Certificate:
    """What the counted sample allows. It may be asked again after every review."""
    swept = sweep(trials)
    if not swept.thresholds.size:
        missing = fewest_reviews(policy) - len(trials)
        return Certificate(None, len(trials), 0, 0, missing if missing > 0 else None)
    surplus = _surplus(swept.accepted, swept.wrong, policy)
    passing = np.flatnonzero(surplus >= 0)
    at = int(passing[-1] if passing.size else surplus.argmax())
    threshold = float(swept.thresholds[at])
    return Certificate(
        threshold=threshold if passing.size else None,
        sample=len(trials),
        accepted=int(swept.accepted[at]),
        wrong=int(swept.wrong[at]),
        reviews_needed=0 if passing.size else _reviews_needed(swept, len(trials), policy),
        senders=_count_senders(trials, threshold),
    )


def fewest_reviews(policy: Policy) -> int:
    """The size of the smallest sample that can pass: all of it accepted, and none wrong."""
    return _first_pass(np.zeros(1), np.zeros(1), np.ones(1), np.zeros(1), policy) or MOST_REVIEWS


def sweep(trials: Sequence[Trial]) -> Sweep:
    """Every threshold that the trials tell apart. Equal chances are accepted together."""
    changes: list[tuple[float, int, int]] = []
    for trial in trials:
        # Loosening the threshold first admits a trial at its best stage, and then moves it to
        # earlier stages, whose answers may differ.
        best, was_wrong = 0.0, False
        for p_easy, wrong in trial.stages:
            if p_easy > best:
                if best:
                    changes.append((best, 0, was_wrong - wrong))
                best, was_wrong = p_easy, bool(wrong)
        if best:
            changes.append((best, 1, was_wrong))
    table = np.array(changes, dtype=np.float64).reshape(-1, 3)
    negated, places = np.unique(-table[:, 0], return_inverse=True)
    accepted, wrongs = (np.bincount(places, table[:, at]).cumsum(dtype=float) for at in (1, 2))
    return Sweep(-negated, accepted, wrongs)


def _surplus(accepted: Floats, wrong: Floats, policy: Policy) -> Floats:
    """The log of the likelihood ratio, averaged over rates below the limit, less what it needs."""
    limit, right = policy.max_error, accepted - wrong
    a, b = wrong + PRIOR_SHAPE, right + 1
    with np.errstate(divide="ignore"):
        below = betaln(a, b) + np.log(betainc(a, b, limit))
    prior = log(PRIOR_SHAPE) - PRIOR_SHAPE * log(limit)
    at_limit = wrong * log(limit) + right * log(1 - limit)
    surplus: Floats = below + prior - at_limit - log(MARGIN / (1 - policy.confidence))
    return surplus


def _reviews_needed(swept: Sweep, sample: int, policy: Policy) -> int | None:
    """When some threshold would pass, if reviews went on much as they have."""
    last = swept.thresholds.size - 1
    picked = np.unique(np.linspace(0, last, _FORECAST_THRESHOLDS).round().astype(int))
    accepted, wrong = swept.accepted[picked], swept.wrong[picked]
    # A short clean run is partly luck, so each rate is drawn towards a fifth of the limit.
    rates = (wrong + 0.2) / (accepted + 1 / policy.max_error)
    return _first_pass(accepted, wrong, accepted / sample, rates, policy)


def _first_pass(
    accepted: Floats, wrong: Floats, shares: Floats, rates: Floats, policy: Policy
) -> int | None:
    """The fewest further reviews, found by bisection, after which any of these courses passes."""

    def passes(reviews: int) -> bool:
        more = reviews * shares
        return bool(_surplus(accepted + more, wrong + more * rates, policy).max() >= 0)

    reviews = bisect_left(range(MOST_REVIEWS), True, 1, key=passes)
    return reviews if reviews < MOST_REVIEWS else None


def _count_senders(trials: Sequence[Trial], threshold: float) -> int:
    """Distinct senders among the accepted. Each document of unknown origin counts as one."""
    senders = [
        trial.sender for trial in trials if trial.stages and max(trial.stages)[0] >= threshold
    ]
    return len(set(senders) - {None}) + senders.count(None)
