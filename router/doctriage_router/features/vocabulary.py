"""The words that headings and labels use, in the main European languages."""

import re
from collections import defaultdict
from functools import cache
from typing import Literal, TypeAlias

Role: TypeAlias = Literal["quantity", "price", "amount", "measure", "date", "stage", "code", "name"]

_ROLES: dict[Role, str] = {
    "quantity": """qty quantity units hours hrs minutes nights days months count pieces pcs litres
        liters tonnes tons shares seats menge anzahl stück stunden minuten nächte tage quantité qté
        heures nuits jours cantidad cant unidades horas minutos noches días quantità qtà ore minuti
        giorni pezzi aantal uren dagen stuks quantidade qtd dias ilość liczba godziny sztuk antal
        antall timmar timer množství počet määrä miktar adet cantitate mennyiség количество кол
        кількість часы""",
    "price": """price rate fare tariff preis satz prix tarif taux precio tarifa prezzo tariffa prijs
        tarief preço cena stawka pris hinta fiyat preț ár цена тариф ставка ціна""",
    "amount": """amount total subtotal sum cost value balance debit credit fee pay charge premium
        salary revenue betrag gesamt gesamtpreis summe wert kosten gebühr saldo umsatz montant
        valeur coût solde débit crédit frais importe monto coste importo valore costo totale bedrag
        totaal waarde valor montante custo kwota wartość koszt suma belopp beløb beløp summa částka
        celkem yhteensä tutar toplam valoare összeg сумма стоимость итого остаток сума вартість""",
    "measure": """duration dauer durée durata duración weight volume distance miles length width
        height area score result points percent gewicht entfernung länge fläche ergebnis punkte
        poids longueur surface résultat peso distancia superficie resultado puntos risultato punti
        afstand waga wynik vikt vekt hmotnost paino вес объём площадь результат вага""",
    "date": """date dated time datum uhrzeit fällig heure échéance fecha hora vencimiento data ora
        scadenza tijd godzina termin dato tid čas päivämäärä tarih saat dátum дата время срок""",
    # These may head a time, but as well a place or a weekday.
    "stage": """departure arrival start abfahrt ankunft beginn départ arrivée début salida llegada
        inicio partenza arrivo inizio vertrek aankomst partida chegada odjazd przyjazd отправление
        прибытие начало day tag jour día giorno dag dia dzień päivä день""",
    "code": """number no nr code id reference sku nummer numéro référence número código referencia
        numero codice numer kod číslo номер код артикул""",
    "name": """description name item article product service goods details particulars title subject
        category customer supplier company employee country city town address destination location
        station warehouse department beschreibung bezeichnung leistung artikel produkt titel
        kategorie kunde lieferant firma mitarbeiter land ort adresse ziel lager désignation libellé
        nom produit prestation titre catégorie client fournisseur pays ville lieu descripción
        concepto nombre artículo producto servicio título categoría cliente proveedor empresa país
        ciudad destino descrizione nome articolo prodotto titolo categoria fornitore paese città
        omschrijving naam klant leverancier plaats descrição artigo produto função cidade opis nazwa
        towar tytuł klient kraj miasto stacja beskrivning namn vara kund beskrivelse navn vare popis
        název kuvaus nimi tuote açıklama ürün denumire produs megnevezés наименование описание
        название товар услуга клиент поставщик страна город адрес назва найменування""",
}
_ROLE_OF = {word: role for role, words in _ROLES.items() for word in words.split()}
# Germanic languages join words, and the last part says what the whole is.
_ENDINGS = "preis|prijs|pris|satz|betrag|bedrag|belopp|datum|dato|dag|nummer"
_LAST_PART = re.compile(rf"(?<=\w{{3}})(?:{_ENDINGS})$")
_CUT_SHORT = re.compile(r"([^\W\d_]{3,8})\.")
_PER_UNIT = frozenset(
    [
        "unit",
        "each",
        "per",
        "hourly",
        "daily",
        "pro",
        "je",
        "par",
        "unitaire",
        "por",
        "unitario",
        "unitário",
    ]
)

WORD = re.compile(r"[^\W\d_]+")


class Phrases:
    """A pattern in lower case, for text in any. `re.IGNORECASE` is slow with so many choices."""

    def __init__(self, pattern: str) -> None:
        self._pattern = re.compile(pattern)

    def search(self, text: str) -> bool:
        return self._pattern.search(text.lower()) is not None


