"""How much each policy can accept on a corpus with recorded answers.

    python benchmarks/routing.py CORPORA/receipts claude-haiku-4.5 qwen2.5-vl --max-error 0.1

The names are files in the corpus's predictions folder, in the ladder's order. Prints out-of-fold
figures for both policies, cold starts in which gold plays the reviewers, and CPU times.
"""

import argparse
import random
import time
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import Literal

import msgspec
from msgspec.structs import replace

from doctriage_router.decision import decide
from doctriage_router.features import label
from doctriage_router.guards import guard, identify
from doctriage_router.model import Model
from doctriage_router.paper import look
from doctriage_router.steps import Accept, Extract, Known, Review
from doctriage_shared.content import Content
from doctriage_shared.corpus import Corpus, read_labelled
from doctriage_shared.records import Data, Example, Extraction, Policy, Rung, Standing
from doctriage_shared.tasks.task import Task
from doctriage_trainer.fit import fit, is_worse
from doctriage_trainer.folds import split
from doctriage_trainer.predict import SURE, predict
from doctriage_workers.readers.formats import read

BATCH = 10
SHARE_AT = 0.05


def load(corpus: Corpus, names: Sequence[str]) -> list[Example]:
    files = {name: corpus.folder / "predictions" / f"{name}.jsonl" for name in names}
    recorded = {name: {r.id: r.data for r in read_labelled(file)} for name, file in files.items()}
    examples = []
    for id, gold in corpus.gold.items():
        content = read(corpus.documents[id].read(), corpus.documents[id].format)
        answers = {name: corpus.task.typed(recorded[name].get(id), content) for name in names}
        extractions = {name: Extraction(name, a.data, a.problems) for name, a in answers.items()}
        data = corpus.task.typed(gold.data, content).data
        examples.append(Example(id, content, label(content), extractions, data, gold.group))
    return examples


def is_easy(task: Task, data: Data, example: Example) -> bool:
    return task.score(data, example.gold or {}).level == "easy"


def share(judged: Sequence[tuple[float, bool]]) -> float:
    """The most that a threshold, chosen in hindsight, accepts within the error."""
    ranked, best, wrong = sorted(judged, reverse=True), 0, 0
    for count, (chance, easy) in enumerate(ranked, 1):
        wrong += not easy
        last_of_tie = count == len(ranked) or ranked[count][0] != chance
        if chance > 0 and last_of_tie and wrong <= SHARE_AT * count:
            best = count
    return best / len(ranked)


def cross_validate(
    task: Task,
    ladder: Sequence[Rung],
    policy: Policy,
    examples: Sequence[Example],
    by: Literal["group", "random"],
    seed: int,
) -> tuple[float, float, float]:
    """The share, and P_critical and P_redundant for the first rung's own answers."""
    if by == "random":
        examples = [replace(example, group=None) for example in examples]
    judged, passed = [], defaultdict(list)
    for fold in map(set, split(examples, by, seed=seed)):
        model = fit(task, ladder, policy, [e for at, e in enumerate(examples) if at not in fold])
        for example in (examples[at] for at in fold):
            prediction = predict(task, ladder, policy, model, example)
            judged.append((prediction.p_easy, is_easy(task, prediction.data, example)))
            first = is_easy(task, example.extractions[ladder[0].name].data, example)
            seen = look(ladder[0].name, example.features, model.classifiers).level == "easy"
            passed[first].append(seen if policy.name == "paper" else prediction.own[0] >= SURE)
    return share(judged), fmean(passed[False] or [0]), 1 - fmean(passed[True] or [1])


