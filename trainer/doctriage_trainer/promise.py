"""The promise: the loosest threshold at which the sample shows the error to be within the limit."""

from bisect import bisect_left
from collections import deque
from collections.abc import Callable, Sequence
from math import log
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.special import betainc, betaln

from doctriage_router.bursts import FAILING_LEAD
from doctriage_router.certificate import Certificate
from doctriage_shared.records import Policy

Floats: TypeAlias = NDArray[np.float64]

PRIOR_SHAPE = 0.5
"""Rates below the limit are weighted by rate ** (PRIOR_SHAPE - 1). Low rates get most weight,
since they are the only ones that a small sample can show."""
MARGIN = 1.2
PICKINESS = 4
"""Ville's inequality covers one fixed threshold, and every refit offers new ones. The luck that
this buys lies in picking a clean part of the sample, so a threshold that takes only a share of
what looks acceptable needs MARGIN / share ** PICKINESS times the evidence. Both figures come from
simulation: benchmarks/promise.py checks that they are enough."""
BURST, BURST_WINDOW = 5, 20
"""A trial is part of a burst when its sender has BURST of the BURST_WINDOW turns before it."""

MOST_REVIEWS = 100_000
_FORECAST_THRESHOLDS = 40


class Trial(NamedTuple):
    """One sampled document: its cross-fitted `(p_easy, wrong)` after each rung.

    At a threshold it is accepted at the first stage that reaches it. An answer that could never
    be accepted has a `p_easy` of 0.
    """

    stages: tuple[tuple[float, bool], ...]
    sender: str | None = None

    def accepted_at(self, certificate: Certificate) -> int | None:
        """The first stage that reaches its threshold, if any does."""
        for at, (p_easy, _) in enumerate(self.stages):
            threshold = certificate.threshold_at(last_stage=at == len(self.stages) - 1)
            if threshold is not None and p_easy >= threshold:
                return at
        return None


class Sweep(NamedTuple):
    """How many trials are `accepted`, and `wrong`, at each threshold from strict to loose."""

    thresholds: Floats
    accepted: Floats
    wrong: Floats

    def within(self, max_error: float) -> NDArray[np.bool_]:
        # The allowance keeps 29 wrong in 100 within 0.29, which floats would not.
        return self.wrong <= max_error * self.accepted + 1e-9

    def widest(self, max_error: float) -> float:
        """The most that any threshold accepts with its error within the limit."""
        return float(self.accepted[self.within(max_error)].max(initial=0))


def counted(finished: Sequence[bool]) -> int:
    """How many of the sample, in turn order, count: those before the first unfinished review.

    Reviewers put off bad documents, so whatever is finished beyond that point looks too good.
    """
    return next((turn for turn, done in enumerate(finished) if not done), len(finished))


def certify(trials: Sequence[Trial], policy: Policy) -> Certificate:
    """What the counted sample allows. It may be asked again after every review."""
    unheld = _unheld(trials)
    swept = sweep(unheld)
    if not swept.thresholds.size:
        missing = fewest_reviews(policy) - len(trials)
        return Certificate(None, len(trials), 0, 0, missing if missing > 0 else None)
    surplus = _surplus(swept.accepted, swept.wrong, swept.widest(policy.max_error), policy)
    passing = np.flatnonzero(surplus >= 0)
    at = int(passing[-1] if passing.size else surplus.argmax())
    threshold = float(swept.thresholds[at])
    return Certificate(
        threshold=threshold if passing.size else None,
        early_threshold=threshold if passing.size else None,
        sample=len(trials),
        accepted=int(swept.accepted[at]),
        wrong=int(swept.wrong[at]),
        reviews_needed=0 if passing.size else _reviews_needed(swept, len(trials), policy),
        covers_new_senders=bool(passing.size) and _holds_without_bursts(unheld, threshold, policy),
    )


def fewest_reviews(policy: Policy) -> int:
    """The size of the smallest sample that can pass: all of it accepted, and none wrong."""
    return _first_pass(lambda size: _surplus(size, 0.0, size, policy)) or MOST_REVIEWS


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


def _unheld(trials: Sequence[Trial]) -> list[Trial]:
    """Less the trials that their sender's record, as it stood by then, sends to review anyway."""
    leads: dict[str | None, int] = {}
    unheld = []
    for trial in trials:
        lead = leads.get(trial.sender, 0)
        if lead > FAILING_LEAD:
            unheld.append(trial)
        if trial.sender is not None and trial.stages:
            leads[trial.sender] = lead + (-1 if trial.stages[-1][1] else 1)
    return unheld


def _evidence(accepted: Floats | float, wrong: Floats | float, policy: Policy) -> Floats:
    """The log of the likelihood ratio, averaged over rates below the limit, times 1 - confidence.

    For a fixed threshold whose error is over the limit, the chance that this ever reaches 0 is at
    most 1 - confidence.
    """
    limit, right = policy.max_error, accepted - wrong
    a, b = wrong + PRIOR_SHAPE, right + 1
    with np.errstate(divide="ignore"):
        below = betaln(a, b) + np.log(betainc(a, b, limit))
    prior = log(PRIOR_SHAPE) - PRIOR_SHAPE * log(limit)
    at_limit = wrong * log(limit) + right * log(1 - limit)
    evidence: Floats = below + prior - at_limit + log(1 - policy.confidence)
    return evidence


def _surplus(
    accepted: Floats | float, wrong: Floats | float, widest: float, policy: Policy
) -> Floats:
    """The evidence left after paying for the choice of threshold. It passes from 0 up."""
    price = log(MARGIN) + PICKINESS * np.log(np.maximum(widest / accepted, 1))
    surplus: Floats = _evidence(accepted, wrong, policy) - price
    return surplus


def _reviews_needed(swept: Sweep, sample: int, policy: Policy) -> int | None:
    """When some threshold would pass, if reviews went on much as they have."""
    picked = np.linspace(0, swept.thresholds.size - 1, _FORECAST_THRESHOLDS).round().astype(int)
    accepted, wrong, widest = (
        swept.accepted[picked],
        swept.wrong[picked],
        swept.widest(policy.max_error),
    )
    # A short clean run is partly luck, so each rate is drawn towards a fifth of the limit.
    rates = (wrong + 0.2) / (accepted + 1 / policy.max_error)

    def surplus_after(reviews: int) -> Floats:
        growth = 1 + reviews / sample
        more_wrong = accepted * (growth - 1) * rates
        return _surplus(accepted * growth, wrong + more_wrong, widest * growth, policy)

    reviews = _first_pass(surplus_after)
    # Two digits, as more would pretend to a precision that the estimate lacks.
    return reviews and round(reviews, 2 - len(str(reviews)))


def _first_pass(surplus_after: Callable[[int], Floats]) -> int | None:
    """The fewest reviews after which any threshold passes."""
    reviews = bisect_left(range(MOST_REVIEWS), True, 1, key=lambda n: surplus_after(n).max() >= 0)
    return reviews if reviews < MOST_REVIEWS else None


def _holds_without_bursts(trials: Sequence[Trial], threshold: float, policy: Policy) -> bool:
    """Whether the bound holds once bursts are cut short. A burst speaks for its sender alone."""
    recent: deque[str | None] = deque(maxlen=BURST_WINDOW)
    wrongs = []
    for trial in trials:
        if trial.sender is None or recent.count(trial.sender) < BURST:
            wrongs += [wrong for p_easy, wrong in trial.stages if p_easy >= threshold][:1]
        recent.append(trial.sender)
    return bool(_evidence(len(wrongs), sum(wrongs), policy) >= 0)
