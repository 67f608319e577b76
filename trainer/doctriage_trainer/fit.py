"""From gold to the model that the router reads."""

from collections.abc import Sequence

from doctriage_router.model import Model
from doctriage_shared.records import Example, Policy, Rung
from doctriage_shared.tasks.task import Task
from doctriage_trainer.paper import fit_classifiers


def fit(task: Task, ladder: Sequence[Rung], policy: Policy, examples: Sequence[Example]) -> Model:
    """A model from any number of examples, oldest first."""
    classifiers = fit_classifiers(task, ladder, examples)
    accepts = policy.name == "paper" and any("easy" in c.levels for c in classifiers.values())
    figures = {"gold": sum(example.gold is not None for example in examples)}
    return Model(accepts, None, figures, classifiers if policy.name == "paper" else {})


def is_worse(new: Model, current: Model) -> bool:
    return False
