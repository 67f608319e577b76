"""What an e-invoice's XML states, under the built-in invoice's field names.

Factur-X, ZUGFeRD and XRechnung are profiles of two syntaxes, CII and UBL. ZUGFeRD 1 is an
earlier CII with other names for the outer elements.
"""

import re
from collections.abc import Iterator
from typing import Any

from doctriage_workers.readers.xml import Element, name_of

_DECIMAL = re.compile(r"[+-]?(?:\d{1,18}(?:\.\d*)?|\.\d+)")
_DAY = re.compile(r"(\d{4})-?(\d\d)-?(\d\d)")
_UBL = "{urn:oasis:names:specification:ubl:schema:xsd:"

_DOCUMENT = "ExchangedDocument|HeaderExchangedDocument"
_TRADE = "SupplyChainTradeTransaction|SpecifiedSupplyChainTradeTransaction"
_AGREEMENT = "ApplicableHeaderTradeAgreement|ApplicableSupplyChainTradeAgreement"
_SETTLEMENT = "ApplicableHeaderTradeSettlement|ApplicableSupplyChainTradeSettlement"
_TOTALS = (
    "SpecifiedTradeSettlementHeaderMonetarySummation|SpecifiedTradeSettlementMonetarySummation"
)
_LINE_AGREEMENT = "SpecifiedLineTradeAgreement|SpecifiedSupplyChainTradeAgreement"
_LINE_DELIVERY = "SpecifiedLineTradeDelivery|SpecifiedSupplyChainTradeDelivery"
_LINE_SETTLEMENT = "SpecifiedLineTradeSettlement|SpecifiedSupplyChainTradeSettlement"
_LINE_TOTALS = (
    "SpecifiedTradeSettlementLineMonetarySummation|SpecifiedTradeSettlementMonetarySummation"
)


def invoice_in(root: Element) -> dict[str, Any] | None:
    """The invoice, or None for other XML. A value that is malformed is kept as it was written."""
    name = name_of(root)
    if name in ("CrossIndustryInvoice", "CrossIndustryDocument"):
        invoice = _cii(root)
    elif name in ("Invoice", "CreditNote") and root.tag.startswith(_UBL):
        invoice = _ubl(root)
    else:
        return None
    return invoice if invoice["invoice_number"] or invoice["total"] is not None else None


def the_only(invoices: list[dict[str, Any] | None]) -> dict[str, Any] | None:
    """The invoice among a file's attachments. Several different ones say nothing certain."""
    found = [invoice for invoice in invoices if invoice]
    return found[0] if found and found.count(found[0]) == len(found) else None


def _cii(root: Element) -> dict[str, Any]:
    agreement, settlement = f"{_TRADE}/{_AGREEMENT}", f"{_TRADE}/{_SETTLEMENT}"
    totals = f"{settlement}/{_TOTALS}"
    currency = _text(root, f"{settlement}/InvoiceCurrencyCode")
    tax_ids = sorted(
        _all(root, f"{agreement}/SellerTradeParty/SpecifiedTaxRegistration/ID"),
        key=lambda tax_id: tax_id.get("schemeID") != "VA",
    )
    account = "SpecifiedTradeSettlementPaymentMeans/PayeePartyCreditorFinancialAccount"
    return {
        "invoice_number": _text(root, f"{_DOCUMENT}/ID"),
        "issue_date": _date(root, f"{_DOCUMENT}/IssueDateTime"),
        "due_date": _date(root, f"{settlement}/SpecifiedTradePaymentTerms/DueDateDateTime"),
        "order_number": _text(
            root, f"{agreement}/BuyerOrderReferencedDocument/IssuerAssignedID|ID"
        ),
        "seller": _text(root, f"{agreement}/SellerTradeParty/Name"),
        "seller_tax_id": next(filter(None, map(_own_text, tax_ids)), None),
        "iban": _text(root, f"{settlement}/{account}/IBANID"),
        "currency": currency,
        "net_total": _number(root, f"{totals}/TaxBasisTotalAmount", currency),
        "tax_total": _number(root, f"{totals}/TaxTotalAmount", currency),
        "total": _number(root, f"{totals}/GrandTotalAmount", currency),
        "lines": _filled(map(_cii_line, _all(root, f"{_TRADE}/IncludedSupplyChainTradeLineItem"))),
    }


