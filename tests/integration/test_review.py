import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from doctriage import Conflict, Triage, UsageError
from doctriage_workers.examples import load_gold
from tests.samples import TASK, gold, number_of, review_all, sources, wrong

TWO_REVIEWERS = TASK | {"review": {"reviewers": 2}}


def submit(triage, claim, answer=gold):
    return triage.submit(claim.claim, answer(number_of(claim.text)))


def counted(triage):
    store = triage.runtime.store
    examples = load_gold(store, store.named(None)).examples
    return [e.gold is not None for e in sorted(examples, key=lambda e: e.turn or 0) if e.turn]


def test_backlog_is_reviewed_in_drawn_order(triage):
    triage.run(sources(range(12)), TASK)
    ids = [triage.claim().id for _ in range(12)]
    draws = [triage.explain(id).events[0].details["draw"] for id in ids]
    assert draws == sorted(draws)


def test_concurrent_reviewers_never_share_a_document(database, triage):
    triage.run(sources(range(60)), TASK)
    with ThreadPoolExecutor(20) as pool:
        done = pool.map(lambda n: review_all(triage, reviewer=f"r{n}"), range(20))
    assert sum(done) == triage.status().states["reviewed"] == 60


def test_expired_claim_is_a_conflict_and_the_document_comes_back(database):
    with Triage(claim_seconds=0.05) as hasty, Triage() as other:
        hasty.run(sources([1]), TASK)
        claim = hasty.claim(reviewer="first")
        time.sleep(0.06)
        with pytest.raises(Conflict):
            submit(hasty, claim)
        assert other.claim(reviewer="second").id == claim.id


def test_same_review_twice_is_harmless_and_another_is_a_conflict(triage):
    triage.run(sources([1]), TASK)
    claim = triage.claim()
    assert submit(triage, claim) == submit(triage, claim) == "reviewed"
    with pytest.raises(Conflict):
        submit(triage, claim, wrong)


@pytest.mark.parametrize(
    ("data", "message"),
    [({"totl": 5}, "no field 'totl'"), ({"total": "5 or 6"}, "not a number"), ([], "object")],
)
def test_bad_answer_is_refused_and_the_claim_stays(triage, data, message):
    triage.run(sources([1]), TASK)
    claim = triage.claim()
    with pytest.raises(UsageError, match=message):
        triage.submit(claim.claim, data)
    assert submit(triage, claim) == "reviewed"


def test_sample_counts_only_up_to_the_first_unfinished_review(triage):
    triage.run(sources(range(5)), TASK)
    claims = [triage.claim() for _ in range(4)]
    for claim in (claims[0], claims[2], claims[3]):
        submit(triage, claim)
    assert counted(triage) == [True]
    triage.skip(claims[1].claim)
    assert counted(triage) == [True, False, True, True]
    assert triage.claim().id != claims[1].id


def test_picked_document_waits_for_its_turn_in_the_sample(triage):
    triage.run(sources(range(6)), TASK)
    last = max(range(6), key=lambda n: triage.explain(f"d{n}").events[0].details["draw"])
    submit(triage, triage.claim(id=f"d{last}"))
    assert counted(triage) == []
    review_all(triage)
    assert counted(triage) == [True] * 6


def test_second_reviewer_sees_nothing_of_the_first(database, triage):
    triage.run(sources([1]), TWO_REVIEWERS)
    first = triage.claim(reviewer="first")
    assert triage.claim(reviewer="first") is None
    assert submit(triage, first, wrong) == "review"
    assert triage.claim(reviewer="first") is None
    second = triage.claim(reviewer="second")
    assert (second.data, second.reviews) == (first.data, [])


def test_reviewers_who_agree_make_gold(triage):
    triage.run(sources([1]), TWO_REVIEWERS)
    assert review_all(triage, reviewer="first") == review_all(triage, reviewer="second") == 1
    assert [result.data for result in triage.export()] == [gold(1)]


def test_conflict_goes_to_an_adjudicator(database, triage):
    triage.run(sources([1]), TWO_REVIEWERS)
    review_all(triage, wrong, "first")
    review_all(triage, gold, "second")
    assert list(triage.export()) == []
    claim = triage.claim(reviewer="third")
    assert [review.data for review in claim.reviews] == [wrong(1), gold(1)]
    assert submit(triage, claim) == "reviewed"


def test_task_can_hide_the_draft(triage):
    triage.run(sources([1]), TASK | {"review": {"hide_draft": True}})
    claim = triage.claim()
    assert (set(claim.data.values()), claim.doubts) == ({None}, ())


def test_correction_and_rejection_reach_export_since(database, triage):
    triage.run(sources([1, 2]), TASK)
    review_all(triage, wrong)
    cursor = max(result.cursor for result in triage.export())
    assert list(triage.export(since=cursor)) == []
    for name in ("d1", "d2"):
        triage.reopen(name)
    submit(triage, triage.claim(id="d1", reviewer="first"))
    triage.reject(triage.claim(id="d2").claim)
    changed = [(result.state, result.data) for result in triage.export(since=cursor)]
    assert changed == [("reviewed", gold(1)), ("failed", None)]
    assert [result.names for result in triage.export()] == [["d1"]]


def test_corpus_export_is_imported_whole(triage, tmp_path):
    triage.run(sources(range(3)), TWO_REVIEWERS)
    review_all(triage, reviewer="first")
    for _ in range(2):
        submit(triage, triage.claim(reviewer="second"))
    triage.export_to(tmp_path / "out", "corpus")
    with Triage(tmp_path / "other") as other:
        assert other.import_corpus(tmp_path / "out").ok
        other.export_to(tmp_path / "again", "corpus")
        assert other.claim(reviewer="first") is None
        assert review_all(other, reviewer="second") == 1
    for name in ("task.json", "documents.jsonl", "gold.jsonl", "reviews.jsonl"):
        assert (tmp_path / "again" / name).read_text() == (tmp_path / "out" / name).read_text()
