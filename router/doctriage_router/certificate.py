"""What the random sample lets a classifier promise."""

from msgspec import Struct


class Certificate(Struct, frozen=True):
    """Documents whose chance of being Easy reaches `threshold` may be accepted; none, without one.

    Of the `sample`, that threshold would have `accepted` some and been `wrong` about some. Without
    a threshold these describe the one nearest to passing. `reviews_needed` is an estimate: 0 with
    a threshold, and None when errors are so frequent that more reviews alone would not give one.
    A sample that came mostly in bursts from a few senders does not cover new senders.
    """

    threshold: float | None
    sample: int
    accepted: int
    wrong: int
    reviews_needed: int | None
    covers_new_senders: bool = True
    early_threshold: float | None = None

    def threshold_at(self, last_stage: bool) -> float | None:
        """To stop before the ladder's end takes `early_threshold`, which is never the lower."""
        return self.threshold if last_stage else self.early_threshold
