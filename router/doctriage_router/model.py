"""What the trainer publishes and the router reads."""

from typing import Any

from msgspec import Struct, field

from doctriage_router.certificate import Certificate
from doctriage_router.paper import Classifier


class Model(Struct, frozen=True):
    """Classifiers and what gold has taught, as data.

    Nothing is accepted unless it `accepts`. Only the `evidence` policy has a `certificate`.
    `figures` are for `status`.
    """

    accepts: bool = False
    certificate: Certificate | None = None
    figures: dict[str, Any] = field(default_factory=dict)
    classifiers: dict[str, Classifier] = field(default_factory=dict)
