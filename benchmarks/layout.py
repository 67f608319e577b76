"""How well `layout` extracts, without gold and learning from it.

    python benchmarks/layout.py CORPUS... [--folds group] [--folds random] [--refit]

For each corpus it prints the mean score, the share of Easy answers, the share of cells outside
tables that are right, and CPU time. Reading the files is not timed. With --refit it times the
lessons and out-of-fold answers of a first refit instead, and of one after ten more reviews.
"""

import argparse
import time
from collections import Counter
from pathlib import Path
from typing import Literal

from doctriage_shared.corpus import Corpus
from doctriage_shared.records import Example
from doctriage_shared.tasks.task import Task
from doctriage_trainer.folds import split
from doctriage_workers.extractors.extraction import run_extractor
from doctriage_workers.extractors.extractor import Job, Solved
from doctriage_workers.extractors.layout.extractor import LayoutExtractor
from doctriage_workers.lessons import teach
from doctriage_workers.readers.formats import read

Folds = Literal["group", "random"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, nargs="+")
    parser.add_argument("--folds", choices=["group", "random"], action="append", default=[])
    parser.add_argument("--refit", action="store_true")
    given = parser.parse_args()
    if given.refit:
        for folder in given.corpora:
            print(f"{folder.name:24}{refits(Corpus(folder))}")
        return
    print(f"{'corpus':24}{'gold':8}documents  score   easy  header  ms/page  s/learn")
    for folder in given.corpora:
        corpus = Corpus(folder)
        examples = examples_of(corpus)
        for by in (None, *given.folds):
            print(f"{folder.name:24}{by or 'none':8}{measure(corpus.task, examples, by)}")


def examples_of(corpus: Corpus) -> list[Example]:
    examples = []
    for id, row in corpus.gold.items():
        source = corpus.documents[id]
        content = read(source.read(), source.format)
        gold = corpus.task.typed(row.data, content).data
        examples.append(Example(id, content, {}, {}, gold, row.group))
    return examples


def refits(corpus: Corpus) -> str:
    examples, extractor, seconds = examples_of(corpus), LayoutExtractor(), []
    sample = [Example(e.id, e.content, {}, {}, e.gold, turn=at) for at, e in enumerate(examples)]
    for gold in (sample[:-10], sample):
        began = time.process_time()
        answered = len(teach([extractor], corpus.task, gold).examples)
        seconds.append(time.process_time() - began)
    return f"{len(sample)} gold, {answered} answered: {seconds[0]:.1f} s, then {seconds[1]:.1f} s"


def measure(task: Task, examples: list[Example], by: Folds | None) -> str:
    extractor = LayoutExtractor()
    solved = [Solved(each.content, each.gold or {}) for each in examples]
    folds = split(examples, by) if by else [list(range(len(examples)))]
    sums: Counter[str] = Counter()
    scores, learning, extracting = [], 0.0, 0.0
    for held in map(set, folds):
        began = time.process_time()
        lessons = extractor.learn(task, [each for at, each in enumerate(solved) if at not in held])
        learning += time.process_time() - began
        for content, gold in (solved[at] for at in held):
            began = time.process_time()
            extraction = run_extractor(extractor, Job(task, content, lessons=lessons))
            extracting += time.process_time() - began
            score = task.score(extraction.data, gold)
            scores.append(score.value)
            header = [each for each in score.verdicts if task.fields[each.field].table is None]
            right = sum(each.outcome == "right" for each in header)
            pages = len(content.pages) or 1
            sums.update(easy=score.level == "easy", cells=len(header), right=right, pages=pages)
    header_share = f"{sums['right'] / sums['cells']:.3f}" if sums["cells"] else "-"
    return (
        f"{len(scores):9}  {sum(scores) / len(scores):.3f}  {sums['easy'] / len(scores):.3f}"
        f"{header_share:>8}{1000 * extracting / sums['pages']:9.1f}{learning / len(folds):9.2f}"
    )


if __name__ == "__main__":
    main()
