"""The choices that a stated merge policy makes."""

from collections.abc import Callable, Sequence
from random import Random
from typing import TypeVar

from doctriage_shared.spans.span import Fragment, Span, same_target
from doctriage_shared.tasks.spec import MergePolicy

T = TypeVar("T")

NAMED = {
    "default": MergePolicy(),
    "vote": MergePolicy(),
    "thesis": MergePolicy(unmatched="keep", fragment="longer", label="random", target="random"),
}


class Chooser:
    """A policy applied to one document. The same seed and text give the same draws."""

    def __init__(self, policy: MergePolicy | str, text: str) -> None:
        self.policy = NAMED[policy] if isinstance(policy, str) else policy
        self.random = Random(f"{self.policy.seed} {len(text)} {text[:1000]!a}")

    def keeps(self, support: float, total: float) -> bool:
        """Whether to keep a span, a row or a value that only some of the reviewers have."""
        needed = {"keep": 0, "vote": total / 2, "drop": total}[self.policy.unmatched]
        return support > 0 and support >= needed - 1e-9

    def by_length(self, options: Sequence[T], length: Callable[[T], int]) -> T | None:
        """The longer or the shorter option; None where the policy asks for a vote."""
        pick = {"longer": max, "shorter": min}.get(self.policy.fragment)
        return pick(options, key=length) if pick else None

    def span(self, spans: Sequence[Span]) -> Span:
        """One span for several reviewers' matched ones."""
        fragments = [span.fragment for span in spans]
        labels, targets = [span.label for span in spans], [span.target for span in spans]
        return Span(
            self.by_length(fragments, lambda fragment: fragment.length)
            or central(fragments, Fragment.jaccard),
            self.random.choice(labels)
            if self.policy.label == "random"
            else max(labels, key=labels.count),
            self.random.choice(targets)
            if self.policy.target == "random"
            else central(targets, target_likeness),
        )


def central(options: Sequence[T], likeness: Callable[[T, T], float]) -> T:
    """The option that is most like the others."""
    return max(options, key=lambda option: sum(likeness(option, other) for other in options))


def target_likeness(a: Fragment | None, b: Fragment | None) -> float:
    """Whom a span is aimed at counts first, then the target's boundaries. Any beats none."""
    return same_target(a, b) + (a.jaccard(b) / 100 if a and b else 0)
