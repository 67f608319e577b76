"""What a reader with one minute should take from a study."""

from collections.abc import Mapping
from typing import NamedTuple

from doctriage_trainer.report.wording import (
    documents,
    feature_phrase,
    per_thousand,
    percent,
    short_names,
)
from doctriage_trainer.study.feature_sets import BINARY
from doctriage_trainer.study.plans import Plan
from doctriage_trainer.study.study import Study
from doctriage_trainer.study.validation import SMALLEST_SAMPLE


class Finding(NamedTuple):
    topic: str
    text: str


class Way(NamedTuple):
    """A way to work, for the tables and bars that compare them."""

    name: str
    about: str
    plan: Plan


def summarise(study: Study) -> str:
    """The report's first screen, as plain text."""
    names = short_names([extractor.name for extractor in study.extractors])
    lines = [f"{topic}: {text}" for topic, text in findings(study, names)]
    return "\n".join([headline(study), "", *lines, *study.notes])


def headline(study: Study) -> str:
    routing, limit = study.policies[study.policy.name], percent(study.policy.max_error)
    plan = routing.plan
    if study.judged < SMALLEST_SAMPLE:
        return (
            f"The answer is right for {study.judged - routing.wrong_answers} of "
            f"{documents(study.judged)}: too few to say how many could skip review."
        )
    if not plan.error:
        return "No document can skip review yet."
    if study.policy.name == "paper":
        return (
            f"The paper policy would accept {percent(plan.accepted)} of the documents unseen, and "
            f"{percent(plan.error)} of those would be wrong. It promises no limit."
        )
    return (
        f"At best, {percent(plan.accepted)} of these documents could skip review, "
        f"with no more than {limit} of those wrong."
    )


def findings(study: Study, names: Mapping[str, str]) -> list[Finding]:
    texts = {
        "The promise": _promise(study),
        "Extractors": _best_extractor(study, names),
        "Worst field": _worst_field(study, names),
        "What is hard": study.judged >= SMALLEST_SAMPLE and _hardest_feature(study, names),
    }
    return [Finding(topic, text) for topic, text in texts.items() if text]


def ways(study: Study, names: Mapping[str, str]) -> list[Way]:
    first, evidence = study.extractors[0], study.policies["evidence"]
    alone = f"{names[first.name]} alone" if len(study.extractors) > 1 else ""
    promised = [evidence.promised] if evidence.promised else []
    return [
        Way("Review everything", alone, first.all_reviewed),
        Way("Review nothing", alone, first.none_reviewed),
        Way("Paper policy", "judges by page features", study.policies["paper"].plan),
        *(Way("Evidence, promised", "backed by this sample", plan) for plan in promised),
        Way("Evidence, at best", "with hindsight", evidence.plan),
    ]


def _promise(study: Study) -> str | None:
    routing = study.policies["evidence"]
    certificate, confidence = routing.certificate, percent(study.policy.confidence)
    if certificate is None or routing.promised is None:
        return None
    if certificate.threshold is not None:
        return (
            f"These {study.judged:,} documents, if they are a random sample, support the limit for "
            f"{percent(routing.promised.accepted)} of documents with {confidence} confidence."
        )
    sentences = [
        f"This sample is not enough to promise the limit with {confidence} confidence.",
        "More reviews alone would not, with this many errors: try another extractor."
        if certificate.reviews_needed is None
        else f"That should take about {certificate.reviews_needed:,} more reviews.",
    ]
    if looser := routing.looser:
        sentences.append(
            f"It does support a limit of {percent(looser.max_error)} for {percent(looser.share)} "
            "of documents."
        )
    return " ".join(sentences)


def _best_extractor(study: Study, names: Mapping[str, str]) -> str | None:
    if len(study.extractors) < 2:
        return None
    best = max(
        study.extractors, key=lambda each: each.quality.levels["easy"] / each.quality.documents
    )
    costs = {names[each.name]: each.alone["evidence"].plan.cost.total for each in study.extractors}
    cheapest = min(costs, key=lambda name: costs[name])
    together = study.policies["evidence"].plan.cost.total
    return (
        f"{names[best.name]} is right most often ({percent(best.quality.easy)}). With review and "
        f"errors counted, the cheapest alone is {cheapest}, at {per_thousand(costs[cheapest])} for "
        f"1,000 documents. Together they cost {per_thousand(together)}."
    )


def _worst_field(study: Study, names: Mapping[str, str]) -> str | None:
    first = study.extractors[0]
    if len(first.quality.fields) < 2:
        return None
    name, worst = next(iter(first.quality.fields.items()))
    if not (faults := worst.wrong + worst.missing + worst.invented):
        return None
    return (
        f"{names[first.name]} does worst on “{name}”: {faults:,} of {faults + worst.right:,} "
        "values are wrong, missing or invented."
    )


def _hardest_feature(study: Study, names: Mapping[str, str]) -> str:
    first = study.extractors[0]
    clear = [
        (effect.r.value, effect)
        for effect in first.difficulty[BINARY].effects
        if effect.r and effect.r.high < 0 and (effect.easy_with or 0) < (effect.easy_without or 0)
    ]
    if not clear:
        return f"No page feature clearly makes these documents harder for {names[first.name]}."
    _, effect = min(clear, key=lambda pair: pair[0])
    phrase = feature_phrase(effect.feature)
    return (
        f"Where {phrase[0].lower()}{phrase[1:]}, {percent(effect.easy_with)} of documents are Easy "
        f"for {names[first.name]}, against {percent(effect.easy_without)} of the others."
    )
