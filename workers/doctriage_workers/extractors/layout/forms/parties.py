"""Whose address, tax id or telephone number a phrase holds."""

from msgspec.structs import replace

from doctriage_workers.extractors.layout.candidates import Candidate
from doctriage_workers.extractors.layout.forms import names, roles
from doctriage_workers.extractors.layout.forms.blocks import owners
from doctriage_workers.extractors.layout.sheet import Phrase, Sheet
from doctriage_workers.extractors.layout.vocabulary import PARTIES

_BLOCK_LINES = 7
_OWN = {"under": 1.5, "named": 4.5, "after": 1.5}
_OTHERS = {"under": -4.5, "named": -3.0, "after": -2.5}
_SURE_NAME = 2.4
_LIKELY_NAME = 2.0


def party_weights(party: str, form: str) -> dict[str, float]:
    """What standing in each party's block weighs for a field of this party."""
    weights = {
        f"{mark} {other}": weight
        for other in PARTIES
        for mark, weight in (_OWN if other == party else _OTHERS).items()
    }
    if party == "buyer":
        # Goods mostly go to whoever buys them.
        weights |= {"under consignee": -1.0, "named consignee": 0.0}
    if form == "name":
        return weights | roles.PARTY_MARKS[party]
    own = {f"under {party}": 0.7, f"after {party}": 0.7}
    # What stands in nobody's block is the seller's, as the document is.
    return weights | (own if party == "seller" else {"any": -2.5, **dict.fromkeys(own, 3.0)})


def mark_party(sheet: Sheet, found: Candidate) -> Candidate:
    """Marks the heading that it stands under, and the party whose name it comes after."""
    if owner := sheet.found(owners).get(found.phrase):
        found.marks.append(f"under {owner.party}")
    found.mark(in_footer=roles.is_in_footer(sheet, found.phrase))
    named = sheet.found(_named)
    line: Phrase | None = found.phrase
    for _ in range(_BLOCK_LINES):
        if line is None:
            break
        if line in named:
            found.marks.append(f"after {named[line]}")
            break
        line = line.over or (line.above if line.above in named else None)
    return found


def issuer(sheet: Sheet) -> list[Candidate]:
    """The name in the letterhead, if there is one."""
    # On an invoice a bank is only where the money goes, but banks write documents too.
    best = _likeliest(sheet.found(names.names), "seller", _LIKELY_NAME, {"bank": 0.0})
    return [replace(best, labels=(), marks=["issuer"])] if best else []


def _named(sheet: Sheet) -> dict[Phrase, str]:
    """Each phrase that prints the likeliest seller's or buyer's name."""
    named: dict[Phrase, str] = {}
    for party in ("seller", "buyer"):
        left = [each for each in sheet.found(names.names) if each.phrase not in named]
        if best := _likeliest(left, party, _SURE_NAME, {}):
            named |= {each.phrase: party for each in left if each.value == best.value}
    return named


def _likeliest(
    found: list[Candidate], party: str, least: float, marks: dict[str, float]
) -> Candidate | None:
    weights, own = party_weights(party, "name"), names.MARKS | marks

    def score(name: Candidate) -> float:
        return sum(own.get(mark, 0) + weights.get(mark, 0) for mark in name.marks)

    best = max(found, key=score, default=None)
    return best if best and score(best) >= least else None
