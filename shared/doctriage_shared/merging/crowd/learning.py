"""Skills learned without gold, by predicting each reviewer's marks from the others' and the text.

A reviewer marks a gold fragment exactly at a rate of their own, and seldom any other. So whatever
predicts a hidden reviewer's marks also predicts gold. All counts from the text leave out the
candidate itself, so that no vote is used to predict itself.
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from doctriage_shared.merging.crowd import model
from doctriage_shared.merging.crowd.candidates import (
    Array,
    Candidates,
    Lexicon,
    Marked,
    Markups,
    Response,
)
from doctriage_shared.merging.crowd.cues import CLASS_CUES, Passage
from doctriage_shared.merging.crowd.model import Skill, Skills

MIN_SPANS = 300
"""Below this many spans in documents with several reviews, a plain vote does better."""

_CLASS_ROUNDS = 10
_STRAY = 0.01
_REVIEWER_PENALTY = 10.0
_PRIOR_LABELS = 5


class _Fit(NamedTuple):
    text: Array
    common: Array
    own: Array
    care: Array


def learn_skills(texts: Sequence[tuple[str, Markups]], classes: list[str]) -> Skills | None:
    """From documents that each have several reviews. None if they are too few."""
    if sum(len(markup) for _, markups in texts for markup in markups.values()) < MIN_SPANS:
        return None
    documents = [Marked(Passage(text), markups) for text, markups in texts]
    phrases = {
        passage.phrase(fragment)
        for passage, markups in documents
        for fragment in {span.fragment for markup in markups.values() for span in markup}
    }
    candidates = Candidates(documents, Lexicon(phrases), classes)
    words, shapes, rates = _word_rates(documents)
    fragments = iter(candidates.fragments)
    word_features = [
        features
        for (passage, _), own, count in zip(documents, rates, candidates.counts, strict=True)
        for features in model.word_features(passage, own, islice(fragments, count))
    ]
    fit, chances = _learn_fragments(candidates, word_features)
    confusions, shares, masses = _learn_classes(candidates, chances, len(classes))
    seen, in_gold = (_by_cue(candidates, each) for each in (np.ones(len(chances)), chances))
    cues = candidates.cue_numbers.items()
    weights = [*(fit.common + fit.own), fit.common]
    *known, newcomer = (
        Skill(own.tolist(), confusion.tolist())
        for own, confusion in zip(weights, confusions, strict=True)
    )
    return Skills(
        classes=classes,
        reviewers=dict(zip(candidates.reviewers, known, strict=True)),
        newcomer=newcomer,
        trust=float(model.sigmoid(fit.care).mean()),
        text_weights=fit.text.tolist(),
        base=_base(chances),
        cues={cue: (int(seen[n]), round(float(in_gold[n]), 3)) for cue, n in cues},
        words=words,
        shapes=shapes,
        phrases=sorted(phrases),
        class_shares=shares.tolist(),
        class_cues={cue: masses[n].round(3).tolist() for cue, n in cues if masses[n].any()},
    )


def _word_rates(
    documents: Sequence[Marked],
) -> tuple[dict[str, float], dict[str, float], list[list[float]]]:
    """The share of reviewers who put a word inside a span: by word, by shape, and elsewhere.

    A word starts from its shape's share, as if seen once more.
    """
    by_word: dict[str, list[float]] = defaultdict(list)
    by_shape: dict[str, list[float]] = defaultdict(list)
    insides = list(map(_inside_spans, documents))
    shape_of = {}
    for (passage, _), inside in zip(documents, insides, strict=True):
        for word, shape, share in zip(passage.words, passage.shapes, inside, strict=True):
            by_word[word].append(share)
            by_shape[shape].append(share)
            shape_of[word] = shape
    shapes = {shape: sum(shares) / len(shares) for shape, shares in by_shape.items()}
    totals = {word: sum(shares) + shapes[shape_of[word]] for word, shares in by_word.items()}
    elsewhere = [
        [(totals[w] - own) / len(by_word[w]) for w, own in zip(passage.words, inside, strict=True)]
        for (passage, _), inside in zip(documents, insides, strict=True)
    ]
    words = {word: round(total / (len(by_word[word]) + 1), 4) for word, total in totals.items()}
    return words, shapes, elsewhere


def _inside_spans(document: Marked) -> list[float]:
    passage, markups = document
    inside = [0.0] * len(passage.words)
    for markup in markups.values():
        for number in {n for span in markup for n in range(len(inside))[passage.under(span[0])]}:
            inside[number] += 1 / len(markups)
    return inside


def _by_cue(candidates: Candidates, values: Array, count: int | None = None) -> Array:
    """For each cue, the sum of the values of the candidates with it among their first `count`."""
    cues = candidates.cues[:, :count]
    return np.bincount(cues.ravel(), values.repeat(cues.shape[1]), len(candidates.cue_numbers))


def _base(chances: Array) -> float:
    return float((chances.sum() + 1) / (len(chances) + 2))


def _learn_fragments(
    candidates: Candidates, word_features: list[tuple[float, ...]]
) -> tuple[_Fit, Array]:
    marks = candidates.total(candidates.exact)
    shares = marks / candidates.voters
    seen = _by_cue(candidates, np.ones(len(shares)))[candidates.cues] - 1
    # A hidden reviewer is predicted only where the candidate would exist without that reviewer.
    elsewhere = _by_cue(candidates, marks > 0)[candidates.cues[:, 0]] - (marks > 0) > 0
    usable = (marks[candidates.candidate] > candidates.exact) | elsewhere[candidates.candidate]
    in_gold = _by_cue(candidates, shares)[candidates.cues] - shares[:, None]
    features = model.text_features(model.cue_odds(seen, in_gold, _base(shares)), word_features)
    fit = _fit(candidates, features, usable)
    return fit, model.gold_chances(candidates, fit.common + fit.own, features @ fit.text)


def _fit(candidates: Candidates, features: Array, usable: Array) -> _Fit:
    """The weights under which the hidden votes are likeliest, each reviewer's near the common."""
    candidate, reviewer, exact = candidates.candidate, candidates.reviewer, candidates.exact
    people, responses = len(candidates.reviewers), len(Response)
    cell = reviewer * responses + candidates.response
    scale = model.vote_scale(candidates.voters - 1)[candidate]
    sizes = [features.shape[1], responses, people * responses, people]
    penalties = np.repeat([1, 1, _REVIEWER_PENALTY, 1], sizes)

    def unpack(flat: Array) -> _Fit:
        text, common, own, care = np.split(flat, np.cumsum(sizes)[:-1])
        return _Fit(text, common, own.reshape(people, responses), care)

    def others(of_votes: Array) -> Array:
        sums: Array = candidates.total(of_votes)[candidate] - of_votes
        return sums

    def loss(flat: Array) -> tuple[float, Array]:
        fit = unpack(flat)
        votes = others((fit.common + fit.own).ravel()[cell])
        gold = model.sigmoid((features @ fit.text)[candidate] + votes * scale)
        care = model.sigmoid(fit.care)[reviewer]
        marks = gold * care + (1 - gold) * _STRAY
        likelihood = np.maximum(np.where(exact, marks, 1 - marks), 1e-12)
        by_marks = usable * np.where(exact, -1, 1) / likelihood
        by_odds = by_marks * (care - _STRAY) * gold * (1 - gold)
        by_own = np.bincount(cell, others(by_odds * scale), people * responses)
        slopes = (
            features.T @ candidates.total(by_odds),
            by_own.reshape(people, responses).sum(axis=0),
            by_own,
            np.bincount(reviewer, by_marks * gold * care * (1 - care), people),
        )
        value = penalties @ flat**2 / 2 - usable @ np.log(likelihood)
        return value, np.concatenate(slopes) + penalties * flat

    start = np.zeros(sum(sizes))
    return unpack(minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 200}).x)


