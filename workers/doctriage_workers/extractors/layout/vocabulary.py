"""What to look for on a page, worked out from a field's name, type and description."""

import re
import tomllib
from collections.abc import Iterator
from functools import cache, lru_cache
from importlib.resources import files
from itertools import combinations

import msgspec
from msgspec import Struct

from doctriage_shared.tasks.record import RecordTask
from doctriage_shared.tasks.schema import Field
from doctriage_workers.extractors.layout.glossary import Terms, known_terms, terms_of

PARTIES = frozenset({"seller", "buyer", "consignee"})
AGAINST = -0.5
"""The fit of a label that names something else."""

_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|_")
_QUOTED = re.compile(r"""(?<!\w)["'“„«‘]([^"'“”«»‘’]{2,40})["'”“»’](?!\w)""")
_FIRST_CLAUSE = re.compile(r"[^,.;:(]*")
_NUMERIC_FORMS = ("amount", "percent")
_CODE_TERMS = frozenset({"number", "code", "reference"})
# These say what sort of value it is, not which one.
_BLAND = _CODE_TERMS | {"name", "date", "amount", "total", "type"}
_CALLED = {
    None: set(),
    "seller": {"seller"},
    "buyer": {"buyer", "your"},
    "consignee": {"consignee"},
}
_ENDS = {
    "start": {"range_start": 1.5, "range_end": -2.0},
    "end": {"range_start": -2.0, "range_end": 1.5},
}
_SMALL_WORDS = frozenset({"your", "to", "from", "until", "between"})
_SURE = 0.8
_KNOWN_EXTRA = 0.45
_UNKNOWN_EXTRA = 0.08
_MOST_UNKNOWN = 4
_LONGEST_NAME = 6
_FITS_KEPT = 20_000


class Concept(Struct, frozen=True, forbid_unknown_fields=True):
    """An entry of `concepts.toml`."""

    form: str
    labels: dict[str, float]
    names: tuple[str, ...] = ()
    harmless: str = ""
    rivals: str | None = None
    party: str | None = None
    marks: dict[str, float] = {}


class Wanted(Struct, frozen=True, eq=False):
    """A field, the `form` that its values take, and the `party` that it belongs to, if any."""

    field: Field
    concept: str | None
    form: str
    labels: dict[Terms, float]
    harmless: Terms
    rivals: Terms
    party: str | None
    marks: dict[str, float]
    _fits: dict[Terms, float] = {}

    @property
    def cues(self) -> tuple[str, ...]:
        """The field's name and the endings of it, which may lead up to its value in a sentence."""
        words = spoken(self.field.key).split()
        endings = (" ".join(words[at:]) for at in range(len(words)))
        return (
            *(end for end in endings if terms_of(end) - _BLAND),
            *_QUOTED.findall(self.field.description),
        )

    def fit(self, terms: Terms) -> float:
        """How well a printed label names this field: about 1 at best, 0 if it says nothing."""
        if (fit := self._fits.get(terms)) is None:
            if len(self._fits) > _FITS_KEPT:
                self._fits.clear()
            fit = self._fits[terms] = self._fit(terms)
        return fit

    def _fit(self, terms: Terms) -> float:
        others = terms - self.harmless
        known, unknown = others & self.rivals, others - self.rivals
        # A stray word is a small doubt beside a well-known label, but "total assets" is no "total
        # liabilities".
        stray = _UNKNOWN_EXTRA if self.concept else 2.5 * _UNKNOWN_EXTRA
        fits = [
            weight
            - _KNOWN_EXTRA * len(known - label)
            - stray * min(len(unknown - label), _MOST_UNKNOWN)
            for label, weight in self.labels.items()
            if label <= terms
        ]
        return max(*fits, AGAINST) if fits else AGAINST if known else 0.0


def spoken(name: str) -> str:
    """A field's name as words: `totals.netAmount` is "totals net Amount"."""
    return _CAMEL.sub(" ", name).replace(".", " ")


@lru_cache(maxsize=64)
def wanted_fields(task: RecordTask) -> dict[str, Wanted]:
    """The fields outside tables, by name."""
    return {name: wanted_for(field) for name, field in task.fields.items() if field.table is None}


