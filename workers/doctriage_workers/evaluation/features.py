"""Features from elsewhere than the built-in labeller: the user's file, or an LLM."""

from collections.abc import Sequence
from pathlib import Path

from doctriage_router.features import DESCRIPTIONS
from doctriage_shared.corpus import ids_of
from doctriage_shared.errors import UsageError
from doctriage_shared.jsonfiles import read_jsonl
from doctriage_shared.records import Extraction
from doctriage_shared.tasks.load import parse_task
from doctriage_shared.tasks.task import Task
from doctriage_trainer.study.feature_sets import FeatureSet
from doctriage_workers.evaluation.reading import Document

MOST_FEATURES = 200
LARGEST_VALUE = 1e12


def supplied_features(path: Path, documents: Sequence[Document]) -> FeatureSet:
    """From lines like those of `doctriage features --json`. Every document must have one."""
    by_name: dict[str, dict[str, float]] = {}
    for number, row in read_jsonl(path):
        name, features = row.get("name", row.get("id")), row.get("features")
        if name is None or not isinstance(features, dict):
            raise UsageError(f'{path} line {number} needs a "name" and an object of "features"')
        values = {
            key: _number(value, f"{path} line {number}: {key}") for key, value in features.items()
        }
        if by_name.setdefault(str(name), values) != values:
            raise UsageError(f"{path} has two lines for {name}: keep one")
    if len({key for values in by_name.values() for key in values}) > MOST_FEATURES:
        raise UsageError(f"{path} names more than {MOST_FEATURES} features")
    by_name = {ids_of(name)[-1]: values for name, values in by_name.items()} | by_name
    supplied = {}
    for document in documents:
        found = by_name.get(document.source.name, by_name.get(document.id))
        if found is None:
            raise UsageError(f"{path} has no features for {document.source.name}")
        supplied[document.id] = found
    return supplied


def labelling_task() -> Task:
    """The 11 features as questions, so that any extractor can answer them."""
    properties = {
        name: {"type": "boolean", "description": f"True if, in this document, {description}."}
        for name, description in DESCRIPTIONS.items()
    }
    description = (
        "Judge the structure of the document. These answers are not printed in it: "
        "give true or false for every field."
    )
    schema = {"type": "object", "properties": properties}
    return parse_task({"description": description, "schema": schema}, "features")


def labelled_features(documents: Sequence[Document], answers: Sequence[Extraction]) -> FeatureSet:
    """A question that was left unanswered counts as false."""
    return {
        document.id: {name: float(answer.data.get(name) is True) for name in DESCRIPTIONS}
        for document, answer in zip(documents, answers, strict=True)
    }


def _number(value: object, where: str) -> float:
    if not isinstance(value, int | float) or not abs(value) <= LARGEST_VALUE:
        raise UsageError(f"{where} must be true, false or a number up to {LARGEST_VALUE:g}")
    return float(value)
