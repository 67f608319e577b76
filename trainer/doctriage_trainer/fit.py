"""From gold to the model that the router reads."""

from collections.abc import Sequence
from itertools import dropwhile
from statistics import fmean, stdev
from typing import Any

from doctriage_router.certificate import Certificate
from doctriage_router.model import Model
from doctriage_shared.records import Example, Policy, Rung
from doctriage_shared.tasks.task import Task
from doctriage_trainer.crossfit import cross_fit
from doctriage_trainer.dossiers import AFRESH, Dossiers
from doctriage_trainer.paper import fit_classifiers
from doctriage_trainer.promise import Trial, certify

_CLEARLY = 3.0
_NOTICEABLY = 0.01


def fit(
    task: Task,
    ladder: Sequence[Rung],
    policy: Policy,
    examples: Sequence[Example],
    accepting: bool = False,
    dossiers: Dossiers = AFRESH,
) -> Model:
    """A model from any number of examples, oldest first. `accepting` is whether the last did."""
    figures: dict[str, Any] = {"gold": sum(example.gold is not None for example in examples)}
    if policy.name == "paper":
        classifiers = fit_classifiers(task, ladder, examples)
        accepts = any("easy" in classifier.levels for classifier in classifiers.values())
        return Model(accepts, None, figures, classifiers)
    fitted = cross_fit(task, ladder, examples, dossiers)
    sample = sorted((e.turn, e.id) for e in examples if e.turn is not None)
    certificate = certify([fitted.trials.get(id, Trial(())) for _, id in sample], policy, accepting)
    return Model(
        accepts=certificate.threshold is not None,
        certificate=certificate,
        figures=figures | _figures(certificate),
        weights=fitted.weights,
        outlooks=fitted.outlooks,
        memory=fitted.memory,
        losses=fitted.losses,
    )


def is_worse(new: Model, current: Model) -> bool:
    """Whether a refit should be withheld: only if it clearly misjudges the same documents more.

    A refit that gains, tightens or withdraws the certificate, or that forgets an erased document,
    is never withheld.
    """
    if new.threshold is None or current.threshold is None or _forgets(new, current):
        return False
    changes = [new.losses[id] - loss for id, loss in current.losses.items() if id in new.losses]
    if len(changes) < 2 or (new.threshold > current.threshold and _resampled(new, current)):
        return False
    return fmean(changes) > max(_NOTICEABLY, _CLEARLY * stdev(changes) / len(changes) ** 0.5)


def _resampled(new: Model, current: Model) -> bool:
    """Whether documents have joined the sample since, which may be why the threshold rose."""
    return bool(
        new.certificate
        and current.certificate
        and new.certificate.sample != current.certificate.sample
    )


def _forgets(new: Model, current: Model) -> bool:
    """Whether a remembered document has gone, other than the oldest from a full memory."""
    ids = list(current.losses)
    if len(new.losses) < new.figures["gold"]:
        ids = list(dropwhile(lambda id: id not in new.losses, ids))
    return any(id not in new.losses for id in ids)


def _figures(certificate: Certificate) -> dict[str, Any]:
    return {
        "sample": certificate.sample,
        "threshold": certificate.threshold,
        "sample_accepted": certificate.accepted,
        "sample_wrong": certificate.wrong,
        "reviews_needed": certificate.reviews_needed,
    }
