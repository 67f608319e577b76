"""Examples made ready for fitting and predicting, once for all the fits of a study."""

from collections.abc import Sequence

from doctriage_router.evidence.dossier import Dossier
from doctriage_shared.records import Data, Example, Rung
from doctriage_shared.tasks.task import Task
from doctriage_trainer.lessons import Reviewed


class Dossiers:
    """Keeps the first, within limits. A dossier holds nothing that gold taught."""

    def __init__(self, most_kept: int = 0, most_cells: int = 0) -> None:
        self._most_kept, self._cells_left = most_kept, most_cells
        # By the identity of the content, which its dossiers keep alive.
        self._kept: dict[int, dict[tuple[Rung, ...], Dossier]] = {}
        self._reviewed: dict[Dossier, Reviewed] = {}

    def open(self, task: Task, ladder: Sequence[Rung], example: Example) -> Dossier:
        names, key = {rung.name for rung in ladder}, tuple(ladder)
        answers = {name: each for name, each in example.extractions.items() if name in names}
        if id(example.content) not in self._kept:
            if len(self._kept) >= self._most_kept or self._cells_left <= 0:
                return Dossier(task, ladder, example.content, answers)
            self._cells_left -= sum(len(task.cells(each.data)) for each in answers.values())
        kept = self._kept.setdefault(id(example.content), {})
        old = kept.get(key)
        if old is None or old.extractions != answers:
            kept[key] = Dossier(
                task, ladder, example.content, answers, next(iter(kept.values()), None)
            )
            if old:
                self._reviewed.pop(old, None)
        return kept[key]

    def reviewed(self, name: str, dossier: Dossier, gold: Data) -> Reviewed:
        found = self._reviewed.get(dossier)
        if found is None or (found.id, found.gold.data) != (name, gold):
            found = Reviewed(name, dossier, gold)
        if id(dossier.page.content) in self._kept:
            self._reviewed[dossier] = found
        return found


AFRESH = Dossiers()
