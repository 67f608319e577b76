"""One document's way up the ladder."""

from collections.abc import Mapping, Sequence
from copy import copy
from functools import cached_property

from msgspec.structs import replace

from doctriage_router.evidence.first_look import Outlook, look_signs
from doctriage_router.evidence.judgement import Judgement
from doctriage_router.evidence.recollection import Recollection
from doctriage_router.evidence.signs import Signs
from doctriage_router.evidence.weights import Weights
from doctriage_shared.records import Features, Rung

LEAST_CHANCE = 0.5
"""An answer that is more likely wrong than right is never accepted, whatever the sample allows."""

_SURE_OF_HARD = 0.95
_NOT_WORTH_ASKING = 0.1
_NEEDS_NO_EXAMPLES = 0.8
_EXAMPLES = 2

Panel = tuple[str, ...]


def panels(rungs: Sequence[Rung]) -> list[Panel]:
    """The extractors heard at each stage. A stage ends only where the next rung costs money."""
    names = tuple(rung.name for rung in rungs)
    ends = [at for at in range(1, len(rungs)) if rungs[at].paid]
    return [names[:end] for end in (*ends, len(rungs))]


class Climb:
    """The live router and the trainer's trials both climb through this, so they cannot differ.

    Nothing here depends on the threshold, which is chosen from the trials afterwards.
    """

    def __init__(
        self,
        seen: Recollection,
        ladder: Sequence[Rung],
        features: Features,
        weights: Weights,
        outlooks: Mapping[str, Outlook],
    ) -> None:
        self.seen = seen
        self._ladder = ladder
        self._features = features
        self._weights = weights
        self._outlooks = outlooks
        self._judgements: dict[Panel, Judgement] = {}

    @cached_property
    def hopeless(self) -> bool:
        """Whether the first look is sure that the document is Hard for every rung."""
        return all(self._foreseen(rung)[1] >= _SURE_OF_HARD for rung in self._ladder)

    @cached_property
    def stages(self) -> list[Panel]:
        """The panels to hear in turn, without paid rungs that a later one will surely outdo."""
        rungs = list(self._ladder)
        while len(rungs) > 1 and rungs[0].paid and self._foreseen(rungs[0])[0] < _NOT_WORTH_ASKING:
            if all(self._foreseen(rung)[0] < LEAST_CHANCE for rung in rungs[1:]):
                break
            del rungs[0]
        return panels(rungs)

    def recalibrated(self, document: Signs, outlooks: Mapping[str, Outlook]) -> "Climb":
        """The same climb under other weights for whole documents. No cell is weighed again."""
        weights = replace(self._weights, document=document)
        climb = Climb(self.seen, self._ladder, self._features, weights, outlooks)
        for panel, judgement in self._judgements.items():
            climb._judgements[panel] = copy(judgement)
            climb._judgements[panel].weights = weights
        return climb

    def judge(self, panel: Panel) -> Judgement:
        if panel not in self._judgements:
            self._judgements[panel] = Judgement(self.seen, panel, self._weights)
        return self._judgements[panel]

    def chance(self, panel: Panel) -> float:
        """The chance to hold against a threshold: 0 for an answer that is never accepted."""
        chance = self.judge(panel).p_easy
        return chance if chance >= LEAST_CHANCE and not self.hopeless else 0.0

    def examples(self, rung: Rung, doubted: bool) -> tuple[str, ...]:
        """The most similar gold, for a document that is in doubt or is foreseen to be."""
        if not rung.takes_examples:
            return ()
        if not doubted and self._foreseen(rung)[0] >= _NEEDS_NO_EXAMPLES:
            return ()
        # A hosted extractor may be shown only what it was given before.
        return tuple(
            precedent.id
            for _, precedent in self.seen.recall.nearest
            if precedent.showable and (rung.name in precedent.levels or not rung.hosted)
        )[:_EXAMPLES]

    def _foreseen(self, rung: Rung) -> tuple[float, float]:
        """The chances of Easy and of Hard. Without an outlook, nothing is held against a rung."""
        if rung.name not in self._outlooks:
            return 1.0, 0.0
        signs = look_signs(rung.name, self._features, self.seen)
        return self._outlooks[rung.name].chances(signs)