TOTAL = Phrases(
    r"\b(?:(?:sub|sous)?tota+l[ei]?|subtotaal|sum|\w{0,12}summe|gesamt\w{0,8}"
    r"|(?:netto|brutto|rechnungs|end|zahl)betrag|(?:amount|balance) (?:due|paid)|payable|"
    r"net amount|to pay|à payer"
    r"|base imponible|imponibile|(?:carried|brought) forward|übertrag|razem|suma|summa|celkem"
    r"|итого|всего|разом|всього|к оплате)\b|合[计計]"
)
TAX = Phrases(r"\b(?:vat|tax|gst|mwst|ust|\w*steuer(?:betrag)?|tva|iva|btw|moms|dph|ндс|пдв)\b")
ADDED = Phrases(
    r"\b(?:plus|add|added|additional|extra|less|minus|deduct\w*|e[xs][ck]l\w*|subject to|surcharge"
    r"|zzgl|zuzüglich|abzüglich|\w*[zs]uschlag|aufschlag|en sus|ajout\w+|major\w+|hors|más|añad\w+"
    r"|recargo|più|aggiun\w+|maggior\w+|mais|acresc\w+|toeslag|dolicz\w+|tillkommer|плюс|сверх"
    r"|без|надбавка|додатково)\b"
)

INCLUDED = Phrases(
    r"\b(?:in[ck]l\w*|enth\w+|compris\w*|ttc|compres\w|zawiera\w*|včetně|включ\w+|в том числе)\b"
)

EVERY = Phrases(
    r"\b(?:all|every|each|throughout|unless otherwise|appl(?:y|ies) to|expressed|alle[nrs]?"
    r"|sämtliche[nr]?|jede[nrs]?|angaben in|gilt für|tous|toutes|ensemble des|chaque|exprimée?s"
    r"|tod[oa]s|cada|expresad[oa]s|expressos|tutt[ei]|ogni|espress[ie]|elke?|wszystki\w{1,2}"
    r"|każd\w+|alla|samtliga|varje|všechn\w|kaikki|tüm|toate|minden|все[хм]?|кажд\w{2,3}"
    r"|указаны в|[ув]сі[хм]?)\b"
)

CURRENCIES = "EUR USD GBP CHF RUB UAH PLN CZK SEK NOK DKK HUF CAD AUD NZD JPY CNY INR BRL MXN MYR"
SCALE = Phrases(
    rf"\b(?:in|en|em|w|в) (?:{CURRENCIES.lower().replace(' ', '|')}|euros?|dollars|pounds|рублях"
    r"|thousands|millions|tausend|tsd|mio|milliers|miles|migliaia|тыс|млн|inches|mm|cm|kg|percent)\b"
)

_WELL_KNOWN = """no nr n° id ref tel fax qty pcs vat gst iban bic swift ltd llc inc plc co corp gmbh
    ag kg ug sa sas sarl sl srl spa bv nv ооо ао зао ип тов mwst ust tva iva btw ндс инн пдв
    per llp bhd sdn ht ttc pos mr mrs ms dr st am pm uk us usa eu pdf etc ok km cm mm ml шт руб
    jan feb mar apr jun jul aug sep sept oct nov dec mon tue wed thu fri sat sun ii iii iv"""
WELL_KNOWN = frozenset(f"{_WELL_KNOWN} {CURRENCIES}".lower().split())


def roles_in(text: str) -> list[Role]:
    """What each known word of a heading says that its column holds."""
    lower = text.lower()
    if lower in _ROLE_OF:
        return [_ROLE_OF[lower]]
    words = WORD.findall(lower)
    roles = [role for word in words if (role := _ROLE_OF.get(word) or _role_of_last_part(word))]
    if "amount" in roles and not _PER_UNIT.isdisjoint(words):
        return ["price"]
    return roles


def abbreviated_roles(text: str) -> list[Role]:
    """The role of a heading that is one word cut short, if all words that begin so agree on it."""
    cut = _CUT_SHORT.fullmatch(text.lower())
    roles = _roles_by_start().get(cut[1], set()) if cut else set()
    return list(roles) if len(roles) == 1 else []


@cache
def _roles_by_start() -> dict[str, set[Role]]:
    roles = defaultdict(set)
    for word, role in _ROLE_OF.items():
        for length in range(3, len(word)):
            roles[word[:length]].add(role)
    return roles


def _role_of_last_part(word: str) -> Role | None:
    found = _LAST_PART.search(word) if len(word) > 6 else None
    return _ROLE_OF[found[0]] if found else None
