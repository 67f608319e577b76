"""The promise as the store keeps it: when documents are accepted, audited and recalled."""

import pytest

from doctriage import UsageError
from tests.samples import TASK, gold, number_of, recorded, review_all, sources, write_corpus, wrong

GOLD = range(120)
NEW = range(200, 400)


def is_wrong(n):
    return n % 10 == 0


@pytest.fixture
def ladder(tmp_path):
    return [recorded(tmp_path / "answers.jsonl", range(600), is_wrong)]


@pytest.fixture
def calibrated(triage, tmp_path, ladder):
    corpus = write_corpus(tmp_path / "corpus", GOLD)
    triage.import_corpus(corpus, extractors=ladder, random_sample=True, audit=0.2)
    assert triage.status().tasks["bill"].accepting
    return triage


def accepted(triage):
    return [int(r.names[0][1:]) for r in triage.export() if r.state == "accepted"]


def test_imported_gold_calibrates_only_as_a_random_sample(triage, tmp_path, ladder):
    triage.import_corpus(write_corpus(tmp_path / "corpus", GOLD), extractors=ladder)
    status = triage.status().tasks["bill"]
    assert (status.model_version, status.accepting) == (1, False)
    assert status.reviews_needed > 0
    assert triage.run(sources(NEW[:20])).states["review"] == 20


def test_right_answers_are_accepted_but_for_audits(database, calibrated):
    calibrated.run(sources(NEW))
    assert len(accepted(calibrated)) > 100
    assert not any(map(is_wrong, accepted(calibrated)))
    claims = list(iter(calibrated.claim, None))
    assert not any("audit" in reason or "%" in reason for c in claims for reason in c.reasons)
    for claim in claims:
        calibrated.submit(claim.claim, gold(number_of(claim.text)))
    audits = calibrated.status().tasks["bill"].audits
    assert (audits.done > 10, audits.wrong) == (True, 0)


def test_waiting_documents_are_accepted_once_there_is_a_certificate(triage, ladder):
    triage.run(sources(range(300)), TASK, extractors=ladder)
    for _ in range(120):
        claim = triage.claim()
        triage.submit(claim.claim, gold(number_of(claim.text)))
    in_hand = triage.claim()
    triage.train()
    assert len(accepted(triage)) > 120
    assert triage.explain(in_hand.id).document.state == "review"


def test_wrong_audits_stop_acceptance_and_recall_recent_documents(database, calibrated):
    calibrated.run(sources(NEW))
    cursor = max(result.cursor for result in calibrated.export())
    while calibrated.status().tasks["bill"].accepting:
        claim = calibrated.claim()
        calibrated.submit(claim.claim, wrong(number_of(claim.text)))
    assert accepted(calibrated) == []
    recalled = [result for result in calibrated.export(since=cursor) if result.state == "review"]
    assert len(recalled) > 100
    calibrated.train()
    assert calibrated.run(sources(range(400, 420))).states["review"] == 20


def test_new_field_starts_a_new_calibration(calibrated):
    properties = TASK["schema"]["properties"] | {"date": {"type": "string", "format": "date"}}
    summary = calibrated.run(sources(NEW[:20]), TASK | {"schema": {"properties": properties}})
    assert summary.states["review"] == 20


def test_changed_ladder_reuses_the_gold(calibrated, tmp_path):
    other = recorded(tmp_path / "other.jsonl", range(600))
    assert calibrated.run(sources(NEW[:40]), extractors=[other]).states["accepted"] > 15


def test_repeated_key_goes_to_review(triage, tmp_path):
    from doctriage import Source
    from tests.samples import text

    task = TASK | {"unique": ["seller", "number"]}
    triage.run([*sources([1]), Source.of_text("copy", text(1) + "\nCOPY")], task)
    assert any(
        "the same seller and number as d1" in r for r in triage.explain("copy").document.reasons
    )


def test_replay_and_real_work_never_share_a_home(triage, tmp_path):
    from doctriage import Triage

    corpus = write_corpus(tmp_path / "corpus", range(5))
    triage.run(sources([1]), TASK)
    with pytest.raises(UsageError, match="real work"):
        triage.replay(corpus)
    with Triage(tmp_path / "simulated") as simulated:
        assert simulated.replay(corpus).states["reviewed"] == 5
        with pytest.raises(UsageError, match="a replay"):
            simulated.run(sources([9]), "receipt")
    assert review_all(triage) == 1


def audit_wrongly(triage, then=lambda: None):
    claim = triage.claim()
    triage.submit(claim.claim, wrong(number_of(claim.text)))
    then()


def test_refits_between_wrong_audits_do_not_avert_the_stop(calibrated):
    calibrated.run(sources(NEW))
    for _ in range(12):
        audit_wrongly(calibrated, calibrated.train)
    assert accepted(calibrated) == []


def test_deleting_gold_does_not_clear_the_drift_watch(calibrated):
    calibrated.run(sources(NEW))
    while not (level := calibrated.status().tasks["bill"].audits.drift):
        audit_wrongly(calibrated)
    calibrated.delete("d1")
    calibrated.train()
    assert calibrated.status().tasks["bill"].audits.drift == level


def test_picked_documents_stay_out_of_the_sample_when_their_peers_are_accepted(triage, ladder):
    triage.run(sources(range(300)), TASK, extractors=ladder)
    draws = {n: triage.explain(f"d{n}").events[0].details["draw"] for n in range(300)}
    picked = [triage.claim(id=f"d{n}") for n in sorted(draws, key=draws.get)[-10:]]
    for claim in [*picked, *(triage.claim() for _ in range(120))]:
        triage.submit(claim.claim, gold(number_of(claim.text)))
    triage.train()
    triage.train()
    assert accepted(triage)
    assert not any(triage.explain(claim.id).sampled for claim in picked)


def test_limits_on_a_refit_leave_the_sample_that_the_promise_needs(triage, tmp_path, monkeypatch):
    from doctriage_workers import examples, lessons

    monkeypatch.setattr(examples, "MOST_SAMPLED", 10)
    monkeypatch.setattr(lessons, "MOST_EFFORT", 0)
    monkeypatch.setattr(lessons, "FEWEST", 10)
    triage.import_corpus(write_corpus(tmp_path / "gold", range(90)), random_sample=True)
    assert triage.status().tasks["bill"].accepting
