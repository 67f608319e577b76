"""The one parser of every model's reply."""

import json
import re
from collections.abc import Iterator
from typing import Any

from doctriage_shared.records import Reason
from doctriage_workers.extractors.extractor import Reply

_THOUGHT_START = re.compile(r"\s*<(?:think|thinking|thought|reasoning)>", re.IGNORECASE)
_THOUGHT_END = re.compile(r"</(?:think|thinking|thought|reasoning)>", re.IGNORECASE)
_JSON_START = re.compile(r'(?:\[\s*+)?\{\s*+["}]')


def parse_reply(text: str) -> Reply:
    """The JSON in a reply, alone or among Markdown fences, prose and a `<think>` block.

    Broken JSON is not mended: a row out of a cut-off table must not pass for the answer.
    """
    try:
        answers = list(_answers(_without_thought(text)))
    except (ValueError, RecursionError):
        return Reply({}, (Reason("unparsed", "the model's answer is not valid JSON"),))
    if not answers:
        return Reply({}, (Reason("unparsed", "the model's reply holds no answer"),))
    if any(answer != answers[-1] for answer in answers):
        return Reply(answers[-1], (Reason("unparsed", "the model gave differing answers"),))
    return Reply(answers[-1])


def _without_thought(text: str) -> str:
    end = _THOUGHT_END.search(text)
    if _THOUGHT_START.match(text):
        return text[end.end() :] if end else ""
    # Some servers put the opening tag in the prompt. Inside an answer, the tag is only a value.
    return text[end.end() :] if end and not text.lstrip().startswith(("{", "[", "```")) else text


def _answers(text: str) -> Iterator[Any]:
    position = 0
    while start := _JSON_START.search(text, position):
        answer, position = _DECODER.raw_decode(text, start.start())
        yield answer


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) < len(pairs) and any(members[key] != value for key, value in pairs):
        raise ValueError("a key has two values")
    return members


# Not strict, because models write line breaks into strings as they are.
_DECODER = json.JSONDecoder(object_pairs_hook=_object, strict=False)
