"""The currency, from codes, signs and the country."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cache

from doctriage_workers.extractors.layout.candidates import Candidate, labelled
from doctriage_workers.extractors.layout.forms.countries import countries, home_country
from doctriage_workers.extractors.layout.sheet import Sheet

MARKS = {"any": 3.0, "commonest": 1.0, "code": 0.5, "on_total": 0.7, "country": -0.8, "bare": -0.7}

_OTHER_CODES = "ARS BGN CLP COP EGP IDR ILS ISK KES KRW KZT NGN PHP RSD SAR THB TWD VND BYN"
_SIGNS = {
    "€": "EUR", "Euro": "EUR", "EURO": "EUR", "euros": "EUR", "£": "GBP", "₹": "INR", "Rs": "INR",
    "₽": "RUB", "руб": "RUB", "рублей": "RUB", "₴": "UAH", "грн": "UAH", "zł": "PLN", "Kč": "CZK",
    "Ft": "HUF", "lei": "RON", "₺": "TRY", "₩": "KRW", "₪": "ILS", "円": "JPY", "元": "CNY",
    "RM": "MYR", "US$": "USD", "CA$": "CAD", "C$": "CAD", "A$": "AUD", "AU$": "AUD", "NZ$": "NZD",
    "HK$": "HKD", "S$": "SGD", "MX$": "MXN", "R$": "BRL",
}  # fmt: skip
_SHARED_SIGNS = {"$": "USD", "¥": "JPY", "kr": None}
_DIGIT = re.compile(r"\d")
_TOTALS = frozenset({"total", "due", "pay", "gross"})


def currencies(sheet: Sheet) -> list[Candidate]:
    signs = [
        (phrase, sign) for phrase in sheet.phrases for sign in sign_pattern().finditer(phrase.text)
    ]
    printed = dict.fromkeys(sign[0] for _, sign in signs)
    codes = {sign: _code(sheet, sign, printed) for sign in printed}
    counts = Counter(codes[sign[0]] for _, sign in signs)
    found = []
    for phrase, sign in signs:
        if code := codes[sign[0]]:
            each, row = labelled(sheet, code, phrase, *sign.span()), sheet.rows[phrase.row]
            # Of the words around a sign, only "currency" says anything about it.
            each.labels = tuple(label for label in each.labels if "currency" in label.terms)
            found.append(
                each.mark(
                    code=sign[0] == code,
                    commonest=counts[code] == max(counts.values()),
                    on_total=any(other.terms & _TOTALS for other in row),
                    bare=not any(_DIGIT.search(other.text) for other in row),
                )
            )
    if not found and (country := sheet.found(home_country)):
        found.append(Candidate(country.currency, sheet.phrases[0], 0, 0).mark(country=True))
    return found


def _code(sheet: Sheet, sign: str, printed: Iterable[str]) -> str | None:
    """A sign that countries share is settled by a code on the page, or else by the country."""
    if sign not in _SHARED_SIGNS:
        return _SIGNS.get(sign, sign)
    sharing = {country.currency for country in countries().values() if country.sign == sign}
    clues = [_SIGNS.get(other, other) for other in printed]
    if country := sheet.found(home_country):
        clues.append(country.currency)
    return next((code for code in clues if code in sharing), _SHARED_SIGNS[sign])


@cache
def sign_pattern() -> re.Pattern[str]:
    """Finds any currency's code or sign."""
    codes = {country.currency for country in countries().values()} | {*_OTHER_CODES.split()}
    signs = sorted({*codes, *_SIGNS, *_SHARED_SIGNS}, key=lambda sign: (-len(sign), sign))
    words = "|".join(re.escape(sign) for sign in signs if sign[0].isalpha())
    symbols = "".join(sign for sign in signs if not sign[0].isalpha())
    return re.compile(rf"(?<![^\W\d])(?:{words})(?![^\W\d])|[{symbols}]")
