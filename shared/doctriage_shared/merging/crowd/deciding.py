"""One document's gold spans, chosen with what was learned."""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache

import msgspec
import numpy as np

from doctriage_shared.merging.crowd import model
from doctriage_shared.merging.crowd.candidates import Array, Candidates, Marked, Markups
from doctriage_shared.merging.crowd.cues import CLASS_CUES, Passage
from doctriage_shared.merging.crowd.model import Skill, Skills
from doctriage_shared.merging.lining import line_up
from doctriage_shared.merging.loss import SpanLoss
from doctriage_shared.merging.policies import central, target_likeness
from doctriage_shared.spans.span import Fragment, Span, overlapping

_ENOUGH = 0.3
"""A span raises the expected F1 once its chance is above half of that F1."""
_SHARPNESS = 3


@lru_cache(maxsize=4)
def read_skills(stored: bytes) -> Skills:
    return msgspec.json.decode(stored, type=Skills)


def decide(text: str, markups: Markups, skills: Skills, loss: SpanLoss) -> Iterator[Span]:
    passage = Passage(text)
    candidates = Candidates([Marked(passage, markups)], skills.lexicon, skills.classes)
    reviewers = [skills.reviewers.get(name, skills.newcomer) for name in candidates.reviewers]
    chances = _fragment_chances(candidates, passage, reviewers, skills)
    classes = _class_chances(candidates, reviewers, skills)
    kept = _kept(candidates, chances * classes.max(axis=1))
    fragments = {candidates.fragments[number] for number in kept}
    by_fragment: dict[tuple[str, Fragment], list[Span]] = defaultdict(list)
    for name, markup in markups.items():
        for span in markup:
            by_fragment[name, span.fragment].append(span)
    for number in kept:
        fragment = candidates.fragments[number]
        versions = [
            [each._replace(fragment=fragment) for each in by_fragment[name, span.fragment]]
            for name, span in zip(markups, _closest(candidates, number), strict=True)
            if span and (span.fragment == fragment or span.fragment not in fragments)
        ]
        label = skills.classes[classes[number].argmax()]
        # A phrase known from elsewhere comes without a target.
        if versions or not loss.target_bonus:
            yield from _meanings(fragment, label, versions, len(reviewers), loss)


def _fragment_chances(
    candidates: Candidates, passage: Passage, reviewers: list[Skill], skills: Skills
) -> Array:
    counts = np.array([skills.cues.get(cue, (0, 0)) for cue in candidates.cue_numbers])
    odds = model.cue_odds(counts[:, 0], counts[:, 1], skills.base)[candidates.cues]
    rates = [
        skills.words.get(word, skills.shapes.get(shape, 0))
        for word, shape in zip(passage.words, passage.shapes, strict=True)
    ]
    features = model.text_features(odds, model.word_features(passage, rates, candidates.fragments))
    weights = np.array([skill.weights for skill in reviewers])
    chances = model.gold_chances(candidates, weights, features @ skills.text_weights)
    return skills.trust * chances + (1 - skills.trust) * _weighted_vote(candidates, chances)


def _weighted_vote(candidates: Candidates, chances: Array) -> Array:
    """A vote led by the reviewers whose markup of this document is likeliest as a whole.

    Care varies from one document to the next, so a reviewer's other spans vouch for this one.
    """
    marks = candidates.exact.reshape(-1, len(chances))
    expected_f1 = (2 * marks @ chances + 0.2) / (marks.sum(axis=1) + chances.sum() + 0.2)
    weights = expected_f1**_SHARPNESS
    shares: Array = weights @ marks / weights.sum()
    return shares


def _class_chances(candidates: Candidates, reviewers: list[Skill], skills: Skills) -> Array:
    unseen = [0.0] * len(skills.classes)
    masses = np.array([skills.class_cues.get(cue, unseen) for cue in candidates.cue_numbers])
    confusions = np.array([skill.confusion for skill in reviewers])
    cue_counts = masses[candidates.cues.T[:CLASS_CUES]]
    return model.class_chances(candidates, confusions, np.array(skills.class_shares), cue_counts)


def _closest(candidates: Candidates, number: int) -> list[Span | None]:
    return candidates.closest[number :: len(candidates.fragments)]


def _kept(candidates: Candidates, chances: Array) -> list[int]:
    """The likeliest candidates. Two may overlap only where some reviewer has both.

    What every reviewer marked is kept whatever its chance, if need be with one's boundaries.
    """

    def coexist(a: int, b: int) -> bool:
        return any(
            x and y and x.fragment != y.fragment and x.fragment.overlaps(y.fragment)
            for x, y in zip(_closest(candidates, a), _closest(candidates, b), strict=True)
        )

    marks = candidates.total(candidates.exact)
    touched_by_all = candidates.total(candidates.label >= 0) == candidates.voters
    wanted = (chances >= _ENOUGH) | (touched_by_all & (marks > 0))
    likely = [int(n) for n in np.lexsort((-chances, marks < candidates.voters)) if wanted[n]]
    fragments = [candidates.fragments[number] for number in likely]
    rivals = defaultdict(list)
    for a, b in overlapping(fragments, fragments):
        rivals[likely[a]].append(likely[b])
    kept: set[int] = set()
    for number in likely:
        if all(coexist(number, rival) for rival in rivals[number] if rival in kept):
            kept.add(number)
    return sorted(kept)


def _meanings(
    fragment: Fragment, label: str, versions: list[list[Span]], reviewers: int, loss: SpanLoss
) -> Iterator[Span]:
    """The spans on one fragment: several where reviewers give it several classes or targets."""
    groups = sorted((list(g.values()) for g in line_up(versions, loss.pair)), key=len, reverse=True)
    groups[1:] = [group for group in groups[1:] if 2 * len(group) >= len(versions)]
    for group in groups or [[Span(fragment, label)]]:
        labels = [span.label for span in group]
        is_settled = len(groups) > 1 or labels.count(labels[0]) == reviewers
        target = central([span.target for span in group], target_likeness)
        yield Span(fragment, max(labels, key=labels.count) if is_settled else label, target)
