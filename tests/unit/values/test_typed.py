import pytest

from doctriage_shared.content import Content
from doctriage_shared.tasks.load import parse_task
from doctriage_shared.text import is_identifier, similar, squash

PROPERTIES = {
    "amount": {"type": "number"},
    "day": {"type": "string", "format": "date"},
    "code": {"type": "string"},
}
TASK = parse_task({"type": "object", "properties": PROPERTIES}, "values")


@pytest.mark.parametrize("field", ["amount", "day"])
@pytest.mark.parametrize("written", ["N/A", "Unknown", "-", "not stated"])
def test_a_placeholder_is_empty_and_no_problem(field, written):
    answer = TASK.typed({field: written})
    assert (answer.data[field], answer.problems) == (None, ())


def test_text_keeps_its_leading_zeros():
    assert TASK.typed({"code": "00981"}).data["code"] == "00981"


@pytest.mark.parametrize(
    ("field", "written", "code"),
    [
        ("amount", "2,345", "ambiguous"),
        ("amount", "7 or 8", "invalid"),
        ("day", "05/06/2025", "ambiguous"),
        ("day", "2023-02-29", "invalid"),
    ],
)
def test_a_value_with_a_problem_stays_as_written_and_gives_its_reason(field, written, code):
    answer = TASK.typed({field: written})
    assert answer.data[field] == written
    assert [(each.code, each.path) for each in answer.problems] == [(code, (field,))]


def test_the_rest_of_the_document_settles_a_value():
    page = Content("Porto 4,90, fällig am 19/06/2025")
    data = TASK.typed({"amount": "2.345", "day": "05/06/2025"}, page).data
    assert (data["amount"], data["day"]) == (2345, "2025-06-05")


def test_squashed_text_ignores_case_width_spaces_and_punctuation():
    assert squash("Ｓtraße, No. 5") == squash("STRASSE no 5")


def test_similar_text_must_have_the_same_digits():
    assert similar(squash("12 Harbour Road, Leeds"), squash("12 Harbor Road Leeds"))
    assert not similar(squash("12 Harbour Road, Leeds"), squash("13 Harbour Road, Leeds"))


def test_one_word_or_mostly_digits_is_an_identifier():
    assert [is_identifier(text) for text in ("Acme", "RE 2025 1", "Acme Ltd")] == [
        True,
        True,
        False,
    ]
