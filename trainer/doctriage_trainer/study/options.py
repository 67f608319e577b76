"""What the user can choose about a study."""

from pathlib import Path
from typing import Annotated, Literal

from msgspec import Meta, Struct, ValidationError, convert

from doctriage_shared.errors import UsageError
from doctriage_shared.jsonfiles import read_json
from doctriage_shared.records import Level

LEVELS: tuple[Level, ...] = ("easy", "medium", "hard")
REVIEW_COST = 0.5
ERROR_COST = 5.0
MOST_LOSS = 1e12

Loss = Annotated[float, Meta(ge=0, le=MOST_LOSS)]
LossRow = tuple[Loss, Loss, Loss]
Losses = tuple[LossRow, LossRow, LossRow]
"""The cost of one document: a row for each true level, a column for each predicted one."""


def simple_losses(review: float = REVIEW_COST, error: float = ERROR_COST) -> Losses:
    """Any review costs the same, and so does any document accepted wrongly."""
    return (0.0, review, review), (error, review, review), (error, review, review)


def choose_losses(file: Path | None, review: float | None, error: float | None) -> Losses | None:
    """The user's losses, from a file or from either simple cost. None if they gave nothing."""
    if review is None and error is None:
        return _checked(read_json(file), f"{file} must be 3 rows of 3 costs") if file else None
    if file:
        raise UsageError("give either a loss matrix, or the costs of a review and an error")
    review, error = (
        REVIEW_COST if review is None else review,
        ERROR_COST if error is None else error,
    )
    return _checked(simple_losses(review, error), "a review and an error must have costs")


def _checked(losses: object, rule: str) -> Losses:
    try:
        checked: Losses = convert(losses, Losses)
    except ValidationError:
        raise UsageError(f"{rule} from 0 to {MOST_LOSS:g}") from None
    return checked


class Options(Struct, frozen=True):
    """`classes` is the rule for the extractors' levels and the paper's classifier.

    Routing is always judged by the task's own rule. Without `losses`, simple ones are assumed.
    """

    folds: Literal["group", "random"] = "group"
    classes: Literal["strict", "record-f1"] = "strict"
    losses: Losses | None = None
    seed: int = 0
