"""The names of companies and people."""

import re
from collections.abc import Iterator
from functools import lru_cache

from doctriage_shared.text import squash
from doctriage_workers.extractors.layout.candidates import Candidate, labelled
from doctriage_workers.extractors.layout.forms.blocks import (
    LEGAL_FORM,
    LONGEST_LINE,
    kinds,
    kinds_of,
    owners,
    party_lead,
)
from doctriage_workers.extractors.layout.forms.roles import is_in_footer, mark_roles
from doctriage_workers.extractors.layout.glossary import terms_of, words_of
from doctriage_workers.extractors.layout.sheet import Phrase, Sheet
from doctriage_workers.extractors.layout.vocabulary import PARTIES

MARKS = {
    "legal": 2.2,
    "address_follows": 2.0,
    "address_soon": 1.0,
    "one_word": -0.5,
    "joined": -0.9,
    "same_type": 1.0,
    "only_form": -3.0,
    "completed": 1.6,
    "cut_short": -1.5,
    "title": -4.0,
    "label": -3.0,
    "postal": -3.5,
    "house": -1.5,
    "digits": -1.2,
    "sentence": -2.0,
    "lower_case": -1.2,
    "in_address": -2.5,
    "bank": -3.0,
    "other_label": -2.0,
    "beside_figures": -1.5,
}

_SEPARATOR = re.compile(r" ?[•·●▪∙] ?| [-–—/*] |[,;] | (?=[(<])")
_AFTER_FORM = re.compile(r"$|[ ,]*(?:\([^)]{4}|[\d•·●▪∙–—-]|au capital|[A-Z]{2,}\b)|, ")
_FORM_GOES_ON = re.compile(rf"[ ,]*(?:[&+] ?|und )?(?:{LEGAL_FORM.pattern})")
_LEAD_IN = re.compile(r"[^:]{1,45}:[\s*]*|(?i:©|\(c\))[ \d]*|(?i:spett(?:\.le|abile)\.?) ")
_UNNAMED_SHEET = re.compile(r"(?:Sheet|Tabelle|Feuil|Hoja|Foglio|Blad|Arkusz|Лист) ?\d+")
_BANK = re.compile(r"(?i)bank\b|sparkasse")
_NAME_TERMS = frozenset({"name", "company", "holder", "from", "to", *PARTIES})
_LETTERS = re.compile(r"[^\W\d_]{2}")
_DIGITS = re.compile(r"\d{3}")
_ADDRESS = frozenset({"street", "house", "postcode"})
_REACHABLE = frozenset({"contact", "registration"})
_HEAD_ROWS = 14
_END_ROWS = 45
_BLOCK_LINES = 7
_LONGEST_NAME = 9
_SAME_SIZE = 0.3


def names(sheet: Sheet) -> list[Candidate]:
    owner = sheet.found(owners)
    wordy = (phrase for phrase in sheet.phrases if _LETTERS.search(phrase.text))
    likely = (phrase for phrase in wordy if phrase in owner or _may_name(sheet, phrase))
    found = [each for phrase in likely for each in _names_in(sheet, phrase)]
    mark_roles(sheet, found)
    return found


def _may_name(sheet: Sheet, phrase: Phrase) -> bool:
    if phrase.row < _HEAD_ROWS or is_in_footer(sheet, phrase):
        return True
    if min(phrase.row, len(sheet.rows) - phrase.row) >= _END_ROWS or not phrase.terms:
        return False
    is_signed = phrase.above and "regards" in phrase.above.terms
    own = kinds(phrase) & {"legal", "postcode", "pair"}
    return bool(own or is_signed or kinds(phrase.below) & {"legal", "street", "house"})


def _names_in(sheet: Sheet, phrase: Phrase) -> Iterator[Candidate]:
    text = phrase.text[:LONGEST_LINE]
    lead = _LEAD_IN.match(text)
    start = lead.end() if lead and not LEGAL_FORM.search(lead[0].partition(",")[0][:-12]) else 0
    start = start or len(party_lead(text))
    end = start + _name_length(text[start:])
    name = text[start:end].strip("*_ ,")
    if not _LETTERS.search(name) or name.endswith(":") or (phrase.has_colon and not start):
        return
    if _UNNAMED_SHEET.fullmatch(name):
        return
    if kinds_of(name) & {"contact", "figures"} or len(name.split()) > 2 * _LONGEST_NAME:
        return
    single = _described(sheet, name, phrase, start, end, phrase)
    yield single
    under = phrase.under
    if under and end == len(text) and not kinds(under) & {"pair", "figures", "contact", "title"}:
        rest = under.text[: _name_length(under.text[:LONGEST_LINE])]
        ends_open = name.endswith(("&", "-", " und", " and", " et"))
        if (ends_open or "legal" in kinds_of(rest)) and not _repeats(name, rest):
            bare = (
                ends_open
                or len(words_of(LEGAL_FORM.sub("", rest))) < 1
                or rest[0] in "&("
                or name.count("(") > name.count(")")
            )
            if bare or not {"legal", "label", "title", "postal"}.intersection(single.marks):
                joined = _described(sheet, f"{name} {rest}", phrase, start, end, under)
                joined.last = under
                single.mark(cut_short=bare)
                yield joined.mark(
                    joined=True, completed=bare, same_type=_same_type(sheet, phrase, under)
                )


