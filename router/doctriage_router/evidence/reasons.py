"""A judgement put into words for a clerk."""

import re
from collections.abc import Iterator
from heapq import nsmallest
from typing import Any

from doctriage_router.evidence.dossier import ROWS, Offer, agree
from doctriage_router.evidence.formats import format_fault
from doctriage_router.evidence.judgement import Judgement, Weighed
from doctriage_router.evidence.memory import fact
from doctriage_router.evidence.page import WORD, Rival, naming
from doctriage_router.evidence.recollection import Recollection
from doctriage_router.evidence.rules import Choice, show
from doctriage_router.evidence.sighting import close_rival
from doctriage_router.evidence.signs import CELL_SIGNS, DOCUMENT_SIGNS, Sign, Signs
from doctriage_router.steps import Doubt
from doctriage_shared.records import Reason
from doctriage_shared.tasks.schema import show_path

MOST_REASONS = 5
MOST_TABLE_DOUBTS = 200

_DOUBTFUL = 0.9
_TELLING = -0.25
_WORTH_RIVALS = 0.98
_WORDS_BESIDE = ("open_start", "open_end", "runs_on")
_CODE = re.compile(r"[A-Z]{3}|(?=\S*\d)\S+")


def doubts(judgement: Judgement) -> tuple[Doubt, ...]:
    """Every cell outside the tables and the least sure ones inside them, the least sure first."""
    pairs = list(zip(judgement.choices, judgement.weighed, strict=True))
    heading = [p for p in pairs if not p[0].slot.field.table and p[0].slot.field is not ROWS]
    tables = (pair for pair in pairs if pair[0].slot.field.table)
    kept = heading + nsmallest(MOST_TABLE_DOUBTS, tables, key=lambda pair: pair[0].chance)
    return tuple(
        Doubt(choice.slot.path, round(choice.chance, 4), _rivals(judgement.seen, choice, weighed))
        for choice, weighed in sorted(kept, key=lambda pair: pair[0].chance)
    )


def reasons(judgement: Judgement) -> list[Reason]:
    """The broken rules, and then what counts most against the doubtful cells."""
    found = list(judgement.blocks)
    dossier = judgement.seen.dossier
    if dossier.instruction:
        text = f"the document tries to instruct the model: {show(dossier.instruction)}"
        found.append(Reason("instruction", text))
    if dossier.is_blank(judgement.case.base):
        return found
    named = {reason.path if reason.code != "rows_missing" else () for reason in judgement.blocks}
    pairs = zip(judgement.choices, judgement.weighed, strict=True)
    for choice, weighed in nsmallest(MOST_REASONS, pairs, key=lambda pair: pair[0].chance):
        if choice.chance < _DOUBTFUL and choice.slot.path not in named:
            found += _against(judgement, choice, weighed)
    return found


def too_unsure(judgement: Judgement, threshold: float) -> Iterator[Reason]:
    """Why an answer that breaks no rule is still not sure enough."""
    if sign := _worst(judgement.signs, judgement.weights.document, DOCUMENT_SIGNS):
        yield Reason(sign, DOCUMENT_SIGNS[sign].says)
    text = f"the answer is {judgement.p_easy:.1%} likely to be right, and needs {threshold:.1%}"
    yield Reason("chance", text)


def corrections(judgement: Judgement) -> Iterator[Reason]:
    """The values that no extractor gave, but that the page shows and reviewers confirmed before."""
    for slot, offer, _ in judgement.choices:
        if not offer.sources:
            text = f"{show_path(slot.path)} {show(offer.value)} is what reviewers confirmed before"
            given = show(slot.offers[0].value)
            yield Reason("recalled", f"{text}; the extractor gave {given}", slot.path)


def _worst(signs: Signs, weights: Signs, table: dict[str, Sign]) -> str | None:
    """The sign that counts most against, of those that do so in the sense of their sentence."""
    against = [
        (weights.get(name, 0.0) * size, name)
        for name, size in signs.items()
        if name in table and table[name].says and table[name].prior * size <= 0
    ]
    weight, name = min(against, default=(0.0, ""))
    return name if weight < _TELLING else None


