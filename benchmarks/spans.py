"""Train taggers on three quarters of a span corpus, and measure them on the rest.

    python benchmarks/spans.py CORPUS WORK [--encoder NAME]... [--marks gold|merged|unmerged]...
        [--replay MAX_ERROR]... [--seeds N]

Groups and equal texts stay on one side. All goes through the command line. WORK keeps the two parts
and the models, so a second run only measures. Each model gets one JSON line, and each replay one.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections import defaultdict
from itertools import product
from pathlib import Path

from doctriage.cli.spans import DEFAULT_ENCODER
from doctriage_shared.content import Content
from doctriage_shared.corpus import Corpus
from doctriage_shared.jsonfiles import write_jsonl
from doctriage_shared.spans.span import spans_of
from doctriage_trainer.spans.card import Marked, fingerprint
from doctriage_trainer.spans.holdout import hold_out

LEFT_OUT = 0.25
RELATIVE = ("RA", "RJac", "RClass", "RelF1")


def doctriage(*arguments):
    """The JSON lines that a command prints."""
    command = [sys.executable, "-m", "doctriage", *map(str, arguments)]
    done = subprocess.run(command, stdout=subprocess.PIPE, check=True)
    return [json.loads(line) for line in done.stdout.splitlines()]


def part(corpus, work):
    """Write the corpora WORK/train and WORK/test."""
    marked = {
        id: Marked(Content(corpus.documents[id].read().decode()), [spans_of(gold.data)], gold.group)
        for id, gold in corpus.gold.items()
    }
    held = {fingerprint(each.content) for each in hold_out(list(marked.values()), LEFT_OUT, 0)[1]}
    side = {id: "test" if fingerprint(m.content) in held else "train" for id, m in marked.items()}
    for name in ("train", "test"):
        (work / name).mkdir(parents=True, exist_ok=True)
        (work / name / "task.json").write_bytes((corpus.folder / "task.json").read_bytes())
        for file in corpus.folder.glob("*.jsonl"):
            lines = file.read_bytes().splitlines(keepends=True)
            kept = (line for line in lines if side[json.loads(line)["id"]] == name)
            (work / name / file.name).write_bytes(b"".join(kept))


def join(test, folder):
    """Write a corpus in which each group's texts are one article."""
    texts, spans = defaultdict(str), defaultdict(list)
    for id, (_, data, group, _) in test.gold.items():
        shift = len(texts[group])
        texts[group] += test.documents[id].read().decode() + " "
        spans[group] += (shifted(span, shift) for span in data["spans"])
    folder.mkdir(exist_ok=True)
    (folder / "task.json").write_bytes((test.folder / "task.json").read_bytes())
    write_jsonl(folder / "documents.jsonl", ({"id": id, "text": t} for id, t in texts.items()))
    write_jsonl(
        folder / "gold.jsonl", ({"id": id, "data": {"spans": s}} for id, s in spans.items())
    )


def shifted(span, by):
    moved = span | {"start": span["start"] + by, "end": span["end"] + by}
    return moved | {"target": shifted(span["target"], by)} if span.get("target") else moved


def measure(corpus, work, model, encoder, marks):
    record = model.with_name(f"{model.name}.json")
    if not record.exists():
        options = ("--out", model, "--encoder", encoder, "--marks", marks, "--json")
        record.write_text(json.dumps(doctriage("spans", "train", work / "train", *options)[0]))
    figures = {"cpu_seconds": json.loads(record.read_text())["cpu_seconds"]}
    figures |= doctriage("spans", "measure", work / "test", "--model", model, "--json")[0]
    if (work / "articles").exists():
        [joined] = doctriage("spans", "measure", work / "articles", "--model", model, "--json")
        figures["triples_in_articles"] = joined["triples"]
    if corpus.reviews:
        [found] = doctriage("agreement", work / "test", "--extractor", f"tagger:{model}", "--json")
        for side in ("against_merged", "against_single"):
            figures[side] = {name: found[side][name] for name in RELATIVE}
    return figures


def replay(work, model, max_error, seed):
    """What was accepted unseen, judged by the gold that no simulated reviewer gave."""
    test = Corpus(work / "test")
    options = ("--extractor", f"tagger:{model}", "--max-error", max_error, "--seed", seed)
    with tempfile.TemporaryDirectory() as home:
        os.environ["DOCTRIAGE_HOME"] = home
        [status] = doctriage("replay", test.folder, *options, "--json")
        accepted = [each for each in doctriage("export") if each["state"] == "accepted"]
    del os.environ["DOCTRIAGE_HOME"]
    gold = (test.task.typed(test.gold[each["names"][0]].data).data for each in accepted)
    scores = map(test.task.score, (each["data"] for each in accepted), gold)
    return status["states"] | {
        "wrong": sum(score.level != "easy" for score in scores),
        "accepted_with_spans": sum(bool(each["data"]["spans"]) for each in accepted),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--encoder", action="append")
    parser.add_argument("--marks", action="append")
    parser.add_argument("--replay", action="append", type=float, default=[])
    parser.add_argument("--seeds", type=int, default=1)
    given = parser.parse_args()
    corpus, work = Corpus(given.corpus), given.work
    part(corpus, work)
    if all(gold.group for gold in corpus.gold.values()):
        join(Corpus(work / "test"), work / "articles")
    for encoder, marks in product(given.encoder or [DEFAULT_ENCODER], given.marks or ["gold"]):
        model, about = work / f"{Path(encoder).name}-{marks}", {"encoder": encoder, "marks": marks}
        print(json.dumps(about | measure(corpus, work, model, encoder, marks)), flush=True)
        for max_error, seed in product(given.replay, range(given.seeds)):
            run = {"max_error": max_error, "seed": seed} | replay(work, model, max_error, seed)
            print(json.dumps(about | run), flush=True)


if __name__ == "__main__":
    main()
