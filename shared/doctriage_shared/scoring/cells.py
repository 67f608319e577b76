"""A record judged against its gold, cell by cell."""

from typing import Any

from doctriage_shared.records import Data, Path
from doctriage_shared.scoring.rows import pair_rows, rows_of
from doctriage_shared.scoring.score import Counts, Outcome, Score, Verdict
from doctriage_shared.scoring.values import same
from doctriage_shared.tasks.schema import Field, Group, Node, member_of
from doctriage_shared.tasks.spec import Thresholds


def score_record(root: Group, answer: Data, gold: Data, thresholds: Thresholds) -> Score:
    records = judge_records(root, answer, gold)
    whole = Counts(
        sum(bool(cells) and all(c.outcome == "right" for c in cells) for cells in records),
        sum(any(c.outcome != "missing" for c in cells) for cells in records),
        sum(any(c.outcome != "invented" for c in cells) for cells in records),
    )
    return Score.of([cell for cells in records for cell in cells], whole, thresholds)


def judge_records(node: Node, answer: Any, gold: Any) -> list[list[Verdict]]:
    """The verdicts of the cells outside any table, then those of each row."""
    records: list[list[Verdict]] = [[]]
    _judge(node, answer, gold, (), (), records[0], records)
    return records


def _judge(
    node: Node,
    value: Any,
    gold: Any,
    path: Path | None,
    gold_path: Path | None,
    record: list[Verdict],
    records: list[list[Verdict]],
) -> None:
    """Adds this node's verdicts to `record`, and a new record for each row below it."""
    if isinstance(node, Field):
        if outcome := _outcome(node, value, gold):
            # A whole row lost or made up must not pass, even if all its cells are text.
            lone_row = (path is None or gold_path is None) and node.rule.critical is None
            critical = node.critical or lone_row
            record.append(Verdict(node.name, outcome, path, gold_path, critical, node.rule.weight))
    elif isinstance(node, Group):
        for key, member in node.members.items():
            paths = _step(path, key), _step(gold_path, key)
            _judge(member, member_of(value, key), member_of(gold, key), *paths, record, records)
    else:
        given, wanted = rows_of(value), rows_of(gold)
        partners = dict(pair_rows(node.row, given, wanted))
        missing = sorted(set(range(len(wanted))) - set(partners.values()))
        for a, b in [
            *((a, partners.get(a)) for a in range(len(given))),
            *((None, b) for b in missing),
        ]:
            records.append([])
            rows = None if a is None else given[a], None if b is None else wanted[b]
            _judge(node.row, *rows, _step(path, a), _step(gold_path, b), records[-1], records)


def _step(path: Path | None, step: str | int | None) -> Path | None:
    return None if path is None or step is None else (*path, step)


def _outcome(field: Field, value: Any, gold: Any) -> Outcome | None:
    if gold is None or gold == "":
        return None if value is None or value == "" else "invented"
    if value is None or value == "":
        return "missing"
    return "right" if same(field, value, gold) else "wrong"
