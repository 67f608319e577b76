"""Identifiers: any code, and those with a form of their own, such as IBANs and tax ids."""

import re
from collections.abc import Iterator

from doctriage_workers.extractors.layout.candidates import Candidate, Label, labelled, mark_repeats
from doctriage_workers.extractors.layout.forms.blocks import kinds
from doctriage_workers.extractors.layout.forms.dates import TOP_ROWS, printed_dates
from doctriage_workers.extractors.layout.forms.parties import mark_party
from doctriage_workers.extractors.layout.glossary import known_terms, terms_of
from doctriage_workers.extractors.layout.sheet import Phrase, Sheet

CODE_MARKS = {
    "date": -2.5,
    "short": -0.9,
    "postal": -2.5,
    "piece": -0.6,
    "after_figure": -3.0,
    "amid_words": -1.0,
}
TAX_ID_MARKS = {"vat_form": 2.6}
IBAN_MARKS = {"checks_out": 4.0}
PATTERNS = {
    "bic": (re.compile(r"\b[A-Z]{4} ?[A-Z]{2} ?[A-Z\d]{2}(?: ?[A-Z\d]{3})?\b"), 0.0),
    "email": (re.compile(r"(?<![\w.+-])[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63})+"), 2.5),
    "phone": (re.compile(r"(?<![\w.,/-])[+(]{0,2}\d[\d ()./-]{5,20}\d(?![\w,])"), 0.0),
    "time": (re.compile(r"(?<![\d:])[0-2]?\d:[0-5]\d(?::[0-5]\d)?(?: ?[AaPp][Mm]\b)?"), 2.5),
}

_TOKEN = re.compile(r"[^\W_]+(?:[-/._]+[^\W_]+)*")
_GLUED_LABEL = re.compile(r"(?i:[^\W\d_]*-?n[or]\.|n[or]?(?=\d{4})(?<=n[or])|nº)")
_DIGIT = re.compile(r"\d")
_AMOUNT = re.compile(r"\d+[.,]\d\d\b(?![./-]\w)|[\d.,]+ ?[%€]|\d\d?:\d\d")
_PLAIN_AMOUNT = re.compile(r"[$€£]?\d+[.,]\d\d")
_JOINT = re.compile(r" | ?[/-] ?")
_PREFIX = re.compile(r"[A-Za-z]{2,}")
_SERIAL = re.compile(r"[A-Z]{1,4}[-/]\d[\d/-]{3,}")
_SERIES = re.compile(r"[A-ZА-Я]{1,4}")
_TAX_ID = re.compile(
    r"(?<![^\W_])(?:CHE[- ]?|(?:AT|ES|FR) ?[A-Z][A-Z\d]? ?|(?!ID|NO |NR)[A-Z]{2}[ -]?|[A-Z]-?)?"
    r"\d(?:[ ./-]?\d){6,14}"
    r"(?: ?B ?\d\d| ?RT ?\d{4}|-?[A-Z]{1,2})?(?![^\W_])|\b\d\d[A-Z]{5}\d{4}[A-Z][A-Z\d]{3}\b"
)
_VAT_FORM = re.compile(
    r"ATU\d{8}|BE[01]\d{9}|CHE\d{9}|(?:DE|EE|EL|GB|PT)\d{9}|(?:DK|FI|HU|LU|MT|SI)\d{8}|CZ\d{8,10}"
    r"|ES\w\d{7}\w|FR\w\w\d{9}|(?:IT|HR|LV)\d{11}|IE\d{7}[A-Z]{1,2}|NL\d{9}B\d\d|(?:PL|SK)\d{10}"
    r"|SE\d{10}01|(?:BG|LT|RO)\d{7,12}"
)
_IBAN = re.compile(r"(?:\b|(?<=IBAN))[A-Z]{2} ?\d\d(?: ?[A-Z\d]){11,30}")
_IBAN_TAIL = re.compile(r" [A-Z]{3,}\w*(?: .*)?$")
_SHORTEST_IBAN = 15
_BANK_CODE_END = 9
_LONGEST_CODE = 40
_MOST_PIECES = 4


def codes(sheet: Sheet) -> list[Candidate]:
    found = [each for phrase in sheet.phrases for each in _codes_in(sheet, phrase)]
    mark_repeats(found, (each.value for each in found))
    return found