def _cii_line(line: Element) -> dict[str, Any]:
    return {
        "description": _text(line, "SpecifiedTradeProduct/Name"),
        "quantity": _number(line, f"{_LINE_DELIVERY}/BilledQuantity"),
        "unit_price": _number(line, f"{_LINE_AGREEMENT}/NetPriceProductTradePrice/ChargeAmount"),
        "amount": _number(line, f"{_LINE_SETTLEMENT}/{_LINE_TOTALS}/LineTotalAmount"),
    }


def _ubl(root: Element) -> dict[str, Any]:
    seller = "AccountingSupplierParty/Party"
    currency = _text(root, "DocumentCurrencyCode")
    schemes = sorted(
        _all(root, f"{seller}/PartyTaxScheme"),
        key=lambda scheme: _text(scheme, "TaxScheme/ID") != "VAT",
    )
    accounts = map(_own_text, _all(root, "PaymentMeans/PayeeFinancialAccount/ID"))
    order = _text(root, "OrderReference/ID")
    return {
        "invoice_number": _text(root, "ID"),
        "issue_date": _date(root, "IssueDate"),
        "due_date": _date(root, "DueDate") or _date(root, "PaymentMeans/PaymentDueDate"),
        # The syntax demands this element beside the seller's own order number.
        "order_number": None if order == "NA" else order,
        "seller": _text(root, f"{seller}/PartyLegalEntity/RegistrationName")
        or _text(root, f"{seller}/PartyName/Name"),
        "seller_tax_id": _text(schemes[0], "CompanyID") if schemes else None,
        # The same element holds national account numbers.
        "iban": next((text for text in accounts if text and re.match(r"[A-Z]{2}\d\d", text)), None),
        "currency": currency,
        "net_total": _number(root, "LegalMonetaryTotal/TaxExclusiveAmount"),
        "tax_total": _number(root, "TaxTotal/TaxAmount", currency),
        "total": _number(root, "LegalMonetaryTotal/TaxInclusiveAmount"),
        "lines": _filled(map(_ubl_line, _all(root, "InvoiceLine|CreditNoteLine"))),
    }


def _ubl_line(line: Element) -> dict[str, Any]:
    return {
        "description": _text(line, "Item/Name") or _text(line, "Item/Description"),
        "quantity": _number(line, "InvoicedQuantity|CreditedQuantity"),
        "unit_price": _number(line, "Price/PriceAmount"),
        "amount": _number(line, "LineExtensionAmount"),
    }


def _filled(lines: Iterator[dict[str, Any]]) -> list[dict[str, Any]]:
    """Without the lines that only carry a note."""
    return [line for line in lines if any(value is not None for value in line.values())]


def _all(element: Element, path: str) -> list[Element]:
    """The elements at a path of names without namespaces, with `|` between alternatives."""
    found = [element]
    for step in path.split("/"):
        tags = ["{*}" + name for name in step.split("|")]
        found = [child for parent in found for child in parent.iterchildren(*tags)]
    return found


def _own_text(element: Element) -> str | None:
    return " ".join("".join(map(str, element.itertext())).split()) or None


def _text(element: Element, path: str, currency: str | None = None) -> str | None:
    """The first text at the path. Tax may be stated again in a second currency."""
    found = _all(element, path)
    if currency:
        found.sort(key=lambda amount: amount.get("currencyID", currency) != currency)
    return next(filter(None, map(_own_text, found)), None)


def _number(element: Element, path: str, currency: str | None = None) -> float | str | None:
    text = _text(element, path, currency)
    return float(text) if text and _DECIMAL.fullmatch(text) else text


def _date(element: Element, path: str) -> str | None:
    text = _text(element, path)
    day = _DAY.match(text or "")
    return "-".join(day.groups()) if day else text
