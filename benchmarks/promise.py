"""The promise on simulated streams, through the functions that the workers call.

    python benchmarks/promise.py [--streams 1000] [--max-error 0.05] [SCENARIO ...]

Documents and reviewers are simulated. The classifier is real: a logistic regression on one useful
signal and four of noise, refitted and cross-fitted as gold arrives. It never sees the sender.
"""

import argparse
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from statistics import fmean, mean, median
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from doctriage_router import bursts, drift
from doctriage_router.certificate import Certificate
from doctriage_shared.records import Policy, Reason, Standing
from doctriage_trainer.promise import Floats, Trial, certify, counted

BATCH = 10
FOLDS = 5
SIGNALS = 5
PUT_OFF_FOR = 500

Hold = Callable[[Standing, float, Policy, Certificate], Reason | None]


@dataclass(frozen=True)
class Scenario:
    """A kind of stream. Rates are multiples of the limit; shares are of documents."""

    rate: float
    """The error of documents in which the classifier can see nothing amiss."""
    visibly_bad: float = 0.0
    slope: float = 0.0
    """How steeply the error rises with the useful signal."""
    documents: int = 1500
    put_off: float = 0.0
    skip: float = 0.0
    """Shares of the wrong documents that reviewers put off, or skip."""
    in_bursts: float = 0.0
    opening_bursts: int = 0
    """So many senders of 50 faultless documents open the stream."""
    triples: bool = False
    """Whether the error triples after a clean start that earns a certificate."""
    second_rung: float = 0.0
    """The share of wrong answers that a second rung mends, if there is one."""
    hold: Hold = bursts.hold
    in_turn: bool = True
    """False counts every finished review, to show what `counted` prevents."""


def hold_none(*_: object) -> None:
    return None


def hold_first(standing: Standing, *_: object) -> Reason | None:
    return None if standing.right > standing.wrong else Reason("sender", "unfamiliar")


_BURSTS = Scenario(0.2, documents=2500, in_bursts=0.5)
SCENARIOS = {
    "good": Scenario(0.2, visibly_bad=0.2),
    "just above": Scenario(1.02),
    "just above, some visibly bad": Scenario(1.02, visibly_bad=0.25),
    "just above, with a second rung": Scenario(1.02, second_rung=0.8),
    "twice the limit, with a second rung": Scenario(2.0, second_rung=0.8),
    "rising gently through the limit": Scenario(1.1, slope=0.5),
    "rising steeply through the limit": Scenario(1.0, slope=1.5),
    "above": Scenario(1.2),
    "put off": Scenario(1.2, put_off=0.8),
    "put off, counted out of turn": Scenario(1.2, put_off=0.8, in_turn=False),
    "skipped": Scenario(1.2, skip=0.8),
    "bursts": _BURSTS,
    "bursts, no cure": replace(_BURSTS, hold=hold_none),
    "bursts, first document reviewed": replace(_BURSTS, hold=hold_first),
    "bursty sample": Scenario(1.4, opening_bursts=3),
    "tripled from the limit": Scenario(1.0, documents=4000, triples=True),
    "tripled from 0.6 of the limit": Scenario(0.6, documents=6000, triples=True),
}
CLEAN_START = 300


class Stream(NamedTuple):
    signals: Floats
    risks: Floats
    wrong: list[bool]
    senders: list[str]
    mended: list[bool]


class Result(NamedTuple):
    """`error` is the true error rate of the documents that were accepted unseen."""

    share: float
    error: float
    wrong_through: int
    stopped: bool


