"""The fields that a table's rows should fill, and how well a heading names each of them."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache

from doctriage_shared.tasks.record import RecordTask
from doctriage_shared.tasks.schema import Field, Group, Node, Table
from doctriage_shared.text import squash
from doctriage_workers.extractors.layout.tables.cells import Shape
from doctriage_workers.extractors.layout.tables.lessons import Consulted, TableLesson
from doctriage_workers.extractors.layout.tables.terms import (
    LONGEST_LABEL,
    Term,
    concepts_of,
    fold,
    lexicon,
    likeness,
    term_of,
    terms_of,
)

SURE = 0.85
LIKELY = 0.5
POSSIBLE = 0.3

_VAGUE = frozenset({"number", "date", "name", "type", "amount"})
_VAGUE_WEIGHT = 0.3
_UNKNOWN_WEIGHT = 0.4
_DESCRIBED = 0.62

# How well a value of each shape suits a field that expects a number, a date, a code or text.
_FITS: dict[str, dict[Shape, float]] = {
    "number": {"number": 1.0, "mixed": 0.35, "code": 0.35},
    "date": {"date": 1.0, "mixed": 0.8, "code": 0.7, "number": 0.5},
    "code": {"code": 1.0, "number": 1.0, "mixed": 0.9, "text": 0.75, "date": 0.3},
    "text": {"text": 1.0, "mixed": 1.0, "code": 0.7, "number": 0.4, "date": 0.2},
    "": {"text": 1.0, "mixed": 1.0, "code": 1.0, "number": 0.9, "date": 0.7},
}


class Target:
    """One field of a row. `name` is the field's dotted name."""

    def __init__(self, field: Field, written: str) -> None:
        self.field = field
        self.name = field.name
        self.key = fold(written)
        self.concepts = concepts_of(written)
        self.described = terms_of(fold(field.description))
        self.terms = (*terms_of(self.key), *terms_of(self.key, 1), *self.described)
        self.choices = {squash(str(choice)) for choice in field.choices}
        self.expects = self._expects()
        self.is_prose = self.expects == "text" and bool(self.concepts & {"description", "note"})

    def _expects(self) -> str:
        if self.field.kind in ("number", "integer"):
            return "number"
        if self.field.kind == "date" or "date" in self.concepts:
            return "date"
        terms = terms_of(self.key)
        senses = terms[-1].senses if terms else {}
        kinds = {lexicon().kinds[sense] for sense, sure in senses.items() if sure == 1}
        kind = kinds.pop() if len(kinds) == 1 else ""
        return "" if kind == "number" else kind

    def fit(self, shape: Shape) -> float:
        return _FITS[self.expects].get(shape, 0.0)


