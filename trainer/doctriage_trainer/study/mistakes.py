"""Wrong answers worth a look, cell by cell."""

from collections.abc import Sequence

from msgspec import Struct

from doctriage_shared.records import Level
from doctriage_shared.scoring.score import Outcome, Score
from doctriage_shared.tasks.task import Task
from doctriage_trainer.study.holdout import Judged

DOCUMENTS_SHOWN = 6
CELLS_SHOWN = 2


class WrongCell(Struct, frozen=True):
    field: str
    outcome: Outcome
    answer: object
    gold: object


class Mistake(Struct, frozen=True):
    """`cells` are the first of a document's `wrong_cells`, critical ones first."""

    id: str
    level: Level
    score: float
    p_easy: float
    wrong_cells: int
    cells: list[WrongCell]


class Mistakes(Struct, frozen=True):
    """The lowest scores, and the wrong answers that the router was surest of."""

    hardest: list[Mistake]
    most_convincing: list[Mistake]


def find_mistakes(task: Task, judged: Sequence[Judged]) -> Mistakes:
    wrong = [(each, each.score) for each in judged if each.score and each.level != "easy"]
    hardest = sorted(wrong, key=lambda pair: pair[1].value)[:DOCUMENTS_SHOWN]
    surest = sorted(wrong, key=lambda pair: -pair[0].prediction.p_easy)[:DOCUMENTS_SHOWN]
    return Mistakes(
        [_mistake(task, *pair) for pair in hardest],
        [_mistake(task, *pair) for pair in surest if pair[0].prediction.p_easy > 0.5],
    )


def _mistake(task: Task, judged: Judged, score: Score) -> Mistake:
    answer, gold = (
        {cell.path: cell.value for cell in task.cells(data)}
        for data in (judged.prediction.data, judged.example.gold or task.empty())
    )
    wrong = [verdict for verdict in score.verdicts if verdict.outcome != "right"]
    cells = [
        WrongCell(v.field, v.outcome, answer.get(v.path or ()), gold.get(v.gold_path or ()))
        for v in sorted(wrong, key=lambda verdict: not verdict.critical)[:CELLS_SHOWN]
    ]
    p_easy = judged.prediction.p_easy
    return Mistake(judged.example.id, score.level, score.value, p_easy, len(wrong), cells)
