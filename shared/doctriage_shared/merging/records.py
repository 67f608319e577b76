"""Several reviewers' records merged, cell by cell and row by row."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, TypeAlias

from doctriage_shared.merging.lining import line_up
from doctriage_shared.merging.opinions import Merged, Opinion, show_votes
from doctriage_shared.merging.policies import Chooser
from doctriage_shared.places import Places
from doctriage_shared.records import Path, Reason
from doctriage_shared.scoring.cells import judge_records
from doctriage_shared.scoring.rows import pair_rows, rows_of
from doctriage_shared.scoring.values import same
from doctriage_shared.spans.span import show_quote
from doctriage_shared.spans.tokens import is_inside_word
from doctriage_shared.tasks.schema import Field, Group, Node, cells_of, member_of, show_path
from doctriage_shared.tasks.shaping import is_empty
from doctriage_shared.values.numbers import show_number

Votes: TypeAlias = dict[int, Any]
"""What each reviewer, by number, has in one place."""

_USUAL_ACCURACY = 0.9
_PRIOR_CELLS = 10
_ROUNDS = 5


def merge_records(
    root: Group,
    reviews: Sequence[Opinion],
    places: Places,
    chooser: Chooser,
    accuracies: Mapping[str, float],
) -> Merged:
    merge = _Merge([_weight(accuracies, review.reviewer) for review in reviews], places, chooser)
    data = merge.node(root, {n: review.data for n, review in enumerate(reviews)}, ())
    return Merged(data, tuple(merge.conflicts))


def learn_accuracies(root: Group, documents: Iterable[Sequence[Opinion]]) -> dict[str, float]:
    """Each reviewer's share of right cells, judged by votes weighted with those same shares."""
    splits = Counter(
        tuple(tuple(reviews[n].reviewer for n in camp) for camp in camps(field, votes))
        for reviews in documents
        for field, votes in lined_cells(root, dict(enumerate(review.data for review in reviews)))
        if len(votes) > 1
    )
    accuracies: dict[str, float] = {}
    for _ in range(_ROUNDS):
        right: dict[str, float] = {}
        seen = Counter[str]()
        for split, count in splits.items():
            odds = [math.exp(sum(_weight(accuracies, name) for name in camp)) for camp in split]
            for camp, odd in zip(split, odds, strict=True):
                for name in camp:
                    right[name] = right.get(name, 0) + count * odd / sum(odds)
                    seen[name] += count
        accuracies = {
            name: (right[name] + _PRIOR_CELLS * _USUAL_ACCURACY) / (seen[name] + _PRIOR_CELLS)
            for name in sorted(seen)
        }
    return accuracies


def _weight(accuracies: Mapping[str, float], reviewer: str) -> float:
    """The log odds of being right, kept above zero: no vote counts against its own value."""
    accuracy = min(max(accuracies.get(reviewer, _USUAL_ACCURACY), 0.55), 0.999)
    return math.log(accuracy / (1 - accuracy))


def lined_cells(node: Node, votes: Votes) -> Iterator[tuple[Field, Votes]]:
    """Each cell that anyone filled, with every reviewer's value. A missing row is empty."""
    if isinstance(node, Field):
        if not is_empty(list(votes.values())):
            yield node, votes
    elif isinstance(node, Group):
        for key, member in node.members.items():
            yield from lined_cells(member, _members(votes, key))
    else:
        for row in _lined_rows(node.row, votes):
            yield from lined_cells(node.row, dict.fromkeys(votes) | row)


def camps(field: Field, votes: Votes) -> list[Votes]:
    """The votes, grouped by values that scoring counts as the same."""
    groups: list[Votes] = []
    for reviewer, value in votes.items():
        for group in groups:
            if any(same(field, value, v) or same(field, v, value) for v in group.values()):
                group[reviewer] = value
                break
        else:
            groups.append({reviewer: value})
    return groups


def _members(votes: Votes, key: str) -> Votes:
    return {reviewer: member_of(value, key) for reviewer, value in votes.items()}


def _lined_rows(row: Node, tables: Votes) -> list[Votes]:
    reviewers = list(tables)
    groups = line_up([rows_of(table) for table in tables.values()], partial(_same_rows, row))
    return [{reviewers[n]: group[n] for n in sorted(group)} for group in groups]