class Names:
    """Scores headings against the names and descriptions of some fields."""

    def __init__(self, fields: Sequence[Field], subject: str) -> None:
        self.targets = {field.name: Target(field, _own_name(field)) for field in fields}
        self._subject = terms_of(fold(subject))
        self._uses = Counter(
            stem
            for target in self.targets.values()
            for stem in {term.stem for size in (1, 3) for term in terms_of(target.key, size)}
        )
        self._dates = sum(target.expects == "date" for target in self.targets.values())
        self._named = {name for name, target in self.targets.items() if "name" in target.concepts}
        self._spelt: dict[str, list[str]] = defaultdict(list)
        for name, target in self.targets.items():
            words = target.key.split()
            for spelling in ("".join(words), "".join(word[0] for word in words)):
                self._spelt[spelling].append(name)
        self.scores = lru_cache(maxsize=8192)(self._scores)
        self._related = lru_cache(maxsize=8192)(self._related_to)

    def _related_to(self, text: str) -> list[str]:
        """The fields whose name or description has a term like this one. Most words have none."""
        term = term_of(text)
        return [name for name, target in self.targets.items() if _best(term, target.terms)]

    def _scores(self, folded: str) -> dict[str, float]:
        terms = (*terms_of(folded), *terms_of(folded, 1))
        related = set[str]().union(*(self._related(term.text) for term in terms))
        related.update(self._spelt.get(folded.replace(" ", ""), ()))
        targets = (target for name, target in self.targets.items() if name in related)
        scores = {target.name: self._score(folded, target) for target in targets}
        return {name: score for name, score in scores.items() if score >= POSSIBLE}

    def _score(self, folded: str, target: Target) -> float:
        bare, words = folded.replace(" ", ""), target.key.split()
        if bare == "".join(words):
            return 1.1
        if len(words) > 2 and bare == "".join(word[0] for word in words):
            return 0.9
        by_phrase = self._agreement(terms_of(folded), terms_of(target.key), target)
        if " " not in folded + target.key:
            return by_phrase
        by_word = self._agreement(terms_of(folded, 1), terms_of(target.key, 1), target)
        return max(by_phrase, 0.9 * by_word)

    def _agreement(self, heading: Sequence[Term], key: Sequence[Term], target: Target) -> float:
        """High when the heading says all that the key does, and nothing that the field does not."""
        if not heading or not key:
            return 0.0
        weights = [_weight(term) / self._uses[term.stem] ** 0.5 for term in key]
        matches = [_best(term, heading) for term in key]
        said = _mean(matches, weights)
        described = [_best(term, target.described) for term in heading]
        if not said and not any(described):
            return 0.0
        meant = [
            max(_best(term, key), 0.9 * in_description, 0.8 * self._is_implied(term, target))
            for term, in_description in zip(heading, described, strict=True)
        ]
        weights = [
            _weight(term) if sure or _names_a_value(term) else _UNKNOWN_WEIGHT
            for term, sure in zip(heading, meant, strict=True)
        ]
        in_description = _mean(described, weights)
        by_name = said**0.55 * _mean(meant, weights) ** 0.75
        if max(matches) < 0.82 and not all(meant):
            by_name *= 0.7  # A second sense, beside a word that points elsewhere.
        if (
            target.expects == "date"
            and self._dates == 1
            and any("date" in t.senses for t in heading)
        ):
            # For a lone field of dates any date will do, if none is plainer.
            by_name = max(by_name, 0.75 if len(heading) == 1 else 0.55)
        if self._named == {target.name} and len(heading) == 1 and "name" in heading[0].senses:
            by_name = max(by_name, 0.7)
        is_own = self._uses[key[-1].stem] == 1 and _weight(key[-1]) == 1
        if len(heading) == 1 and matches[-1] > 0.9 and is_own:
            by_name = max(by_name, 0.78)  # The noun of its name, which no other field shares.
        telling = min(1.0, 0.25 + 0.6 * sum(weights))
        return float(max(by_name + 0.05 * in_description, _DESCRIBED * in_description**2 * telling))

    def _is_implied(self, term: Term, target: Target) -> float:
        """Such as "date" over a date, or "claim" in a table of claims."""
        implied = {"number": "amount", "date": "date", "code": "number", "text": "name"}
        if target.expects == "number" and term.senses.keys() & {"net", "gross"}:
            said = target.concepts.union(*(each.senses for each in target.described)) & {
                "net",
                "gross",
            }
            return 0.0 if said else 1.0 if "net" in term.senses else 0.7
        if target.expects == "number" and term.text == "total":
            return "total" not in self._uses and "amount" not in target.concepts
        return (
            term.senses.get(implied.get(target.expects, "")) == 1 or _best(term, self._subject) == 1
        )


def _own_name(field: Field) -> str:
    """A field's name within its row. A plain value goes by its array's."""
    is_member = field.table and field.name != field.table
    return field.name.removeprefix(f"{field.table}.") if is_member else field.key


def _weight(term: Term) -> float:
    vague = any(term.senses.get(sense) == 1 for sense in _VAGUE)
    return _VAGUE_WEIGHT if vague and " " not in term.text else 1.0


def _names_a_value(term: Term) -> bool:
    """Such as "tax", which makes another thing of an amount. "Loss" only qualifies."""
    return any(lexicon().kinds[sense] or sense in ("net", "gross") for sense in term.senses)


def _best(term: Term, others: Sequence[Term]) -> float:
    return max([likeness(term, other) for other in others], default=0.0)


