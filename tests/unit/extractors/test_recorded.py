import json

import pytest

from doctriage_shared.content import Content
from doctriage_shared.errors import Blocked, UsageError
from doctriage_shared.settings import Settings
from doctriage_shared.tasks.load import load_task
from doctriage_workers.extractors.extraction import run_extractor
from doctriage_workers.extractors.extractor import Job
from doctriage_workers.extractors.registry import make_extractor
from tests.unit.extractors.support import codes

TASK = load_task("receipt")


@pytest.fixture
def file(tmp_path):
    return tmp_path / "answers.jsonl"


def record(file, *answers):
    file.write_text("".join(json.dumps({"id": id, "data": data}) + "\n" for id, data in answers))
    return make_extractor(f"recorded:{file}", Settings())


def answer(extractor, *names):
    return run_extractor(extractor, Job(TASK, Content(""), names))


@pytest.mark.parametrize("names", [("a",), ("a.pdf",), ("copy.pdf", "a.pdf")])
def test_answer_is_matched_on_any_name_with_or_without_its_extension(file, names):
    extraction = answer(record(file, ("a", {"Total": "RM 1,193.00"})), *names)
    assert (extraction.data["total"], extraction.problems) == (1193, ())


def test_whole_name_wins_over_a_name_without_its_extension(file):
    extractor = record(file, ("a", {"total": 1}), ("b.pdf", {"total": 2}))
    assert answer(extractor, "a.pdf", "b.pdf").data["total"] == 2


def test_raw_reply_is_parsed(file):
    assert answer(record(file, ("a", '```json\n{"total": 3}\n```')), "a").data["total"] == 3


@pytest.mark.parametrize(
    ("data", "code"),
    [(None, "no_answer"), ({"total": "lots"}, "invalid"), ({"company": "\ud83d"}, "unparsed")],
)
def test_missing_or_bad_answer_has_a_problem(file, data, code):
    assert codes(answer(record(file, ("a", data)), "a")) == [code]


def test_changed_file_is_read_again(file):
    extractor = record(file, ("a", {"total": 1}))
    assert answer(extractor, "b").data == TASK.empty()
    record(file, ("a", {"total": 1}), ("b", {"total": 2}))
    assert answer(extractor, "b").data["total"] == 2


def test_two_answers_for_one_id_are_refused(file):
    with pytest.raises(UsageError, match="two answers for a"):
        record(file, ("a", {"total": 1}), ("a", {"total": 2})).check(TASK)


def test_missing_file_is_wrong_use_at_first_and_blocks_a_worker(file):
    extractor = make_extractor(f"recorded:{file}", Settings())
    with pytest.raises(UsageError, match="cannot read"):
        extractor.check(TASK)
    with pytest.raises(Blocked, match="cannot read"):
        answer(extractor, "a")