@lru_cache(maxsize=4096)
def wanted_for(field: Field) -> Wanted:
    own, whole = terms_of(spoken(field.key)), terms_of(spoken(field.name))
    described = terms_of(_FIRST_CLAUSE.findall(field.description)[0][:200])
    quoted = {terms_of(label): 1.05 for label in _QUOTED.findall(field.description)}
    quoted.pop(frozenset(), None)
    name = None if field.table else _concept_of(field, own, whole, described)
    if name is None:
        marks = next((ends for term, ends in _ENDS.items() if term in own), {})
        labels = dict(_own_labels(own, whole, described)) | quoted
        harmless = whole | terms_of(field.description[:300]) | {"number", "name"}
        return Wanted(
            field,
            None,
            _form_of(field, own),
            labels,
            harmless,
            known_terms() - _SMALL_WORDS,
            None,
            marks,
        )
    concept = _concepts()[name]
    labels = {frozenset(label.split()): weight for label, weight in concept.labels.items()}
    party = concept.party and min(whole & PARTIES or described & PARTIES or {concept.party})
    harmless = frozenset(concept.harmless.split()) | _CALLED[party]
    if own - known_terms() and not party:
        labels[own] = 1.0
    rivals = frozenset(concept.rivals.split()) if concept.rivals else known_terms() - _SMALL_WORDS
    return Wanted(
        field, name, concept.form, labels | quoted, harmless, rivals, party, concept.marks
    )


def _concept_of(field: Field, own: Terms, whole: Terms, described: Terms) -> str | None:
    """The concept that explains every word of the field's name, or failing that its description."""
    if field.format == "iban":
        return "iban"
    sayings = [whole, *([own] if whole - own <= PARTIES or own - _BLAND else [])]
    if not own & known_terms() or own <= _BLAND:
        sayings.append(described)
    for terms in sayings:
        fits = [
            (fit, name)
            for name, concept in _concepts().items()
            if _can_hold(field, concept.form) and (fit := _naming(concept, terms))
        ]
        if fits:
            return max(fits)[1]
    return None


def _naming(concept: Concept, terms: Terms) -> float:
    names = {label: weight for label, weight in concept.labels.items() if weight >= _SURE}
    spare = {*concept.harmless.split(), *(PARTIES if concept.party else ())}
    return max(
        (
            weight + len(name.split())
            for name, weight in (names | dict.fromkeys(concept.names, 1.1)).items()
            if terms.issuperset(name.split()) and terms.difference(name.split()) <= spare
        ),
        default=0.0,
    )


def _can_hold(field: Field, form: str) -> bool:
    if field.kind == "boolean" or (field.choices and form != "currency"):
        return False
    if field.kind in ("number", "integer"):
        return form in _NUMERIC_FORMS
    return field.kind != "date" or form == "date"


def _form_of(field: Field, own: Terms) -> str:
    if field.kind == "boolean":
        return "boolean"
    if field.choices:
        return "choice"
    if field.kind in ("number", "integer"):
        return "number"
    if field.kind == "date" or "date" in own:
        return "date"
    return "code" if own & _CODE_TERMS else "text"


def _own_labels(own: Terms, whole: Terms, described: Terms) -> Iterator[tuple[Terms, float]]:
    """The field's name, and less surely a part of it or a short description."""
    for size in range(1, len(own) if len(own) <= _LONGEST_NAME else 0):
        for part in map(frozenset, combinations(own, size)):
            if not part <= _BLAND:
                yield (
                    part,
                    0.85 if own - part <= _BLAND | _ENDS.keys() else 0.75 * size / len(own) + 0.1,
                )
    for terms, weight in ((described, 0.9), (own, 1.0), (whole, 1.1)):
        if terms:
            yield terms, weight


@cache
def _concepts() -> dict[str, Concept]:
    written = tomllib.loads((files(__package__) / "concepts.toml").read_text(encoding="utf-8"))
    return msgspec.convert(written, dict[str, Concept])
