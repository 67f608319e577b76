"""Spans judged against their gold, triple by triple."""

from collections.abc import Callable, Mapping, Sequence

from doctriage_shared.scoring.matching import best_listed_pairs
from doctriage_shared.scoring.score import Counts, Outcome, Score, Verdict
from doctriage_shared.spans.span import Span, overlapping
from doctriage_shared.tasks.schema import Field
from doctriage_shared.tasks.spec import Thresholds


def pair_spans(
    given: Sequence[Span], wanted: Sequence[Span], gain: Callable[[Span, Span], float]
) -> list[tuple[int, int]]:
    """The (given, wanted) pairs of overlapping spans with the greatest total gain."""
    near = overlapping([span.fragment for span in given], [span.fragment for span in wanted])
    return best_listed_pairs({(a, b): gain(given[a], wanted[b]) for a, b in near})


def score_spans(
    fields: Mapping[str, Field], given: list[Span], wanted: list[Span], thresholds: Thresholds
) -> Score:
    def verdict(span: Span, outcome: Outcome, a: int | None, b: int | None) -> Verdict:
        path, gold_path = (None if n is None else ("spans", n) for n in (a, b))
        field = fields[span.label]
        return Verdict(field.name, outcome, path, gold_path, field.critical, field.rule.weight)

    partners = dict(pair_spans(given, wanted, Span.agrees))
    found = set(partners.values())
    verdicts = [
        verdict(span, "right" if a in partners else "invented", a, partners.get(a))
        for a, span in enumerate(given)
    ]
    verdicts += [verdict(s, "missing", None, b) for b, s in enumerate(wanted) if b not in found]
    return Score.of(verdicts, Counts(len(partners), len(given), len(wanted)), thresholds)