def make_stream(scenario: Scenario, limit: float, rng: np.random.Generator) -> Stream:
    size = scenario.documents
    risks = np.full(size, scenario.rate * limit)
    senders = [f"once {number}" for number in range(size)]
    at = 0
    while scenario.in_bursts and at < size:
        # Bursts of 60 on average lie between runs of one-off senders. One in five fails.
        start = at + rng.geometric(scenario.in_bursts / (1 - scenario.in_bursts) / 60)
        at = start + rng.geometric(1 / 60)
        senders[start:at] = [f"burst {start}"] * len(senders[start:at])
        if rng.random() < 0.2:
            risks[start:at] = 0.9
    for number in range(50 * scenario.opening_bursts):
        senders[number], risks[number] = f"opening {number // 50}", 0
    if scenario.triples:
        risks[:CLEAN_START], risks[CLEAN_START:] = 0, 3 * scenario.rate * limit
    bad = rng.random(size) < scenario.visibly_bad
    risks[bad] = 0.75
    signals = rng.normal(size=(size, 1 + SIGNALS))
    signals[:, 0] = 1
    risks = np.minimum(risks * np.exp(scenario.slope * signals[:, 1]), 0.9)
    if scenario.visibly_bad:
        signals[:, 1] = 3 * bad + 0.4 * signals[:, 1]
    wrong, mended = rng.random(size) < risks, rng.random(size) < scenario.second_rung
    return Stream(signals, risks, wrong.tolist(), senders, mended.tolist())


class Classifier:
    """A fit without each fold, and last one with all the gold."""

    def __init__(self, stream: Stream) -> None:
        self.signals, self.easy = stream.signals, 1 - np.array(stream.wrong)
        self.weights = np.zeros((FOLDS + 1, 1 + SIGNALS))
        self.weights[:, 0] = 2.5

    def refit(self, gold: NDArray[np.intp]) -> None:
        """Two steps of Newton's method are enough, as they start from the last fit."""
        signals, penalty = self.signals[gold], np.array([0.01] + [1] * SIGNALS)
        used = gold % FOLDS != np.arange(FOLDS + 1)[:, None]
        for _ in range(2):
            p = expit(self.weights @ signals.T)
            slope = (used * (self.easy[gold] - p)) @ signals - self.weights * penalty
            curve = (signals.T * (used * p * (1 - p))[:, None]) @ signals + np.diag(penalty)
            self.weights += np.linalg.solve(curve, slope[..., None])[..., 0].clip(-1, 1)

    def cross_fitted(self, documents: list[int]) -> Floats:
        at = np.array(documents, dtype=np.intp)
        return np.asarray(expit((self.signals[at] * self.weights[at % FOLDS]).sum(axis=1)))

    def chances(self, documents: range) -> Floats:
        return np.asarray(expit(self.signals[documents] @ self.weights[FOLDS]))


