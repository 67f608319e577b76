"""The rules that send a document to review whatever its chance."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from doctriage_router.evidence.dossier import Case, Offer, Slot
from doctriage_router.evidence.formats import format_fault
from doctriage_router.evidence.inspection import Inspection
from doctriage_router.evidence.leftovers import shortfall
from doctriage_router.evidence.memory import Recall, fact
from doctriage_router.evidence.page import Page
from doctriage_router.evidence.recollection import Recollection
from doctriage_router.evidence.sighting import is_printed
from doctriage_router.evidence.signs import CELL_SIGNS
from doctriage_shared.records import Reason
from doctriage_shared.tasks.schema import show_path
from doctriage_shared.values import two_readings
from doctriage_shared.values.numbers import show_number

EMPTY = Reason("empty", "nothing was found in the document")

_NEARLY_ALWAYS = 0.93
_OFTEN = 0.15
_EXCEPTIONS = 3
_MOST_NAMED = 10
_LONGEST_SHOWN = 120


class Choice(NamedTuple):
    """The offer taken for a slot, and its chance of being right."""

    slot: Slot
    offer: Offer
    chance: float


def show(value: Any) -> str:
    """A value for a sentence."""
    if isinstance(value, bool | int | float):
        return str(value).lower() if isinstance(value, bool) else show_number(value)
    text = " ".join(str(value).split())
    return f'"{text[:_LONGEST_SHOWN]}…"' if len(text) > _LONGEST_SHOWN else f'"{text}"'


def broken_rules(
    seen: Recollection, case: Case, answer: Inspection, choices: Sequence[Choice]
) -> list[Reason]:
    if seen.dossier.is_blank(case.base):
        return [*case.problems, EMPTY]
    reported = {problem.path for problem in case.problems}
    page, recall = seen.dossier.page, seen.recall
    cells = (
        _invented(seen, c) or _malformed(recall, c) or _guessed(page, c) or _unsigned(recall, c)
        for c in choices
    )
    named = [reason for reason in cells if reason and reason.path not in reported]
    rows = _rows_missing(recall, case.inspection)
    return [*case.problems, *answer.faults(), *rows, *named[:_MOST_NAMED]]


def _rows_missing(recall: Recall, inspection: Inspection) -> Iterator[Reason]:
    """Unless gold has shown that so many such lines are often rightly left out."""
    for table, (rows, lines) in inspection.left_over().items():
        short = shortfall(rows, len(lines))
        if short and recall.rate(fact(table, "left", str(short)), 0.0) < _OFTEN:
            path = tuple(table.split("."))
            text = (
                f"rows may be missing from {show_path(path)}: the answer has {rows}, and the "
                f"document has {len(lines)} more like {show(lines[0].text)}"
            )
            yield Reason("rows_missing", text, path)


def _invented(seen: Recollection, choice: Choice) -> Reason | None:
    """A value that is not on the page, in a field whose gold nearly always is."""
    (path, field, _), offer, _ = choice
    if is_printed(offer.value, offer.signs) or "embedded" in offer.signs or not field.critical:
        return None
    # Models that were shown examples may all have copied the same one.
    shown = any(seen.dossier.extractions[name].examples for name in offer.sources)
    vouched = "sum_holds" in offer.signs or ("agreed" in offer.signs and not shown)
    known = field.choices or seen.recall.counts(fact(field.name, "printed"))[1] >= _EXCEPTIONS
    if known and (vouched or seen.printed(field) < _NEARLY_ALWAYS):
        return None
    text, place = f"{show_path(path)} {show(offer.value)}", offer.sighting.place
    if place and "cut_figure" in offer.signs:
        whole = show(seen.dossier.page.whole_words(place))
        return Reason("cut_short", f"{text} is only a part of {whole}", path)
    return Reason("not_on_page", f"{text} is not on the page", path)


def _malformed(recall: Recall, choice: Choice) -> Reason | None:
    """A value that fails its own check, unless gold has shown that the field's often do."""
    (path, field, _), offer, _ = choice
    if "bad_format" not in offer.signs or recall.rate(fact(field.name, "malformed"), 0) >= _OFTEN:
        return None
    fault = format_fault(field, offer.value)
    return Reason("bad_format", f"{show_path(path)} {show(offer.value)} {fault}", path)


def _guessed(page: Page, choice: Choice) -> Reason | None:
    """A date or number that the page leaves open to two readings, and that nothing settles."""
    (path, field, _), offer, _ = choice
    place = offer.sighting.place
    if place is None or "sum_holds" in offer.signs or "embedded" in offer.signs:
        return None
    readings = page.open_readings(field.kind)
    if place.start not in readings:
        return None
    if not all(each.start in readings for each in page.places.find(offer.value, field.kind)[:9]):
        return None
    written, (one, other) = page.text[place.start : place.end], readings[place.start]
    text = f"{show_path(path)} {show(written)} {two_readings(one, other)}"
    return Reason("ambiguous", text, path)


def _unsigned(recall: Recall, choice: Choice) -> Reason | None:
    """A number that may have the other sign, unless gold has often signed such a one this way."""
    (path, field, _), offer, _ = choice
    for kind, name in offer.sighting.marks:
        # A sum holds under either sign, and would outweigh a credit note as mere evidence.
        if kind != "side" or (name == "credit_note" and "sum_holds" not in offer.signs):
            continue
        right, wrong = recall.counts(fact(field.name, kind, name))
        if field.critical and (right < _EXCEPTIONS or right <= 2 * wrong):
            text = f"{show_path(path)} {show(offer.value)} {CELL_SIGNS[name].says}"
            return Reason(name, text, path)
    return None
