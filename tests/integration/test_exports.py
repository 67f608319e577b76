import csv
import datetime
import zipfile

import pytest
from python_calamine import CalamineWorkbook

from doctriage import Source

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
