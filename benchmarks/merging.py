"""Each merge policy against a corpus's gold, which no merge sees.

    python benchmarks/merging.py CORPUS...

A corpus needs spans, reviews.jsonl and gold.jsonl. A span is right only if its offsets, class and
target are the gold's exactly. Each half (alternate groups) is merged as a corpus of its own.
"""

import argparse
import time
from collections.abc import Sequence
from pathlib import Path
from random import Random
from typing import NamedTuple

from msgspec.structs import replace

from doctriage_shared.content import Content
from doctriage_shared.corpus import Corpus
from doctriage_shared.merging.opinions import Opinion
from doctriage_shared.records import Data
from doctriage_shared.scoring.score import Counts
from doctriage_shared.spans.span import spans_of
from doctriage_shared.tasks.load import make_task
from doctriage_shared.tasks.spec import ReviewRule
from doctriage_shared.tasks.task import Task
from doctriage_workers.readers.formats import read


class Document(NamedTuple):
    content: Content
    opinions: list[Opinion]
    gold: Data
    half: int


def load(corpus: Corpus) -> list[Document]:
    documents, task = [], corpus.task
    groups: dict[str, int] = {}
    for id, reviews in corpus.reviews.items():
        source, gold = corpus.documents[id], corpus.gold[id]
        content = read(source.read(), source.format)
        opinions = [Opinion(str(r.reviewer), task.typed(r.data, content).data) for r in reviews]
        half = groups.setdefault(gold.group or id, len(groups)) % 2
        documents.append(Document(content, opinions, task.typed(gold.data, content).data, half))
    return documents


def judge(task: Task, documents: Sequence[Document]) -> tuple[Counts, float]:
    """The exact matches, and the share of documents with a conflict."""
    skills = task.learn_reviewers([(each.content, each.opinions) for each in documents])
    counts, conflicts = Counts(), 0
    for content, opinions, gold, _ in documents:
        merged = task.merge(opinions, content, skills)
        given, wanted = set(spans_of(merged.data)), set(spans_of(gold))
        counts += Counts(len(given & wanted), len(given), len(wanted))
        conflicts += bool(merged.conflicts)
    return counts, conflicts / len(documents)


def report(corpus: Corpus) -> None:
    documents, random = load(corpus), Random(0)
    parts = [[each for each in documents if each.half == half] for half in (0, 1)]
    parts.append(
        [d._replace(opinions=random.sample(d.opinions, len(d.opinions))[:2]) for d in documents]
    )
    for policy in ("default", "vote", "thesis"):
        task = make_task(replace(corpus.task.spec, review=ReviewRule(merge=policy)))
        started = time.process_time()
        counts, conflicts = judge(task, documents)
        seconds = time.process_time() - started
        first, second, two = (judge(task, part)[0].f1 for part in parts)
        print(
            f"| {task.name} | `{policy}` | {counts.f1:.3f} | {counts.precision:.2f} "
            f"| {counts.recall:.2f} | {first:.3f}, {second:.3f} | {two:.3f} | {conflicts:.0%} "
            f"| {seconds:.1f} |"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="+", type=Path, metavar="CORPUS")
    folders = parser.parse_args().corpora
    print(
        "| Corpus | Policy | F1 | Precision | Recall | Halves | Two reviewers | Conflicts | CPU s |"
    )
    print("| --- " * 9 + "|")
    for folder in folders:
        report(Corpus(folder))


if __name__ == "__main__":
    main()