class ColdStart:
    """A shuffled corpus routed in batches, with a refit after each, as `replay` does."""

    def __init__(self, task: Task, ladder: Sequence[Rung], policy: Policy, seed: int) -> None:
        self.task, self.ladder, self.policy = task, tuple(ladder), policy
        self.random = random.Random(seed)
        self.model = Model()
        self.reviewed: list[Example] = []
        self.standings: dict[str | None, Standing] = defaultdict(Standing)
        self.counts: Counter[str] = Counter()

    def run(self, examples: Sequence[Example]) -> Counter[str]:
        stream = self.random.sample(list(examples), len(examples))
        for start in range(0, len(stream), BATCH):
            known = len(self.reviewed)
            for example in stream[start : start + BATCH]:
                self._route(example)
            if len(self.reviewed) > known:
                refit = fit(self.task, self.ladder, self.policy, self.reviewed, self.model.accepts)
                self.model = self.model if is_worse(refit, self.model) else refit
        return self.counts

    def _route(self, example: Example) -> None:
        sampled = not self.model.accepts or self.random.random() < self.policy.audit
        answers: dict[str, Extraction] = {}
        known = Known(
            self.task, self.ladder, example.content, example.features, answers, sampled, sampled
        )
        while isinstance(step := decide(known, self.model, self.policy), Extract):
            answers[step.extractor] = example.extractions[step.extractor]
        outcome = guard(step, self.standings[step.sender], self.task, self.model, self.policy)
        self.counts.update(calibrated=self.model.accepts)
        self.counts.update(second=self.model.accepts and len(answers) > 1)
        turn = len(self.reviewed) if sampled else None
        self._record(outcome, replace(example, extractions=answers, group=None, turn=turn))

    def _record(self, outcome: Accept | Review, example: Example) -> None:
        easy = is_easy(self.task, outcome.data, example)
        if isinstance(outcome, Accept):
            self.counts.update(accepted=1, wrong=not easy)
            old = self.standings[outcome.sender]
            self.standings[outcome.sender] = replace(old, accepted=old.accepted + 1)
        else:
            sender, _ = identify(self.task, example.content, example.gold or {})
            old = self.standings[sender]
            self.standings[sender] = replace(
                old, right=old.right + easy, wrong=old.wrong + 1 - easy
            )
            self.reviewed.append(example)


def time_steps(task: Task, ladder: Sequence[Rung], examples: Sequence[Example]) -> None:
    sample = [replace(example, turn=turn, group=None) for turn, example in enumerate(examples)]
    policy, started = Policy(), time.process_time()
    model = fit(task, ladder, policy, sample)
    fitted = time.process_time()
    for example in examples:
        content = Content(example.content.text, example.content.pages, example.content.boxes)
        decide(
            Known(task, (*ladder,), content, example.features, example.extractions), model, policy
        )
    each = (time.process_time() - fitted) / len(examples)
    size = len(msgspec.json.encode(model)) >> 10
    print(f"fit {fitted - started:.2f} s, decide {1000 * each:.2f} ms, model {size} KiB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("names", nargs="+")
    parser.add_argument("--max-error", type=float, default=0.05)
    parser.add_argument("--seeds", type=int, default=3, help="ways to deal the folds")
    parser.add_argument("--cold-starts", type=int, default=3)
    given = parser.parse_args()
    corpus = Corpus(given.corpus)
    task, examples = corpus.task, load(corpus, given.names)
    ladder = [Rung(name, paid=True) for name in given.names]
    for policy in (Policy("evidence", given.max_error), Policy("paper")):
        for by in ("random", "group") if given.seeds else ():
            runs = [
                cross_validate(task, ladder, policy, examples, by, n) for n in range(given.seeds)
            ]
            shares, critical, redundant = zip(*runs, strict=True)
            print(
                f"{policy.name}, {by} folds: share {fmean(shares):.3f} "
                f"({min(shares):.2f} to {max(shares):.2f}), "
                f"P_critical {fmean(critical):.3f}, P_redundant {fmean(redundant):.3f}"
            )
        total: Counter[str] = Counter()
        for seed in range(given.cold_starts):
            total.update(ColdStart(task, ladder, policy, seed).run(examples))
        if given.cold_starts:
            print(
                f"{policy.name}, cold start: "
                f"accepted {total['accepted'] / given.cold_starts / len(examples):.3f}, "
                f"wrong {total['wrong'] / max(total['accepted'], 1):.3f}, "
                f"second rung asked {total['second'] / max(total['calibrated'], 1):.3f}, "
                f"calibrated after {len(examples) - total['calibrated'] / given.cold_starts:.0f}"
            )
    time_steps(task, ladder, examples)


if __name__ == "__main__":
    main()
