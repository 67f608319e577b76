"""A tiny corpus of notes, whose recorded answers are wrong in a way that the page shows."""

import json

from doctriage_router.features import label
from doctriage_shared.content import Content
from doctriage_shared.records import Example, Extraction, Rung
from doctriage_shared.tasks.load import parse_task

SPEC = {
    "name": "note",
    "description": "A delivery note.",
    "schema": {
        "type": "object",
        "properties": {"code": {"type": "string"}, "total": {"type": "number"}},
    },
}
TASK = parse_task(SPEC, "note")
RUNG = Rung("model", paid=True)


def gold_of(number):
    return {"code": f"K{1000 + 7 * number}", "total": 100.5 + 3 * number}


def text_of(number):
    gold = gold_of(number)
    return f"Delivery note\nCode: {gold['code']}\nTotal: {gold['total']:.2f}\n"


def answer_of(number):
    """Every fifth total is invented."""
    return gold_of(number) | ({"total": 9000.25 + number} if number % 5 == 0 else {})


def example(number, turn=True, cost=0.0):
    content = Content(text_of(number))
    extractions = {RUNG.name: Extraction(RUNG.name, answer_of(number), cost=cost)}
    place = number if turn else None
    return Example(f"n{number}", content, label(content), extractions, gold_of(number), None, place)


def write_lines(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def write_corpus(folder, count, gold=gold_of):
    """Returns the name of the recorded extractor."""
    (folder / "documents").mkdir(parents=True)
    (folder / "task.json").write_text(json.dumps(SPEC))
    for number in range(count):
        (folder / "documents" / f"n{number}.txt").write_text(text_of(number))
    rows = [{"id": f"n{n}", "data": gold(n), "group": f"g{n % 7}"} for n in range(count)]
    write_lines(folder / "gold.jsonl", rows)
    answers = ({"id": f"n{n}", "data": answer_of(n)} for n in range(count))
    return f"recorded:{write_lines(folder / 'model.jsonl', answers)}"
