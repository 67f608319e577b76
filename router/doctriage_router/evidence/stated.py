"""Signs from what an extractor states of its own answer, and that no span is missing."""

import math

from doctriage_router.evidence.signs import Signs
from doctriage_shared.records import Extraction, Path

_SUREST = 1e-3


def stated_signs(extraction: Extraction, path: Path) -> Signs:
    if extraction.confidence is None:
        return {}
    return {"self_judged": 1.0, "stated": _log_odds(extraction.confidence.spans[int(path[-1])])}


def gap_signs(extraction: Extraction) -> Signs:
    """Signs that an answer lacks no span, or too few to matter."""
    spans = len(extraction.data.get("spans", ()))
    signs = {"spans": 1.0, "spans_none": float(not spans), "spans_many": math.log1p(spans)}
    if extraction.confidence is not None:
        signs |= {"self_judged": 1.0, "stated_whole": -_log_odds(extraction.confidence.missed)}
    return signs


def _log_odds(chance: float) -> float:
    chance = min(max(chance, _SUREST), 1 - _SUREST)
    return math.log(chance / (1 - chance))
