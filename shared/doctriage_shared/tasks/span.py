"""A task whose answer is a set of spans: fragments of the text, each with a class and a target."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any, Self

import msgspec

from doctriage_shared.agreement.codings import Codings, token_codings
from doctriage_shared.content import Content
from doctriage_shared.errors import UsageError
from doctriage_shared.merging.conflicts import span_conflicts
from doctriage_shared.merging.lining import line_up
from doctriage_shared.merging.loss import BONUS, Matching, SpanLoss
from doctriage_shared.merging.opinions import Merged, Opinion
from doctriage_shared.merging.policies import Chooser
from doctriage_shared.records import Answer, Data
from doctriage_shared.scoring.score import Score
from doctriage_shared.scoring.spans import score_spans
from doctriage_shared.spans.asking import quotation_schema, quoted
from doctriage_shared.spans.reading import read_spans
from doctriage_shared.spans.span import Span, data_of, in_order, spans_of
from doctriage_shared.tasks.schema import Cell, Field
from doctriage_shared.tasks.spec import FieldRule, SpanClass, SpanRule, TaskSpec
from doctriage_shared.tasks.task import Task
from doctriage_shared.text import squash


class SpanTask(Task):
    """Its `fields` are its classes. A cell's value is the whole span, as the data has it."""

    may_be_empty = True

    def __init__(self, spec: TaskSpec, rule: SpanRule) -> None:
        super().__init__(spec)
        self.classes = [SpanClass(c) if isinstance(c, str) else c for c in rule.classes]
        self.targets = rule.targets
        self.fields = {each.name: _field(each, spec) for each in self.classes}
        self._labels = _labels(self.classes)
        self._loss = SpanLoss(BONUS * (len(self.classes) > 1), BONUS * self.targets)
        if spec.sums or spec.unique or spec.sender or spec.guarded:
            raise UsageError('"sums", "unique", "sender" and "guarded" need a task with a "schema"')
        if unknown := sorted(spec.fields.keys() - self.fields.keys()):
            raise UsageError(f"{unknown[0]} is no class of the task: use {', '.join(self.fields)}")

    @cached_property
    def answer_schema(self) -> dict[str, Any]:
        return quotation_schema(self.classes, self.targets)

    def as_asked(self, data: Data, content: Content) -> Data:
        return quoted(spans_of(data), content.text, self.targets)

    def empty(self) -> Data:
        return data_of([])

    def typed(self, raw: Any, content: Content | None = None) -> Answer:
        return read_spans(raw, content.text if content else None, self._labels, self.targets)

    def cells(self, data: Data) -> list[Cell]:
        spans = enumerate(data.get("spans", ()))
        return [Cell(("spans", n), self.fields[span["label"]], span) for n, span in spans]

    def header(self, data: Data) -> Data:
        return {}

    def _keeps_gold_of(self, old: Self) -> bool:
        return self.fields.keys() <= old.fields.keys() and self.targets <= old.targets

    def score(self, answer: Data, gold: Data) -> Score:
        return score_spans(self.fields, spans_of(answer), spans_of(gold), self.spec.thresholds)

    def match(self, x: Data, y: Data) -> Matching:
        return self._loss.match(spans_of(x), spans_of(y))

    def codings(self, answers: Sequence[Data], content: Content) -> Codings:
        return token_codings(list(self.fields), list(map(spans_of, answers)), content.text)

    def _merge(self, reviews: Sequence[Opinion], content: Content, skills: bytes | None) -> Merged:
        markups = _markups(reviews)
        merged = in_order(self._merged_spans(markups, content.text, skills))
        conflicts = span_conflicts(merged, list(markups.values()), content.text)
        return Merged(data_of(merged), tuple(conflicts))

    def _merged_spans(
        self, markups: dict[str, list[Span]], text: str, skills: bytes | None
    ) -> Iterable[Span]:
        if skills and self.spec.review.merge == "default":
            from doctriage_shared.merging.crowd.deciding import decide, read_skills

            if (learned := read_skills(skills)).classes == list(self.fields):
                return decide(text, markups, learned, self._loss)
        chooser = Chooser(self.spec.review.merge, text)
        return (
            chooser.span(list(group.values()))
            for group in line_up(list(markups.values()), self._loss.pair)
            if chooser.keeps(len(group), len(markups))
        )

    def _learn(self, documents: Sequence[tuple[Content, Sequence[Opinion]]]) -> Any:
        from doctriage_shared.merging.crowd.learning import learn_skills

        marked = [(content.text, _markups(reviews)) for content, reviews in documents]
        return learn_skills(marked, list(self.fields))


def _markups(reviews: Sequence[Opinion]) -> dict[str, list[Span]]:
    return {review.reviewer: spans_of(review.data) for review in reviews}


def _field(of: SpanClass, spec: TaskSpec) -> Field:
    rule = spec.fields.get(of.name, FieldRule())
    rule = msgspec.structs.replace(rule, critical=bool(rule.critical))
    return Field(of.name, "any", of.definition, table="spans", rule=rule)


def _labels(classes: Sequence[SpanClass]) -> dict[str, str]:
    """The class for each name as it is written, and for each squashed name that is not shared."""
    labels: dict[str, str] = {}
    loose: dict[str, set[str]] = {}
    for number, each in enumerate(classes):
        for name in dict.fromkeys([each.name, *(other.name for other in each.languages.values())]):
            if name in labels:
                raise UsageError(f"class {number + 1} repeats the name {name}: rename it")
            labels[name] = each.name
            loose.setdefault(squash(name), set()).add(each.name)
    if len(classes) == 1:
        labels[""] = classes[0].name
    return labels | {key: min(names) for key, names in loose.items() if key and len(names) == 1}
