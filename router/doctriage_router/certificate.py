"""What the random sample lets a classifier promise."""

from bisect import bisect_left
from functools import lru_cache
from math import ceil, log

from msgspec import Struct

from doctriage_shared.records import Policy

PRIOR_SHAPE = 0.5
"""Rates below the limit are weighted by rate ** (PRIOR_SHAPE - 1). Low rates get most weight,
since they are the only ones that a small sample can show."""
MARGIN = 1.2
PICKINESS = 4
"""Ville's inequality covers one fixed threshold, and every refit offers new ones. The luck that
this buys lies in picking a clean part of the sample, so a threshold that takes only a share of
what looks acceptable needs MARGIN / share ** PICKINESS times the evidence. Both figures come from
simulation: benchmarks/promise.py checks that they are enough."""

_STEPS = 400


class Certificate(Struct, frozen=True):
    """Documents whose chance of being Easy reaches `threshold` may be accepted; none, without one.

    Of the `sample`, that threshold would have `accepted` some and been `wrong` about some. Without
    a threshold these describe the one nearest to passing. `reviews_needed` is an estimate: 0 with
    a threshold, and None when errors are so frequent that more reviews alone would not give one.
    A sample that came mostly in bursts from a few senders does not cover new senders.
    """

    threshold: float | None
    sample: int
    accepted: int
    wrong: int
    reviews_needed: int | None
    covers_new_senders: bool = True
    early_threshold: float | None = None

    def threshold_at(self, last_stage: bool) -> float | None:
        """To stop before the ladder's end takes `early_threshold`, which is never the lower."""
        return self.threshold if last_stage else self.early_threshold


@lru_cache
def fewest_reviews(policy: Policy) -> int:
    """The size of the smallest sample that can pass: all of it accepted, and none wrong.

    This case of the trainer's bound is integrated by hand, as `status` cannot wait for scipy.
    """
    limit, needed = policy.max_error, log(MARGIN / (1 - policy.confidence))
    rates = [limit * ((step + 0.5) / _STEPS) ** (1 / PRIOR_SHAPE) for step in range(_STEPS)]

    def passes(size: int) -> bool:
        likelihood = sum((1 - rate) ** size for rate in rates) / _STEPS
        return log(likelihood) - size * log(1 - limit) >= needed

    return bisect_left(range(ceil((2 * needed + 2) / limit)), True, key=passes)
