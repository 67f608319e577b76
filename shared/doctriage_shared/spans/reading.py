"""Untidy spans made exact: offsets from people, quotations from models."""

import reprlib
from bisect import bisect_left
from collections.abc import Mapping
from heapq import heappop, heappush
from typing import Any

from doctriage_shared.jsonfiles import with_plain_keys
from doctriage_shared.records import Answer, Reason
from doctriage_shared.spans.anchoring import Anchors
from doctriage_shared.spans.span import Fragment, Span, data_of, in_order, show_quote
from doctriage_shared.text import squash

MAX_STACK = 50
"""How many spans of one answer may cover the same character."""


class _BadSpan(Exception):
    def __init__(self, text: str, code: str = "invalid") -> None:
        self.reason = Reason(code, text)


def read_spans(raw: Any, text: str | None, labels: Mapping[str, str], targets: bool) -> Answer:
    """The spans that can be placed, and a problem for each of the others.

    `labels` gives the class for each of its names. Without the `text`, only offsets are read.
    """
    listed = _listed(raw)
    if not isinstance(listed, list):
        return Answer(data_of([]), (Reason("invalid", 'the answer has no list of "spans"'),))
    reader = _Reader(text, labels, targets)
    spans, problems = [], []
    for number, given in enumerate(listed, 1):
        if given is None or (isinstance(given, dict) and _says_nothing(given)):
            continue
        try:
            spans.append(reader.span(given, f"span {number}"))
        except _BadSpan as bad:
            problems.append(bad.reason)
    if _is_too_deep(spans):
        problem = Reason("invalid", f"more than {MAX_STACK} spans cover one place in the text")
        return Answer(data_of([]), (*problems, problem))
    return Answer(data_of(spans), tuple(problems))


def _listed(raw: Any) -> Any:
    """Marking nothing is a real answer, so an answer that lacks the list must not pass for it."""
    if isinstance(raw, dict) and "spans" in (given := with_plain_keys(raw)):
        return given["spans"] or []
    return raw


def _says_nothing(given: dict[str, Any]) -> bool:
    return all(value in (None, "") for value in given.values())


def _is_too_deep(spans: list[Span]) -> bool:
    ends: list[int] = []
    for (start, end), _, _ in in_order(spans):
        while ends and ends[0] <= start:
            heappop(ends)
        heappush(ends, end)
        if len(ends) > MAX_STACK:
            return True
    return False


class _Reader:
    def __init__(self, text: str | None, labels: Mapping[str, str], targets: bool) -> None:
        self._text = text
        self._anchors = Anchors(text or "")
        self._labels = labels
        self._targets = targets
        self._reached = 0
        self._taken: set[tuple[Fragment, str]] = set()

    def span(self, given: Any, where: str) -> Span:
        if not isinstance(given, dict):
            raise _BadSpan(f"{where} is not an object")
        given = with_plain_keys(given)
        label = self._label(given.get("label"), where)
        target = given.get("target") if self._targets else None
        fragment = self._at_offsets(given, where) or self._quoted(
            given, f"{label} {reprlib.repr(target)}"
        )
        self._reached = fragment.start
        return Span(fragment, label, self._target(target, fragment, f"the target of {where}"))

    def _label(self, written: Any, where: str) -> str:
        name = _text(written)
        if label := self._labels.get(name) or self._labels.get(squash(name)):
            return label
        classes = ", ".join(list(dict.fromkeys(self._labels.values()))[:20])
        raise _BadSpan(f"{where} has the label {show_quote(name)}: use one of {classes}")

    def _at_offsets(self, given: dict[str, Any], where: str) -> Fragment | None:
        """None where a quotation must decide: models count characters badly."""
        start, end = _offset(given.get("start")), _offset(given.get("end"))
        quote = _quote(given)
        if start is None or end is None:
            if quote:
                return None
            raise _BadSpan(f'{where} needs a "quote", or a whole "start" and "end" from 0 up')
        if quote and self._text is not None and self._text[start:end] != quote:
            return None
        if start >= end:
            raise _BadSpan(f"{where} starts at {start}, which is not before its end at {end}")
        if self._text is not None and end > len(self._text):
            raise _BadSpan(f"{where} ends at {end}, but the text has {len(self._text)} characters")
        return Fragment(start, end)

    def _quoted(self, given: dict[str, Any], meaning: str) -> Fragment:
        """Of a repeated phrase, the next occurrence that was not yet marked with this meaning."""
        found = self._anchors.find(_quote(given), _text(given.get("before")))
        if not found:
            raise _missing(_quote(given))
        first = bisect_left(found, (self._reached,))
        onward = (found[(first + step) % len(found)] for step in range(len(found)))
        fragment = next((at for at in onward if (at, meaning) not in self._taken), found[0])
        self._taken.add((fragment, meaning))
        return fragment

    def _target(self, written: Any, fragment: Fragment, where: str) -> Fragment | None:
        given = with_plain_keys(written) if isinstance(written, dict) else {"quote": written}
        if _says_nothing(given):
            return None
        target = self._at_offsets(given, where) or self._anchors.nearest(_quote(given), fragment)
        if target is None:
            raise _missing(_quote(given))
        return target


def _missing(quote: str) -> _BadSpan:
    return _BadSpan(f"{show_quote(quote)} is not in the text", "not_in_text")


def _quote(given: dict[str, Any]) -> str:
    return _text(given.get("quote") or given.get("text"))


def _text(written: Any) -> str:
    return str(written) if isinstance(written, str | int | float) else ""


def _offset(written: Any) -> int | None:
    digits = _text(written).strip().removesuffix(".0")
    return int(digits) if digits.isdecimal() and len(digits) < 12 else None
