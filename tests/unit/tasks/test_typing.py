import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from doctriage_shared.content import Content
from doctriage_shared.tasks.load import parse_task
from tests.unit.tasks.support import DATE, NUMBER, TEXT, group, record_task, span_task, table

TASK = record_task(
    {
        "name": TEXT,
        "day": DATE,
        "paid": {"type": "boolean"},
        "kind": {"enum": ["credit note", "invoice", None]},
        "extra": {},
        "party": group(city=TEXT, tags={"type": "array", "items": TEXT}),
        "rows": table(count={"type": "integer", "minimum": 0}, amount=NUMBER),
    }
)


def problems(task, raw):
    return [problem.text for problem in task.typed(raw).problems]


def test_untidy_answer_takes_the_schemas_shape_and_types():
    raw = {
        "Name": " Ada ",
        "day": "3 March 2024",
        "paid": "Yes",
        "kind": "Credit-Note",
        "unasked": 1,
        "rows": [{"count": "2", "amount": "€ 1.234,50"}, {"amount": "N/A"}, None],
    }
    answer = TASK.typed(raw)
    assert not answer.problems
    assert answer.data == {
        "name": "Ada",
        "day": "2024-03-03",
        "paid": True,
        "kind": "credit note",
        "extra": None,
        "party": {"city": None, "tags": []},
        "rows": [{"count": 2, "amount": 1234.5}],
    }


def test_ambiguous_date_is_settled_by_the_document_and_never_guessed():
    raw = {"day": "03/04/2024"}
    assert TASK.typed(raw, Content("due 25/04/2024")).data["day"] == "2024-04-03"
    unsettled = TASK.typed(raw, Content("no other date"))
    assert (unsettled.data["day"], unsettled.problems[0].path) == ("03/04/2024", ("day",))


def deep(levels):
    value = [1]
    for _ in range(levels):
        value = [value]
    return value


@pytest.mark.parametrize(
    ("raw", "message"),
    [
        ("text", "the answer is not an object"),
        ({"rows": "none seen"}, "rows is not a list"),
        ({"rows": [{"count": 1.5}]}, "row 1 of rows: count"),
        ({"rows": [{"count": -1}]}, "less than the minimum"),
        ({"rows": [{"amount": float("nan")}]}, "is not a number"),
        ({"kind": "receipt"}, "is not one of credit note, invoice"),
        ({"name": "a\ud83d"}, "broken character"),
        ({"name": deep(2000)}, "not a single value"),
        ({"extra": {"\ud83d": 1}}, "broken character"),
        ({"extra": [float("inf")]}, "not a number"),
        ({"extra": deep(2000)}, "nests deeper"),
    ],
)
def test_bad_value_is_a_problem_that_can_be_stored(raw, message):
    answer = TASK.typed(raw)
    assert message in answer.problems[0].text
    assert msgspec.json.decode(msgspec.json.encode(answer))["data"] == answer.data


def test_required_field_must_be_filled_unless_it_is_nullable():
    members = {"a": {"type": "string"}, "b": TEXT, "c": {"type": "string", "nullable": True}}
    task = parse_task(group(**members, d=TEXT) | {"required": list(members)}, "test")
    assert problems(task, {"d": "x"}) == ["a is required but empty"]


def test_nullable_table_may_be_empty_whatever_its_least_length():
    rows = table(a=TEXT) | {"minItems": 1}
    task = record_task({"must": rows, "may": rows | {"type": ["array", "null"]}})
    assert problems(task, {}) == ["must must have at least one row"]


def test_repeated_row_is_found_among_thousands():
    task = record_task({"rows": table(a=NUMBER) | {"uniqueItems": True}})
    rows = [{"a": n} for n in [*range(5000), 7]]
    assert problems(task, {"rows": rows}) == ["row 5001 of rows repeats row 8"]


def test_header_is_the_data_without_tables():
    header = TASK.header(TASK.typed({"party": {"city": "Ulm", "tags": ["x"]}}).data)
    assert header["party"] == {"city": "Ulm"}
    assert "rows" not in header


KEYS = [*TASK.root.members, "city", "count", "amount", "spans", "start", "end", "label", "quote"]
ANYTHING = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-2, 20)
    | st.floats()
    | st.text(st.characters(), max_size=5)
    | st.sampled_from(["A", "one", "1,5", "1/2/24", "\ud83d", "\0"]),
    lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from([*KEYS, "target"]), inner),
    max_leaves=15,
)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(ANYTHING)
def test_any_answer_becomes_storable_data_that_scores_one_against_itself(raw):
    content = Content("one two one")
    marking = span_task(targets=True)
    for task, given_raw in ((TASK, raw), (marking, raw), (marking, [raw])):
        answer = task.typed(given_raw, content)
        stored = msgspec.json.decode(msgspec.json.encode(answer))["data"]
        assert task.score(stored, answer.data).value == 1
        if not answer.problems:
            assert task.typed(stored, content) == answer


def test_pattern_that_backtracks_is_given_up_once(monkeypatch):
    monkeypatch.setattr("doctriage_shared.tasks.limits.PATTERN_SECONDS", 0.02)
    task = record_task({"lines": table(code={"type": "string", "pattern": "^(a|aa)+$"})})
    rows = [{"code": "aa"}, {"code": "b"}, *[{"code": "a" * 100 + "b"}] * 1_000]
    assert [problem.text for problem in task.typed({"lines": rows}).problems] == [
        "row 2 of lines: code: 'b' does not match '^(a|aa)+$'",
        "row 3 of lines: code takes too long to check: simplify its pattern in the task",
    ]
