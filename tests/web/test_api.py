import csv
import io
import json
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest
from prometheus_client.parser import text_string_to_metric_families

from doctriage import Source
from doctriage_shared.errors import StoreUnavailable
from tests import samples
from tests.web import stock


def submit(client, claim, data):
    return client.post(f"/api/claims/{claim['claim']}/submit", json={"data": data})


def test_a_text_goes_in_is_reviewed_and_comes_out(database, triage, admin, client_for):
    assert admin.put("/api/tasks/bill", json={"spec": samples.TASK}).json()["ladder"] == ["layout"]
    sender, clerk = client_for("scanner", "submit"), client_for("clerk")
    texts = {"documents": [{"id": 7, "text": samples.text(1)}]}
    with triage.working():
        stored = sender.post("/api/texts", json=texts)
        assert stored.status_code == 202
        claim = stock.eventually(lambda: clerk.post("/api/claims").content)
    claim = json.loads(claim)
    assert (claim["id"], claim["names"]) == (stored.json()["documents"][0]["id"], ["7"])
    assert clerk.post("/api/claims").status_code == 204
    assert submit(clerk, claim, samples.gold(1)).json() == {"state": "reviewed"}
    assert submit(clerk, claim, samples.gold(1)).status_code == 200
    assert [r["data"] for r in sender.get("/api/results").json()["results"]] == [samples.gold(1)]
    assert sender.get("/api/status").json()["states"]["reviewed"] == 1
    events = admin.get(f"/api/documents/{claim['id']}").json()["events"]
    assert "submitted by clerk" in [event["summary"] for event in events]
    assert clerk.get("/dashboard").status_code == 200
    assert "doctriage_steps_waiting" in sender.get("/api/metrics").text


def test_files_and_batches_are_stored_once_with_a_problem_for_each_bad_line(admin):
    batch = b'{"id": "a", "text": "Total 1"}\nnot json\n'
    files = [("file", ("счёт.txt", b"Total 2")), ("file", ("batch.jsonl", batch))]
    stored = admin.post("/api/documents?task=receipt", files=files).json()["documents"]
    assert [(d["name"], d["new"]) for d in stored[:2]] == [("счёт.txt", True), ("a", True)]
    assert stored[2]["problem"].startswith("batch.jsonl line 2 is not valid JSON")
    assert not admin.post("/api/documents", files=files[:1]).json()["documents"][0]["new"]


def test_an_urgent_document_is_handed_out_first(triage, admin, tmp_path):
    stock.bills(triage, tmp_path, 6)
    admin.post("/api/documents?urgent=true", files={"file": ("rush.txt", samples.text(50))})
    triage.retry()
    assert admin.post("/api/claims").json()["names"] == ["rush.txt"]


def test_the_cursor_gives_each_result_once_and_then_its_correction(triage, admin, tmp_path):
    ids = stock.bills(triage, tmp_path, 5)
    samples.review_all(triage)
    seen, page = [], {"cursor": 0, "more": True}
    while page["more"]:
        page = admin.get("/api/results", params={"since": page["cursor"], "limit": 2}).json()
        seen += [result["id"] for result in page["results"]]
    assert sorted(seen) == sorted(ids)
    assert admin.post(f"/api/documents/{ids[0]}/reopen").status_code == 204
    submit(admin, admin.post(f"/api/claims?id={ids[0]}").json(), samples.wrong(0))
    later = admin.get("/api/results", params={"since": page["cursor"]}).json()["results"]
    assert [result["data"] for result in later] == [samples.wrong(0)]


def test_results_download_as_spreadsheets(triage, admin, tmp_path):
    stock.bills(triage, tmp_path, 1)
    samples.review_all(triage)
    reply = admin.get("/api/export?format=csv")
    assert reply.headers["content-disposition"].endswith("bill.csv")
    assert next(csv.DictReader(io.StringIO(reply.text)))["number"] == "B-1000"
    workbook = zipfile.ZipFile(io.BytesIO(admin.get("/api/export?format=xlsx").content))
    assert b"B-1000" in workbook.read("xl/worksheets/sheet1.xml")
    assert admin.get("/api/export?format=corpus").status_code == 400