@dataclass
class System:
    """The workers' part, without the store: sample, route, review, refit."""

    scenario: Scenario
    policy: Policy
    stream: Stream
    classifier: Classifier
    rng: np.random.Generator
    certificate: Certificate = field(default_factory=lambda: Certificate(None, 0, 0, 0, None))
    level: float = 0.0
    stopped: bool = False
    unseen: list[tuple[float, bool]] = field(default_factory=list)
    """Each accepted answer's true chance of being wrong, and whether it is."""
    sample: list[int] = field(default_factory=list)
    gold: list[int] = field(default_factory=list)
    fitted_on: int = 0
    finished: set[int] = field(default_factory=set)
    due: dict[int, list[tuple[int, bool, bool]]] = field(default_factory=lambda: defaultdict(list))
    senders: dict[str, list[int]] = field(default_factory=lambda: defaultdict(lambda: [0, 0, 0]))

    def trial(self, document: int, p_easy: float) -> Trial:
        wrong, mends = self.stream.wrong[document], self.scenario.second_rung
        second = (1 - (1 - p_easy) * (1 - mends), wrong and not self.stream.mended[document])
        # Without a cure for bursts, the bound is not told the senders either.
        sender = None if self.scenario.hold is hold_none else self.stream.senders[document]
        return Trial(((p_easy, wrong), second) if mends else ((p_easy, wrong),), sender)

    def route(self, batch: range) -> None:
        certificate, policy = self.certificate, self.policy
        share = 1.0 if certificate.threshold is None else drift.audit_share(self.level, policy)
        for document, first in zip(batch, self.classifier.chances(batch).tolist(), strict=True):
            trial = self.trial(document, first)
            at = trial.accepted_at(certificate)
            p_easy, wrong = trial.stages[-1 if at is None else at]
            counts = self.senders[self.stream.senders[document]]
            standing = Standing(accepted=counts[0], right=counts[1], wrong=counts[2])
            passes = at is not None and not self.scenario.hold(
                standing, p_easy, policy, certificate
            )
            if sampled := self.rng.random() < share:
                self.sample.append(document)
            if passes and not sampled:
                mended = self.scenario.second_rung if at else 0.0
                self.unseen.append((self.stream.risks[document] * (1 - mended), wrong))
                counts[0] += 1
            else:
                late = wrong and self.rng.random() < self.scenario.put_off
                self.due[batch.start + late * PUT_OFF_FOR].append((document, wrong, passes))

    def review(self, now: int) -> None:
        for document, wrong, audit in self.due.pop(now, ()):
            self.finished.add(document)
            if not (wrong and self.rng.random() < self.scenario.skip):
                self.gold.append(document)
                self.senders[self.stream.senders[document]][1 + wrong] += 1
            if audit:
                self.level = drift.watch(self.level, wrong, self.policy)
            if drift.must_stop(self.level, self.policy):
                self.level, self.sample, self.stopped = 0.0, [], True
                self.certificate = certify([], self.policy)

    def refit(self) -> None:
        """After every batch at first, and then whenever the gold has grown by 4%."""
        if len(self.gold) <= 1.04 * self.fitted_on:
            return
        self.fitted_on = len(self.gold)
        self.classifier.refit(np.array(self.gold))
        sample = [document for document in self.sample if document in self.finished]
        if self.scenario.in_turn:
            sample = sample[: counted([document in self.finished for document in self.sample])]
        chances = self.classifier.cross_fitted(sample).tolist()
        accepting = self.certificate.threshold is not None
        self.certificate = certify(list(map(self.trial, sample, chances)), self.policy, accepting)


def simulate(scenario: Scenario, policy: Policy, seed: int) -> Result:
    rng = np.random.default_rng(seed)
    stream = make_stream(scenario, policy.max_error, rng)
    system = System(scenario, policy, stream, Classifier(stream), rng)
    for start in range(0, scenario.documents, BATCH):
        system.route(range(start, start + BATCH))
        system.review(start)
        if not scenario.triples or start < CLEAN_START:
            system.refit()
        elif system.stopped:
            # The audits alone must notice: no refit is given the chance to.
            break
    unseen = system.unseen
    return Result(
        share=len(unseen) / scenario.documents,
        error=fmean(risk for risk, _ in unseen) if unseen else 0.0,
        wrong_through=sum(wrong for _, wrong in unseen),
        stopped=system.stopped,
    )


class Figures(NamedTuple):
    broken: float
    share: float
    wrong_through: float
    stopped: float


def measure(scenario: Scenario, policy: Policy, streams: int) -> Figures:
    results = [simulate(scenario, policy, seed) for seed in range(streams)]
    return Figures(
        broken=mean(result.error > policy.max_error for result in results),
        share=mean(result.share for result in results),
        wrong_through=median(result.wrong_through for result in results),
        stopped=mean(result.stopped for result in results),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description="The promise on simulated streams.")
    parser.add_argument("scenarios", nargs="*", metavar="SCENARIO", help="; ".join(SCENARIOS))
    parser.add_argument("--streams", type=int, default=1000)
    parser.add_argument("--max-error", type=float, default=0.05)
    options = parser.parse_args()
    if unknown := set(options.scenarios) - SCENARIOS.keys():
        parser.error(f"no such scenario: {', '.join(unknown)}")
    print("| Scenario | Promise broken | Accepted | Wrong through, median | Drift stop |")
    print("| --- | --- | --- | --- | --- |")
    for name in options.scenarios or SCENARIOS:
        scenario = SCENARIOS[name]
        got = measure(scenario, Policy(max_error=options.max_error), options.streams)
        promise = "– | –" if scenario.triples else f"{got.broken:.1%} | {got.share:.1%}"
        print(f"| {name} | {promise} | {got.wrong_through:g} | {got.stopped:.1%} |", flush=True)


if __name__ == "__main__":
    main()
