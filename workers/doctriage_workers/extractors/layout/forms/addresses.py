"""Postal addresses, on one line or several."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from doctriage_workers.extractors.layout.candidates import Candidate, labelled
from doctriage_workers.extractors.layout.forms.blocks import LONGEST_LINE, kinds, kinds_of
from doctriage_workers.extractors.layout.forms.names import names
from doctriage_workers.extractors.layout.forms.parties import mark_party
from doctriage_workers.extractors.layout.forms.roles import is_plausible
from doctriage_workers.extractors.layout.sheet import Phrase, Sheet

MARKS = {
    "has_postcode": 2.0,
    "has_street": 1.0,
    "has_street_word": 0.8,
    "only_house": -1.5,
    "starts_postal": 0.7,
    "starts_at_postcode": -1.0,
    "after_name": 1.0,
    "starts_midway": -2.0,
    "ends_midway": -2.0,
    "ends_block": 0.6,
    "past_postcode": -0.3,
    "far_past_postcode": -1.5,
    "two_postcodes": -3.0,
    "holds_name": -2.5,
    "holds_other": -3.5,
    "first": 0.8,
}

_POSTAL = frozenset({"street", "house", "postcode"})
_OTHER = frozenset({"contact", "registration", "figures", "title", "label", "pair"})
_LEAD_IN = re.compile(r"[^:\d]{1,30}:[\s*]*")
_SEPARATORS = re.compile(r" ?[•·●▪∙] ?| [-–—] ")
_DETAILS = re.compile(r"(?i)[ ,.;(•·●-]*\b(?:tel|phone|fax|e-?mail|www|тел|инн)\b")
_ORDERS = (
    re.compile(
        r"(?P<street>.+?), (?P<city>[^,\d]+?),? (?:[A-Z]{2,3},? )?"
        r"(?P<postcode>\d{4,5}(?:-\d{4})?|[A-Z]{1,2}\d[A-Z\d]? ?\d[A-Z][A-Z\d])(?:,|$)"
    ),
    re.compile(
        r"(?P<street>.+?),? (?:[A-Z]{1,2}[- ])?"
        r"(?P<postcode>\d{4} ?[A-Z]{2}\b|\d{4,6}(?:-\d{3})?|\d\d-\d{3}|\d{3} \d\d),? "
        r"(?P<city>[^,\d(]+)(?:[,(]|$)"
    ),
)
_MOST_LINES = 6
_LINES_BEFORE = 2
_MOST_STARTS = 60


def addresses(sheet: Sheet) -> list[Candidate]:
    """Every run of lines that holds a street or a postcode."""
    name_ends = {each.phrase: each.end for each in sheet.found(names) if is_plausible(each)}
    starts: dict[Phrase, None] = {}
    for phrase in sheet.phrases:
        if kinds(phrase) & _POSTAL and len(starts) < _MOST_STARTS:
            starts |= dict.fromkeys(reversed(_run(phrase, "over", _LINES_BEFORE + 1)))
    found = [each for phrase in starts for each in _from(sheet, phrase, name_ends.get(phrase, 0))]
    first = next((each.last for each in found if "has_postcode" in each.marks), None)
    return [
        mark_party(
            sheet,
            each.mark(first=first and each.last and each.phrase.row <= first.row <= each.last.row),
        )
        for each in found
    ]


def streets(sheet: Sheet) -> list[Candidate]:
    return _parts(sheet, "street")


def postcodes(sheet: Sheet) -> list[Candidate]:
    return _parts(sheet, "postcode")


def cities(sheet: Sheet) -> list[Candidate]:
    return _parts(sheet, "city")


def _parts(sheet: Sheet, part: str) -> list[Candidate]:
    """One part of each address, as likely as the whole."""
    found = []
    for each in sheet.found(addresses):
        for order in _ORDERS:
            if parts := order.match(each.value):
                found.append(replace(each, value=parts[part].strip(" .")))
                break
    return found


def _run(phrase: Phrase, direction: str, most: int) -> list[Phrase]:
    run = [phrase]
    while len(run) < most and (following := getattr(run[-1], direction)):
        run.append(following)
    return run


def _from(sheet: Sheet, phrase: Phrase, name_end: int) -> Iterator[Candidate]:
    lead = _LEAD_IN.match(phrase.text)
    start = lead.end() if lead else 0
    if kinds_of(phrase.text[name_end:LONGEST_LINE]) & _POSTAL:
        start = max(start, name_end)
    texts: list[str] = []
    for line in _run(phrase, "under", _MOST_LINES):
        text = line.text[0 if texts else start : LONGEST_LINE]
        text = _SEPARATORS.sub(", ", _DETAILS.split(text)[0]).strip(" ,*")
        if not text:
            return
        texts.append(text)
        lines = [kinds_of(each) for each in texts]
        if any(each & _POSTAL for each in lines):
            found = labelled(sheet, ", ".join(texts), phrase, start, len(phrase.text))
            found.labels = tuple(label for label in found.labels if "address" in label.terms)
            found.last = line
            yield _marked(found, lines, line)


def _marked(found: Candidate, lines: list[frozenset[str]], last: Phrase) -> Candidate:
    postcodes = [at for at, line in enumerate(lines) if "postcode" in line]
    past = len(lines) - 1 - postcodes[0] if postcodes else 0
    before, after = kinds(found.phrase.over), kinds(last.under)
    return found.mark(
        has_postcode=postcodes,
        has_street=any(line & {"street", "house"} for line in lines),
        has_street_word=any("street" in line for line in lines),
        only_house=not any(line & {"street", "postcode"} for line in lines),
        starts_postal=lines[0] & _POSTAL,
        starts_midway=before & {"street", "house"} and not before & {"legal", "postcode", *_OTHER},
        starts_at_postcode="postcode" in lines[0] and not lines[0] & {"street", "house"},
        after_name=before & {"legal", "registration"},
        ends_midway=after & _POSTAL and not after & _OTHER and not postcodes,
        ends_block=last.under is None or after & _OTHER,
        past_postcode=past > 0,
        far_past_postcode=past > 2,
        two_postcodes=len(postcodes) > 1 and "street" not in lines[postcodes[0]],
        holds_name=any("legal" in line and not line & _POSTAL for line in lines),
        holds_other=any(line & _OTHER and not line & {"street", "postcode"} for line in lines),
    )
