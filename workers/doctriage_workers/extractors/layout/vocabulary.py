"""What to look for on a page, worked out from a field's name, type and description."""

import re
import tomllib
from collections import Counter
from functools import cache, cached_property, lru_cache
from importlib.resources import files

import msgspec
from msgspec import Struct

from doctriage_shared.tasks.record import RecordTask
from doctriage_shared.tasks.schema import Field
from doctriage_workers.extractors.layout.descriptions import (
    BLAND,
    CODE_TERMS,
    described_terms,
    examples_of,
    own_labels,
    quoted_labels,
    spoken,
)
from doctriage_workers.extractors.layout.glossary import Terms, known_terms, terms_of
from doctriage_workers.extractors.layout.tables.terms import Term, likeness, term_of

PARTIES = frozenset({"seller", "buyer", "consignee"})
AGAINST = -0.5
"""The fit of a label that names something else."""

_NUMERIC_FORMS = ("amount", "percent")
_CALLED = {
    None: set(),
    "seller": {"seller"},
    "buyer": {"buyer", "your"},
    "consignee": {"consignee"},
}
_MARKS_BY_TERM = {
    "start": {"range_start": 2.2, "range_end": -2.0},
    "end": {"range_start": -2.0, "range_end": 2.2},
    "rate": {"percent": 1.5},
    "amount": {"percent": -3.0},
    "original": {"latest_year": -3.0, "earlier_year": 4.0},
}
_ROLE_FORMS = ("email", "phone", "postcode", "city", "street", "address")
"""The values that a block has below a heading such as "Guarantor", often with no label."""
_ISSUERS = frozenset(
    {"company", "seller", "issue", "issuing", "bank", "insurer", "employer", "carrier", "airline"}
    | {"laboratory", "hospital", "clinic", "hotel", "university", "school", "institution"}
    | {"facility", "utility", "authority"}
)
_LONE_DATE = {"alone": 1.2, "first": 1.0}
_ALIKE = 0.85
_NOUN_ENDING = re.compile(r"(?<=\w{4})(?:ation|at|ion|ment|al)$")
_SMALL_WORDS = frozenset({"your", "to", "from", "until", "between"})
_SURE = 0.8
_KNOWN_EXTRA = 0.45
_UNKNOWN_EXTRA = 0.08
_MOST_UNKNOWN = 4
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


class Wanted(Struct, frozen=True, eq=False, dict=True):
    """A field, the `form` that its values take, and the `party` that it belongs to, if any.

    A field of no `concept` may have a `role` instead, such as the guarantor's, and may `also` take
    other forms, each at some cost. `others` are the terms in the other fields' names.
    """

    field: Field
    concept: str | None
    form: str
    labels: dict[Terms, float]
    harmless: Terms
    rivals: Terms
    party: str | None
    marks: dict[str, float]
    role: Terms = frozenset()
    also: dict[str, float] = {}
    others: Terms = frozenset()
    _fits: dict[Terms, float] = {}

    @cached_property
    def terms(self) -> Terms:
        """Those of all its labels."""
        return frozenset[str]().union(*self.labels)

    @cached_property
    def cues(self) -> tuple[str, ...]:
        """The field's name and the endings of it, which may lead up to its value in a sentence."""
        words = spoken(self.field.key).split()
        endings = (" ".join(words[at:]) for at in range(len(words)))
        return (*(end for end in endings if terms_of(end) - BLAND), *quoted_labels(self.field))

    @cached_property
    def examples(self) -> tuple[str, ...]:
        is_text = self.concept is None and self.form in ("text", "code")
        return examples_of(self.field) if is_text else ()

    def fit(self, terms: Terms) -> float:
        """How well a printed label names this field: about 1 at best, 0 if it says nothing."""
        if (fit := self._fits.get(terms)) is None:
            if len(self._fits) > _FITS_KEPT:
                self._fits.clear()
            fit = self._fit(terms)
            if self.concept is None and (akin := frozenset(map(self._akin, terms))) != terms:
                fit = max(fit, 0.9 * self._fit(akin))
            self._fits[terms] = fit
        return fit

    def _akin(self, term: str) -> str:
        """The field's own term for one that is inflected, shortened or a synonym."""
        if term in self.harmless or term in self.others or term in BLAND:
            return term
        printed = term_of(term)
        akin = (own for own in sorted(self.terms - BLAND) if _is_akin(printed, term_of(own)))
        return next(akin, term)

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


