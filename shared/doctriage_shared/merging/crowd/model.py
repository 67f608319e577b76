"""What is known of the reviewers and the text, and the chances that follow for each candidate."""

from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np
from msgspec import Struct

from doctriage_shared.merging.crowd.candidates import Array, Candidates, Lexicon
from doctriage_shared.merging.crowd.cues import Passage
from doctriage_shared.spans.span import Fragment

_PRIOR_CUES = 2
_RARE = 0.03
_CUE_WEIGHT = 0.5
"""A fragment's cues repeat each other, so each counts for less than a vote on its class."""
_INEXACT_WEIGHT = 0.5


class Skill(Struct, frozen=True, array_like=True):
    """What each response adds to a candidate's log odds, and `confusion[given][true]` class."""

    weights: list[float]
    confusion: list[list[float]]


class Skills(Struct, frozen=True, dict=True):
    """All that the default merge learns.

    `cues` has how often each cue was seen and how often in gold, of which `base` is the overall
    share. `words` and `shapes` have the share of reviewers who put each inside a span. `trust` is
    how often a reviewer marks a gold fragment exactly.
    """

    classes: list[str]
    reviewers: dict[str, Skill]
    newcomer: Skill
    trust: float
    text_weights: list[float]
    base: float
    cues: dict[str, tuple[float, float]]
    words: dict[str, float]
    shapes: dict[str, float]
    phrases: list[str]
    class_shares: list[float]
    class_cues: dict[str, list[float]]

    @cached_property
    def lexicon(self) -> Lexicon:
        return Lexicon(self.phrases)


def cue_odds(seen: Array, in_gold: Array, base: float) -> Array:
    """How far each cue moves a candidate's log odds from those of any candidate."""
    share = (in_gold + _PRIOR_CUES * base) / (seen + _PRIOR_CUES)
    odds: Array = np.log(share / (1 - share)) - np.log(base / (1 - base))
    return odds


def word_features(
    passage: Passage, rates: Sequence[float], fragments: Iterable[Fragment]
) -> list[tuple[float, ...]]:
    """How often the words within each fragment, and those beside it, are inside spans."""
    return [
        (min(rates[at], default=0), *(rates[n] for n in _edges(at)))
        for at in map(passage.under, fragments)
    ]


def _edges(place: slice) -> tuple[int, ...]:
    return place.start - 1, place.start, place.stop - 1, place.stop


def text_features(odds: Array, words: Sequence[tuple[float, ...]]) -> Array:
    return np.column_stack([np.ones(len(odds)), odds, np.log(np.array(words) + _RARE)])


def vote_scale(voters: Array) -> Array:
    """Reviewers make the same mistakes, so each further vote says less."""
    scale: Array = np.maximum(voters, 1) ** -0.5
    return scale


def sigmoid(odds: Array) -> Array:
    chances: Array = 0.5 + 0.5 * np.tanh(odds / 2)
    return chances


def gold_chances(candidates: Candidates, weights: Array, text_odds: Array) -> Array:
    """Each candidate's chance of being gold. `weights` is by reviewer and response."""
    votes = candidates.total(weights[candidates.reviewer, candidates.response])
    return sigmoid(text_odds + votes * vote_scale(candidates.voters))


def class_chances(
    candidates: Candidates, confusions: Array, shares: Array, cue_counts: Iterable[Array]
) -> Array:
    """Each candidate's chance of each class. Each of `cue_counts` is by candidate and class."""
    scores = np.tile(np.log(shares), (len(candidates.fragments), 1))
    given = candidates.label >= 0
    said = np.log(confusions[candidates.reviewer[given], candidates.label[given]])
    weights = np.where(candidates.exact[given], 1, _INEXACT_WEIGHT)
    np.add.at(scores, candidates.candidate[given], said * weights[:, None])
    for counts in cue_counts:
        scores += _CUE_WEIGHT * np.log(1 + counts / shares)
    chances: Array = np.exp(scores - scores.max(axis=1, keepdims=True))
    chances /= chances.sum(axis=1, keepdims=True)
    return chances