def test_a_claim_can_be_renewed_released_skipped_and_rejected(triage, admin, tmp_path):
    stock.bills(triage, tmp_path, 2)

    def claim_and(action):
        claim = admin.post("/api/claims").json()
        renewed = admin.post(f"/api/claims/{claim['claim']}/renew").json()
        assert renewed["expires_at"] > claim["expires_at"]
        assert admin.post(f"/api/claims/{claim['claim']}/{action}").status_code == 204
        assert submit(admin, claim, {}).status_code == 409
        return claim["id"]

    assert claim_and("release") == claim_and("skip") != claim_and("reject")
    assert triage.status().states["failed"] == 1


def test_a_bad_answer_is_refused_with_its_problems(triage, admin, tmp_path):
    stock.bills(triage, tmp_path, 1)
    reply = submit(admin, admin.post("/api/claims").json(), {"total": "plenty"})
    assert reply.status_code == 422
    assert reply.json()["problems"][0]["path"] == ["total"]


def test_an_admin_can_retry_train_and_delete(triage, admin, tmp_path):
    ids = stock.bills(triage, tmp_path, 2)
    samples.review_all(triage)
    broken = triage.run(Source.of_file("cut.pdf", b"%PDF-1.4")).documents[0].id
    assert admin.post("/api/train").json()["gold"] == 2
    assert admin.post(f"/api/retry?id={broken}").json()["states"]["pending"] == 1
    assert admin.get(f"/api/documents/{ids[0]}/view").status_code == 200
    assert admin.delete(f"/api/documents/{ids[0]}").status_code == 204
    for part in ("", "/view", "/file"):
        assert admin.get(f"/api/documents/{ids[0]}{part}").status_code == 404


def test_features_are_found_without_storing_anything(triage, admin):
    found = admin.post("/api/features", files={"file": ("a.txt", samples.text(1))}).json()
    assert len(found[0]["features"]) == 11
    assert triage.status().tasks == {}


def test_a_page_has_a_picture_and_words_and_each_value_its_place(triage, admin, tmp_path):
    source = Source.of_file("a.pdf", stock.pdf())
    document = f"/api/documents/{stock.drafted(triage, tmp_path, 'invoice', source, {})}"
    text = admin.get(f"{document}/view").json()["text"]
    assert admin.get(f"{document}/pages/0/image").content.startswith(b"\xff\xd8")
    words = admin.get(f"{document}/pages/0/words").json()
    assert [text[start:end] for start, end, *_ in words] == " ".join(stock.INVOICE_LINES).split()
    assert admin.get(f"{document}/pages/1/image").status_code == 404
    data = stock.INVOICE | {"tax_total": "8,00", "order_number": "NP-9941"}
    checked = admin.post(f"{document}/check", json={"data": data}).json()
    printed = {tuple(path): text[start:end] for path, start, end in checked["places"]}
    assert printed[("issue_date",)] == "5 March 2026"
    assert printed[("lines", 1, "amount")] == "15.00"
    assert not {("tax_total",), ("order_number",)} & printed.keys()
    assert [each["holds"] for each in checked["sums"]] == [True, True, False]


def test_equal_values_are_placed_in_their_own_rows_and_columns(triage, admin, tmp_path):
    text = "Bolt  1  5.00  5.00\nBolt  1  5.00  5.00\nNut  1  5.00  5.00\n"
    row = {"quantity": 1, "unit_price": 5, "amount": 5}
    data = {"lines": [{"description": name} | row for name in ("Bolt", "Bolt", "Nut")]}
    id = stock.drafted(triage, tmp_path, "invoice", text, data)
    places = admin.post(f"/api/documents/{id}/check", json={"data": data}).json()["places"]
    starts = [start for _, start, _ in places]
    assert len(starts) == 12
    assert starts == sorted(set(starts))


def test_search_finds_by_name_id_and_value_and_follows_changes(database, triage, admin, tmp_path):
    ids = stock.bills(triage, tmp_path, 55)

    def find(**query):
        return [d["id"] for d in admin.get("/api/documents", params=query).json()["documents"]]

    assert find(q="D54") == find(q=ids[54][:10]) == find(q="b-1054 64,25") == [ids[54]]
    assert find(q="%") == find(q="\0") == find(only="reviewed") == []
    first = admin.get("/api/documents").json()
    assert find() + find(before=first["next"]) == ids[::-1]
    triage.submit(triage.claim(id=ids[3]).claim, {"seller": "Müller & Söhne"})
    assert find(q="MULLER", only="reviewed") == find(only="reviewed") == [ids[3]]
    assert find(q="B-1003") == find(q="müller", only="review") == []
    triage.delete(ids[3])
    assert find(q="müller") == []
    triage.configure(samples.TASK | {"review": {"hide_draft": True}})
    assert find(q="B-1054") == []


