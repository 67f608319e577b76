"""A small task with documents and gold, for tests of the whole system."""

import json
import random
import subprocess
import sys

from doctriage import Source

TASK = {
    "name": "bill",
    "locale": "en_GB",
    "schema": {
        "type": "object",
        "properties": {
            "seller": {"type": "string"},
            "number": {"type": "string"},
            "total": {"type": "number"},
        },
    },
}


def gold(n):
    letters = random.Random(n)
    name = "".join(letters.choice("bdfgklmnprstvz") + letters.choice("aeiou") for _ in range(4))
    return {"seller": f"{name.title()} Ltd", "number": f"B-{1000 + n}", "total": 10.25 + n}


def text(n):
    data = gold(n)
    return f"Seller: {data['seller']}\nNumber: {data['number']}\nTotal: {data['total']:.2f}\n"


def wrong(n):
    """An answer whose total is not on the page."""
    return gold(n) | {"total": 77777.5}


def number_of(document_text):
    return int(document_text.split("B-")[1].split()[0]) - 1000


def sources(numbers):
    return [Source.of_text(f"d{n}", text(n)) for n in numbers]


def write_lines(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def write_corpus(folder, numbers, task=TASK):
    folder.mkdir()
    (folder / "task.json").write_text(json.dumps(task))
    write_lines(folder / "documents.jsonl", ({"id": f"d{n}", "text": text(n)} for n in numbers))
    write_lines(folder / "gold.jsonl", ({"id": f"d{n}", "data": gold(n)} for n in numbers))
    return folder


def recorded(path, numbers, is_wrong=lambda n: False):
    rows = ({"id": f"d{n}", "data": wrong(n) if is_wrong(n) else gold(n)} for n in numbers)
    return f"recorded:{write_lines(path, rows)}"


def review_all(triage, answer=gold, reviewer="first", task=None):
    count = 0
    while claim := triage.claim(task, reviewer=reviewer):
        triage.submit(claim.claim, answer(number_of(claim.text)))
        count += 1
    return count


def command(*arguments):
    return [sys.executable, "-m", "doctriage", *map(str, arguments)]


def cli(*arguments, exits=0, **options):
    done = subprocess.run(command(*arguments), capture_output=True, text=True, **options)
    assert done.returncode == exits, done.stderr
    assert "Traceback" not in done.stderr
    return done


def lines(output):
    return [json.loads(line) for line in output.splitlines()]
