"""Labels that name no field, and the fields that they may stand for by elimination."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from doctriage_workers.extractors.layout.tables.assembly import Item
from doctriage_workers.extractors.layout.tables.cells import shape_of
from doctriage_workers.extractors.layout.tables.facts import facts_in
from doctriage_workers.extractors.layout.tables.survey import Survey
from doctriage_workers.extractors.layout.tables.terms import fold, is_known
from doctriage_workers.extractors.layout.tables.wanted import Target

_LONGEST = 40
_LABELS_ON_A_CARD = 2


def labelled_values(survey: Survey) -> dict[str, list[str]]:
    """The values that stand after or below each folded label, outside the tables' columns."""
    found: dict[str, list[str]] = defaultdict(list)
    taken = {record.anchor.row for table in survey.tables for record in table.grid.body.records}
    for other in survey.others:
        grid = other.grid
        firsts = grid.below_labels
        taken.update(row for r in firsts for row in (r.anchor.row, *r.section.part.heading))
        for key, name in grid.names.items():
            found[fold(name)] += filter(None, (grid.text(r, key, "wrapped") for r in firsts))
    for row in survey.rows:
        if row in taken:
            continue
        if ":" in row.line.text:
            pairs = [(fact.label, fact.value) for fact in facts_in(row.cells, survey.wanted)]
        else:
            cells = zip(row.cells[::2], row.cells[1::2], strict=False)
            pairs = [(fold(a.text[:_LONGEST]), b.text) for a, b in cells if a.shape == "text"]
        for label, value in pairs if len(row.cells) <= 8 else ():
            found[label].append(value)
    return {label: values for label, values in found.items() if label and any(values)}


def guess_labels(survey: Survey, items: Sequence[Item]) -> dict[str, str]:
    """For fields that no card fills, labels that are on most cards and whose values would do."""
    wanted = survey.wanted
    filled = {name for item in items for name, text in item.texts.items() if text}
    left = [target for target in wanted.targets.values() if target.name not in filled]
    if not left or len(items) < 2 or not any(item.is_card for item in items):
        return {}
    used = {label for item in items for label in item.labels}
    spare = {
        label: values
        for label, values in labelled_values(survey).items()
        if 0.5 * len(items) < len(values) <= len(items) + 1
        and len(set(values)) > 1
        and label not in used
    }
    merits = [
        (merit, -at, label, target.name)
        for at, (label, values) in enumerate(spare.items())
        for target in left
        if (merit := _merit(target, label, values, wanted.scores(label).get(target.name, 0)))
    ]
    guesses: dict[str, str] = {}
    for _, _, label, name in sorted(merits, key=lambda each: each[:2], reverse=True):
        if label not in guesses and name not in guesses.values():
            guesses[label] = name
    return guesses


def cards_printed(survey: Survey) -> int:
    """How often several labels recur with differing values, as each card's do; else 0."""
    varied = (values for values in labelled_values(survey).values() if len(set(values)) > 2)
    counts = sorted(map(len, varied), reverse=True)
    return counts[_LABELS_ON_A_CARD - 1] if len(counts) >= _LABELS_ON_A_CARD else 0


def _merit(target: Target, label: str, values: Sequence[str], named: float) -> float:
    shapes = Counter(shape_of(value) for value in values if value)
    shapes.pop("blank", None)
    fit = sum(target.fit(shape) * count for shape, count in shapes.items()) / (shapes.total() or 1)
    if target.expects != "number" and shapes["number"] and not named:
        fit *= all(value.isalnum() for value in values if value)
    return fit + named if fit >= 0.85 and (named or not is_known(label)) else 0.0
