"""Address blocks: what each line is, and whose block it stands in."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from doctriage_workers.extractors.layout.context import Heading, headings_over, outline_paths
from doctriage_workers.extractors.layout.glossary import Terms, known_terms, terms_of
from doctriage_workers.extractors.layout.sheet import Phrase, Sheet

LONGEST_LINE = 200

POSTCODES = {
    "US": re.compile(r"[a-zA-Z],? (?!DE \d{5} [A-Z])[A-Z]{2},? \d{5}(?:-\d{4})?\b(?! ?[\d/-])"),
    "GB": re.compile(r"\b[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}\b"),
    "CA": re.compile(r"\b[A-Z]\d[A-Z] ?\d[A-Z]\d\b"),
    "NL": re.compile(r"\b[1-9]\d{3} ?[A-Z]{2},? [A-Z']"),
    "PL": re.compile(r"(?<![\d-])\d\d-\d{3} [^\W\d_]"),
}
LEGAL_FORM = re.compile(
    r"(?<![^\W_])(?:(?i:g?gmbh|mbh|ges\.? ?m\.?b\.?h|ohg|kgaa|gbr|ug \(haftungsbeschränkt\)"
    r"|e\. ?[kvu]|a\.[gs]|ltda?|limited|llc|llp|l\.l\.c|inc|incorporated|corp|corporation|plc"
    r"|pty|pvt|pte|s\.?[aà]\.? ?r\.?l|sasu|eurl|s\.?r\.?l\.?s?|s\.p\.a|s\.?n\.?c|s\.a\.s|s\.l\.u"
    r"|soc\. ?coop|sp\. ?z ?o\. ?o|sp\. ?[jk]|s\.r\.o|bvba|sprl|lda|kft|zrt|oyj|aps|v\.o\.f"
    r"|sdn\.? ?bhd|bhd|berhad|[bn]\.v|s\.[alc])"
    r"|[AKOU]G|SE|SAS?|SLU?|SpA|[BN]V|A[BS]|A/S|S/B|Oy|eG|LP|C[oO]\b(?![-/])"
    r"|ООО|[ОЗП]?АО|ИП|ТОВ|ФОП)(?![^\W_]|-\d)\.?"
)

_POSTCODE = re.compile(
    r"(?<![\w./-])(?:[A-Z]{1,2}[- ])?(?:\d{4,6}|\d{3} \d\d|\d{4}-\d{3}),? "
    r"(?:[A-ZÀ-ÞА-ЯŁŚŽČ][^\W\d_]|г\.)"
    r"|[^\W\d_]{3},? \d{5,6}[.,]?$|\b[A-Z]{2,3} \d{4}(?:,|$)"
)
_STREET_WORD = re.compile(
    r"(?:stra(?:ss|ß)e|str\.|weg|platz|allee|gasse|damm|ufer|straat|laan|plein|gracht|kade"
    r"|gatan|vägen|gade|vej|veien|katu)(?![^\W\d])"
    r"|\b(?:street|st(?!\. (?-i:[A-Z][a-z]))|road|rd|avenue|ave?|lane|drive|way|boulevard|blvd|bd"
    r"|court|place|square|parkway|pkwy|highway|suite|floor|level|unit|lot|building|park|box"
    r"|postfach|postbus|rue|chemin|allée|impasse|quai|route|cours|via|viale|piazza|corso|calle"
    r"|avda|avenida|plaza|paseo|carrer|rua|ul|al|ulica|ул|улица|пр|проспект|jalan|jln)\b(?!-\d)"
    r"|\bc/",
    re.IGNORECASE,
)
_HOUSE = re.compile(
    r"[^\W\d_][^\d:]{2,40}[ ,.] ?\d{1,3} ?[a-zA-Z]?(?:[-/]\d{1,3})?,?$"
    r"|\d{1,5}[a-zA-Z]?,? [^\W\d_][^\d:]{4,40}$"
)
_CONTACT = re.compile(
    r"\w@\w|www\.|https?:|\+\d[\d ()./-]{7}|\(\d{3}\) ?\d{3}|\b\d{3}-\d{3}-\d{4}"
    r"|^\d{2,5}[ /-]+\d{3,5}[ -]?\d{3,5}\b"
)
_AMOUNT = re.compile(r"\d[.,]\d\d(?![\d.,/-])|\d[./-]\d\d?[./-]\d\d|\d:\d\d|\d ?%")
_TWO_WORDS = re.compile(r"[^\W\d]+ [^\W\d]{1,3} (?=\w)")
_DIGIT = re.compile(r"\d")
_LONG_NUMBER = re.compile(r"\d{6}")
_SALUTATION = re.compile(
    r"(?i:herrn?|frau|firma|mrs?|ms|m|mme|monsieur|madame|dhr|sig|sra?|z\. ?hd)\b"
)
_CONTACT_TERMS = frozenset({"phone", "fax", "email", "website"})
_TITLE_TERMS = frozenset({"invoice", "credit", "receipt", "quote", "copy", "page", "thanks"})
_HEADINGS = ("buyer", "seller", "consignee")
_BARE_HEADINGS = {frozenset({"from"}): "seller", frozenset({"to"}): "buyer"}
_IN_HEADINGS = frozenset(
    {*_HEADINGS, "name", "address", "company", "date", "invoice", "to", "from"}
)
_LONGEST_BLOCK = 8


class Owner(NamedTuple):
    """The party whose heading a phrase stands under, `depth` phrases away."""

    party: str
    depth: int


@lru_cache(maxsize=20_000)
def kinds_of(text: str) -> frozenset[str]:
    """What a line of at most LONGEST_LINE characters may be."""
    terms, has_digits = terms_of(text), bool(_DIGIT.search(text))
    contact = _CONTACT.search(text) or (has_digits and terms & _CONTACT_TERMS)
    registered = has_digits and (terms & {"registration", "iban"} or {"tax", "number"} <= terms)
    figures = has_digits and _AMOUNT.search(text)
    postal = has_digits and not figures and not terms & _TITLE_TERMS and "iban" not in terms
    is_label = terms and terms <= known_terms()
    kinds = {
        "contact": contact,
        "registration": registered or (not contact and _LONG_NUMBER.search(text)),
        "figures": figures,
        "postcode": postal and _has_postcode(text),
        "street": postal and _STREET_WORD.search(text),
        "house": postal and not is_label and not contact and _HOUSE.match(text),
        "legal": LEGAL_FORM.search(text),
        "title": terms & _TITLE_TERMS,
        "label": is_label or text.endswith(":"),
        "pair": ":" in text[:-1],
        "salutation": _SALUTATION.match(text),
    }
    return frozenset(kind for kind, seen in kinds.items() if seen)


def _has_postcode(text: str) -> bool:
    """A number before a street's name, as in "4820 Creek Road", is a house's."""
    pieces = (text[found.start() :].split(", ", 2)[:2] for found in _POSTCODE.finditer(text))
    if any(not _STREET_WORD.search(a if len(a) > 7 else "".join(b)) for a, *b in pieces):
        return True
    return any(code.search(text) for code in POSTCODES.values())


def kinds(phrase: Phrase | None) -> frozenset[str]:
    return kinds_of(phrase.text[:LONGEST_LINE]) if phrase else frozenset()


def party_named(label: Terms) -> str | None:
    """The party that a heading such as "Bill to" or "Datos del cliente" announces."""
    if len(label - _IN_HEADINGS) > 1 or (label - _IN_HEADINGS) & known_terms():
        return None
    return next((party for party in _HEADINGS if party in label), _BARE_HEADINGS.get(label))


def party_lead(text: str) -> str:
    """Two words such as "Sold by " that open a line and name the party that follows them."""
    lead = _TWO_WORDS.match(text)
    is_party = lead and terms_of(lead[0]) in ({"seller"}, {"buyer"})
    return lead[0] if lead and is_party and not LEGAL_FORM.search(lead[0]) else ""


def owners(sheet: Sheet) -> dict[Phrase, Owner]:
    if sheet.found(outline_paths):
        return dict(_owners_in_outline(sheet))
    found: dict[Phrase, Owner] = {}
    for phrase in sheet.phrases:
        if party := _heading(phrase):
            found[phrase] = Owner(party, 0)
        elif (source := _leader(phrase, found)) and found[source].depth < _LONGEST_BLOCK:
            found[phrase] = Owner(found[source].party, found[source].depth + 1)
    return found


def _owners_in_outline(sheet: Sheet) -> Iterator[tuple[Phrase, Owner]]:
    for phrase in sheet.phrases:
        own = Heading(terms_of(phrase.text.partition(":")[0]), 0)
        for terms, distance, _ in (own, *headings_over(sheet, phrase)):
            if party := next((party for party in _HEADINGS if party in terms), None):
                yield phrase, Owner(party, distance)
                break


def _heading(phrase: Phrase) -> str | None:
    if lead := party_lead(phrase.text):
        return party_named(terms_of(lead))
    label, _, value = phrase.text[:LONGEST_LINE].partition(":")
    value = value or (phrase.after.text if phrase.after and not phrase.under else "")
    if _DIGIT.search(label) or (value and not terms_of(value[:LONGEST_LINE]) and label != "To"):
        return None
    terms = terms_of("to" if label == "An" else label)
    # "Supplier Ltd" is a name, and so is "Acme Client" unless it ends in a colon.
    if LEGAL_FORM.search(label) or (
        terms - known_terms() and ":" not in phrase.text and not _plain(label)
    ):
        return None
    return party_named(terms)


def _plain(label: str) -> bool:
    return not label.istitle() and not label.isupper()


def _leader(phrase: Phrase, found: dict[Phrase, Owner]) -> Phrase | None:
    """The owned phrase that this one carries on from."""
    left, above = phrase.before, phrase.above
    if left in found and left is not None:
        is_heading = found[left].depth == 0 and left.text.rstrip("*").count(":", 0, -1) == 0
        if is_heading and (
            left.under is None or left.under.has_colon or "label" in kinds(left.under)
        ):
            return left
        if not is_heading and "label" in kinds(left) and phrase.over not in found:
            return left
    if above in found and above is not None and (phrase.over or found[above].depth == 0):
        return above
    return None
