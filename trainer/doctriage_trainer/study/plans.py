"""Ways to route the documents, and what each would accept, let through and cost."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from doctriage_router.certificate import Certificate
from doctriage_shared.records import Level, Rung
from doctriage_trainer.study.confusion import Misses, matrix_of, misses
from doctriage_trainer.study.economics import Cost, cost_of, expected_cost
from doctriage_trainer.study.holdout import Judged
from doctriage_trainer.study.intervals import Estimate, proportion
from doctriage_trainer.study.options import Losses


class Route(NamedTuple):
    """One document's answer: its `true` level, how it is `treated`, and the rungs `asked`."""

    true: Level
    treated: Level
    asked: Sequence[Rung]


class Plan(Misses, frozen=True):
    """The share `accepted`, the `error` among those, and the share `asked` of each extractor.

    Savings are for one document, against reviewing all or none of the first extractor's answers.
    """

    accepted: Estimate | None
    error: Estimate | None
    wrong: int
    asked: dict[str, float]
    cost: Cost
    expected_cost: float
    saving_on_all_reviewed: float
    saving_on_none_reviewed: float


class Prices(NamedTuple):
    """`extractions` is each extractor's mean cost. `references` are the two totals to beat."""

    losses: Losses
    extractions: dict[str, float]
    references: tuple[float, float] = (0.0, 0.0)


def plan_of(routes: Sequence[Route], prices: Prices, audit: float = 0.0) -> Plan:
    matrix = matrix_of((route.true, route.treated) for route in routes)
    counts = Counter(rung.name for route in routes for rung in route.asked)
    asked = {name: count / len(routes) for name, count in counts.items()}
    extraction = sum(share * prices.extractions.get(name, 0.0) for name, share in asked.items())
    cost, missed = cost_of(matrix, prices.losses, extraction, audit), misses(matrix)
    accepted, wrong = int(matrix[:, 0].sum()), int(matrix[1:, 0].sum())
    return Plan(
        p_critical=missed.p_critical,
        p_redundant=missed.p_redundant,
        accepted=proportion(accepted, len(routes)),
        error=proportion(wrong, accepted),
        wrong=wrong,
        asked=asked,
        cost=cost,
        expected_cost=expected_cost(matrix, prices.losses),
        saving_on_all_reviewed=prices.references[0] - cost.total,
        saving_on_none_reviewed=prices.references[1] - cost.total,
    )


def review_all(levels: Sequence[Level], rung: Rung) -> list[Route]:
    return [Route(level, _reviewed(level), [rung]) for level in levels]


def review_none(levels: Sequence[Level], rung: Rung) -> list[Route]:
    return [Route(level, "easy", [rung]) for level in levels]


def by_whole_ladder(judged: Judged, ladder: Sequence[Rung], threshold: float | None) -> Route:
    """Every rung is asked, and the final answer is accepted if it reaches the threshold."""
    accepts = threshold is not None and judged.prediction.p_easy >= threshold
    return Route(judged.level, "easy" if accepts else _reviewed(judged.prediction.level), ladder)


def by_certificate(
    judged: Judged, ladder: Sequence[Rung], certificate: Certificate | None
) -> Route:
    """The first answer to reach its threshold is accepted, and no later rung is asked."""
    at = judged.trial(ladder).accepted_at(certificate) if certificate else None
    if at is None:
        return Route(judged.level, _reviewed(judged.prediction.level), ladder)
    return Route(judged.levels[at], "easy", ladder[: at + 1])


def by_first_look(judged: Judged, ladder: Sequence[Rung]) -> Route:
    """The paper's policy asks one rung, and accepts what it expected to be Easy."""
    prediction = judged.prediction
    stages = zip(ladder, prediction.stages, strict=True)
    asked = [rung for rung, stage in stages if stage == (prediction.p_easy, prediction.data)]
    accepts = prediction.level == "easy" and prediction.p_easy > 0
    treated = "easy" if accepts else _reviewed(prediction.level)
    return Route(judged.level, treated, asked[:1] or ladder[:1])


def _reviewed(level: Level | None) -> Level:
    return "hard" if level == "hard" else "medium"
