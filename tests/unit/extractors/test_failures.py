import json
import socket
import time
import traceback
from email.utils import formatdate

import pytest

from doctriage_shared.errors import Blocked, CallFailed, DoctriageError, Outage
from tests.provider import KEY, Failure, Say
from tests.unit.extractors.support import Ledger, codes


@pytest.mark.parametrize(
    ("failure", "wait"),
    [
        (Failure(429, retry_after="7"), 7),
        (Failure(429, "You exceeded your current quota, check your plan and billing."), 5),
        (Failure(429, retry_after="soon"), 5),
        (Failure(429, retry_after="0"), 0.1),
        (Failure(429, retry_after="1e9"), 3600),
        (Failure(429, raw=json.dumps({"error": {"details": [{"retryDelay": "9s"}]}}).encode()), 9),
        (Failure(503, retry_after="7"), 7),
        (Failure(500, retry_after="7"), None),
        (Failure(502, raw=b"<html><img src=image.png>Bad gateway \xe9</html>"), None),
        (Failure(0), None),
    ],
)
def test_rate_limit_or_server_error_is_an_outage_after_one_request(
    extract, provider, failure, wait
):
    provider.script.append(failure)
    with pytest.raises(Outage) as caught:
        extract()
    assert (caught.value.retry_after, len(provider.asked)) == (wait, 1)


def test_retry_after_may_be_a_date(extract, provider):
    provider.script.append(Failure(429, retry_after=formatdate(time.time() + 900, usegmt=True)))
    with pytest.raises(Outage) as caught:
        extract()
    assert 600 < caught.value.retry_after <= 900


def test_server_that_is_down_is_an_outage(extract, monkeypatch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        for name in ("OPENAI_BASE_URL", "GOOGLE_GEMINI_BASE_URL"):
            monkeypatch.setenv(name, f"http://127.0.0.1:{closed.getsockname()[1]}")
        with pytest.raises(Outage, match="cannot reach"):
            extract()


@pytest.mark.parametrize(
    ("failure", "advice"),
    [
        (Failure(429, code="insufficient_quota"), "no credit"),
        (Failure(429, "Your prepayment credits are depleted."), "no credit"),
        (Failure(429, "Quota exceeded for metric: free_requests, limit: 0"), "no credit"),
        (Failure(402), "no credit"),
        (Failure(403), "may not use this model"),
        (Failure(400, "max_tokens is too large: 16000."), "DOCTRIAGE_MAX_OUTPUT_TOKENS"),
        (Failure(400, "The maximum context length is 8192 tokens."), "DOCTRIAGE_MAX_OUTPUT_TOKENS"),
    ],
)
def test_error_that_every_document_would_draw_blocks_with_advice(
    extract, provider, failure, advice
):
    provider.script.append(failure)
    with pytest.raises(Blocked, match=advice):
        extract()


def test_wrong_key_blocks(extract, monkeypatch):
    for name in ("OPENAI_API_KEY", "GOOGLE_API_KEY"):
        monkeypatch.setenv(name, "sk-wrong")
    with pytest.raises(Blocked, match=r"key is wrong or missing; check \w+_API_KEY"):
        extract()


def test_unknown_model_blocks(extract):
    with pytest.raises(Blocked, match="no such model"):
        extract(model="retired")


def test_model_that_does_not_answer_in_time_spends_an_attempt(extract, provider):
    provider.script.append(Say("{}", delay=60))
    with pytest.raises(CallFailed, match="DOCTRIAGE_CALL_SECONDS"):
        extract(settings={"call_seconds": 0.2})


@pytest.mark.parametrize(
    "raw", [b"", b"<html>", b"{}", b"[1]", b"\xff\xfe", b'{"choices": [1], "candidates": [1]}']
)
def test_response_that_breaks_the_api_spends_an_attempt(extract, provider, raw):
    provider.script.append(Failure(200, raw=raw))
    with pytest.raises(CallFailed, match="does not follow its API"):
        extract()


def test_unexplained_rejection_spends_an_attempt(extract, provider):
    provider.script.append(Failure(400))
    with pytest.raises(CallFailed, match="HTTP 400"):
        extract()


@pytest.mark.parametrize("status", [200, 400, 401, 429, 500])
def test_error_shows_neither_key_nor_document(extract, provider, status):
    provider.answer = lambda asked: Failure(status, f"{KEY} sent {asked.document}", KEY)
    document = "Jane Roe owes 9.50"
    with pytest.raises(DoctriageError) as caught:
        extract(document)
    shown = "".join(traceback.format_exception(caught.value))
    assert KEY not in shown
    assert document not in shown


@pytest.mark.parametrize(
    ("reply", "code"),
    [
        (Say('{"total": "9.50"}', "cut_off"), "cut_off"),
        (Say('{"total": "9.50"}', "filtered"), "refused"),
        (Say('{"total": "9.50"}', "OTHER"), "unfinished"),
        (Say("I will not.", "refused"), "refused"),
        (Say("Sorry, no."), "unparsed"),
        (Failure(400, "The prompt was filtered.", "content_filter"), "refused"),
        (Failure(403, "Your input was flagged."), "refused"),
        (Failure(429, "Request too large on tokens per min."), "too_long"),
    ],
)
def test_answer_that_is_not_whole_has_a_problem_even_if_it_parses(extract, provider, reply, code):
    provider.script.append(reply)
    assert codes(extract()) == [code]
    assert len(provider.asked) == 1


def test_cut_off_call_is_still_counted(extract, provider):
    provider.script.append(Say("x" * 400, "cut_off"))
    extract(pay=(ledger := Ledger()))
    assert [call.tokens_out for call in ledger.values()] == [107]
