"""What goes into a merge, and what comes out."""

from collections.abc import Sequence
from typing import NamedTuple

from doctriage_shared.records import Data, Reason


class Opinion(NamedTuple):
    """One reviewer's typed answer for one document."""

    reviewer: str
    data: Data


class Merged(NamedTuple):
    """The gold, and each of its decisions that most reviewers do not back."""

    data: Data
    conflicts: tuple[Reason, ...] = ()


def latest(reviews: Sequence[Opinion]) -> list[Opinion]:
    """Each reviewer's last opinion, in order of name, so that arrival decides nothing."""
    last = {review.reviewer: review for review in reviews}
    return [last[name] for name in sorted(last)]


def show_votes(votes: Sequence[tuple[str, int]]) -> str:
    """As in "2 reviewers have 118.00, 1 has nothing". It names no reviewer."""
    return ", ".join(
        f"{count} {'' if n else 'reviewer ' if count == 1 else 'reviewers '}"
        f"{'has' if count == 1 else 'have'} {answer}"
        for n, (answer, count) in enumerate(votes)
    )
