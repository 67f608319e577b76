import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from jsonschema import validate

from doctriage_shared.content import Content
from doctriage_shared.spans.tokens import Tokens
from doctriage_shared.tasks.load import load_task
from tests.unit.tasks.support import span_task, spans

TASK = span_task(targets=True)


def anchored(text, *quotes):
    given = [{"label": "A"} | (q if isinstance(q, dict) else {"quote": q}) for q in quotes]
    answer = TASK.typed({"spans": given}, Content(text))
    assert not answer.problems
    return [(span["start"], span["end"]) for span in answer.data["spans"]]


@pytest.mark.parametrize(
    ("before", "printed", "after", "quote"),
    [
        ("👨‍👩‍👧 a ", "bad idea", "", "bad idea"),
        ("", "так называемая «реформа»", ".", 'так называемая "реформа"'),
        ("so ", "it’s well—known", "", "It's well - known"),
        ("a ", "very\r\n  long\u00a0way", " off", "very long way"),
        ("the ", "ﬁnal cafe\u0301", " x", "final café"),
        ("а ", "всё", " же", "все"),
        ("I ", "love ❤️", " it", "love ❤"),
        ("a ", "fraud", ", he said", '"fraud."'),
        ("a party of ", "art", " lovers", "art"),
        ("Bad, so ", "bad", "", "bad"),
        ("这是", "最大的笑话", "，还有脸", "最大的笑话"),
        ("die ", "Straße", " hier", "STRASSE"),
    ],
)
def test_quotation_is_anchored_to_code_points(before, printed, after, quote):
    assert anchored(before + printed + after, quote) == [(len(before), len(before + printed))]


def test_repeated_phrase_is_placed_by_the_words_before_it():
    quote = {"quote": "bad", "before": "and  Very"}
    assert anchored("so bad and very «bad» and bad", quote) == [(17, 20)]


def test_repeated_phrase_without_context_follows_the_order_of_the_answer():
    text = "bad, odd, bad, bad"
    assert anchored(text, "bad", "bad") == [(0, 3), (10, 13)]
    assert anchored(text, "odd", "bad") == [(5, 8), (10, 13)]


def test_wrong_offsets_give_way_to_the_quotation_and_right_ones_place_it():
    assert anchored("a bad bad", {"quote": "bad", "start": 0, "end": 3}) == [(2, 5)]
    assert anchored("a bad bad", {"quote": "bad", "start": 6, "end": 9}) == [(6, 9)]


def test_target_is_the_mention_nearest_to_the_fragment():
    raw = [{"quote": "lied", "label": "A", "target": "the mayor"}]
    answer = TASK.typed(raw, Content("the mayor spoke, and then the mayor lied"))
    assert answer.data == spans((36, 40, "A", (26, 35)))


@pytest.mark.parametrize(
    ("span", "message"),
    [
        ({"quote": "a scandal"}, '"a scandal" is not in the text'),
        ({"quote": "art"}, '"art" is not in the text'),
        ({"quote": "party", "target": "Bo"}, '"Bo" is not in the text'),
        ({"quote": "party", "label": "Z"}, 'span 2 has the label "Z": use one of A, B, C'),
        ({"start": 4, "end": 99}, "ends at 99, but the text has 9 characters"),
        ({"start": 4, "end": 4}, "not before its end"),
        ({"start": -1, "end": 4}, "from 0 up"),
        ({"start": 0.5, "end": 4}, "whole"),
    ],
)
def test_span_that_cannot_be_placed_is_a_problem_and_the_rest_are_kept(span, message):
    raw = {"spans": [{"start": "0", "end": 3.0, "label": "b"}, {"label": "A"} | span]}
    answer = TASK.typed(raw, Content("the party"))
    assert answer.data == spans((0, 3, "B"))
    assert message in answer.problems[0].text


def test_marking_nothing_is_an_answer_but_giving_no_list_is_not():
    assert TASK.may_be_empty
    for raw in ({"spans": []}, {"spans": None}, {"spans": [{"quote": None, "label": None}]}):
        assert not TASK.typed(raw, Content("text")).problems
    for raw in ({}, None, "none", {"entities": []}, {"spans": "none"}):
        assert TASK.typed(raw, Content("text")).problems


def test_spans_piled_on_one_place_are_refused():
    answer = TASK.typed(spans(*((0, n + 1, "A") for n in range(51))))
    assert "more than 50 spans" in answer.problems[0].text


def test_class_is_read_in_any_of_its_languages_and_asked_with_its_definition():
    task = load_task("manipulation")
    raw = [{"quote": "вредители", "label": "Навешивание ярлыков"}]
    assert task.typed(raw, Content("вредители")).data == spans((0, 9, "labelling"))
    asked = json.dumps(task.answer_schema, ensure_ascii=False)
    assert all(each.definition in asked and each.example in asked for each in task.classes)


def test_classes_that_differ_only_in_signs_stay_apart():
    task = span_task(["A-", "A"])
    assert task.typed(spans((0, 1, "A-"), (1, 2, "A"))).data == spans((0, 1, "A-"), (1, 2, "A"))
    assert task.typed(spans((0, 1, "a"))).problems


def test_words_are_split_in_scripts_with_and_without_spaces():
    assert Tokens("Ab-1 很好 हिंदी").words == ["Ab", "-", "1", "很", "好", "हिंदी"]


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(["no", "No", "nor", "é", "😀", "好", ","]), min_size=1), st.data())
def test_gold_shown_as_quotations_is_read_back_as_the_same_gold(words, data):
    content = Content(" ".join(words[:10]))
    tokens = Tokens(content.text)
    ends = st.lists(st.integers(0, len(tokens.words) - 1), min_size=2, max_size=2).map(sorted)
    marks = [(*tokens.covering(*pair), "A") for pair in data.draw(st.lists(ends, max_size=3))]
    gold = TASK.typed(spans(*marks), content).data
    asked = TASK.as_asked(gold, content)
    validate(asked, TASK.answer_schema)
    assert TASK.typed(asked, content).data == gold
