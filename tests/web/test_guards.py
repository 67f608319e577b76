import http.client
import json
import sqlite3
from contextlib import closing

import pytest

from doctriage import Source, UsageError
from doctriage.web.call import MAX_UPLOAD_BYTES
from doctriage_shared.store.tables import decisions, documents
from tests import samples
from tests.web import stock


def test_every_route_but_health_needs_a_token(admin, client_for):
    anyone = client_for()
    paths = admin.get("/api/openapi.json").json()["paths"]
    paths |= {page: ["get"] for page in ("/api/schema", "/", "/documents", "/report")}
    del paths["/api/health"]
    for path, methods in paths.items():
        for method in methods:
            url = path.format(id="x", claim="x", name="x", page=0)
            assert anyone.request(method, url).status_code == 401, path


def test_roles_limit_what_a_token_may_do(triage, client_for, tmp_path):
    [id] = stock.bills(triage, tmp_path, 1)
    sender, clerk = client_for("scanner", "submit"), client_for("clerk")
    for_admins = [
        *("POST /api/train", "POST /api/retry", "PUT /api/tasks/bill", "GET /report"),
        *(f"DELETE /api/documents/{id}", "GET /api/results?all=true", "GET /api/export?all=true"),
    ]
    refused = {
        sender: ["POST /api/claims", f"POST /api/documents/{id}/reopen"],
        clerk: ["POST /api/texts", "GET /api/results", "GET /api/status", "GET /api/metrics"],
    }
    for client, requests in refused.items():
        for request in requests + for_admins:
            assert client.request(*request.split()).status_code == 403, request


def test_a_token_is_stored_hashed_and_ends_when_revoked(triage, client_for, home):
    clerk = client_for("clerk")
    token = clerk.headers["authorization"].split()[1]
    with closing(sqlite3.connect(home / "doctriage.db")) as database:
        assert token not in "".join(database.iterdump())
    with pytest.raises(UsageError, match="already has a token"):
        triage.tokens.create("clerk")
    assert clerk.get("/api/tasks").status_code == 200
    triage.tokens.revoke("clerk")
    assert clerk.get("/api/tasks").status_code == 401


def test_a_claim_is_only_its_reviewers(triage, client_for, tmp_path):
    stock.bills(triage, tmp_path, 1)
    claim, other = client_for("first").post("/api/claims").json(), client_for("second")
    for action in ("submit", "renew", "release", "skip", "reject"):
        reply = other.post(f"/api/claims/{claim['claim']}/{action}", json={"data": claim["data"]})
        assert reply.status_code == 409


def test_a_second_reviewer_finds_nothing_of_the_first_review(triage, admin, client_for, tmp_path):
    [id] = stock.bills(triage, tmp_path, 1, review={"reviewers": 2, "hide_draft": True})
    triage.submit(triage.claim(reviewer="earlybird").claim, {"seller": "Telltale Ltd"})
    second = client_for("second", "review", "submit")
    pages = ["/documents", f"/documents/{id}", "/dashboard"]
    routes = ["/api/documents", f"/api/documents/{id}", "/api/results?since=0", "/api/export"]
    shown = [second.get(path) for path in pages + routes] + [admin.get(path) for path in pages]
    for reply in shown:
        assert reply.status_code == 200
        assert not any(word in reply.text for word in ("Telltale", "earlybird", "B-1000"))
    assert second.get("/api/documents?q=telltale").json()["documents"] == []
    assert "Telltale" in admin.get(f"/api/documents/{id}").text


def test_a_reviewer_finds_no_sign_of_an_audit(triage, admin, client_for, tmp_path):
    [id] = stock.bills(triage, tmp_path, 1)
    reasons = [{"code": "audit", "text": "drawn for audit"}]
    audit = {"data": {}, "level": "easy", "p_easy": 0.99, "reasons": reasons, "audit": True}
    with triage.runtime.store.write() as connection:
        connection.execute(decisions.update().filter_by(kind="review").values(decision=audit))
        connection.execute(documents.update().values(audit=True))
    clerk = client_for("clerk")
    assert "audit" in admin.get(f"/api/documents/{id}").text
    history = clerk.get(f"/api/documents/{id}")
    assert (history.json()["sampled"], history.json()["document"]["level"]) == (False, None)
    for reply in (history, clerk.get(f"/documents/{id}"), clerk.get("/dashboard")):
        assert not any(word in reply.text.lower() for word in ("audit", "draw", "0.99"))


def test_no_request_makes_the_server_read_a_file(triage, admin, tmp_path):
    task = tmp_path / "task.json"
    task.write_text(json.dumps(samples.TASK))
    texts = {"documents": [{"id": "a", "text": "b"}]}
    assert admin.post("/api/texts", params={"task": str(task)}, json=texts).status_code == 404
    assert admin.get("/api/status", params={"task": str(task)}).status_code == 404
    for extractor in (samples.recorded(tmp_path / "a.jsonl", [1]), f"tagger:{tmp_path}"):
        reply = admin.put("/api/tasks/receipt", json={"extractors": [extractor]})
        assert "cannot be chosen over HTTP" in reply.json()["error"]
    assert triage.status().tasks == {}
    stored = admin.post("/api/documents?task=receipt", files={"file": (str(task), b"sent")})
    id = stored.json()["documents"][0]["id"]
    assert admin.get(f"/api/documents/{id}/file").content == b"sent"


