"""A task whose answer is a record under a JSON Schema."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import msgspec

from doctriage_shared.content import Content
from doctriage_shared.errors import UsageError
from doctriage_shared.merging.loss import Matching, match_records
from doctriage_shared.merging.opinions import Merged, Opinion
from doctriage_shared.merging.policies import Chooser
from doctriage_shared.merging.records import learn_accuracies, merge_records
from doctriage_shared.places import Places
from doctriage_shared.records import Answer, Data, Reason
from doctriage_shared.scoring.cells import score_record
from doctriage_shared.scoring.score import Score
from doctriage_shared.tasks import schema
from doctriage_shared.tasks.schema import Cell, Field, Group, Table
from doctriage_shared.tasks.shaping import is_empty, shape
from doctriage_shared.tasks.spec import TaskSpec
from doctriage_shared.tasks.sums import Check, Sum
from doctriage_shared.tasks.task import Task
from doctriage_shared.values import Conventions

if TYPE_CHECKING:
    from jsonschema.protocols import Validator

# What typing a value does not already check.
_LIMITS = {"pattern", "minLength", "maxLength", "minItems", "maxItems", "uniqueItems"}
_LIMITS |= {"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "required", "enum"}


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
        self.fields = {node.name: node for node in schema.walk(root) if isinstance(node, Field)}
        self.tables = {node.name: node for node in schema.walk(root) if isinstance(node, Table)}
        self.sums = tuple(Sum(written, self.fields) for written in spec.sums)
        for name in filter(None, (*spec.fields, *spec.unique, *spec.guarded, spec.sender)):
            if name not in self.fields:
                raise UsageError(f"{name} is no field of the schema: use {', '.join(self.fields)}")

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
        problems += (past for past in self._past_limits(data) if past.path not in reported)
        return Answer(data, tuple(problems))

    def cells(self, data: Data) -> list[Cell]:
        return list(schema.cells_of(self.root, data))

    def score(self, answer: Data, gold: Data) -> Score:
        return score_record(self.root, answer, gold, self.spec.thresholds)

    def match(self, x: Data, y: Data) -> Matching:
        return match_records(self.root, x, y)

    def _merge(self, reviews: Sequence[Opinion], content: Content, skills: bytes | None) -> Merged:
        policy = self.spec.review.merge
        accuracies = msgspec.json.decode(skills) if skills and policy == "default" else {}
        places, chooser = Places(content, self.spec.locale), Chooser(policy, content.text)
        return merge_records(self.root, reviews, places, chooser, accuracies)

    def _learn(self, documents: Sequence[tuple[Content, Sequence[Opinion]]]) -> dict[str, float]:
        return learn_accuracies(self.root, (reviews for _, reviews in documents))

    def checks(self, data: Data) -> list[Check]:
        """Every declared sum that can be worked out for this data."""
        return [check for declared in self.sums for check in declared.check(data)]

    def _past_limits(self, data: Data) -> Iterator[Reason]:
        for error in self._validator.iter_errors(data) if self._validator else ():
            path = tuple(error.absolute_path)
            if error.validator == "required":
                yield Reason("invalid", f"{schema.show_path(path)} {error.message}".strip(), path)
            elif not is_empty(error.instance) or error.validator == "minItems":
                text = f"{schema.show_path(path)}: {error.message[-120:]}"
                yield Reason("invalid", text, path)

    @cached_property
    def _validator(self) -> "Validator | None":
        limits = _limits(self._schema)
        if not limits:
            return None
        from jsonschema import Draft202012Validator, ValidationError, validators

        def required(_: Any, keys: list[str], group: Any, __: Any) -> Iterator[ValidationError]:
            # An object that is empty as a whole is absent, and so lacks nothing.
            for key in keys if not is_empty(group) else ():
                if group.get(key) is None:
                    yield ValidationError("is required but empty", path=[key])

        extended = validators.extend(Draft202012Validator, {"required": required})  # type: ignore[no-untyped-call]
        validator: Validator = extended(limits)
        return validator


def _limits(node: dict[str, Any]) -> dict[str, Any]:
    """Only the parts of a schema that limit values. A nullable field is never required."""
    kept = {key: value for key, value in node.items() if key in _LIMITS and key != "required"}
    members = node.get("properties", {})
    required = [
        key
        for key in node.get("required", ())
        if key in members and "null" not in schema.types_of(members[key])
    ]
    limited = {key: limits for key, member in members.items() if (limits := _limits(member))}
    parts = {"required": required, "properties": limited, "items": {}}
    if "items" in node:
        parts["items"] = _limits(node["items"])
    return kept | {key: part for key, part in parts.items() if part}
