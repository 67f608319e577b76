"""A document's history as a reviewer may see it: with no sign of an audit, and while the
document is open, with nothing of the draft or of anyone else's review.
"""

from msgspec.structs import replace

from doctriage.service.history import Event, History


def is_open(history: History) -> bool:
    return history.document.state in ("pending", "review")


def blinded(history: History, reviewer: str) -> History:
    document = history.document
    # The cause of a failure comes first. The other reasons, and the cost, can tell of the sample.
    cause = document.reasons[:1] if document.state == "failed" else []
    document = replace(document, reasons=cause, level=None, p_easy=None, tokens=0, cost=0.0)
    events = [event for event in history.events if event.kind in ("arrived", "review")]
    if is_open(history):
        document = replace(document, data=None)
        events = [event for event in events if event.details.get("reviewer") in (None, reviewer)]
    return replace(history, document=document, sampled=False, events=list(map(_plain, events)))


def _plain(event: Event) -> Event:
    """An arrival's details hold the draw."""
    return replace(event, details={}) if event.kind == "arrived" else event