def _same_rows(row: Node, given: Sequence[Any], wanted: Sequence[Any]) -> list[tuple[int, int]]:
    """Scoring's pairs, less those that mostly differ: merging them would make up a new row."""

    def mostly_agree(a: Any, b: Any) -> bool:
        outcomes = Counter(cell.outcome for cells in judge_records(row, a, b) for cell in cells)
        return outcomes["right"] >= outcomes["wrong"]

    pairs = pair_rows(row, given, wanted)
    return [(a, b) for a, b in pairs if given[a] == wanted[b] or mostly_agree(given[a], wanted[b])]


class _Merge:
    def __init__(self, weights: list[float], places: Places, chooser: Chooser) -> None:
        self._weights = weights
        self._places = places
        self._chooser = chooser
        self.conflicts: list[Reason] = []

    def node(self, node: Node, votes: Votes, path: Path) -> Any:
        if isinstance(node, Field):
            return self._cell(node, votes, path)
        if isinstance(node, Group):
            return {
                key: self.node(member, _members(votes, key), (*path, key))
                for key, member in node.members.items()
            }
        rows: list[Any] = []
        for row in _lined_rows(node.row, votes):
            kept = self._chooser.keeps(self._support(row), self._support(votes))
            backers = len(row) if kept else len(votes) - len(row)
            if 2 * backers <= len(votes):
                self._lone_row(node.row, row, len(votes), (*path, len(rows)) if kept else path)
            if kept and not is_empty(merged := self.node(node.row, row, (*path, len(rows)))):
                rows.append(merged)
        return rows

    def _lone_row(self, node: Node, row: Votes, reviewers: int, path: Path) -> None:
        cells = cells_of(node, next(iter(row.values())))
        shown = show_quote(" | ".join(str(cell.value) for cell in cells if cell.value is not None))
        split = [(f"the row {shown}", len(row)), ("no such row", reviewers - len(row))]
        self.conflicts.append(Reason("conflict", f"{show_path(path)}: {show_votes(split)}", path))

    def _cell(self, field: Field, votes: Votes, path: Path) -> Any:
        values = list(votes.values())
        if values.count(values[0]) == len(values):
            return values[0]
        groups = camps(field, votes)
        winner = self._winner(field, groups, votes)
        if 2 * len(winner) <= len(votes):
            split = [(_show(self._spelling(field, camp)), len(camp)) for camp in groups]
            text = f"{show_path(path)}: {show_votes(sorted(split, key=lambda vote: -vote[1]))}"
            self.conflicts.append(Reason("conflict", text, path))
        return self._spelling(field, winner)

    def _winner(self, field: Field, groups: list[Votes], votes: Votes) -> Votes:
        filled = [camp for camp in groups if not is_empty(list(camp.values()))]
        if not self._chooser.keeps(sum(map(self._support, filled)), self._support(votes)):
            return next(camp for camp in groups if camp not in filled)
        if self._chooser.policy.label == "random":
            return self._chooser.random.choices(filled, [len(camp) for camp in filled])[0]
        return max(filled, key=partial(self._standing, field))

    def _spelling(self, field: Field, camp: Votes) -> Any:
        values = list(camp.values())
        if isinstance(values[0], str) and (picked := self._chooser.by_length(values, len)):
            return picked
        spellings = [{n: v for n, v in camp.items() if v == value} for value in values]
        return next(iter(max(spellings, key=partial(self._standing, field)).values()))

    def _standing(self, field: Field, camp: Votes) -> tuple[float, float, bool]:
        """The weight of the votes; between equals, how exactly the page shows the value."""
        value = next(iter(camp.values()))
        found = self._places.find(value, field.kind)
        text = self._places.content.text
        printed = any(
            text.startswith(str(value), start) and not is_inside_word(text, end)
            for start, end, _ in found
        )
        return round(self._support(camp), 9), found[0].likeness if found else 0.0, printed

    def _support(self, votes: Votes) -> float:
        return sum(self._weights[reviewer] for reviewer in votes)


def _show(value: Any) -> str:
    if is_empty(value):
        return "nothing"
    return show_number(value) if type(value) in (int, float) else show_quote(str(value))
