"""Spans as a model is asked for them: quotations, since models count characters badly."""

from collections.abc import Sequence
from typing import Any

from doctriage_shared.records import Data
from doctriage_shared.spans.anchoring import CONTEXT, Anchors
from doctriage_shared.spans.span import Span
from doctriage_shared.tasks.spec import SpanClass

_QUOTE = "The fragment, copied from the text letter for letter, and no longer than it must be."
_BEFORE = "If the text has this quote more than once, the few words just before it; else null."
_TARGET = "The words of the text that name whom or what the fragment is aimed at; else null."
_SPANS = "Every fragment that fits a class, in the order of the text. Empty if there is none."


def quotation_schema(classes: Sequence[SpanClass], targets: bool) -> dict[str, Any]:
    members = {
        "quote": {"type": "string", "description": _QUOTE},
        "before": {"type": ["string", "null"], "description": _BEFORE},
        "label": {
            "type": "string",
            "enum": [each.name for each in classes],
            "description": "\n".join(["The fragment's class:", *map(_describe, classes)]),
        },
    }
    if targets:
        members["target"] = {"type": ["string", "null"], "description": _TARGET}
    span = {"type": "object", "properties": members, "required": list(members)}
    spans = {"type": "array", "description": _SPANS, "items": span}
    return {"type": "object", "properties": {"spans": spans}, "required": ["spans"]}


def _describe(of: SpanClass) -> str:
    aside = "; ".join(filter(None, [of.group, *(other.name for other in of.languages.values())]))
    examples = " / ".join(filter(None, (each.example for each in (of, *of.languages.values()))))
    parts = (f"({aside})" if aside else "", of.definition, examples and f"Example: {examples}")
    return " ".join(filter(None, (f"- {of.name}", *parts)))


def quoted(spans: Sequence[Span], text: str, targets: bool) -> Data:
    """The answer that a model should give for these spans."""
    anchors = Anchors(text)
    answers = []
    for fragment, label, target in spans:
        quote = fragment.of(text)
        lead = text[max(fragment.start - CONTEXT, 0) : fragment.start]
        before = lead if len(anchors.find(quote)) > 1 and lead else None
        aim = {"target": target and target.of(text)} if targets else {}
        answers.append({"quote": quote, "before": before, "label": label} | aim)
    return {"spans": answers}
