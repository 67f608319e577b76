"""What the trainer publishes and the router reads."""

from typing import Any

from msgspec import Struct, field

from doctriage_router.certificate import Certificate
from doctriage_router.evidence.first_look import Outlook
from doctriage_router.evidence.memory import Memory
from doctriage_router.evidence.weights import Weights
from doctriage_router.paper import Classifier


class Model(Struct, frozen=True):
    """Classifiers and what gold has taught, as data.

    Nothing is accepted unless it `accepts`. `figures` are for `status`. The `paper` policy has
    `classifiers`, by extractor; the rest is the `evidence` policy's. `losses` says how far off the
    cross-fitted chance was for each remembered document, oldest first.
    """

    accepts: bool = False
    certificate: Certificate | None = None
    figures: dict[str, Any] = field(default_factory=dict)
    classifiers: dict[str, Classifier] = field(default_factory=dict)
    weights: Weights = field(default_factory=Weights)
    outlooks: dict[str, Outlook] = field(default_factory=dict)
    memory: Memory = field(default_factory=Memory)
    losses: dict[str, float] = field(default_factory=dict)

    @property
    def threshold(self) -> float | None:
        """The least chance that is accepted, if any is."""
        return self.certificate.threshold if self.accepts and self.certificate else None
