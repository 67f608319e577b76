"""The fragments that might be gold, with each reviewer's response to each, as arrays."""

from collections.abc import Iterable, Mapping, Sequence
from enum import IntEnum
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from doctriage_shared.merging.crowd.cues import CUES, Passage
from doctriage_shared.spans.span import Fragment, Span, overlapping

Array: TypeAlias = NDArray[Any]
Markups: TypeAlias = Mapping[str, Sequence[Span]]


class Response(IntEnum):
    """How a reviewer's closest span stands to a candidate."""

    EXACT = 0
    LONGER = 1
    SHORTER = 2
    SHIFTED = 3
    NOTHING = 4
    BLANK = 5
    """Nothing in the whole document, which may mean that it was not read."""


class Marked(NamedTuple):
    """A document with each reviewer's spans."""

    passage: Passage
    markups: Markups


class Lexicon:
    """Phrases that reviewers have marked. Each is a candidate wherever else it occurs."""

    def __init__(self, phrases: Iterable[str]) -> None:
        self.phrases = set(phrases)
        self.first_words = {phrase.partition(" ")[0] for phrase in self.phrases}


class Candidates:
    """A vote is one reviewer's response to one candidate. Its `label` is -1 without a span."""

    def __init__(
        self, documents: Iterable[Marked], lexicon: Lexicon, classes: Sequence[str]
    ) -> None:
        self.fragments: list[Fragment] = []
        self.closest: list[Span | None] = []
        self.reviewers: dict[str, int] = {}
        self.cue_numbers: dict[str, int] = {}
        self.counts: list[int] = []
        self._labels = {name: number for number, name in enumerate(classes)}
        self._votes: list[int] = []
        self._cues: list[int] = []
        for document in documents:
            self._add(document, lexicon)
        votes = np.array(self._votes, int).reshape(-1, 4).T
        self.candidate, self.reviewer, self.response, self.label = votes
        self.cues = np.array(self._cues, int).reshape(-1, CUES)
        self.exact = self.response == Response.EXACT
        self.voters = self.total(np.ones(len(self.candidate)))

    def total(self, of_votes: Array) -> Array:
        """For each candidate, the sum over its votes."""
        return np.bincount(self.candidate, of_votes, len(self.fragments))

    def _add(self, document: Marked, lexicon: Lexicon) -> None:
        passage, markups = document
        marked = {span.fragment for markup in markups.values() for span in markup}
        fragments = sorted(marked.union(passage.occurrences(lexicon.phrases, lexicon.first_words)))
        for name, markup in markups.items():
            reviewer = self.reviewers.setdefault(name, len(self.reviewers))
            closest = _closest(fragments, markup)
            for number, span in enumerate(closest):
                response = _response(fragments[number], span) if markup else Response.BLANK
                label = self._labels[span.label] if span else -1
                self._votes += len(self.fragments) + number, reviewer, response, label
            self.closest += closest
        numbers = self.cue_numbers
        for fragment in fragments:
            self._cues += (numbers.setdefault(cue, len(numbers)) for cue in passage.cues(fragment))
        self.fragments += fragments
        self.counts.append(len(fragments))


def _closest(fragments: list[Fragment], markup: Sequence[Span]) -> list[Span | None]:
    closest: list[Span | None] = [None] * len(fragments)
    best = [0.0] * len(fragments)
    for a, b in overlapping(fragments, [span.fragment for span in markup]):
        if (overlap := fragments[a].jaccard(markup[b].fragment)) > best[a]:
            closest[a], best[a] = markup[b], overlap
    return closest


def _response(candidate: Fragment, span: Span | None) -> Response:
    if span is None:
        return Response.NOTHING
    start, end = span.fragment
    if start <= candidate.start and end >= candidate.end:
        return Response.EXACT if span.fragment == candidate else Response.LONGER
    inside = start >= candidate.start and end <= candidate.end
    return Response.SHORTER if inside else Response.SHIFTED
