"""Figures with 95% confidence intervals."""

from collections.abc import Sequence
from math import atanh, sqrt, tanh

import numpy as np
from msgspec import Struct

from doctriage_trainer.promise import Floats

RESAMPLES = 500
_Z = 1.959964


class Estimate(Struct, frozen=True):
    value: float
    low: float
    high: float


def proportion(count: float, total: float) -> Estimate | None:
    """Wilson's interval. There is no proportion of nothing."""
    if not total:
        return None
    value, spread = count / total, _Z**2 / total
    centre = (value + spread / 2) / (1 + spread)
    half = sqrt(value * (1 - value) * spread + spread**2 / 4) / (1 + spread)
    return Estimate(value, max(min(centre - half, value), 0.0), min(max(centre + half, value), 1.0))


def resampled(value: float, resamples: Sequence[float] | Floats) -> Estimate:
    """The percentile interval of a bootstrap."""
    low, high = np.percentile(resamples, [2.5, 97.5]).tolist()
    return Estimate(value, min(low, value), max(high, value))


def mean_of(values: Floats) -> Estimate:
    rng = np.random.default_rng(0)
    means = [float(rng.choice(values, values.size).mean()) for _ in range(RESAMPLES)]
    return resampled(float(values.mean()), means)


def correlation(first: Floats, second: Floats) -> Estimate | None:
    """Pearson's r with Fisher's interval: point-biserial if one side is binary, phi if both are.

    None if either side never varies.
    """
    if not first.size or np.ptp(first) == 0 or np.ptp(second) == 0:
        return None
    r = float(np.corrcoef(first, second)[0, 1])
    if first.size <= 3:
        return Estimate(r, -1.0, 1.0)
    centre, half = atanh(r * (1 - 1e-12)), _Z / sqrt(first.size - 3)
    return Estimate(r, tanh(centre - half), tanh(centre + half))
