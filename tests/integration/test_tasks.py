import pytest

from doctriage import Source, UsageError
from tests.samples import TASK, gold, review_all, sources, text, write_corpus


def test_other_schema_under_the_same_name_is_refused(triage):
    triage.run(sources([1]), TASK["schema"])
    with pytest.raises(UsageError, match="another task named"):
        triage.run(sources([2]), {"properties": {"patient": {"type": "string"}}})
    assert triage.claim().data == gold(1)


def test_import_keeps_the_stored_task(triage, tmp_path):
    triage.configure(TASK | {"unique": ["number"]})
    assert triage.import_corpus(write_corpus(tmp_path / "corpus", range(3))).ok
    triage.run([Source.of_text("copy", text(1) + "COPY")])
    assert "the same number as d1" in " ".join(triage.claim().reasons)


def test_more_reviewers_apply_to_documents_that_wait(triage):
    triage.run(sources([1]), TASK)
    triage.configure(TASK | {"review": {"reviewers": 2}})
    assert triage.claim(reviewer="first").id == triage.claim(reviewer="second").id


def test_row_fields_outside_their_table_are_refused(triage):
    triage.run(sources([1]), "invoice")
    claim = triage.claim()
    for misplaced in ({"description": "Nails"}, {"properties": {"total": 1}}, {}):
        with pytest.raises(UsageError):
            triage.submit(claim.claim, misplaced)


def test_renamed_file_is_read_under_its_new_extension(triage):
    data = text(1).encode()
    assert triage.run(Source.of_file("a.pdf", data), TASK).states["failed"] == 1
    assert triage.run(Source.of_file("a.txt", data)).states["review"] == 1


def test_erased_document_is_no_longer_named_in_another_s_reasons(triage, home):
    task = TASK | {"unique": ["number"]}
    triage.run([Source.of_text("private-name", text(1)), Source.of_text("b", text(1) + "x")], task)
    assert "private-name" in " ".join(triage.explain("b").document.reasons)
    triage.delete("private-name")
    assert not any(b"private-name" in file.read_bytes() for file in home.iterdir())


def test_whole_export_holds_a_document_that_changes_meanwhile(triage):
    triage.run(sources(range(3)), TASK)
    review_all(triage)
    export = triage.export()
    triage.enqueue(Source.of_text("again", text(1)))
    assert len(list(export)) == 3


def test_error_limit_that_no_sample_could_show_is_refused(triage):
    with pytest.raises(UsageError, match="at least"):
        triage.configure(TASK, max_error=1e-320)
    triage.configure(TASK, max_error=1e-6)
    assert not triage.status().tasks["bill"].accepting