def test_twenty_consumers_share_no_assignment_and_lose_no_review(
    database, triage, client_for, tmp_path
):
    ids = stock.bills(triage, tmp_path, 40, review={"reviewers": 2})
    clients = [client_for(f"clerk {n}") for n in range(20)]
    start = threading.Barrier(len(clients))

    def consume(number):
        done = []
        start.wait()
        while (reply := clients[number].post("/api/claims")).status_code == 200:
            claim = reply.json()
            gold = samples.gold(samples.number_of(claim["text"]))
            assert submit(clients[number], claim, gold).status_code == 200
            done.append((claim["id"], f"clerk {number}"))
        assert reply.status_code == 204
        return done

    with ThreadPoolExecutor(len(clients)) as pool:
        acknowledged = sorted(each for done in pool.map(consume, range(20)) for each in done)
    stored = [
        (id, event.details["reviewer"])
        for id in ids
        for event in triage.explain(id).events
        if event.kind == "review"
    ]
    assert acknowledged == sorted(set(stored))
    assert [id for id, _ in acknowledged] == sorted(2 * ids)
    assert triage.status().states["reviewed"] == len(ids)


def test_the_dashboard_counts_claims_and_lists_conflicts(database, triage, admin, tmp_path):
    ids = stock.bills(triage, tmp_path, 3, review={"reviewers": 2})
    for reviewer, data in (("first", samples.gold(0)), ("second", samples.wrong(0))):
        triage.submit(triage.claim(reviewer=reviewer, id=ids[0]).claim, data)
    triage.claim(reviewer="first")
    page = admin.get("/dashboard").text
    assert "<b>5</b>" in page
    assert "1 in reviewers' hands, 1 for an adjudicator" in page
    assert f"id={ids[0]}" in page


def test_metrics_count_documents_and_requests(triage, admin, tmp_path):
    stock.bills(triage, tmp_path, 3)
    admin.get("/api/status")
    found = {
        (sample.name, *sample.labels.values()): sample.value
        for family in text_string_to_metric_families(admin.get("/api/metrics").text)
        for sample in family.samples
    }
    assert found["doctriage_documents", "review", "bill"] == 3
    assert found["doctriage_request_seconds_count", "/api/status", "200"] == 1


def test_openapi_describes_the_api_and_no_page(admin):
    paths = admin.get("/api/openapi.json").json()["paths"]
    assert {"/api/status", "/api/results", "/api/claims/{claim}/submit"} <= paths.keys()
    assert all(path.startswith("/api/") for path in paths)
    assert "content" not in paths["/api/claims"]["post"]["responses"]["204"]
    assert "application/json" not in paths["/api/export"]["get"]["responses"]["200"]["content"]


def test_health_needs_no_token_and_fails_with_the_store(triage, client_for, monkeypatch):
    anyone = client_for()
    assert anyone.get("/api/health").json() == {"status": "ok"}

    def down():
        raise StoreUnavailable("the database postgresql://inside failed")

    monkeypatch.setattr(triage.runtime.store, "rows", down)
    reply = anyone.get("/api/health")
    assert reply.status_code == 503
    assert "inside" not in reply.text


@pytest.mark.parametrize("name", ["bill", "a b.c"])
def test_every_page_opens(triage, admin, tmp_path, name):
    assert "No documents yet" in admin.get("/", follow_redirects=True).text
    [id] = stock.bills(triage, tmp_path, 1, name=name)
    for path in ("/review", "/documents", f"/documents/{id}", "/upload", "/dashboard"):
        assert admin.get(path, params={"task": name}).status_code == 200


def test_the_report_is_made_in_the_background(triage, admin, tmp_path):
    stock.bills(triage, tmp_path, 6)
    samples.review_all(triage)
    assert "Making the report" in admin.get("/report").text
    stock.eventually(lambda: "Making the report" not in admin.get("/report").text)
    reply = admin.get("/report")
    assert reply.status_code == 200
    assert "sandbox" in reply.headers["content-security-policy"]


def test_a_history_has_the_decision_to_extract_before_the_extraction(triage, admin):
    triage.run(samples.sources([0]), samples.TASK)
    events = admin.get("/api/documents/d0").json()["events"]
    assert [event["kind"] for event in events] == ["arrived", "decision", "extraction", "decision"]