def _learn_classes(
    candidates: Candidates, chances: Array, classes: int
) -> tuple[Array, Array, Array]:
    """Dawid and Skene's method, with the text's cues as further voters.

    Gives each reviewer's confusion and then a newcomer's, the classes' shares, and each cue's mass
    of each class.
    """
    given = candidates.label >= 0
    candidate, reviewer, label = (
        column[given] for column in (candidates.candidate, candidates.reviewer, candidates.label)
    )
    beliefs = np.zeros((len(chances), classes))
    np.add.at(beliefs, (candidate, label), 1)
    beliefs /= np.maximum(beliefs.sum(axis=1, keepdims=True), 1)
    for _ in range(_CLASS_ROUNDS):
        mass = beliefs * chances[:, None]
        counts = np.zeros((len(candidates.reviewers) + 1, classes, classes))
        np.add.at(counts, (reviewer, label), mass[candidate])
        pooled = counts.sum(axis=0) + np.eye(classes) + 1 / classes
        confusions = counts + _PRIOR_LABELS * pooled / pooled.sum(axis=0)
        confusions /= confusions.sum(axis=1, keepdims=True)
        shares = (mass.sum(axis=0) + 1) / (mass.sum() + classes)
        masses = np.column_stack([_by_cue(candidates, column, CLASS_CUES) for column in mass.T])
        others = (np.maximum(masses[cues] - mass, 0) for cues in candidates.cues.T[:CLASS_CUES])
        beliefs = model.class_chances(candidates, confusions, shares, others)
    return confusions, shares, masses