def _codes_in(sheet: Sheet, phrase: Phrase) -> Iterator[Candidate]:
    text = phrase.text
    if not _DIGIT.search(text) or _PLAIN_AMOUNT.fullmatch(text):
        return
    dated = {start: end for start, end, _ in sheet.found(printed_dates).get(phrase, ())}
    in_dates = {at for start, end in dated.items() for at in range(start, end)}
    for run in _runs(text, dated):
        spans = [(run[0][0], run[-1][1])] if 1 < len(run) <= _MOST_PIECES else []
        for start, end in (*spans, *run):
            value = text[start:end]
            if not _DIGIT.search(value) or len(value) > _LONGEST_CODE:
                continue
            lead = text[max(start - 4, 0) : start]
            if _AMOUNT.match(text, start) or lead.endswith(("$", "€", "£", ",")):
                continue
            found = labelled(sheet, value, phrase, start, end)
            if prefix := _PREFIX.match(value):
                # "PO-88213" is its own label.
                found.labels += (Label(terms_of(prefix[0]), "prefix", 0.6),)
            yield found.mark(
                date=start in in_dates,
                short=len(value) < 3,
                postal=kinds(phrase) & {"street", "postcode"},
                piece=spans and (start, end) != spans[0],
                after_figure=start <= run[0][0] and _DIGIT.search(lead),
                amid_words=value.isdigit() and text[end + 1 : end + 5].isalpha() and not dated,
                alone=value == text and phrase.row < TOP_ROWS and _SERIAL.fullmatch(value),
                top=phrase.row < TOP_ROWS,
            )


def _runs(text: str, dated: dict[int, int]) -> Iterator[list[tuple[int, int]]]:
    """The spans of tokens that may make one code between them, as "FV 12 / 2025" does."""
    run: list[tuple[int, int]] = []
    for token in _TOKEN.finditer(text):
        glued = _GLUED_LABEL.match(token[0])
        start, end = token.start() + (glued.end() if glued else 0), token.end()
        is_figure = _DIGIT.search(text, start, end)
        is_series = _SERIES.fullmatch(token[0]) and not _is_label(token[0])
        apart = run and (start in dated and _DIGIT.search(text, *run[-1]))
        if run and (apart or not is_figure or not _JOINT.fullmatch(text, run[-1][1], start)):
            yield run
            run = []
        if is_figure or is_series:
            run.append((start, end))
    if run:
        yield run


def _is_label(word: str) -> bool:
    terms = terms_of(word)
    return bool(terms & known_terms()) or (len(word) > 1 and not terms) or word == "N"


def tax_ids(sheet: Sheet) -> list[Candidate]:
    accounts = {each.phrase: each for each in sheet.found(ibans)}
    found = []
    for each in matching(_TAX_ID, sheet):
        iban = accounts.get(each.phrase)
        if iban is None or not iban.start <= each.start < iban.end:
            bare = "".join(filter(str.isalnum, each.value))
            found.append(each.mark(vat_form=_VAT_FORM.fullmatch(bare)))
    return found


def ibans(sheet: Sheet) -> list[Candidate]:
    found = []
    for phrase in sheet.phrases:
        for run in _IBAN.finditer(phrase.text):
            # What follows an IBAN may look like more of it, so its check digits say where it ends.
            groups = run[0].split()
            cuts = (" ".join(groups[:count]) for count in range(len(groups), 0, -1))
            sound = next(filter(_checks_out, cuts), None)
            written = sound or run[0][:_BANK_CODE_END] + _IBAN_TAIL.sub("", run[0][_BANK_CODE_END:])
            if len(value := written.replace(" ", "")) >= _SHORTEST_IBAN:
                each = labelled(sheet, value, phrase, run.start(), run.start() + len(written))
                found.append(each.mark(checks_out=sound))
    return found


def _checks_out(written: str) -> bool:
    iban = written.replace(" ", "")
    figures = "".join(str(int(char, 36)) for char in iban[4:] + iban[:4])
    return len(iban) >= _SHORTEST_IBAN and int(figures) % 97 == 1


def matching(pattern: re.Pattern[str], sheet: Sheet) -> list[Candidate]:
    return [
        mark_party(sheet, labelled(sheet, found[0], phrase, *found.span()))
        for phrase in sheet.phrases
        for found in pattern.finditer(phrase.text)
    ]