def _mean(values: Sequence[float], weights: Sequence[float]) -> float:
    return sum(v * w for v, w in zip(values, weights, strict=True)) / sum(weights)


class Wanted:
    """A table's fields, with what gold has taught of them and the `guesses` at some labels."""

    def __init__(
        self,
        task: RecordTask,
        table: Table,
        lesson: Consulted | None = None,
        guesses: Mapping[str, str] | None = None,
    ) -> None:
        self.task = task
        self.table = table
        self.lesson = lesson or Consulted(TableLesson())
        self._guesses = guesses or {}
        self._names = _names(task, table.name)
        self.targets = self._names.targets
        self._scores: dict[str, dict[str, float]] = {}

    def scores(self, label: str) -> dict[str, float]:
        """The fields that a heading or a label may name, each with a score of about 0.3 to 1."""
        if (scores := self._scores.get(label)) is None:
            scores = self._score(fold(label)) if len(label) <= LONGEST_LABEL else {}
            self._scores[label] = scores
        return scores

    def _score(self, folded: str) -> dict[str, float]:
        scores = self._names.scores(folded)
        taught = self._guesses.get(folded) or self.lesson.field_of(folded) or ""
        # A field's own name in the next column still wins.
        return {taught: max(SURE, scores.get(taught, 0))} if taught in self.targets else scores

    def best(self, label: str) -> float:
        return max(self.scores(label).values(), default=0.0)

    def is_parent(self, target: Target) -> bool:
        """Whether a field is the outer row's, in a table whose rows have rows."""
        is_nested = any(each.field.table != self.table.name for each in self.targets.values())
        return is_nested and target.field.table == self.table.name

    def is_the_documents(self, label: str, name: str) -> bool:
        """Whether a label names a field outside the arrays, such as the date of issue."""
        outside = _outside(self.task)
        key = self.targets[name].key
        scores = outside.scores(fold(label)).items()
        return any(score >= LIKELY and outside.targets[own].key != key for own, score in scores)

    @property
    def has_siblings(self) -> bool:
        return len(_arrays(self.task).targets) > 1

    @property
    def has_twin(self) -> bool:
        """Whether another array has mostly the same fields."""
        keys = {target.key for target in self.targets.values()}
        others = (
            _names(self.task, name)
            for name in _arrays(self.task).targets
            if name != self.table.name
        )
        return any(
            len(keys & {t.key for t in o.targets.values()}) > 0.6 * len(keys) for o in others
        )

    def array_named(self, title: str) -> str | None:
        """Which of the schema's arrays a title names."""
        scores = _arrays(self.task).scores(fold(title))
        best = max(scores, key=scores.__getitem__, default=None)
        return best if best and scores[best] > _DESCRIBED - 0.05 else None

    def meaning(self, *concepts: str, expects: str) -> str | None:
        """The first field that stands for the first of these concepts that any stands for."""
        fitting = [target for target in self.targets.values() if target.expects == expects]
        return next((t.name for c in concepts for t in fitting if c in t.concepts), None)


@lru_cache(maxsize=64)
def _names(task: RecordTask, name: str) -> Names:
    table = task.tables[name]
    return Names(list(_fields(table.row)), f"{task.spec.name} {name}")


@lru_cache(maxsize=64)
def _arrays(task: RecordTask) -> Names:
    """The outer arrays, each as if it were a field."""
    return Names([Field(t.name, "any", t.description) for t in outer_tables(task)], "")


@lru_cache(maxsize=64)
def _outside(task: RecordTask) -> Names:
    return Names([field for field in task.fields.values() if field.table is None], "")


def outer_tables(task: RecordTask) -> list[Table]:
    """The arrays that lie in no other."""
    tables = task.tables
    return [t for t in tables.values() if not any(t.name.startswith(f"{name}.") for name in tables)]


def _fields(node: Node) -> Iterator[Field]:
    """A row's fields, with those of the arrays inside it."""
    if isinstance(node, Field):
        yield node
    else:
        for part in node.members.values() if isinstance(node, Group) else (node.row,):
            yield from _fields(part)
