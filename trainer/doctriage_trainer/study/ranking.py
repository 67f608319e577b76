"""How well a policy's chances sort good answers from bad."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from doctriage_trainer.promise import Floats, Sweep, Trial, sweep
from doctriage_trainer.study.holdout import Judged
from doctriage_trainer.study.intervals import RESAMPLES, Estimate, proportion, resampled

CURVE_POINTS = 200
BIN_EDGES = (0.1, 0.3, 0.5, 0.7, 0.9, 0.97)


class Point(Struct, frozen=True):
    """The `share` accepted at a threshold, and the `error` among those."""

    threshold: float
    share: float
    error: float


class Bin(Struct, frozen=True):
    """Documents with similar chances: their mean chance, and the share that was Easy."""

    documents: int
    predicted: float
    observed: Estimate | None


class Ranking(NamedTuple):
    """The whole ladder's chance for each document, and 1 where its answer is wrong."""

    chances: Floats
    wrong: Floats

    @classmethod
    def of(cls, judged: Sequence[Judged]) -> "Ranking":
        return cls(
            np.array([each.prediction.p_easy for each in judged], dtype=np.float64),
            np.array([each.level != "easy" for each in judged], dtype=np.float64),
        )

    def swept(self) -> Sweep:
        pairs = zip(self.chances.tolist(), self.wrong.astype(bool).tolist(), strict=True)
        return sweep([Trial((pair,)) for pair in pairs])

    def best_threshold(self, max_error: float) -> float | None:
        """In hindsight, the loosest threshold whose error is within the limit."""
        swept = self.swept()
        within = swept.thresholds[swept.within(max_error)]
        return float(within[-1]) if within.size else None

    def share(self, max_error: float) -> Estimate:
        """What the best threshold accepts. Each resample chooses its own."""
        size, rng = self.chances.size, np.random.default_rng(0)
        thresholds, places = np.unique(-self.chances, return_inverse=True)

        def best(copies: Floats) -> float:
            copies = copies * (self.chances > 0)
            accepted = np.bincount(places, copies).cumsum(dtype=float)
            wrong = np.bincount(places, copies * self.wrong).cumsum(dtype=float)
            return Sweep(-thresholds, accepted, wrong).widest(max_error) / size

        draws = (np.bincount(rng.integers(size, size=size), None, size) for _ in range(RESAMPLES))
        return resampled(best(np.ones(size)), [best(draw.astype(float)) for draw in draws])

    def curve(self) -> list[Point]:
        swept = self.swept()
        size = swept.thresholds.size
        picked = np.linspace(0, size - 1, min(size, CURVE_POINTS)).round().astype(int)
        rows = np.column_stack(swept)[picked].tolist()
        return [Point(at, n / self.chances.size, wrong / n) for at, n, wrong in rows]

    def auroc(self) -> float | None:
        """The chance that a good answer ranks above a bad one. None unless there are both."""
        from sklearn.metrics import roc_auc_score

        return float(roc_auc_score(1 - self.wrong, self.chances)) if np.ptp(self.wrong) else None

    def brier(self) -> float:
        return float(np.mean((self.chances + self.wrong - 1) ** 2))

    def calibration(self) -> list[Bin]:
        places = np.digitize(self.chances, BIN_EDGES)
        bins = []
        for place in np.unique(places):
            chances, wrong = self.chances[places == place], self.wrong[places == place]
            easy = proportion(float(wrong.size - wrong.sum()), wrong.size)
            bins.append(Bin(wrong.size, float(chances.mean()), easy))
        return bins
