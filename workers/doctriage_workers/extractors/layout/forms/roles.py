"""Signs that a name is the seller's or the buyer's."""

import re
from collections import defaultdict
from statistics import median

from doctriage_shared.text import squash
from doctriage_workers.extractors.layout.candidates import Candidate
from doctriage_workers.extractors.layout.forms.blocks import kinds, owners
from doctriage_workers.extractors.layout.glossary import words_of
from doctriage_workers.extractors.layout.sheet import Phrase, Sheet

PARTY_MARKS = {
    "seller": {
        "first": 1.9,
        "top": 0.9,
        "large": 0.7,
        "one_line_address": 1.6,
        "contact_follows": 1.2,
        "repeated": 1.0,
        "in_domain": 2.0,
        "in_footer": 1.0,
        "footer_differs": -1.5,
        "holder": 1.2,
        "addressed": -2.5,
    },
    "buyer": {
        "first": -1.2,
        "one_line_address": -1.5,
        "contact_follows": -0.8,
        "in_domain": -1.5,
        "in_footer": -1.5,
        "holder": -3.0,
        "addressed": 2.0,
        "address_follows": 0.5,
    },
    "consignee": {"any": -3.0},
}

_DOMAIN = re.compile(r"(?:@|www\.|://)([\w-]{3,})\.")
_SHARED_MARKS = ("one_line_address", "contact_follows", "in_footer", "holder")
_TITLES = {("herr",), ("herrn",), ("frau",), ("monsieur",), ("madame",)}
_IMPLAUSIBLE = frozenset(
    {"title", "label", "postal", "digits", "sentence", "lower_case", "other_label"}
)
_TOP_ROWS = 6
_FOOTER_ROWS = 7
_LARGE = 1.2


def mark_roles(sheet: Sheet, names: list[Candidate]) -> None:
    _mark_place(sheet, names)
    _mark_parties(sheet, names)
    _mark_elsewhere(sheet, names)


def is_plausible(name: Candidate) -> bool:
    return _IMPLAUSIBLE.isdisjoint(name.marks)


def _mark_place(sheet: Sheet, found: list[Candidate]) -> None:
    usual = median(phrase.height for phrase in sheet.phrases) if found else 0.0
    opening = next((each.phrase for each in found if is_plausible(each) and not each.labels), None)
    # A brand or a slogan may stand above the company's name.
    first = (
        [opening, opening.under]
        if opening and "legal" in kinds(opening.under) - kinds(opening)
        else [opening]
    )
    for each in found:
        row = each.phrase.row
        each.mark(
            first=each.phrase in first and row < _TOP_ROWS,
            top=row < _TOP_ROWS,
            large=each.phrase.height > _LARGE * usual,
            in_footer=is_in_footer(sheet, each.phrase)
            and is_plausible(each)
            and {"legal", "address_follows"} & {*each.marks},
        )
    signed = {"in_footer", "address_follows"}
    footers = [squash(n.value) for n in found if signed <= {*n.marks} and "bank" not in n.marks]
    for each in found:
        key = squash(each.value)
        each.mark(footer_differs=footers and not any(key in f or f in key for f in footers))


def is_in_footer(sheet: Sheet, phrase: Phrase) -> bool:
    """Whether it is at the foot of the document or of its first page."""
    ends = len(sheet.rows), sheet.first_page_rows
    return any(max(end - _FOOTER_ROWS, _TOP_ROWS + 1) <= phrase.row < end for end in ends)


def _mark_parties(sheet: Sheet, found: list[Candidate]) -> None:
    """Marks the names under each heading. The first plausible one is the party's own."""
    owner = sheet.found(owners)
    named: set[Phrase] = set()
    seller = None
    for each in found:
        phrase = each.phrase
        if phrase not in owner:
            continue
        party, depth = owner[phrase]
        each.marks.append(f"under {party}")
        if depth and (phrase.above in named or phrase.before in named):
            named.add(phrase)
        elif (depth or each.start) and is_plausible(each) and words_of(each.value) not in _TITLES:
            # A later block under a seller's heading is an agent's or a branch's.
            if party != "seller" or seller in (None, phrase):
                each.marks.append(f"named {party}")
            seller = seller or (phrase if party == "seller" else None)
            named.add(phrase)


def _mark_elsewhere(sheet: Sheet, found: list[Candidate]) -> None:
    """What one printing of a name shows holds for the others too."""
    domains = {squash(each) for phrase in sheet.phrases for each in _DOMAIN.findall(phrase.text)}
    printings = defaultdict(list)
    for each in found:
        printings[squash(each.value)].append(each)
    for key, same in printings.items():
        marks = {mark for each in same for mark in each.marks}
        shared = [m for m in sorted(marks) if m in _SHARED_MARKS or m.startswith("named ")]
        stem = "".join(words_of(same[0].value)[:2])[:7]
        in_domain = len(stem) > 2 and any(key.startswith(d) or stem in d for d in domains)
        repeated = len({each.phrase for each in same}) > 1
        for each in same:
            each.marks += [mark for mark in shared if mark not in each.marks]
            each.mark(repeated=repeated and is_plausible(each), in_domain=in_domain)
