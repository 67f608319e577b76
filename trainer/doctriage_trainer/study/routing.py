"""One policy's figures, from its out-of-fold predictions."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from doctriage_router.certificate import Certificate
from doctriage_shared.records import Policy, Rung
from doctriage_trainer.promise import Trial, certify
from doctriage_trainer.study import plans
from doctriage_trainer.study.confusion import Confusion, confusion, matrix_of
from doctriage_trainer.study.holdout import Judged
from doctriage_trainer.study.intervals import Estimate
from doctriage_trainer.study.plans import Plan, Prices
from doctriage_trainer.study.ranking import Bin, Point, Ranking

LOOSER_LIMITS = (0.02, 0.03, 0.05, 0.075, 0.1, 0.15, 0.2)


class LooserPromise(Struct, frozen=True):
    """The lowest round limit that these documents do support, and the share accepted under it."""

    max_error: float
    share: float


class Routing(Struct, frozen=True):
    """`share` can be accepted within the error limit, at a `threshold` chosen in hindsight.

    Under `evidence`, `plan` uses that threshold, and `promised` uses the one that these documents
    certify if they are a random sample. Under `paper`, `plan` is what the first look decides.
    `confusion` compares true levels with how `plan` treats them.
    """

    share: Estimate
    threshold: float | None
    wrong_answers: int
    auroc: float | None
    brier: float
    plan: Plan
    promised: Plan | None
    certificate: Certificate | None
    looser: LooserPromise | None
    confusion: Confusion
    curve: list[Point]
    calibration: list[Bin]


def study_routing(
    judged: Sequence[Judged], ladder: Sequence[Rung], policy: Policy, prices: Prices
) -> Routing:
    ranking = Ranking.of(judged)
    threshold = ranking.best_threshold(policy.max_error)
    certificate = promised = looser = None
    if policy.name == "paper":
        routes = [plans.by_first_look(each, ladder) for each in judged]
    else:
        routes = [plans.by_whole_ladder(each, ladder, threshold) for each in judged]
        trials = [each.trial(ladder) for each in judged]
        certificate = certify(trials, policy)
        looser = _looser_promise(trials, policy) if certificate.threshold is None else None
        staged = [plans.by_certificate(each, ladder, certificate) for each in judged]
        promised = plans.plan_of(staged, prices, policy.audit)
    return Routing(
        share=ranking.share(policy.max_error),
        threshold=threshold,
        wrong_answers=int(ranking.wrong.sum()),
        auroc=ranking.auroc(),
        brier=ranking.brier(),
        plan=plans.plan_of(routes, prices, policy.audit),
        promised=promised,
        certificate=certificate,
        looser=looser,
        confusion=confusion(matrix_of((route.true, route.treated) for route in routes)),
        curve=ranking.curve(),
        calibration=ranking.calibration(),
    )


def _looser_promise(trials: Sequence[Trial], policy: Policy) -> LooserPromise | None:
    for limit in (limit for limit in LOOSER_LIMITS if limit > policy.max_error):
        certificate = certify(trials, replace(policy, max_error=limit))
        if certificate.threshold is not None:
            return LooserPromise(limit, certificate.accepted / certificate.sample)
    return None
