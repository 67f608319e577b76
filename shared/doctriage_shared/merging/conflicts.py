"""Where a merge of spans rests on no majority. Boundaries alone are never a conflict."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from doctriage_shared.merging.opinions import show_votes
from doctriage_shared.records import Reason
from doctriage_shared.spans.span import Span, in_order, overlapping, runs, show_quote


def span_conflicts(merged: list[Span], markups: Sequence[list[Span]], text: str) -> list[Reason]:
    """One reason for each place where at least half of the reviewers differ from the merge."""
    spans = in_order([*merged, *(span for markup in markups for span in markup)])
    numbers = {span: number for number, span in enumerate(merged)}
    in_merge, *in_markups = (_near(spans, markup) for markup in (merged, *markups))

    def is_disputed(span: Span) -> bool:
        backers = sum(any(map(span.agrees, near[span])) for near in in_markups)
        if span in numbers:
            return 2 * backers <= len(markups)
        return 2 * backers >= len(markups) and not any(map(span.agrees, in_merge[span]))

    disputed = list(filter(is_disputed, spans))
    reasons = []
    for run in runs([span.fragment for span in disputed]):
        span = min((disputed[n] for n in run), key=lambda span: span not in numbers)
        answers = Counter(_show(near[span], text) for near in in_markups)
        sentence = f"{show_quote(span.fragment.of(text))}: {show_votes(answers.most_common())}"
        path = ("spans", numbers[span]) if span in numbers else ("spans",)
        reasons.append(Reason("conflict", sentence, path))
    return reasons


def _near(spans: list[Span], markup: list[Span]) -> dict[Span, list[Span]]:
    near = defaultdict(list)
    for a, b in overlapping([s.fragment for s in spans], [s.fragment for s in markup]):
        near[spans[a]].append(markup[b])
    return near


def _show(spans: list[Span], text: str) -> str:
    meanings = {
        f"{label} aimed at {show_quote(target.of(text))}" if target else label
        for _, label, target in spans
    }
    return " and ".join(sorted(meanings)) or "nothing"
