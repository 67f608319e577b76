"""How well and how fast the labeller finds the 11 features.

    python benchmarks/features.py [CORPORA/mixed] [--count N] [--seed N]

It scores `synth`'s documents, each round of the other generated types, and, if given, the mixed
corpus against the model-made labels beside this file.
"""

import argparse
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from features_documents import TYPES, documents

from doctriage_router.features import NAMES, label
from doctriage_shared.content import Content
from doctriage_shared.corpus import Corpus
from doctriage_shared.jsonfiles import read_jsonl
from doctriage_trainer.synth.documents import generate
from doctriage_workers.readers.formats import read

Known = tuple[bytes, str, dict[str, bool]]

MIXED_LABELS = Path(__file__).with_name("features_mixed.model-labelled.jsonl")
LINES_A_PAGE = 50


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mixed", type=Path, nargs="?")
    parser.add_argument("--count", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    made = [generate(given.seed, index) for index in range(given.count)]
    report("synth", ((each.file, each.format, each.features) for each in made))
    for number in sorted({words["round"] for words in TYPES.values()}):
        names = [name for name, words in TYPES.items() if words["round"] == number]
        report(f"round {number}: {', '.join(names)}", documents(names, given.count, given.seed))
    if given.mixed:
        report("mixed, model-labelled", mixed(given.mixed))
    speed([each.file.decode() for each in made if each.format != ".pdf"])


def mixed(folder: Path) -> Iterator[Known]:
    for _, row in read_jsonl(MIXED_LABELS):
        (source,) = Corpus(folder / row["id"]).documents.values()
        yield source.read(), source.format, row["features"]


def report(title: str, known: Iterable[Known]) -> None:
    counts: dict[str, Counter[tuple[bool, bool]]] = {name: Counter() for name in NAMES}
    for file, format, features in known:
        for name, found in label(read(file, format)).items():
            counts[name][features[name], found.present] += 1
    counts["all"] = sum(counts.values(), Counter())
    print(f"\n{title}\n{'':28}  true  missed  extra  agreement     F1")
    for name, count in counts.items():
        hit, missed, extra = count[True, True], count[True, False], count[False, True]
        agreement = 1 - (missed + extra) / count.total()
        f1 = 2 * hit / (2 * hit + missed + extra or 1)
        print(f"{name:28} {hit + missed:5} {missed:7} {extra:6} {agreement:10.3f} {f1:6.3f}")


def speed(texts: list[str]) -> None:
    short = [text for text in texts if text.count("\n") < 40]
    print(f"\nshort text: {seconds(short) / len(short) * 1e6:.0f} CPU µs")
    lines = "\n".join(texts).split("\n")
    for pages in (100, 1000):
        text = "\n".join(lines[at % len(lines)] for at in range(pages * LINES_A_PAGE))
        print(f"{pages} pages of {LINES_A_PAGE} lines: {seconds([text]):.2f} CPU s")


def seconds(texts: list[str]) -> float:
    start = time.process_time()
    for text in texts:
        label(Content(text))
    return time.process_time() - start


if __name__ == "__main__":
    main()
