"""The signs that gold adds to a cell's offers, and the confirmed values that join them."""

import math
from collections.abc import Iterator
from itertools import islice

from rapidfuzz import fuzz

from doctriage_router.evidence.dossier import ROWS, Case, Dossier, Offer, Slot, agree, is_new, mend
from doctriage_router.evidence.memory import Recall, fact
from doctriage_router.evidence.page import Label, Rival
from doctriage_router.evidence.sighting import Sighting
from doctriage_router.evidence.signs import Signs
from doctriage_router.identity import key_of
from doctriage_shared.places import Place
from doctriage_shared.tasks.schema import Field
from doctriage_shared.text import is_identifier

_OFF_PAGE = ("absent", "misspelt", "differs", "other_digits", "outside_row", "other_sign")
_MISREAD = 75
_MOST_RECALLED = 3


class Recollection:
    """One document seen with one memory."""

    def __init__(self, dossier: Dossier, recall: Recall) -> None:
        self.dossier = dossier
        self.recall = recall
        self._signs: dict[tuple[str, str], Signs] = {}
        self._lines: dict[str, list[tuple[float, int, str]]] = {}
        self._rivals: dict[str, list[tuple[float, Rival]]] = {}

    def offers(self, case: Case, slot: Slot) -> list[Offer]:
        """The slot's offers with all their signs."""
        if slot.field is ROWS:
            return list(slot.offers)
        recalls = not self.recall.is_blank and self.dossier.is_mendable(slot.field)
        offers = self._recalled(case, slot) if recalls else slot.offers
        return [Offer(*offer[:4], self._all_signs(slot.field, offer)) for offer in offers]

    def printed(self, field: Field) -> float:
        """How often the field's gold stands on the page."""
        return self.recall.rate(fact(field.name, "printed"), 0.1 if field.choices else 0.95)

    def rivals(self, field: Field) -> list[tuple[float, Rival]]:
        """The page's values of the field's kind, the one with the likeliest label first."""
        if field.name not in self._rivals:
            rivals = self.dossier.page.rivals(field.kind)
            scored = [(sum(self._label_odds(field, rival.labels)), rival) for rival in rivals]
            self._rivals[field.name] = sorted(scored, key=lambda each: -each[0])
        return self._rivals[field.name]

    def likeliest_line(self, field: Field, beside: Place | None) -> tuple[float, str] | None:
        """Of the lines outside a place, the one that begins and ends most like the field's gold."""
        if field.name not in self._lines:
            odds, name = self.recall.odds, field.name
            scored = [
                (odds(f"{name}|first|{first}") + odds(f"{name}|last|{last}"), line.start, line.text)
                for line, first, last in self.dossier.page.short_lines
            ]
            self._lines[field.name] = sorted(scored, reverse=True)[:6]
        for score, start, text in self._lines[field.name]:
            if not beside or start >= beside.end or start + len(text) <= beside.start:
                return score, text
        return None

    def precedent(self, field: Field) -> str | None:
        """The text confirmed for the field on the most similar document."""
        settled = self.recall.alike[0][1].fields.get(field.name) if self.recall.alike else None
        return settled.text if settled else None

    def _all_signs(self, field: Field, offer: Offer) -> Signs:
        if self.recall.is_blank:
            signs = dict(offer.signs)
        elif field.table:
            signs = offer.signs | self._marked(field, offer)
        else:
            key = field.name, offer.key
            if key not in self._signs:
                found = self._marked(field, offer) | self._remembered(field, offer)
                self._signs[key] = {name: size for name, size in found.items() if size}
            signs = offer.signs | self._signs[key] | self._record(field, offer.sources)
        off_page = [name for name in _OFF_PAGE if name in signs]
        if off_page:
            # That a value is off the page means little in a field whose gold often is.
            printed = self.printed(field)
            signs |= {name: signs[name] * printed**2 for name in off_page}
            signs["agreed_off_page"] = signs.get("agreed", 0.0)
            signs["computed"] = signs.get("sum_holds", 0.0)
            signs["poor_page"] = float(self.dossier.page.poor)
        return signs

    def _marked(self, field: Field, offer: Offer) -> Signs:
        if offer.value is None:
            filled = self.recall.rate(fact(field.name, "filled"), 0.5, 1.0)
            return {"usually_empty": math.log((1 - filled) / filled)}
        odds, name = self.recall.odds, field.name
        # A column only ever teaches what is usual, so there an unmet mark must count against.
        usual = math.log1p(min(self.recall.counts(fact(name, "filled"))[0], 6)) * bool(field.table)
        return {kind: odds(f"{name}|{kind}|{word}") - usual for kind, word in offer.sighting.marks}

    def _remembered(self, field: Field, offer: Offer) -> Signs:
        if offer.value is None:
            return self._precedents(field, offer)
        words, phrases = self._label_odds(field, offer.sighting.labels)
        signs = {"label": words, "phrase": phrases} | self._precedents(field, offer)
        best = next(
            (odds for odds, rival in self.rivals(field) if rival.value != offer.value), None
        )
        if best is not None and offer.sighting.labels:
            signs["outlabelled"] = (
                min(max(best - words - phrases + min(abs(best), 1.0), 0.0), 5.0) / 2
            )
        if field.kind == "string":
            confirmed, corrected = self.recall.counts(fact(field.name, "value", offer.key))
            signs["confirmed"] = min(math.log2(1 + confirmed), 2.0)
            signs["corrected"] = (
                min(math.log2(1 + corrected), 2.0) * corrected / (corrected + confirmed or 1)
            )
            signs |= self._wording(field, offer.sighting)
        return signs

    def _label_odds(self, field: Field, labels: tuple[Label, ...]) -> tuple[float, float]:
        """For the best of a value's labels: the mean odds of its words, and its odds as a whole."""
        odds, name = self.recall.odds, field.name
        best = (0.0, 0.0)
        for number, label in enumerate(labels):
            words = 0.0
            for word in label:
                words += odds(f"{name}|label|{word}")
            words /= len(label) or 1
            phrase = odds(f"{name}|phrase|{' '.join(label)}")
            if not number or words + phrase > best[0] + best[1]:
                best = words, phrase
        return best

    def _wording(self, field: Field, sighting: Sighting) -> Signs:
        """Whether the words beside a text are usually inside it, or its own usually beside it."""
        odds, name = self.recall.odds, field.name
        beside = [odds(f"{name}|word|{word}") for word in sighting.neighbours]
        own = [odds(f"{name}|word|{word}") for word in sighting.words]
        own_ends = sum(odds(f"{name}|{kind}|{word}") for kind, word in sighting.marks[:2])
        line = self.likeliest_line(field, sighting.place)
        likelier = min(max(line[0] - own_ends - 1, 0.0), 4.0) if line else 0.0
        return {
            "likelier_line": likelier,
            "runs_on": max([0.0, *beside]),
            "stray_word": -min([0.0, *own]),
        }

    def _precedents(self, field: Field, offer: Offer) -> Signs:
        signs: Signs = {}
        labels = {" ".join(label) for label in offer.sighting.labels}
        for weight, precedent in self.recall.alike:
            settled = precedent.fields.get(field.name)
            if settled and settled.text is not None and not is_identifier(settled.text):
                alike = agree(field, offer.value, settled.text)
                signs.setdefault("as_precedent" if alike else "unlike_precedent", weight)
            if settled and settled.labels and labels:
                alike = not labels.isdisjoint(settled.labels)
                signs.setdefault(
                    "label_as_precedent" if alike else "label_unlike_precedent", weight
                )
        for like in ("as_precedent", "label_as_precedent"):
            if like in signs:
                signs.pop(like.replace("as_", "unlike_"), None)
        return signs

    def _record(self, field: Field, sources: tuple[str, ...]) -> Signs:
        """How the offer's extractors have fared on this field, for this layout and this sender."""
        if not sources:
            return {}
        alike, failed = self.recall.alike, 0.0
        for weight, precedent in alike:
            settled = precedent.fields.get(field.name)
            if settled and all(name in settled.failed for name in sources):
                failed += weight / len(alike)
        best = -math.inf
        for name in sources:
            sender = self.dossier.sender(self.dossier.extractions[name].data)
            best = max(best, self.recall.odds(fact(field.name, "sender", sender or "", name)))
        return {"failed_precedent": failed, "sender_record": best}

    def _recalled(self, case: Case, slot: Slot) -> list[Offer]:
        """The offers, joined by confirmed names that this page shows and that seem misread."""
        offers = list(slot.offers)
        for text in islice(dict.fromkeys(self._candidates(slot)), _MOST_RECALLED):
            if is_new(slot.field, text, [offer for offer in offers if offer.sources]):
                offer = mend(case.inspection, slot, text, "recalled")
                if _is_shown(offer.sighting):
                    kept = [o for o in offers if not agree(slot.field, o.value, text)]
                    offers = [*kept, offer]
        return offers

    def _candidates(self, slot: Slot) -> Iterator[str]:
        keys = [offer.key for offer in slot.offers if offer.key and offer.sources]
        for key in keys:
            yield from self.recall.corrections(fact(slot.field.name, "value", key))
        for _, precedent in self.recall.alike:
            settled = precedent.fields.get(slot.field.name)
            if settled and settled.text:
                own = key_of(settled.text)
                if any(fuzz.partial_ratio(key, own) >= _MISREAD for key in keys if key != own):
                    yield settled.text


def _is_shown(sighting: Sighting) -> bool:
    """On the page, or but for a letter or two. A changed figure is never put back."""
    signs = sighting.signs
    changed = signs.get("other_digits") or signs.get("cut_figure") or signs.get("differs", 0) > 0.5
    return sighting.place is not None and not changed
