"""What a way of routing costs, by the user's loss matrix."""

import numpy as np
from msgspec import Struct

from doctriage_trainer.promise import Floats
from doctriage_trainer.study.options import Losses


class Cost(Struct, frozen=True):
    """The mean for one document. `errors` is the loss on documents that are accepted."""

    extraction: float
    review: float
    errors: float
    total: float


def cost_of(matrix: Floats, losses: Losses, extraction: float, audit: float = 0.0) -> Cost:
    """An `audit` share of the documents called Easy is reviewed all the same."""
    audited = np.zeros_like(matrix)
    audited[:, 0] = audit * matrix[:, 0]
    lost = (matrix - audited + _all_reviewed(audited)) * np.array(losses) / matrix.sum()
    review, errors = float(lost[:, 1:].sum()), float(lost[:, 0].sum())
    return Cost(extraction, review, errors, extraction + review + errors)


def expected_cost(matrix: Floats, losses: Losses) -> float:
    """The paper's sum of P(predicted | true) * loss, which gives each level the same weight."""
    given_true = matrix / np.maximum(matrix.sum(axis=1, keepdims=True), 1)
    return float((given_true * np.array(losses)).sum())


def _all_reviewed(matrix: Floats) -> Floats:
    """The same documents, each treated as its own level, and the Easy ones as Medium."""
    easy, medium, hard = matrix.sum(axis=1)
    return np.array([[0, easy, 0], [0, medium, 0], [0, 0, hard]], dtype=np.float64)
