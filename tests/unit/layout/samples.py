"""Sample documents with their gold, and a way to run `layout` on text."""

from pathlib import Path
from typing import NamedTuple

from doctriage_shared.content import Content
from doctriage_shared.tasks.load import load_task, parse_task
from doctriage_workers.extractors.extraction import run_extractor
from doctriage_workers.extractors.extractor import Job, Solved
from doctriage_workers.extractors.layout.extractor import LayoutExtractor

SAMPLES = Path(__file__).with_name("invoices.txt")
INVOICE = load_task("invoice")
RECEIPT = load_task("receipt")
HEADER = [name for name, field in INVOICE.fields.items() if field.table is None]


class Sample(NamedTuple):
    name: str
    text: str
    gold: dict


def read_samples(path=SAMPLES):
    samples = []
    for written in path.read_text(encoding="utf-8").split("\n==== ")[1:]:
        name, gold, text = written.split("\n", 2)
        raw = dict(zip(HEADER, gold.split("|"), strict=True))
        samples.append(Sample(name, text, INVOICE.typed(raw).data))
    return samples


def task_of(spec=None, **properties):
    """A task whose fields are given as a type's name, "date", or a whole schema."""
    short = {"date": {"type": "string", "format": "date"}}
    members = {
        key: short.get(kind, {"type": kind}) if isinstance(kind, str) else kind
        for key, kind in properties.items()
    }
    return parse_task({"schema": {"type": "object", "properties": members}} | (spec or {}), "test")


def learn(task, *pairs):
    solved = [Solved(Content(text), task.typed(gold).data) for text, gold in pairs]
    return LayoutExtractor().learn(task, solved)


def extract(task, text, lessons=None):
    content = text if isinstance(text, Content) else Content(text)
    return run_extractor(LayoutExtractor(), Job(task, content, lessons=lessons))
