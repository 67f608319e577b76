"""The promise: the loosest threshold at which the sample shows the error to be within the limit."""

from bisect import bisect_left
from collections import deque
from collections.abc import Callable, Sequence
from functools import partial
from math import inf, log
from typing import NamedTuple, TypeAlias

import numpy as np
from msgspec import Struct
from msgspec.structs import replace
from numpy.typing import NDArray
from scipy.special import betainc, betaln

from doctriage_router.bursts import FAILING_LEAD
from doctriage_router.certificate import MARGIN, PICKINESS, PRIOR_SHAPE, Certificate, fewest_reviews
from doctriage_shared.records import Policy

Floats: TypeAlias = NDArray[np.float64]

BURST, BURST_WINDOW = 5, 20
"""A trial is part of a burst when its sender has BURST of the BURST_WINDOW turns before it."""

_FORECASTS = sorted({digits * 10**power for digits in range(1, 100) for power in range(4)})
"""Two digits, as more would pretend to a precision that the estimate lacks."""
_FORECAST_THRESHOLDS = 24
_ENOUGH_TO_GIVE_UP = 30


class Trial(Struct, frozen=True, gc=False):
    """One sampled document: its cross-fitted `(p_easy, wrong)` after each rung.

    The last stage is the whole ladder's. An answer that can never be accepted has a chance of 0.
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


def certify(trials: Sequence[Trial], policy: Policy, accepting: bool = False) -> Certificate:
    """What the counted sample allows. It may be asked again after every review.

    The whole ladder's answers are tried first, so that errors which a later rung would mend do
    not use up the limit. What they leave of it goes to stopping early.

    Only a start pays for its choice of threshold. Where this sample is `accepting` already, the
    plain bound is enough, or the noise of each refit would switch acceptance on and off.
    """
    unheld = _unheld(trials)
    swept = sweep([Trial(trial.stages[-1:]) for trial in unheld])
    if not swept.thresholds.size:
        return Certificate(None, len(trials), 0, 0, _without_forecast(len(trials), policy))
    widest = swept.widest(policy.max_error)
    test = (
        partial(_evidence, policy=policy)
        if accepting
        else partial(_surplus, widest=widest, policy=policy)
    )
    surplus = test(swept.accepted, swept.wrong)
    if surplus.max() < 0:
        at, needed = surplus.argmax(), _reviews_needed(swept, len(trials), policy)
        return Certificate(None, len(trials), int(swept.accepted[at]), int(swept.wrong[at]), needed)
    threshold, *refused = swept.thresholds[np.flatnonzero(surplus >= 0)[-1] :].tolist()
    early = _early_threshold(unheld, max(refused, default=0.0), test)
    # No whole answer's chance lies between the two, so the lower accepts the same trials.
    threshold = min(threshold, early or threshold)
    certificate = Certificate(threshold, len(trials), 0, 0, 0, early_threshold=early)
    return _counted_up(certificate, unheld, policy)


def sweep(trials: Sequence[Trial]) -> Sweep:
    """Every threshold that the trials tell apart, each taken at its first stage to reach it.

    Equal chances are accepted together.
    """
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

    at = bisect_left(_FORECASTS, True, key=lambda reviews: surplus_after(reviews).max() >= 0)
    return _FORECASTS[at] if at < len(_FORECASTS) else _without_forecast(sample, policy)


def _without_forecast(sample: int, policy: Policy) -> int | None:
    """Nothing in the sample counts towards a pass. A few bad reviews do not show that none will."""
    return fewest_reviews(policy) if sample < _ENOUGH_TO_GIVE_UP else None


def _early_threshold(
    trials: Sequence[Trial], refused: float, test: Callable[[Floats, Floats], Floats]
) -> float | None:
    """The loosest chance at which to stop early, testing from strict to loose until one fails.

    Whole answers are accepted above the chance that was `refused`, and so must early ones be.
    """
    if all(len(trial.stages) < 2 for trial in trials):
        return None
    settled = [
        Trial((*trial.stages[:-1], (inf if p_easy > refused else 0.0, wrong)))
        for trial in trials
        for p_easy, wrong in trial.stages[-1:]
    ]
    swept = sweep(settled)
    holds = test(swept.accepted, swept.wrong) >= 0
    held = np.logical_and.accumulate(holds) & (swept.thresholds > refused)
    loosest = float(swept.thresholds[held].min(initial=inf))
    return loosest if loosest < inf else None


def _counted_up(certificate: Certificate, trials: Sequence[Trial], policy: Policy) -> Certificate:
    """With what its thresholds accept, and whether the bound holds once bursts are cut short."""
    recent: deque[str | None] = deque(maxlen=BURST_WINDOW)
    wrongs, spread = [], []
    for trial in trials:
        if (at := trial.accepted_at(certificate)) is not None:
            wrongs.append(trial.stages[at][1])
            if trial.sender is None or recent.count(trial.sender) < BURST:
                spread.append(wrongs[-1])
        recent.append(trial.sender)
    covers = bool(_evidence(len(spread), sum(spread), policy) >= 0)
    return replace(certificate, accepted=len(wrongs), wrong=sum(wrongs), covers_new_senders=covers)
