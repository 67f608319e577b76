"""One policy's figures, from its out-of-fold predictions."""

from collections.abc import Sequence

from msgspec import Struct

from doctriage_router.certificate import Certificate
from doctriage_shared.records import Policy, Rung
from doctriage_trainer.promise import certify
from doctriage_trainer.study import plans
from doctriage_trainer.study.confusion import Confusion, confusion, matrix_of
from doctriage_trainer.study.holdout import Judged
from doctriage_trainer.study.intervals import Estimate
from doctriage_trainer.study.plans import Plan, Prices
from doctriage_trainer.study.ranking import Bin, Point, Ranking


class Routing(Struct, frozen=True):
    """`share` can be accepted within the error limit, at a `threshold` chosen in hindsight.

    Under `evidence`, `plan` uses that threshold, and `promised` uses the one that these documents
    certify if they are a random sample. Under `paper`, `plan` is what the first look decides.
    `confusion` compares true levels with how `plan` treats them.
    """

    share: Estimate
    threshold: float | None
    auroc: float | None
    brier: float
    plan: Plan
    promised: Plan | None
    certificate: Certificate | None
    confusion: Confusion
    curve: list[Point]
    calibration: list[Bin]


def study_routing(
    judged: Sequence[Judged], ladder: Sequence[Rung], policy: Policy, prices: Prices
) -> Routing:
    ranking = Ranking.of(judged)
    threshold = ranking.best_threshold(policy.max_error)
    certificate = promised = None
    if policy.name == "paper":
        routes = [plans.by_first_look(each, ladder) for each in judged]
    else:
        routes = [plans.by_whole_ladder(each, ladder, threshold) for each in judged]
        certificate = certify([each.trial for each in judged], policy)
        staged = [plans.by_stages(each, ladder, certificate.threshold) for each in judged]
        promised = plans.plan_of(staged, prices, policy.audit)
    return Routing(
        share=ranking.share(policy.max_error),
        threshold=threshold,
        auroc=ranking.auroc(),
        brier=ranking.brier(),
        plan=plans.plan_of(routes, prices, policy.audit),
        promised=promised,
        certificate=certificate,
        confusion=confusion(matrix_of((route.true, route.treated) for route in routes)),
        curve=ranking.curve(),
        calibration=ranking.calibration(),
    )
