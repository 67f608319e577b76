"""A task whose answer is a record under a JSON Schema."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Self

import msgspec

from doctriage_shared.content import Content
from doctriage_shared.errors import UsageError
from doctriage_shared.merging.opinions import Merged, Opinion
from doctriage_shared.records import Answer, Data, Reason
from doctriage_shared.scoring.cells import score_record
from doctriage_shared.scoring.score import Score
from doctriage_shared.tasks import schema
from doctriage_shared.tasks.limits import Limits
from doctriage_shared.tasks.schema import Cell, Field, Group, Table
from doctriage_shared.tasks.shaping import shape
from doctriage_shared.tasks.spec import TaskSpec
from doctriage_shared.tasks.sums import Check, Sum
from doctriage_shared.tasks.task import Task
from doctriage_shared.values import Conventions

if TYPE_CHECKING:
    from doctriage_shared.agreement.codings import Codings
    from doctriage_shared.merging.loss import Matching


class RecordTask(Task):
    may_be_empty = False

    def __init__(self, spec: TaskSpec) -> None:
        super().__init__(spec)
        self._schema = schema.inline(spec.schema or {})
        root = schema.build(self._schema, spec.fields)
        if not isinstance(root, Group):
            raise UsageError(
                'the schema must be an object with "properties"; put a list under one of them'
            )
        self.root = root
        self._limits = Limits(self._schema)
        self.fields = {node.name: node for node in schema.walk(root) if isinstance(node, Field)}
        self.tables = {node.name: node for node in schema.walk(root) if isinstance(node, Table)}
        self.sums = tuple(Sum(written, self.fields) for written in spec.sums)
        for name in filter(None, (*spec.fields, *spec.unique, *spec.guarded, spec.sender)):
            if name not in self.fields:
                raise UsageError(f"{name} is no field of the schema: use {', '.join(self.fields)}")
        for name in filter(None, (*spec.unique, *spec.guarded, spec.sender)):
            if self.fields[name].table:
                raise UsageError(f"{name} is in a table, so it cannot be unique, guarded or sender")

    @property
    def answer_schema(self) -> dict[str, Any]:
        return self._schema

    def as_asked(self, data: Data, content: Content) -> Data:
        return data

    def empty(self) -> Data:
        data: Data = shape(self.root, {}, Conventions(), [])
        return data

    def typed(self, raw: Any, content: Content | None = None) -> Answer:
        problems: list[Reason] = []
        conventions = Conventions(content.text if content else "", self.spec.locale)
        data = shape(self.root, raw, conventions, problems)
        reported = {problem.path for problem in problems}
        problems += (past for past in self._limits.broken_by(data) if past.path not in reported)
        return Answer(data, tuple(problems))

    def cells(self, data: Data) -> list[Cell]:
        return list(schema.cells_of(self.root, data))

    def header(self, data: Data) -> Data:
        return _without_tables(self.root, data)

    def _keeps_gold_of(self, old: Self) -> bool:
        return all(
            name in old.fields and _asks_no_more(field, old.fields[name])
            for name, field in self.fields.items()
        )

    def score(self, answer: Data, gold: Data) -> Score:
        return score_record(self.root, answer, gold, self.spec.thresholds)

    def match(self, x: Data, y: Data) -> "Matching":
        from doctriage_shared.merging.loss import match_records

        return match_records(self.root, x, y)

    def codings(self, answers: Sequence[Data], content: Content) -> "Codings":
        from doctriage_shared.agreement.codings import cell_codings

        return cell_codings(self.root, answers)

    def _merge(self, reviews: Sequence[Opinion], content: Content, skills: bytes | None) -> Merged:
        from doctriage_shared.merging.policies import Chooser
        from doctriage_shared.merging.records import merge_records
        from doctriage_shared.places import Places

        policy = self.spec.review.merge
        accuracies = msgspec.json.decode(skills) if skills and policy == "default" else {}
        places, chooser = Places(content, self.spec.locale), Chooser(policy, content.text)
        return merge_records(self.root, reviews, places, chooser, accuracies)

    def _learn(self, documents: Sequence[tuple[Content, Sequence[Opinion]]]) -> dict[str, float]:
        from doctriage_shared.merging.records import learn_accuracies

        return learn_accuracies(self.root, (reviews for _, reviews in documents))

    def checks(self, data: Data) -> list[Check]:
        """Every declared sum that can be worked out for this data."""
        return [check for declared in self.sums for check in declared.check(data)]


def _without_tables(group: Group, data: Any) -> Data:
    members = ((key, node, schema.member_of(data, key)) for key, node in group.members.items())
    return {
        key: _without_tables(node, value) if isinstance(node, Group) else value
        for key, node, value in members
        if not isinstance(node, Table)
    }


def _asks_no_more(field: Field, old: Field) -> bool:
    """A new choice may be the right answer where the old gold had to make do with another."""
    choices_kept = not old.choices or (
        bool(field.choices) and all(choice in old.choices for choice in field.choices)
    )
    return field.table == old.table and choices_kept
