"""A refit on new gold: the heads learn on, over vectors that the encoder has already made.

That is cheap enough to do for each fold at each refit, which fine-tuning is not.
"""

import random
from collections.abc import Sequence
from copy import deepcopy

from doctriage_shared.spans.span import Span
from doctriage_trainer.spans.heads import Heads, truth_of
from doctriage_trainer.spans.reading import Encoded
from doctriage_trainer.spans.tagger import Tagger
from doctriage_trainer.spans.training import stepper

_PASSES = 2
_PASSAGES = 16
_MOST_STEPS = 200
_RATE = 0.4  # Divided by the encoder's width.


def refit(tagger: Tagger, solved: Sequence[tuple[Encoded, Sequence[Span]]]) -> Heads:
    """New heads that start from the tagger's own. Little gold moves them little."""
    passages = [
        (text.vectors[at.start : at.stop], truth_of([spans], text.words, at, tagger.card))
        for text, spans in solved
        for _, (at, _) in tagger.encoder.passages(text.words)
    ]
    chance = random.Random(0)
    shown = [each for _ in range(_PASSES) for each in chance.sample(passages, len(passages))]
    heads = deepcopy(tagger.heads)
    if steps := min(len(shown) // _PASSAGES, _MOST_STEPS):
        step = stepper([(list(heads.parameters()), _RATE / tagger.encoder.width)], steps)
        for first in range(0, steps * _PASSAGES, _PASSAGES):
            vectors, truths = zip(*shown[first : first + _PASSAGES], strict=True)
            step(heads.loss([rows.to(heads.tagger.weight) for rows in vectors], truths))
    return heads