def test_a_cookie_serves_only_this_sites_own_pages(triage, server, client_for):
    browser = client_for()
    triage.configure("receipt")
    reply = browser.get(server.login_link())
    assert (reply.status_code, reply.headers["location"]) == (303, "/")
    assert "httponly" in reply.headers["set-cookie"].lower()

    def claim(**headers):
        return browser.post("/api/claims", headers=headers).status_code

    assert claim(origin=server.url) == 204
    assert claim(origin="http://elsewhere.test") == claim(origin="null") == 403
    assert claim(**{"origin": "http://127.0.0.1:1", "sec-fetch-site": "same-site"}) == 403
    assert claim() == 401
    browser.post("/logout")
    assert browser.get("/dashboard").status_code == 401
    assert browser.post("/login", data={"token": "wrong"}).status_code == 401


def test_an_unknown_host_name_is_refused(admin):
    def ask(host):
        return admin.get("/api/tasks", headers={"host": host}).status_code

    assert ask("localhost:8000") == ask("TRIAGE.test") == ask("[::1]:8000") == 200
    assert ask("rebound.test") == ask("127.0.0.1.rebound.test") == 403


def test_an_upload_is_never_served_as_a_page(triage, admin):
    name = '<img src=x onerror=alert(1)>"\r\nX: y.html'
    id = triage.run(Source.of_file(name, b"<p>Hi</p><script>1</script>"), "receipt").documents[0].id
    reply = admin.get(f"/api/documents/{id}/file")
    assert reply.headers["content-type"] == "application/octet-stream"
    assert reply.headers["content-disposition"].startswith("attachment;")
    assert reply.headers["x-content-type-options"] == "nosniff"
    assert "x" not in reply.headers
    for page in (admin.get("/documents"), admin.get(f"/documents/{id}")):
        assert "<img src=x" not in page.text
        assert "script-src 'self';" in page.headers["content-security-policy"]


def test_an_oversized_upload_is_refused_before_it_is_sent(server, admin):
    headers = {
        "authorization": admin.headers["authorization"],
        "content-type": "multipart/form-data; boundary=b",
        "content-length": str(MAX_UPLOAD_BYTES + 1),
    }
    with closing(http.client.HTTPConnection(server.url.removeprefix("http://"))) as connection:
        connection.request("POST", "/api/documents?task=receipt", headers=headers)
        reply = connection.getresponse()
        assert reply.status == 413
        assert "200 MiB" in json.load(reply)["error"]


def test_a_bad_request_is_told_what_is_wrong(triage, admin):
    triage.configure("receipt")
    multipart = {"content-type": "multipart/form-data; boundary=b"}
    replies = {
        "nests deeper than 64": admin.post("/api/texts", content="[" * 65 + "]" * 65),
        "nests too deeply": admin.post("/api/texts", content="[" * 100_000),
        "not valid JSON": admin.post("/api/texts", content="{"),
        "text": admin.post("/api/texts", json={"documents": [{"id": "a"}]}),
        "Expected `object`": admin.post("/api/texts", json=[]),
        "file": admin.post("/api/documents", files={"other": ("a.txt", b"a")}),
        "a part named `file`": admin.post("/api/documents", files={"file": (None, b"a")}),
        "multipart": admin.post("/api/documents", content=b"nonsense", headers=multipart),
        "multipart/form-data": admin.post("/api/documents", json={}),
        "half of a character": admin.post("/api/texts", content='{"\\ud83d": 1}'),
        "limit": admin.get("/api/results?limit=0"),
        "not a cursor": admin.get(f"/api/results?since={10**18}"),
        "not a state": admin.get("/api/documents?only=lost"),
        "not a valid task": admin.put("/api/tasks/a", json={"spec": {"schema": {}, "x": 1}}),
    }
    for words, reply in replies.items():
        assert (reply.status_code, words in reply.json()["error"]) == (400, True), reply.text
    assert admin.get("/api/documents/nothing").status_code == 404
    assert admin.get("/static/%00").status_code == 404
    too_many = admin.post("/api/documents", files=[("file", ("a.txt", b"a"))] * 1001)
    assert too_many.status_code == 413
    assert admin.get("/api/nothing").json() == {"error": "Not Found"}


def test_a_request_is_refused_whole_for_too_many_documents_or_too_long_a_name(
    triage, admin, monkeypatch
):
    triage.configure("receipt")
    bad_lines = admin.post("/api/documents", files={"file": ("a.jsonl", b"x\n" * 100_001)})
    assert (bad_lines.status_code, "100,000 documents" in bad_lines.text) == (413, True)
    monkeypatch.setattr("doctriage.service.remote.MAX_DOCUMENTS", 1)
    for names, status in ((["a", "b"], 413), (["a" * 5000], 400)):
        texts = [{"id": name, "text": "Total 1"} for name in names]
        assert admin.post("/api/texts", json={"documents": texts}).status_code == status
    assert not any(triage.status().states.values())


def test_search_hides_the_draft_of_a_document_that_is_tried_again(triage, client_for, tmp_path):
    [id] = stock.bills(triage, tmp_path, 1, review={"hide_draft": True})
    triage.reject(triage.claim().claim)
    triage.retry([id], wait=False)
    assert "B-1000" not in client_for("clerk").get("/api/documents").text
