"""The forms that values take, each with how to find its candidates and what their marks weigh.

A mark's weight is in log odds against leaving the field empty; "any" applies to every candidate.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from doctriage_workers.extractors.layout.candidates import Candidate
from doctriage_workers.extractors.layout.forms import (
    addresses,
    codes,
    currency,
    dates,
    figures,
    names,
    parties,
    prose,
)
from doctriage_workers.extractors.layout.sheet import Sheet


class Form(NamedTuple):
    find: Callable[[Sheet], list[Candidate]]
    marks: dict[str, float]


FORMS = {
    "amount": Form(figures.amounts, figures.AMOUNT_MARKS),
    "percent": Form(figures.percentages, {}),
    "number": Form(figures.numbers, figures.NUMBER_MARKS),
    "date": Form(dates.dates, {}),
    "code": Form(codes.codes, codes.CODE_MARKS),
    "tax_id": Form(codes.tax_ids, codes.TAX_ID_MARKS),
    "iban": Form(codes.ibans, codes.IBAN_MARKS),
    "currency": Form(currency.currencies, currency.MARKS),
    "name": Form(names.names, names.MARKS),
    "issuer": Form(parties.issuer, {"any": 3.2}),
    "address": Form(addresses.addresses, addresses.MARKS),
    "street": Form(addresses.streets, addresses.MARKS),
    "postcode": Form(addresses.postcodes, addresses.MARKS),
    "city": Form(addresses.cities, addresses.MARKS),
    "text": Form(prose.texts, prose.MARKS),
    "choice": Form(prose.texts, prose.MARKS),
    "boolean": Form(prose.booleans, {}),
} | {
    name: Form(partial(codes.matching, pattern), {"any": weight})
    for name, (pattern, weight) in codes.PATTERNS.items()
}
