import csv

import pytest
from python_calamine import CalamineWorkbook
from selectolax.lexbor import LexborHTMLParser

from doctriage_shared.errors import UsageError
from doctriage_shared.jsonfiles import read_jsonl, write_jsonl
from tests.unit.tagger.support import command, write_corpus

TEXT = "😀 <b>Ada</b> is =awful & <script>dim</script>, says ADA"


def at(quote):
    return {"start": TEXT.index(quote), "end": TEXT.index(quote) + len(quote)}


SPANS = [
    at("=awful & <script>dim") | {"label": "NEG", "target": at("Ada")},
    at("<script>dim</script>") | {"label": "POS", "target": at("ADA")},
    at("says") | {"label": "NEG"},
]


@pytest.fixture
def export(triage, tmp_path):
    corpus = write_corpus(tmp_path / "corpus", [(TEXT, SPANS), ("Nothing here", [])])
    rows = [row for _, row in read_jsonl(corpus / "documents.jsonl")]
    write_jsonl(corpus / "documents.jsonl", [rows[0], rows[1] | {"candidate_targets": ["Zoë"]}])
    assert command("import", corpus) == 0

    def export(format):
        triage.export_to(tmp_path / f"out.{format}", format)
        return tmp_path / f"out.{format}"

    return export


def test_html_highlights_overlapping_spans_and_keeps_text_as_text(export):
    page = LexborHTMLParser(export("html").read_text())
    assert page.css("script, article b") == []
    rows = [[cell.text().strip() for cell in row.css("td")] for row in page.css("tr")]
    assert ["NEG", "2", "1", ""] in rows
    assert ["Ada", "2", "NEG 1 POS 1"] in rows
    assert ["no target", "1", "NEG 1"] in rows
    marks = [mark.text() for mark in page.css("article mark")]
    assert marks == ["=awful & ", "<script>dim", "</script>", "says"]
    assert [each.text() for each in page.css("article .chip")] == ["NEG → Ada", "POS → ADA", "NEG"]
    page.strip_tags(["span"])
    assert {each.text() for each in page.css("article p")} == {TEXT, "Nothing here"}


def test_spreadsheets_quote_fragments_and_targets(export):
    with export("csv").open(encoding="utf-8-sig", newline="") as file:
        rows = [(row["spans.text"], row["spans.target.text"]) for row in csv.DictReader(file)]
    assert ("'=awful & <script>dim", "Ada") in rows
    sheet = (
        CalamineWorkbook.from_path(export("xlsx"))
        .get_sheet_by_name("spans", load_merged_cells=False)
        .to_python()
    )
    first = dict(zip(*sheet[:2], strict=True))
    assert (first["text"], first["target.text"]) == ("=awful & <script>dim", "Ada")


def test_a_corpus_export_keeps_candidate_targets(export):
    rows = [row for _, row in read_jsonl(export("corpus") / "documents.jsonl")]
    assert {"id": "t1", "text": "Nothing here", "candidate_targets": ["Zoë"]} in rows


def test_a_span_task_can_start_with_reviewers_alone(triage, tmp_path):
    (tmp_path / "a.txt").write_text("They say that he lies.")
    assert command("run", tmp_path / "a.txt", "--task", "manipulation") == 0
    [result] = triage.export(all=True)
    assert (result.state, result.data) == ("review", {"spans": []})


def test_html_is_refused_for_a_record_task(triage, tmp_path):
    (tmp_path / "a.txt").write_text("Total 5.00")
    assert command("enqueue", tmp_path / "a.txt", "--task", "receipt") == 0
    with pytest.raises(UsageError, match="has none: use csv or xlsx"):
        triage.export_to(tmp_path / "out.html", "html")