def _worth_saying(offer: Offer) -> Signs:
    """Words beside a one-word code do not make it look cut short, as they do a name."""
    if isinstance(offer.value, str) and _CODE.fullmatch(offer.value):
        return {name: size for name, size in offer.signs.items() if name not in _WORDS_BESIDE}
    return offer.signs


def _against(judgement: Judgement, choice: Choice, weighed: Weighed) -> Iterator[Reason]:
    (path, field, _), offer, _ = choice
    weights = judgement.weights.of_cell(field.name, judgement.case.witnesses)
    sign = _worst(_worth_saying(offer), weights, CELL_SIGNS)
    if sign and field is ROWS:
        yield Reason(sign, CELL_SIGNS[sign].says)
    elif sign:
        says = CELL_SIGNS[sign].says.format_map(_details(judgement.seen, choice, weighed, sign))
        value = "" if offer.value is None or isinstance(offer.value, dict) else show(offer.value)
        yield Reason(sign, " ".join(filter(None, (show_path(path), value, says))), path)


def _details(seen: Recollection, choice: Choice, weighed: Weighed, sign: str) -> dict[str, str]:
    """What the signs' sentences refer to."""
    field, offer, page = choice.slot.field, choice.offer, seen.dossier.page
    others = [o.value for _, o in weighed.ranked if o.sources and o is not offer and o.key]
    own = page.as_printed(next(filter(None, offer.sighting.labels), ()))
    details = {
        "other": show(others[0]) if others else "empty",
        "oddly_labelled": f"has an unusual label ({show(own)})" if own else "has no label",
        "precedent": show(seen.precedent(field)),
        "fault": format_fault(field, str(offer.value)) or "",
        "printed": "",
        "around": "",
    }
    if place := offer.sighting.place:
        details["printed"] = page.whole_words(place)[:120]
        before, after = page.sides(place)
        around = before.split()[-1:], details["printed"].split(), after.split()[:2]
        details["around"] = " ".join(word for part in around for word in part)
    if rival := _page_rival(seen, choice, by_name=sign == "rival_named"):
        label = max(rival.labels, key=lambda each: naming(field, (each,)), default=())
        printed = page.as_printed(label)
        details["rival"] = show(rival.value)
        details["rival_label"] = f" ({show(printed)})" if printed else ""
    if sign == "likelier_line" and (line := seen.likeliest_line(field, place)):
        details["line"] = show(line[1])
    if sign == "stray_word":
        odds = lambda word: seen.recall.odds(fact(field.name, "word", word.casefold()))  # noqa: E731
        details["stray"] = show(min(WORD.findall(str(offer.value)), key=odds, default=""))
    if sign in ("close_rival", "superseded"):
        details["close"] = show(close_rival(page, field, offer.value))
    return details


def _page_rival(seen: Recollection, choice: Choice, by_name: bool = False) -> Rival | None:
    """The other value on the page whose label suits the field best."""
    field = choice.slot.field
    others = [each for each in seen.rivals(field) if each[1].value != choice.offer.value]
    fit = lambda each: naming(field, each[1].labels) + (0 if by_name else each[0])  # noqa: E731
    return max(others, key=fit)[1] if others else None


def _rivals(seen: Recollection, choice: Choice, weighed: Weighed) -> tuple[Any, ...]:
    """Other offers first, and for a doubtful cell what the page itself suggests."""
    field, offer = choice.slot.field, choice.offer
    rivals = [other.value for _, other in weighed.ranked if other is not offer]
    if choice.chance < _WORTH_RIVALS and not field.table:
        if "misspelt" in offer.signs and offer.sighting.place:
            rivals.append(seen.dossier.page.whole_words(offer.sighting.place))
        elif rival := _page_rival(seen, choice):
            rivals.append(rival.value)
    kept: list[Any] = []
    for value in rivals:
        if value is not None and not any(agree(field, value, other) for other in kept):
            kept.append(value)
    return tuple(kept)
