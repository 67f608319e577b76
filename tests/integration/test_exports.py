import csv
import datetime
import zipfile

import pytest
from python_calamine import CalamineWorkbook

from doctriage import Source, Triage, UsageError
from doctriage_shared.corpus import Corpus
from tests import samples

INVOICE = {
    "seller": "=SUM(A1)",
    "invoice_number": "000417",
    "issue_date": "2025-03-04",
    "total": -12.5,
    "lines": [{"description": "<script>", "amount": -10}, {"description": "@x", "amount": -2.5}],
}


@pytest.fixture
def reviewed(triage):
    triage.run(
        [Source.of_file("../=cmd.txt", b"An invoice"), Source.of_file("+b.txt", b"")], "invoice"
    )
    triage.submit(triage.claim().claim, INVOICE)
    return triage


def test_csv_has_a_line_for_each_row_and_no_formula(reviewed, tmp_path):
    reviewed.export_to(tmp_path / "out.csv", "csv", all=True)
    with (tmp_path / "out.csv").open(encoding="utf-8-sig") as file:
        failed, *rows = csv.DictReader(file)
    assert (failed["document name"], failed["document state"]) == ("'+b.txt", "failed")
    assert [(r["seller"], r["total"], r["lines.description"], r["lines.amount"]) for r in rows] == [
        ("'=SUM(A1)", "-12.5", "<script>", "-10"),
        ("'=SUM(A1)", "-12.5", "'@x", "-2.5"),
    ]


def test_xlsx_has_typed_cells_and_each_total_once(reviewed, tmp_path):
    reviewed.export_to(tmp_path / "out.xlsx", "xlsx")
    book = CalamineWorkbook.from_path(tmp_path / "out.xlsx")
    titles, document = book.get_sheet_by_name("documents", load_merged_cells=False).to_python()
    cells = dict(zip(titles, document, strict=True))
    assert (cells["seller"], cells["invoice_number"], cells["total"]) == (
        "=SUM(A1)",
        "000417",
        -12.5,
    )
    assert cells["issue_date"] == datetime.date(2025, 3, 4)
    titles, *rows = book.get_sheet_by_name("lines", load_merged_cells=False).to_python()
    assert "total" not in titles
    assert [row[titles.index("amount")] for row in rows] == [-10, -2.5]
    assert b"<f>" not in zipfile.ZipFile(tmp_path / "out.xlsx").read("xl/worksheets/sheet1.xml")


def test_corpus_never_writes_outside_its_folder(reviewed, tmp_path):
    reviewed.export_to(tmp_path / "out", "corpus")
    written = (tmp_path / "out").rglob("*.txt")
    assert [(path.parent.name, path.read_text()) for path in written] == [
        ("documents", "An invoice")
    ]


def test_a_refused_workbook_leaves_the_last_one_as_it_was(triage, tmp_path):
    triage.run(samples.sources([0]), samples.TASK)
    triage.submit(triage.claim().claim, {"seller": "x" * 40_000})
    (tmp_path / "out.xlsx").write_bytes(b"last month")
    with pytest.raises(UsageError, match="seller in d0 is too long"):
        triage.export_to(tmp_path / "out.xlsx", "xlsx")
    assert (tmp_path / "out.xlsx").read_bytes() == b"last month"


def test_a_csv_has_the_same_columns_whatever_its_documents_hold(reviewed, tmp_path):
    [result] = reviewed.export()
    reviewed.export_to(tmp_path / "all.csv", "csv")
    reviewed.export_to(tmp_path / "none.csv", "csv", since=result.cursor)
    assert (tmp_path / "all.csv").read_bytes().startswith((tmp_path / "none.csv").read_bytes())


def test_an_export_holds_each_document_once_while_they_change(triage, monkeypatch):
    monkeypatch.setattr("doctriage.service.results.PAGE", 1)
    triage.run(samples.sources(range(4)), samples.TASK)
    samples.review_all(triage)
    ids = [result.id for result in triage.export()]
    exported = []
    for result in triage.export():
        exported.append(result.id)
        for id in ids:
            triage.reopen(id)
        samples.review_all(triage)
    assert sorted(exported) == sorted(ids)


