import base64
import hashlib
import hmac
import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from doctriage import UsageError
from doctriage.service.webhooks import next_batch
from doctriage_workers import webhooks
from tests import samples
from tests.web import stock


@pytest.fixture
def receiver():
    """Answers with its `statuses` in turn, and then with 200."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["content-length"]))
            server.got.append((self.path, self.headers, body))
            self.send_response(server.statuses.pop(0) if server.statuses else 200)
            self.send_header("location", "/moved")
            self.end_headers()

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.got, server.statuses = [], []
        server.url = f"http://127.0.0.1:{server.server_port}/hook"
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield server
        server.shutdown()


def deliver(triage, workers=1):
    rounds = [webhooks.deliver_due(triage.runtime.store, next_batch) for _ in range(workers)]
    for thread in (thread for threads in rounds for thread in threads):
        thread.join()


def results_in(receiver):
    return [result for *_, body in receiver.got for result in json.loads(body)["results"]]


def test_a_worker_posts_each_result_with_a_signature(triage, receiver, tmp_path):
    stock.bills(triage, tmp_path, 1)
    secret = triage.webhooks.add(receiver.url)
    samples.review_all(triage)
    with triage.working(()):
        stock.eventually(lambda: triage.webhooks.all()[0].behind == 0)
    [(_, headers, body)] = receiver.got
    signed = f"{headers['webhook-id']}.{headers['webhook-timestamp']}.".encode() + body
    key = base64.b64decode(secret.removeprefix("whsec_"))
    expected = base64.b64encode(hmac.new(key, signed, hashlib.sha256).digest()).decode()
    assert headers["webhook-signature"] == f"v1,{expected}"
    assert [result["data"] for result in results_in(receiver)] == [samples.gold(0)]


def test_a_failure_is_tried_again_and_a_redirect_is_one(triage, receiver, tmp_path, monkeypatch):
    monkeypatch.setattr(webhooks, "FIRST_RETRY_SECONDS", 0)
    stock.bills(triage, tmp_path, 1)
    triage.webhooks.add(receiver.url)
    samples.review_all(triage)
    receiver.statuses += [500, 307]
    deliver(triage)
    deliver(triage)
    [hook] = triage.webhooks.all()
    assert (hook.behind, hook.failures, hook.trouble) == (1, 2, "it answered 307")
    deliver(triage)
    deliver(triage)
    assert [path for path, *_ in receiver.got] == ["/hook"] * 3
    assert len({headers["webhook-id"] for _, headers, _ in receiver.got}) == 1
    assert triage.webhooks.all()[0].trouble is None


def test_a_failing_webhook_is_left_alone_for_a_while(triage, receiver, tmp_path, monkeypatch):
    monkeypatch.setattr(webhooks, "FIRST_RETRY_SECONDS", 600)
    triage.configure(samples.TASK)
    triage.webhooks.add(receiver.url)
    stock.bills(triage, tmp_path, 1)
    receiver.statuses.append(503)
    deliver(triage)
    deliver(triage)
    assert len(receiver.got) == 1


def test_several_workers_send_a_backlog_once_in_order_without_drafts(
    database, triage, receiver, tmp_path
):
    triage.configure(samples.TASK)
    triage.webhooks.add(receiver.url)
    stock.bills(triage, tmp_path, 120)
    deliver(triage, workers=4)
    cursors = [result["cursor"] for result in results_in(receiver)]
    assert (len(cursors), cursors) == (120, sorted(set(cursors)))
    assert {(r["state"], r["data"]) for r in results_in(receiver)} == {("review", None)}


def test_a_removed_webhook_gets_nothing(triage, receiver, tmp_path):
    triage.configure(samples.TASK)
    triage.webhooks.add(receiver.url)
    triage.webhooks.remove(triage.webhooks.all()[0].id)
    stock.bills(triage, tmp_path, 1)
    deliver(triage)
    assert receiver.got == []


def test_a_webhook_needs_an_http_url(triage):
    triage.configure(samples.TASK)
    for url in (
        "hook.test/path",
        "ftp://hook.test",
        "http://",
        "http://a..test",
        "http://hook.test:port",
    ):
        with pytest.raises(UsageError, match="should look like"):
            triage.webhooks.add(url)
