import json
import re
from pathlib import Path

import msgspec
import pytest

from doctriage_shared.content import Content
from doctriage_shared.errors import UsageError
from doctriage_shared.tasks.load import built_in_names, load_task, make_task, parse_task
from doctriage_shared.tasks.spec import TaskSpec
from tests.unit.tasks.support import NUMBER, TEXT, bill_task, group, record_task, span_task, table


@pytest.mark.parametrize("name", built_in_names())
def test_built_in_task_passes_the_checks_of_a_users_file_and_survives_storage(name):
    task = load_task(name)
    stored = msgspec.json.encode(task.spec)
    assert parse_task(json.loads(stored), "other").version == task.version
    assert make_task(msgspec.json.decode(stored, type=TaskSpec)).fields == task.fields


def test_manipulation_has_eighteen_classes_in_four_groups_in_two_languages():
    classes = load_task("manipulation").classes
    assert (len(classes), len({each.group for each in classes})) == (18, 4)
    wordings = [wording for each in classes for wording in (each, each.languages["ru"])]
    assert all(wording.definition and wording.example for wording in wordings)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_bare_schema_is_named_after_its_file(tmp_path, encoding):
    path = tmp_path / "счёт.schema.json"
    path.write_text(json.dumps(group(total=NUMBER)), encoding)
    assert (load_task(path).name, list(load_task(path).fields)) == ("счёт", ["total"])


def test_nulls_and_numbers_as_other_programs_write_them_are_read():
    loose = bill_task(description=None, thresholds={"easy": "0.9"}, review={"reviewers": 2.0})
    assert loose.spec == bill_task(thresholds={"easy": 0.9}, review={"reviewers": 2}).spec


def nested(levels):
    return group(a=nested(levels - 1)) if levels else TEXT


DOUBLING = {f"d{n}": {"allOf": [{"$ref": f"#/$defs/d{n + 1}"}] * 2} for n in range(40)}
ONE = group(a=TEXT)


@pytest.mark.parametrize(
    ("written", "message"),
    [
        ([], "must be a JSON object"),
        ({"schema": ONE, "spans": {"classes": ["A"]}}, "either"),
        ({"schema": ONE, "sumz": []}, "unknown field `sumz`"),
        ({"schema": ONE, "name": "a\n"}, "name"),
        ({"schema": ONE, "locale": "xx_YY"}, "unknown locale"),
        ({"schema": ONE, "description": "\ud83d"}, "half of a character"),
        ({"schema": ONE, "thresholds": {"easy": 0.5}}, "hard threshold"),
        ({"schema": ONE, "fields": {"b": {}}}, "b is no field"),
        ({"schema": ONE, "fields": {"a": {"weight": float("inf")}}}, "weight"),
        ({"schema": ONE, "review": {"merge": "best"}}, "use default, vote or thesis"),
        ({"schema": ONE, "review": {"merge": {"fragment": "middle"}}}, "merge.fragment"),
        ({"schema": group(rows=table(a=TEXT)), "sender": "rows.a"}, "is in a table"),
        (table(a=TEXT), "put a list under"),
        (group(a={"type": "text"}), "properties/a/type"),
        (group(a={"type": "float"}), "'float' is not one of ['array'"),
        (group(a={"type": "date"}), '"format": "date"'),
        (group(a={"type": "string", "pattern": "(["}), "properties/a/pattern"),
        (group(a={"$ref": "#"}), "refers to itself"),
        (group(a={"$ref": "#/$defs/b"}), "points to nothing"),
        (group(a={"$ref": "other.json"}), "no path within"),
        (group(a={"$ref": "#/x"}) | {"x": {"properties": 3}}, "valid JSON Schema"),
        (group(a={"$ref": "#/x"}) | {"x": {"type": "string", "pattern": "("}}, "pattern"),
        (group(a={"$ref": "#/$defs/d0"}) | {"$defs": DOUBLING | {"d40": TEXT}}, "5,000 parts"),
        (nested(30), "deeper than 16"),
        (nested(400), "deep"),
        ({"spans": {"classes": []}}, "classes"),
        ({"spans": {"classes": ["A", " "]}}, "classes"),
        ({"spans": {"classes": ["A", "A"]}}, "repeats the name A"),
        ({"spans": {"classes": ["A"]}, "sender": "A"}, 'need a task with a "schema"'),
        ({"spans": {"classes": ["A"]}, "fields": {"B": {}}}, "B is no class"),
    ],
)
def test_bad_task_is_refused_with_its_cause(written, message):
    with pytest.raises(UsageError) as refusal:
        parse_task(written, "test")
    assert message in str(refusal.value)


def test_optional_lists_of_models_nest_as_pydantic_writes_them():
    def optional_list(name):
        return {
            "anyOf": [{"type": "array", "items": {"$ref": f"#/$defs/{name}"}}, {"type": "null"}]
        }

    models = {f"m {n}": group(b=optional_list(f"m%20{n + 1}")) for n in range(5)}
    extra = {"additionalProperties": {"$ref": "#/$defs/m 5"}, "not": {"$ref": "#/$defs/m 5"}}
    schema = group(a=optional_list("m 0")) | extra | {"$defs": models | {"m 5": group(c=NUMBER)}}
    task = parse_task(schema, "test")
    assert task.fields["a.b.b.b.b.b.c"].kind == "number"
    assert "$ref" not in json.dumps(task.answer_schema)


def test_alternative_objects_admit_each_others_choices():
    card, cash = group(kind={"const": "card"}, last=TEXT), group(kind={"const": "cash"})
    task = record_task({"paid": {"oneOf": [card, cash]}})
    assert task.fields["paid.kind"].choices == ("card", "cash")
    assert not task.typed({"paid": {"kind": "card", "last": "0042"}}).problems


def test_all_of_adds_limits_to_a_member_without_losing_its_type():
    task = parse_task({"allOf": [group(a=NUMBER), group(a={"minimum": 1})]}, "test")
    answer = task.typed({"a": "0.5"})
    assert (answer.data, len(answer.problems)) == ({"a": 0.5}, 1)


def test_version_follows_the_rules_but_not_the_number_of_reviewers():
    assert bill_task(review={"reviewers": 3}).version == bill_task().version
    assert bill_task(thresholds={"easy": 0.9}).version != bill_task().version


def test_old_gold_answers_a_task_unless_something_was_added():
    small, large = record_task({"a": TEXT}), record_task({"a": TEXT, "b": TEXT})
    two, three = (record_task({"a": {"enum": list(choices)}}) for choices in ("xy", "xyz"))
    for less, more in [
        (small, large),
        (two, three),
        (span_task("AB"), span_task("ABC")),
        (span_task(), span_task(targets=True)),
    ]:
        assert less.answered_by(more)
        assert not more.answered_by(less)
    assert not span_task().answered_by(small)


def test_examples_in_the_docs_load_and_agree():
    page = (Path(__file__).parents[3] / "docs" / "tasks.md").read_text("utf-8")
    blocks = re.findall(r"```json[^\n]*(.*?)```", page, re.S)
    order, opinions, offsets, quotes = map(json.loads, blocks)
    assert parse_task(order, "test").fields["total"].rule.weight == 2
    content = Content("The council bungled the repair.")
    assert parse_task(opinions, "test").typed(quotes, content).data == offsets
