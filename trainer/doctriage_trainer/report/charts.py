"""The geometry of the line charts. The templates draw them."""

from collections.abc import Callable, Sequence
from math import ceil, floor, log10
from typing import NamedTuple

from doctriage_trainer.report.wording import percent
from doctriage_trainer.study.study import Study

WIDTH, HEIGHT = 520, 320
LEFT, RIGHT, TOP, BOTTOM = 58, 500, 12, 270


class Axis(NamedTuple):
    """From 0 to `end`, drawn from pixel `first` to pixel `last`."""

    title: str
    end: float
    step: float
    first: float
    last: float
    label: Callable[[float], str]

    def at(self, value: float) -> float:
        return round(self.first + (self.last - self.first) * value / self.end, 1)

    @property
    def ticks(self) -> list[tuple[float, str]]:
        values = (self.step * count for count in range(round(self.end / self.step) + 1))
        return [(self.at(value), self.label(value)) for value in values]


class Series(NamedTuple):
    """`style` is a class of the style sheet. Each of `ranges` is `(x, low, high)`."""

    name: str
    style: str
    points: Sequence[tuple[float, float]]
    dots: bool = False
    ranges: Sequence[tuple[float, float, float]] = ()


class Chart(NamedTuple):
    title: str
    x: Axis
    y: Axis
    series: list[Series]
    width: int = WIDTH
    height: int = HEIGHT

    def path(self, series: Series) -> str:
        return " ".join(f"{self.x.at(x)},{self.y.at(y)}" for x, y in series.points)


def share_against_error(study: Study) -> Chart:
    limit = study.policy.max_error
    series = [
        Series(f"{name} policy", name, [(point.share, point.error) for point in routing.curve])
        for name, routing in reversed(study.policies.items())
    ]
    # The first few documents swing the error widely, and must not set the scale.
    errors = [error for each in series for share, error in each.points if share >= 0.1]
    series.append(Series(f"limit of {percent(limit)}", "guide", [(0, limit), (1, limit)]))
    plan = study.policies[study.policy.name].plan
    if plan.accepted and plan.error:
        spot = [(plan.accepted.value, plan.error.value)]
        series.append(Series("", study.policy.name, spot, dots=True))
    top = min(max(2 * limit, *errors, 0), 1.0)
    x, y = _across("Documents accepted unseen", 1), _up("Wrong among them", top)
    return Chart("Share accepted against error", x, y, series)


def calibration(study: Study) -> Chart:
    series = [Series("perfect", "guide", [(0, 0), (1, 1)])]
    for name, routing in reversed(study.policies.items()):
        bins = [(each.predicted, each.observed) for each in routing.calibration if each.observed]
        points = [(x, easy.value) for x, easy in bins]
        ranges = [(x, easy.low, easy.high) for x, easy in bins if name == study.policy.name]
        series.append(Series(f"{name} policy", name, points, dots=True, ranges=ranges))
    x, y = _across("Predicted chance of being right", 1), _up("Found right", 1)
    return Chart("Calibration", x, y, series)


def automation(study: Study) -> Chart:
    steps = study.learning
    series = [
        Series("at best", "faint", [(each.reviews, each.possible) for each in steps], dots=True),
        Series(
            "promised", "evidence", [(each.reviews, each.promised) for each in steps], dots=True
        ),
    ]
    most = max((each.reviews for each in steps), default=1)
    x = _across("Documents reviewed", most, lambda count: f"{count:,.0f}")
    return Chart("Automation against the number of reviews", x, _up("Accepted unseen", 1), series)


def _across(title: str, most: float, label: Callable[[float], str] = percent) -> Axis:
    return Axis(title, *_scale(most), LEFT, RIGHT, label)


def _up(title: str, most: float) -> Axis:
    return Axis(title, *_scale(most), BOTTOM, TOP, percent)


def _scale(most: float) -> tuple[float, float]:
    """A round end at or past `most`, and a round step that reaches it within six."""
    power = 10.0 ** floor(log10(most / 6))
    step = next(power * each for each in (1, 2, 5, 10) if most / (power * each) <= 6)
    return step * ceil(round(most / step, 6)), step
