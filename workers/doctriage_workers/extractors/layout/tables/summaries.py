"""Lines that sum up or close a table, and are never rows of it."""

import re
from functools import lru_cache
from typing import Literal, TypeAlias

from doctriage_workers.extractors.layout.glossary import known_terms, terms_of
from doctriage_workers.extractors.layout.tables.cells import Row
from doctriage_workers.extractors.layout.tables.terms import fold, is_known

Summary: TypeAlias = Literal["total", "carried", "closing"]
"""A closing line is one that follows a total, such as tax or the amount due."""

PAGE_NUMBER = re.compile(
    r"\b(?:page|pg|seite|blatt|p[aá]gina|p[aá]g|strona|sida|side|стр\w*)\.?:? *(\d{1,5})"
    r"(?: *(?:of|von|sur|de|di|van|z|av|af|из|/) *(\d{1,5}))?\b",
    re.IGNORECASE,
)
CONTINUED = re.compile(
    r"[\s,(–—-]*\b(?:continued|cont'?d?|fortsetzung|suite|continuaci[oó]n|vervolg)\b[.)]*\s*$",
    re.IGNORECASE,
)

_TOTAL = (
    r"\b(?:(?:sub ?|grand |sous |del)?tota+l[seit]?|\w*summe|\w*summa|sum|suma|somme|insgesamt"
    r"|gesamt(?:betrag|beitrag|preis|wert)?|(?:rechnungs|netto|brutto|end)be\w?trag|warenwert|razem"
    r"|celkem|yhteensa|i alt|base imponible|imponibile|итого|всего)\b|[合小総]計|[合小总]计"
)
_CARRIED = (
    r"\b(?:(?:carried|brought|carry|balance) (?:forward|fwd|over)|[bc] ?f|[bc] fwd|ubertrag|vortrag"
    r"|(?:opening|closing|previous|beginning|ending|starting|new) balance|a reporter|riporto"
    r"|(?:alter|neuer) (?:saldo|kontostand)|(?:anfangs|end)(?:saldo|bestand)|suma y sigue"
    r"|saldo (?:anterior|inicial|final|iniziale|finale)|(?:ancien|nouveau) solde"
    r"|solde (?:precedent|initial|final)|перенос)\b|^report$"
)
_CLOSING = (
    r"\b(?:tax|vat|[cis]?gst|[hpq]st|mwst|ust|\w*steuer\w*|tva|iva|btw|moms|ндс|amount due"
    r"|balance|due|payable|zu zahlen\w*|a payer|a pagar|da pagare|te betalen|rounding|net|netto)\b"
)
_KINDS = re.compile(f"{_CARRIED}|{_TOTAL}")
_CLOSES = re.compile(_CLOSING)
_ONLY_A_TOTAL = re.compile(rf"(?:{_TOTAL})(?:$| (?:for|fur|pour|de|of|por|per|voor)\b)")
_RECAP = re.compile(r"\b(?:summary|recap\w*|totals|zusammenfassung|resumen|riepilogo)\b")
_WORDY = ("text", "mixed")
_ORDER: tuple[Summary, ...] = ("carried", "total", "closing")
_LONGEST_LABEL = 70
_LETTER = re.compile(r"[^\W\d_]")


def summary_of(row: Row) -> Summary | None:
    """What a line's words say that it is. An item may be called "Total care" all the same."""
    found = [_kind(cell.text[:_LONGEST_LABEL]) for cell in row.cells if cell.shape in _WORDY]
    return next((kind for kind in _ORDER if kind in found), None) if any(found) else None


def sums_up(row: Row) -> bool:
    """Whether a line is a total, as far as it shows alone: a dated or numbered one is not."""
    summary = summary_of(row)
    if summary != "total":
        return summary == "carried"
    return row.cells[0].shape in _WORDY and not any(cell.shape == "date" for cell in row.cells)


@lru_cache(maxsize=4096)
def _kind(text: str) -> Summary | None:
    folded = fold(text)
    if _KINDS.search(folded):
        return "carried" if re.search(_CARRIED, folded) else "total"
    return "closing" if _CLOSES.search(folded) else None


def names_nothing_else(row: Row) -> bool:
    """Whether a summary's label could not also be an item's name."""
    labels = [cell.text for cell in row.cells if cell.shape in _WORDY and _kind(cell.text)]
    return any(
        label.endswith(":")
        or _ONLY_A_TOTAL.search(fold(label))
        or terms_of(label) <= known_terms()
        or is_known(label)
        for label in labels
        if _LETTER.search(label)
    )


def is_recap(title: str) -> bool:
    """Whether a table with this title sums up another one."""
    return bool(_RECAP.search(fold(title[:_LONGEST_LABEL])))
