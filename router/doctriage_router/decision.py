"""The router: from what is known about a document to its next step."""

from doctriage_router import paper
from doctriage_router.identity import sender_of, unique_key
from doctriage_router.model import Model
from doctriage_router.steps import Accept, Extract, Known, Review, Step
from doctriage_shared.records import Policy, Reason

_UNTRAINED = Reason("untrained", "too few documents have been reviewed to accept any unseen")
_EMPTY = Reason("empty", "nothing was found in the document")


def decide(known: Known, model: Model | None, policy: Policy) -> Step:
    look = paper.first_look(known, model.classifiers if model else {})
    wanted = [rung.name for rung in known.ladder] if known.climbs else [look.extractor]
    for name in wanted:
        if name not in known.extractions:
            return Extract(name)
    extraction = known.extractions[look.extractor]
    data, reasons = extraction.data, extraction.problems + look.reasons
    if data == known.task.empty() and known.task.spec.schema is not None:
        reasons += (_EMPTY,)
    if look.level is None:
        reasons += (_UNTRAINED,)
    sender, key = sender_of(known.task, data), unique_key(known.task, data)
    if reasons or known.sampled:
        return Review(
            data=data,
            level=look.level,
            p_easy=look.p_easy,
            reasons=reasons,
            sender=sender,
            key=key,
            audit=not reasons,
        )
    return Accept(data=data, level=look.level, p_easy=look.p_easy, sender=sender, key=key)