def round_trip(triage, folder):
    """The exported corpus's files, which must be the same after an import and a second export."""

    def files(root):
        return {p.relative_to(root).as_posix(): p.read_text() for p in root.rglob("*.*")}

    triage.export_to(folder / "out", "corpus")
    with Triage(folder / "other", database_url=f"sqlite:///{folder}/other.db") as other:
        assert other.import_corpus(folder / "out").failures == {}
        other.export_to(folder / "again", "corpus")
    assert files(folder / "again") == files(folder / "out")
    return files(folder / "out")


def test_a_corpus_of_files_alone_is_read_back(triage, tmp_path):
    triage.run(Source.of_file("a.txt", samples.text(0).encode()), samples.TASK)
    samples.review_all(triage)
    assert round_trip(triage, tmp_path)["documents/a.txt"] == samples.text(0)


def test_an_adjudication_is_not_exported_as_a_blind_review(database, triage, tmp_path):
    triage.run(samples.sources([0]), samples.TASK | {"review": {"reviewers": 2}})
    samples.review_all(triage, reviewer="first")
    samples.review_all(triage, samples.wrong, reviewer="second")
    triage.submit(triage.claim(id="d0", reviewer="second").claim, samples.gold(0))
    files = round_trip(triage, tmp_path)
    blind = [(line["reviewer"], line["data"]) for line in samples.lines(files["reviews.jsonl"])]
    assert blind == [("first", samples.gold(0)), ("second", samples.wrong(0))]
    assert samples.lines(files["adjudications.jsonl"])[0]["reviewer"] == "second"


@pytest.mark.parametrize("later", [[], [1]])
def test_gold_that_lacks_a_newer_field_goes_with_the_task_that_it_answers(triage, tmp_path, later):
    triage.run(samples.sources([0]), samples.TASK)
    samples.review_all(triage)
    fields = samples.TASK["schema"]["properties"] | {"note": {"type": "string"}}
    triage.run(samples.sources(later), samples.TASK | {"schema": {"properties": fields}})
    samples.review_all(triage)
    files = round_trip(triage, tmp_path)
    assert [line["id"] for line in samples.lines(files["gold.jsonl"])] == [f"d{n}" for n in later]
    [earlier] = (tmp_path / "out" / "earlier").iterdir()
    assert Corpus(earlier).gold["d0"].data == samples.gold(0)
    assert "note" not in Corpus(earlier).task.fields


def test_importing_an_old_export_does_not_undo_a_correction(triage, tmp_path):
    triage.run(samples.sources([0]), samples.TASK)
    samples.review_all(triage, samples.wrong)
    triage.export_to(tmp_path / "old", "corpus")
    triage.reopen("d0")
    samples.review_all(triage)
    triage.import_corpus(tmp_path / "old")
    assert [result.data for result in triage.export()] == [samples.gold(0)]


def test_a_bad_review_is_named_and_costs_its_document_no_gold(triage, tmp_path):
    corpus = samples.write_corpus(tmp_path / "corpus", [0, 1])
    reviews = [
        {"id": "d0", "reviewer": "hasty", "data": {"total": "plenty"}},
        {"id": "d1", "reviewer": "x" * 300, "data": samples.gold(1)},
    ]
    samples.write_lines(corpus / "reviews.jsonl", reviews)
    failures = triage.import_corpus(corpus).failures
    assert failures["d0"].startswith("the review by hasty is left out")
    assert "a reviewer's name" in failures["d1"]
    assert [result.data for result in triage.export()] == [samples.gold(0), samples.gold(1)]


def test_empty_batch_beside_a_corpus_of_files_is_no_failure(triage, tmp_path):
    corpus = samples.write_corpus(tmp_path / "corpus", [1])
    (corpus / "documents.jsonl").write_text("")
    (corpus / "documents").mkdir()
    (corpus / "documents/d1.txt").write_text(samples.text(1))
    summary = triage.import_corpus(corpus)
    assert (summary.failures, summary.states["reviewed"]) == ({}, 1)
