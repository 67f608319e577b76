"""Rows from the elements that recur in an outline, such as XML's, by the names on their paths."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from doctriage_workers.extractors.layout.outline import Element
from doctriage_workers.extractors.layout.tables.cells import shape_of
from doctriage_workers.extractors.layout.tables.terms import fold
from doctriage_workers.extractors.layout.tables.wanted import LIKELY, Wanted

_MOST_FIELDS = 0.6
_MOST_PATHS = 200
_PER_LEVEL = 0.03
_IF_RARE = 0.2
_TAUGHT = 0.5

Path = tuple[str, ...]


class Outlined(NamedTuple):
    """Like elements, the values of each by their paths within it, and the path of each field."""

    elements: list[Element]
    values: list[dict[Path, str]]
    paths: dict[str, Path]
    merit: float

    def texts(self, path: Path) -> list[str]:
        return [each[path] for each in self.values if path in each]

    def is_enough_for(self, wanted: Wanted) -> bool:
        """A grid is left to the reading of columns."""
        has_grid = any(element.has_grid for element in self.elements)
        return len(self.paths) >= _MOST_FIELDS * len(wanted.targets) and not has_grid


def outlined(outline: list[Element], wanted: Wanted) -> Outlined | None:
    """The elements that are likeliest to be the rows. Rows that hold rows are not looked for."""
    if any(map(wanted.is_parent, wanted.targets.values())):
        return None
    alike: dict[Path, list[Element]] = defaultdict(list)
    for element in outline[1:]:
        if element.children or element.has_grid or len(wanted.targets) == 1:
            alike[element.path].append(element)
    found = (_mapped(elements, wanted) for elements in list(alike.values())[:_MOST_PATHS])
    return max((each for each in found if each.merit), key=lambda each: each.merit, default=None)


def heading_of(path: Path) -> str:
    return " ".join(path)


def _mapped(elements: list[Element], wanted: Wanted) -> Outlined:
    depth = len(elements[0].path) - 1
    values: list[dict[Path, str]] = [{} for _ in elements]
    firsts: dict[Path, str] = {}
    is_named = any(wanted.array_named(name) == wanted.table.name for name in elements[0].path[-2:])
    for element, own in zip(elements, values, strict=True):
        for each in (element, *element.descendants()):
            if each.value:
                own.setdefault(each.path[depth:], each.value)
                firsts.setdefault(each.path[depth:], each.value)
    counts = Counter(path for own in values for path in own)
    merits = (
        (merit - _IF_RARE * (1 - count / len(values)), name, path)
        for path, count in counts.most_common(_MOST_PATHS)
        for name, merit in _merits(path, firsts[path], wanted)
    )
    paths: dict[str, Path] = {}
    total = 0.0
    for merit, name, path in sorted(merits, key=lambda each: -each[0]):
        if merit >= LIKELY and name not in paths and path not in paths.values():
            paths[name] = path
            total += merit
    # An element that only wraps the rows has their values too, but once.
    worth = total * (1.5 if is_named else 1) * (1.2 if len(elements) > 1 else 1)
    return Outlined(elements, values, paths, worth)


def _merits(path: Path, value: str, wanted: Wanted) -> Iterator[tuple[str, float]]:
    """A value goes by its own name, alone or after those of the elements around it."""
    headings = [path[-1:], path[-3:], path, *((outer, path[-1]) for outer in path[:-1])]
    taught = wanted.lesson.field_of(fold(heading_of(path)))
    for heading in dict.fromkeys(headings):
        for name, score in wanted.scores(heading_of(heading)).items():
            target = wanted.targets[name]
            is_text = target.field.kind in ("string", "boolean")
            fit = max(target.fit(shape_of(value)), 0.8 * is_text)
            yield name, score * fit - _PER_LEVEL * (len(path) - 1) + _TAUGHT * (name == taught)
