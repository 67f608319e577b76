"""Which of a document's layouts hold the rows that are wanted."""

from collections.abc import Sequence, Set
from math import log

from doctriage_workers.extractors.layout.tables.mapping import Mapping

_NEARLY_AS_GOOD = 0.7
_MOST_FIELDS = 0.6


def choose_tables(mappings: Sequence[Mapping], stated: Set[str], fields: int) -> list[Mapping]:
    """The best layout and those nearly as good. `stated` fields stand outside the columns."""
    leader = max(mappings, key=_worth, default=None)
    candidates = [each for each in mappings if _may_be_a_table(each, each is leader, fields)]
    for mapping in candidates:
        mapping.complete(stated - mapping.columns.keys())
    best = max(candidates, key=_worth, default=None)
    if not best or not (best.strength >= min(1.4, 0.2 + 0.3 * fields) or _is_filled(best, fields)):
        return []
    for mapping in candidates:
        mapping.follow(best)
    return [mapping for mapping in candidates if mapping is best or _is_as_good(mapping, best)]


def prefers_tiers(tiered: Mapping, wrapped: Mapping) -> bool:
    """Whether a heading's lines name a record's lines in turn, rather than wrap."""
    unnamed = sum("+" in key for key in tiered.grid.shapes)
    costs_rows = len(tiered.grid.body.records) < len(wrapped.grid.body.records)
    margin = 0.25 * _harvest(wrapped) if costs_rows else 0.15
    return unnamed < 2 and _harvest(tiered) > _harvest(wrapped) + margin


def _may_be_a_table(mapping: Mapping, leads: bool, fields: int) -> bool:
    grid = mapping.grid
    if mapping.lesson.ignored or len(grid.labelled) > 2 * len(mapping.columns):
        return False
    is_one_row = leads and len(grid.body.records) == 1 and len(mapping.columns) > (fields > 4)
    return grid.has_run or is_one_row or len(mapping.fields) >= _MOST_FIELDS * fields


def _fills(mapping: Mapping) -> list[tuple[float, float]]:
    """For each field, how sure its column is and the share of rows that fill it."""
    grid = mapping.grid
    rows = max(len(grid.sample), 1)
    columns = mapping.columns.items()
    return [(mapping.scores[name], grid.shapes[key].total() / rows) for name, key in columns]


def _worth(mapping: Mapping) -> float:
    """More for surer columns that are not mostly empty, and a little more for more rows."""
    empty = sum(score for score, share in _fills(mapping) if share < 0.25)
    return mapping.strength - 0.5 * empty + 0.05 * log(len(mapping.grid.body.records) or 1)


def _harvest(mapping: Mapping) -> float:
    """About how many sure values a row gives, less something for lines left unread."""
    grid = mapping.grid
    unread = len(grid.body.unread) / max(len(grid.body.records), 1)
    filled = sum(score * share for score, share in _fills(mapping))
    return filled + 0.8 * len(grid.labelled) - min(unread, 1)


def _spare(mapping: Mapping) -> int:
    return len(mapping.grid.shapes) - len(mapping.columns)


def _is_filled(mapping: Mapping, fields: int) -> bool:
    """Whether guesses found most fields in a table that has hardly any other column."""
    rows, spare = len(mapping.grid.body.records), _spare(mapping)
    is_snug = (spare == 0 and rows > 1) or (spare <= 2 and rows > 4)
    return is_snug and len(mapping.columns) >= _MOST_FIELDS * fields


def _is_as_good(mapping: Mapping, best: Mapping) -> bool:
    if mapping.lesson.columns:
        return True
    sure = mapping.fields - mapping.guessed
    if _spare(mapping) > _spare(best) + 2 and not sure >= best.fields - best.guessed:
        return False
    shares_fields = len(sure & best.fields) >= _NEARLY_AS_GOOD * len(best.fields)
    return shares_fields and mapping.strength >= 0.55 * best.strength
