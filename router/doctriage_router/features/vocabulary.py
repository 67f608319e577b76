"""The words that headings and labels use, in the main European languages."""

import re
from typing import Literal, TypeAlias

Role: TypeAlias = Literal["quantity", "price", "amount", "date", "name"]

_ROLES: dict[Role, str] = {
    "quantity": """qty quantity units hours hrs nights days count pieces pcs menge anzahl stück
        stunden nächte quantité qté heures nuits cantidad cant unidades horas noches quantità qtà
        ore aantal uren quantidade qtd ilość antal množství количество кол кількість часы""",
    "price": """price rate fare tariff preis einzelpreis stückpreis satz stundensatz prix tarif
        precio tarifa prezzo tariffa prijs tarief preço cena pris цена тариф ставка ціна""",
    "amount": """amount total subtotal sum cost balance debit credit betrag gesamt gesamtpreis
        summe saldo montant solde importe monto importo totale bedrag totaal valor kwota wartość
        belopp částka сумма стоимость сума вартість""",
    "date": "date dated datum tag fecha data дата",
    "name": """description name item product service goods details particulars beschreibung
        bezeichnung leistung désignation libellé nom produit prestation descripción concepto
        producto servicio descrizione prodotto omschrijving naam descrição opis nazwa
        наименование описание товар услуга назва найменування""",
}
_ROLE_OF = {word: role for role, words in _ROLES.items() for word in words.split()}

WORD = re.compile(r"[^\W\d_]+")

TOTAL = re.compile(
    r"\b(?:(?:sub|sous)?tota+l[ei]?|subtotaal|sum|\w{0,12}summe|gesamt\w{0,8}"
    r"|(?:netto|brutto|rechnungs|end|zahl)betrag|(?:amount|balance) (?:due|paid)|payable|"
    r"net amount|to pay|à payer"
    r"|base imponible|imponibile|(?:carried|brought) forward|übertrag|razem|suma|summa|celkem"
    r"|итого|всего|разом|всього|к оплате)\b|合[计計]",
    re.IGNORECASE,
)
TAX = re.compile(
    r"\b(?:vat|tax|gst|mwst|ust|\w*steuer(?:betrag)?|tva|iva|btw|moms|dph|ндс|пдв)\b", re.IGNORECASE
)
ADDED = re.compile(
    r"\b(?:plus|add|added|less|minus|deduct|excl|exclud\w+|exclusive|subject to|surcharge|zzgl"
    r"|zuzüglich|abzüglich|en sus|ajouter|hors|más|añadir|più|mais|плюс|сверх|без)\b",
    re.IGNORECASE,
)

EVERY = re.compile(
    r"\b(?:all|every|each|throughout|alle[nr]?|sämtliche[nr]?|jede[nr]?|tous|toutes|chaque"
    r"|tod[oa]s|cada|tutt[ei]|ogni|elke|wszystki\w{1,2}|alla|все[хм]?|кажд\w{2,3}|[ув]сі[хм]?)\b",
    re.IGNORECASE,
)

CURRENCIES = "EUR USD GBP CHF RUB UAH PLN CZK SEK NOK DKK HUF CAD AUD NZD JPY CNY INR BRL MXN MYR"
SCALE = re.compile(
    rf"\b(?:in|en|em|w|в) (?:{CURRENCIES.replace(' ', '|')}|euros?|dollars|pounds|рублях|thousands"
    r"|millions|tausend|tsd|mio|milliers|miles|migliaia|тыс|млн|inches|mm|cm|kg|percent)\b",
    re.IGNORECASE,
)

_WELL_KNOWN = """no nr n° id ref tel fax qty pcs vat gst iban bic swift ltd llc inc plc co corp gmbh
    ag kg ug sa sas sarl sl srl spa bv nv ооо ао зао ип тов mwst ust tva iva btw ндс инн пдв
    per llp bhd sdn ht ttc pos mr mrs ms dr st am pm uk us usa eu pdf etc ok km cm mm ml шт руб
    jan feb mar apr jun jul aug sep sept oct nov dec mon tue wed thu fri sat sun ii iii iv"""
WELL_KNOWN = frozenset(f"{_WELL_KNOWN} {CURRENCIES}".lower().split())


def roles_in(text: str) -> list[Role]:
    """What each known word of a heading says that its column holds."""
    return [_ROLE_OF[word] for word in WORD.findall(text.lower()) if word in _ROLE_OF]