def _same_type(sheet: Sheet, first: Phrase, second: Phrase) -> bool:
    """Whether both are known to be set in one size, as a name that wraps is and a brand is not."""
    pages = sheet.content.pages
    is_measured = bool(first.line.boxes) and not pages[first.line.page].poor
    return is_measured and abs(first.height - second.height) < _SAME_SIZE


def _repeats(line: str, other: str) -> bool:
    """A logo's text above the full name is not the name's first line."""
    return squash(line.split()[0]) in squash(other)


@lru_cache(maxsize=4096)
def _name_length(text: str) -> int:
    """Where a name ends: after its legal form, or before the address or number that follows."""
    for form in LEGAL_FORM.finditer(text):
        end = form.end()
        while more := _FORM_GOES_ON.match(text, end):
            end = more.end()
        if form.start() and _AFTER_FORM.match(text, end):
            return min(end, _before_details(text))
    return _before_details(text)


def _before_details(text: str) -> int:
    cuts = list(_SEPARATOR.finditer(text))
    for cut, following in zip(cuts, [*cuts[1:], None], strict=False):
        piece = text[cut.end() : following.start() if following else None]
        if kinds_of(piece) & (_ADDRESS | _REACHABLE) or cut[0].strip() in tuple("•·●▪∙"):
            return cut.start()
    return len(text)


def _described(
    sheet: Sheet, name: str, phrase: Phrase, start: int, end: int, last: Phrase
) -> Candidate:
    """A name that ends in the phrase `last`, with what it looks like and what follows it."""
    own, words = kinds_of(name), name.split()
    legal = "legal" in own and not own & {"street", "postcode"}
    rest = _rest_of_line(phrase, end)
    lines = [kinds(each) for each in _block_under(last)]
    postal = [at for at, line in enumerate(lines) if line & _ADDRESS]
    between = [line for line in lines[: postal[0]] if not line & _REACHABLE] if postal else []
    beside = [kinds(phrase.after)] if is_in_footer(sheet, phrase) else []
    found = labelled(sheet, name, phrase, start, end)
    found.labels = tuple(
        label
        for label in found.labels[:1]
        if label.side == "inline" or label.terms & {"holder", "regards"}
    )
    return found.mark(
        legal=legal,
        one_line_address="postcode" in rest,
        address_follows=rest & _ADDRESS or (postal and not between),
        address_soon=len(between) == 1 and not rest & _ADDRESS,
        contact_follows=any(line & _REACHABLE for line in (rest, *lines, *beside)),
        only_form=legal and not words_of(LEGAL_FORM.sub("", name)),
        one_word=len(words) == 1,
        title="title" in own and not legal,
        label="label" in own and not legal,
        postal=own & {"street", "postcode"},
        house="house" in own and not legal,
        digits=_DIGITS.search(name),
        sentence=len(words) > _LONGEST_NAME
        or (name[-1] in ".!," and not legal and words[-1].islower()),
        lower_case=name.islower() or sum(word.islower() for word in words) > 3,
        in_address=kinds(phrase.over) & _ADDRESS and not _has_own_address(phrase) and not legal,
        bank=terms_of(name) & {"bank", "bic", "registration"} or _BANK.search(name),
        other_label=start and _is_other_label(phrase.text[:start]),
        beside_figures=phrase.after and not phrase.after.terms and "figures" in kinds(phrase.after),
        addressed=_is_addressed(phrase),
        holder=any("holder" in label.terms for label in found.labels),
    )


def _is_other_label(lead: str) -> bool:
    return ":" in lead and not terms_of(lead) & _NAME_TERMS


def _rest_of_line(phrase: Phrase, end: int) -> frozenset[str]:
    """What follows a name on its line, where wide separators split the line into phrases."""
    rest = kinds_of(phrase.text[end:LONGEST_LINE])
    after = phrase.after
    if after and after.after and not rest and kinds(after) & {"street", "house"}:
        return kinds(after) | kinds(after.after)
    return rest


def _has_own_address(phrase: Phrase) -> bool:
    return any(kinds(each) & {"street", "house"} for each in _block_under(phrase)[:2])


def _is_addressed(phrase: Phrase) -> bool:
    """Whether it is greeted, or stands under the sender's line in an envelope's window."""
    above = phrase.above
    if "salutation" in kinds(phrase) | kinds(phrase.over):
        return True
    if above is None or not _has_own_address(phrase):
        return False
    end = _name_length(above.text[:LONGEST_LINE])
    return "postcode" in _rest_of_line(above, end) and not kinds_of(above.text[:end]) & _ADDRESS


def _block_under(phrase: Phrase) -> list[Phrase]:
    block: list[Phrase] = []
    # A letterhead's name often stands a little apart from the lines under it.
    line = phrase.below
    while line and len(block) < _BLOCK_LINES:
        block.append(line)
        line = line.under
    return block
