"""A failed request, sorted by what to do about it.

A provider's own words can quote the key or the document, so they are matched but never repeated.
"""

import math
import re
import time
from collections.abc import Mapping
from email.utils import parsedate_to_datetime
from http import HTTPStatus
from typing import Any

from doctriage_shared.errors import Blocked, CallFailed, DoctriageError, Outage
from doctriage_shared.records import Reason
from doctriage_workers.extractors.hosted import faults
from doctriage_workers.extractors.hosted.provider import Provider

DEFAULT_WAIT = 5.0
MAX_WAIT = 3600.0

_MESSAGE_CHARS = 600
_NO_CREDIT = re.compile(
    r"insufficient_quota|billing_hard_limit|billing_not_active|credit balance is too low"
    r"|credits are depleted|spend(?:ing)? cap\b|metric: \S+ limit: 0\b"
)
_WRONG_KEY = re.compile(r"invalid_api_key|api key (?:not valid|expired)|incorrect api key")
_NO_MODEL = re.compile(r"model_not_found|(?:invalid|unknown) model|not a valid model|model name")
_FILTERED = re.compile(r"content_filter|content_policy|invalid_prompt|moderation|flagged")
_TOO_LONG = re.compile(
    r"context[ _](?:length|size|window)|input token count|request too large|payload size"
    r"|prompt is too long|string_above_max_length"
)
_WINDOW = re.compile(r"context length is (\d{1,9})")
_OUTPUT_LIMIT = re.compile(r"max_?(?:completion|output)?_?tokens")
_IMAGES = re.compile(r"image|multi-?modal|\bvision")
_SCHEMA = re.compile(r"schema|response_format|too many states|grammar|json mode")


def fault_of(
    provider: Provider[Any], status: int, error: Any, headers: Mapping[str, str]
) -> Reason:
    """The fault of an error response, if it lies with this request. Otherwise raises."""
    error = error if isinstance(error, dict) else {"message": error}
    words = " ".join(
        str(error.get(key) or "")[:_MESSAGE_CHARS] for key in ("code", "type", "status", "message")
    ).lower()
    if status < 500 and _FILTERED.search(words):
        return faults.REFUSED
    if status < 500 and (advice := _advice(provider, status, words)):
        raise Blocked(f"{provider.name} answered HTTP {status}: {advice}") from None
    # Waiting does not help a request that is larger than a whole minute's allowance.
    if status == HTTPStatus.REQUEST_ENTITY_TOO_LARGE or _TOO_LONG.search(words):
        return faults.TOO_LONG
    wait = _retry_after(headers, error)
    if status == HTTPStatus.TOO_MANY_REQUESTS:
        raise Outage(f"{provider.name} is limiting the rate", wait or DEFAULT_WAIT) from None
    # llama.cpp and Ollama turn images down with a 500.
    if status <= 500 and _IMAGES.search(words):
        return faults.IMAGES_REJECTED
    if status < 500 and _SCHEMA.search(words):
        return faults.SCHEMA_REJECTED
    if status >= 500 or status == HTTPStatus.REQUEST_TIMEOUT:
        # A stated wait is never held against a document, and one document can draw a 500 for ever.
        stated = wait if status == HTTPStatus.SERVICE_UNAVAILABLE else None
        raise Outage(f"{provider.name} is failing with HTTP {status}", stated) from None
    raise CallFailed(f"{provider.name} turned the request down with HTTP {status}") from None


def _advice(provider: Provider[Any], status: int, words: str) -> str | None:
    """What the user must do, when no other document would fare better."""
    if status == HTTPStatus.PAYMENT_REQUIRED or _NO_CREDIT.search(words):
        return "the account has no credit or quota left for this model; add some"
    if status == HTTPStatus.UNAUTHORIZED or _WRONG_KEY.search(words):
        return f"the key is wrong or missing; check {provider.key_variable}"
    if status in (HTTPStatus.NOT_FOUND, HTTPStatus.METHOD_NOT_ALLOWED) or _NO_MODEL.search(words):
        return f"there is no such model; check its name and {provider.url_variable}"
    if status == HTTPStatus.FORBIDDEN or "failed_precondition" in words:
        return f"{provider.key_variable} may not use this model; check its rights and region"
    limit, window = provider.settings.max_output_tokens, _WINDOW.search(words)
    if (window and int(window[1]) <= limit) or (
        status == HTTPStatus.BAD_REQUEST
        and _OUTPUT_LIMIT.search(words)
        and not _TOO_LONG.search(words)
    ):
        return f"the model cannot write {limit:,} tokens; lower DOCTRIAGE_MAX_OUTPUT_TOKENS"
    return None


def _retry_after(headers: Mapping[str, str], error: dict[str, Any]) -> float | None:
    """From the standard header, or from Google's RetryInfo."""
    details = error.get("details")
    delays = [
        str(detail.get("retryDelay", "")).removesuffix("s")
        for detail in (details if isinstance(details, list) else ())
        if isinstance(detail, dict)
    ]
    for written in (headers.get("retry-after", ""), *delays):
        if math.isfinite(seconds := _seconds(written)):
            return min(max(seconds, 0.1), MAX_WAIT)
    return None


def _seconds(written: str) -> float:
    try:
        return float(written)
    except ValueError:
        pass
    try:
        return parsedate_to_datetime(written).timestamp() - time.time()
    except ValueError:
        return math.nan


def no_response(provider: Provider[Any], cause: BaseException | None) -> DoctriageError:
    """The error for a request that got no response."""
    import httpx2

    if isinstance(cause, httpx2.ReadTimeout):
        return CallFailed(
            f"{provider.name} did not answer in {provider.settings.call_seconds:g} s: "
            "raise DOCTRIAGE_CALL_SECONDS if it is only slow"
        )
    return Outage(
        f"cannot reach {provider.name} ({type(cause).__name__}): "
        f"check the network and {provider.url_variable}"
    )


def garbled(provider: Provider[Any]) -> CallFailed:
    return CallFailed(f"{provider.name} sent a response that does not follow its API")
