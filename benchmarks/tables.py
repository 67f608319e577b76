"""How well `layout` reads tables: in generated layouts, and in the arrays of any corpora.

python -m benchmarks.tables [--layouts N] [CORPUS...]
"""

import argparse
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from statistics import mean, median
from typing import NamedTuple

from doctriage_shared.content import Content
from doctriage_shared.corpus import Corpus
from doctriage_shared.records import Data
from doctriage_shared.scoring.cells import score_record
from doctriage_shared.tasks.record import RecordTask
from doctriage_shared.tasks.schema import Group, Table
from doctriage_workers.extractors.extractor import Solved
from doctriage_workers.extractors.layout.document import Document
from doctriage_workers.extractors.layout.tables import TableLessons, learn_tables, read_table
from doctriage_workers.readers.formats import read
from tests.unit.tables.domains import DOMAINS, HELD_BACK, Domain
from tests.unit.tables.layouts import generate, task_of

# Seeds below this were used in development.
FIRST_SEED = 5000


class Result(NamedTuple):
    score: float
    is_short: bool
    is_reported: bool
    seconds: float


def measure(task: RecordTask, solved: Solved, lessons: TableLessons | None = None) -> Result:
    """The score of the arrays alone. Finding a document's lines and words counts in the time."""
    tables = {key: node for key, node in task.root.members.items() if isinstance(node, Table)}
    content = Content(solved.content.text, solved.content.pages, solved.content.boxes)
    start = time.process_time()
    document = Document(task, content)
    found = {key: read_table(document, table, lessons) for key, table in tables.items()}
    seconds = time.process_time() - start
    rows = {key: each.rows for key, each in found.items()}
    score = score_record(Group("", dict(tables)), rows, solved.gold, task.spec.thresholds).value
    is_short = any(len(rows[key]) < len(solved.gold[key]) for key in tables)
    return Result(score, is_short, any(each.problems for each in found.values()), seconds)


def generated(domain: Domain, seed: int, values: int = 0) -> Solved:
    sample = generate(domain, seed, values=values)
    gold: Data = {"rows": sample.rows}
    return Solved(read(sample.data, sample.format), gold)


def of_domain(domain: Domain, layouts: int) -> Iterator[tuple[Result, Result]]:
    """Each layout's document read cold, and read after one other in that layout was corrected."""
    task = task_of(domain)
    for seed in range(FIRST_SEED, FIRST_SEED + layouts):
        solved = generated(domain, seed)
        content, gold = generated(domain, seed, values=1)
        lessons = learn_tables(task, [(Document(task, content), gold)])
        yield measure(task, solved), measure(task, solved, lessons)


def of_corpus(folder: Path) -> Iterator[Result]:
    """A folder of corpora counts as one."""
    for inner in sorted(folder.glob("*/task.json")):
        yield from of_corpus(inner.parent)
    if not (folder / "task.json").exists():
        return
    corpus = Corpus(folder)
    task = corpus.task
    if isinstance(task, RecordTask) and any(
        isinstance(n, Table) for n in task.root.members.values()
    ):
        for key, gold in corpus.gold.items():
            source = corpus.documents[key]
            yield measure(
                task, Solved(read(source.read(), source.format), task.typed(gold.data).data)
            )


def show(name: str, found: Iterable[Result]) -> None:
    results = list(found)
    if not results:
        return
    right = [each.is_reported for each in results if each.score == 1]
    short = [each.is_reported for each in results if each.is_short]
    print(
        f"| {name} | {len(results)} | {mean(each.score for each in results):.3f} "
        f"| {sum(right)} of {len(right)} | {sum(short)} of {len(short)} "
        f"| {1000 * median(each.seconds for each in results):.0f} |",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="*", type=Path)
    parser.add_argument("--layouts", type=int, default=40, help="for each kind of table")
    arguments = parser.parse_args()
    print("| Documents | Count | Score | Right, but reported | Short of rows, and reported | ms |")
    for name, domains in (("Kinds used in development", DOMAINS), ("Kinds held back", HELD_BACK)):
        pairs = [pair for domain in domains for pair in of_domain(domain, arguments.layouts)]
        show(name, (cold for cold, _ in pairs))
        show(f"{name}, after one correction", (taught for _, taught in pairs))
    for folder in arguments.corpora:
        show(folder.name, of_corpus(folder))


if __name__ == "__main__":
    main()
