"""What a field's name and description say of its labels and values."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import combinations

from doctriage_shared.tasks.schema import Field
from doctriage_workers.extractors.layout.glossary import Terms, terms_of

CODE_TERMS = frozenset({"number", "code", "reference"})
BLAND = CODE_TERMS | {"name", "date", "amount", "total", "type"}
"""These say what sort of value it is, not which one."""

_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|_")
_QUOTED = re.compile(r"""(?<!\w)["'“„«‘]([^"'“”«»‘’]{2,40})["'”“»’](?!\w)""")
_EXAMPLES = re.compile(r"(?i)(?:\be\.g\.|\bz\. ?B\.|\bsuch as|\bfor example)[ ,:]*([^();]*)")
_SPEAKS_OF_LABELS = re.compile(
    r"(?i)\b(?:labell?ed|labels?|headed|heading|caption|called|after|under|next to|beside)"
    r"[ ,(]*$"
)
_ALTERNATIVES = re.compile(r", (?:or )?| or ")
_FIRST_CLAUSE = re.compile(r"[^,.;:(]*")
_ASKS_FOR_ISO = re.compile(r"\bISO(?![ -]?(?:4217|3166|639))|YYYY-MM", re.IGNORECASE)
_ENDS = frozenset({"start", "end"})
_LONGEST_NAME = 6
_BLAND_WEIGHT = 0.5


def spoken(name: str) -> str:
    """A field's name as words: `totals.netAmount` is "totals net Amount"."""
    return _CAMEL.sub(" ", name).replace(".", " ")


def described_terms(field: Field) -> Terms:
    """The terms of the description's first clause."""
    return terms_of(_FIRST_CLAUSE.findall(_EXAMPLES.sub("", field.description[:300]))[0])


def asks_for_iso(field: Field) -> bool:
    return bool(_ASKS_FOR_ISO.search(field.description))


def quoted_labels(field: Field) -> list[str]:
    """What the description quotes, other than examples of the value."""
    shown = {text for examples in _examples(field) for text in _QUOTED.findall(examples)}
    return [text for text in _QUOTED.findall(field.description) if text not in shown]


def examples_of(field: Field) -> tuple[str, ...]:
    """The values that the description offers after "e.g.", if they have words to know them by."""
    listed = (_QUOTED.findall(each) or _ALTERNATIVES.split(each) for each in _examples(field))
    texts = (text.strip(" .") for each in listed for text in each)
    return tuple(text for text in texts if len(text) > 2 and terms_of(text) - {"etc"})


def _examples(field: Field) -> Iterator[str]:
    for found in _EXAMPLES.finditer(field.description):
        if not _SPEAKS_OF_LABELS.search(field.description, 0, found.start()):
            yield found[1]


def own_labels(field: Field, uses: Counter[str]) -> Iterator[tuple[Terms, float]]:
    """The field's name, and less surely its initials, a part of it or of its description.

    `uses` counts the other fields that have each term in their names: it tells them less apart.
    """
    own, described = terms_of(spoken(field.key)), described_terms(field)
    yield from (
        (part, 0.4 + 0.45 * share) for part, share in _parts(described, uses) if share > 0.4
    )
    for part, share in _parts(own, uses):
        yield part, 0.85 if own - part <= BLAND | _ENDS else 0.1 + 0.75 * share
    words = spoken(field.key).lower().split()
    if (noun := terms_of(" ".join(words[-1:])) - BLAND - _ENDS) and not noun & uses.keys():
        yield noun, 0.55
    if len(words) > 2:
        yield terms_of("".join(word[0] for word in words)), 0.85
    yield from ((described, 0.9), (own, 1.0), (terms_of(spoken(field.name)), 1.1))


def _parts(terms: Terms, uses: Counter[str]) -> Iterator[tuple[Terms, float]]:
    """Each part that says something, with its share of what tells the field from the others."""
    weights = {
        t: (_BLAND_WEIGHT if t in BLAND else 1) / (1 + uses[t]) ** 0.5 for t in sorted(terms)
    }
    for size in range(1, len(terms) if len(terms) <= _LONGEST_NAME else 0):
        for part in combinations(weights, size):
            if not BLAND.issuperset(part):
                yield frozenset(part), sum(weights[term] for term in part) / sum(weights.values())
