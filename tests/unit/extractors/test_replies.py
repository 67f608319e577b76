import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from doctriage_workers.extractors.extractor import Reply
from doctriage_workers.extractors.replies import parse_reply
from tests.unit.extractors.support import codes


@pytest.mark.parametrize(
    "text",
    [
        '{"total": 5}',
        '\ufeff {"total": 5}\r\n',
        '```json\n{"total": 5}\n```',
        'Here it is {as asked}:\n```\n{"total": 5}\n```\nSee [1].',
        '<think>Perhaps {"total": 4}? Or {"tot</think>\n{"total": 5}',
        'Perhaps {"total": 4}.</think>```json\n{"total": 5}```',
        '{"total": 5} That is: {"total": 5}',
    ],
)
def test_answer_is_found_among_fences_thoughts_and_prose(text):
    assert parse_reply(text) == Reply({"total": 5})


@pytest.mark.parametrize(
    "text",
    [
        "",
        "I cannot help with that.",
        '<think>It is {"total": 5}',
        '{"lines": [{"total": 5}, {"tot',
        '{"lines": [1], "lines": [2]}',
        '{"a": ' * 100_000,
        '{"total": ' + "9" * 10_000 + "}",
    ],
    ids=lambda text: text[:30],
)
def test_reply_without_one_whole_answer_gives_nothing(text):
    reply = parse_reply(text)
    assert (reply.data, codes(reply)) == ({}, ["unparsed"])


def test_differing_answers_are_a_problem():
    reply = parse_reply('{"total": 4} No, wait: {"total": 5}')
    assert (reply.data, codes(reply)) == ({"total": 5}, ["unparsed"])


def test_row_of_a_list_does_not_pass_for_the_answer():
    assert parse_reply('```\n[{"total": 5}]\n```').data == [{"total": 5}]


_PIECES = st.lists(st.sampled_from(["</think>", "<think>", "```", '{"', "}", "\n", "é"]))


@settings(derandomize=True, deadline=None)
@given(_PIECES.map("".join), st.sampled_from(["%s", "```json\n%s\n```", "<think>a</think>%s"]))
def test_markup_inside_a_value_stays_in_the_value(value, wrapping):
    assert parse_reply(wrapping % json.dumps({"note": value})) == Reply({"note": value})