def _is_akin(a: Term, b: Term) -> bool:
    return likeness(a, b) >= _ALIKE or _NOUN_ENDING.sub("", a.stem) == _NOUN_ENDING.sub("", b.stem)


@lru_cache(maxsize=64)
def wanted_fields(task: RecordTask) -> dict[str, Wanted]:
    """The fields outside tables, by name."""
    fields = [field for field in task.fields.values() if field.table is None]
    known = {field.name: wanted_for(field) for field in fields}
    uses = Counter(term for field in fields for term in terms_of(spoken(field.name)))
    dates = sum(each.form == "date" for each in known.values())
    return {
        name: each if each.concept else _own_wanted(each.field, uses, has_lone_date=dates == 1)
        for name, each in known.items()
    }


@lru_cache(maxsize=4096)
def wanted_for(field: Field) -> Wanted:
    """What the field alone says, without the rest of its schema."""
    own, whole = terms_of(spoken(field.key)), terms_of(spoken(field.name))
    described = described_terms(field)
    name = None if field.table else _concept_of(field, own, whole, described)
    if name is None:
        return _own_wanted(field, Counter(whole), has_lone_date=False)
    concept = _concepts()[name]
    labels = {frozenset(label.split()): weight for label, weight in concept.labels.items()}
    party = concept.party and min(whole & PARTIES or described & PARTIES or {concept.party})
    harmless = frozenset(concept.harmless.split()) | _CALLED[party]
    if own - known_terms() and not party:
        labels[own] = 1.0
    rivals = frozenset(concept.rivals.split()) if concept.rivals else known_terms() - _SMALL_WORDS
    return Wanted(
        field, name, concept.form, labels | _quoted(field), harmless, rivals, party, concept.marks
    )


def _own_wanted(field: Field, uses: Counter[str], has_lone_date: bool) -> Wanted:
    """A field of no known concept. `uses` counts the fields that have each term in their names."""
    own, whole = terms_of(spoken(field.key)), terms_of(spoken(field.name))
    others, form = uses - Counter(whole), _form_of(field, own)
    labels: dict[Terms, float] = {}
    for terms, weight in own_labels(field, others):
        labels[terms] = max(labels.get(terms, 0), weight)
    labels.pop(frozenset(), None)
    harmless = whole | terms_of(field.description[:300]) | {"number", "name"}
    marks = {m: w for term in sorted(own) for m, w in _MARKS_BY_TERM.get(term, {}).items()}
    role = whole - BLAND - {*_ROLE_FORMS} if form in _ROLE_FORMS else frozenset()
    also = {"text": -1.5} if form in ("code", *_ROLE_FORMS) else {}
    if form == "text" and _may_be_the_issuer(own, described_terms(field)):
        also["issuer"] = 0.0
    if form in _ROLE_FORMS or "name" in own:
        harmless |= {"address", "your", "contact"}
    if own & {"start", "end"}:
        harmless |= {"period", "invoice"}
    if form == "date" and has_lone_date and not marks and "birth" not in own:
        labels.setdefault(frozenset({"date"}), 0.5)
        marks = _LONE_DATE
    rivals = known_terms() - _SMALL_WORDS
    return Wanted(
        field,
        None,
        form,
        labels | _quoted(field),
        harmless,
        rivals,
        None,
        marks,
        role,
        also,
        frozenset(others),
    )


def _quoted(field: Field) -> dict[Terms, float]:
    return {terms: 1.05 for label in quoted_labels(field) if (terms := terms_of(label))}


def _may_be_the_issuer(own: Terms, described: Terms) -> bool:
    """Whether it names a body such as writes documents, whose name is then in the letterhead."""
    if own & {"buyer", "consignee"}:
        return False
    return own - {"name"} <= _ISSUERS or ("name" in own and bool((own | described) & _ISSUERS))


def _concept_of(field: Field, own: Terms, whole: Terms, described: Terms) -> str | None:
    """The concept that explains every word of the field's name, or failing that its description."""
    if field.format == "iban":
        return "iban"
    sayings = [whole, *([own] if whole - own <= PARTIES or own - BLAND else [])]
    if not own & known_terms() or own <= BLAND:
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
    if field.kind == "date" or "date" in own or "YYYY-MM" in field.description:
        return "date"
    if form := next((form for form in _ROLE_FORMS if form in own and "name" not in own), None):
        return form
    return "code" if own & CODE_TERMS else "text"


@cache
def _concepts() -> dict[str, Concept]:
    written = tomllib.loads((files(__package__) / "concepts.toml").read_text(encoding="utf-8"))
    return msgspec.convert(written, dict[str, Concept])
