"""A corpus streamed through the real actors, with its gold playing the reviewers."""

import hashlib
import random
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from sqlalchemy import update

from doctriage_shared.corpus import Corpus
from doctriage_shared.errors import BadAnswer
from doctriage_shared.records import Data
from doctriage_shared.store import intake
from doctriage_shared.store.store import TaskRow
from doctriage_shared.store.tables import assignments
from doctriage_workers.review import claims, verdicts
from doctriage_workers.runtime import Runtime
from doctriage_workers.steps.training import train_now
from doctriage_workers.waiting import wait_for, with_steps

SMALLEST_BATCH = 10
BATCH_GROWTH = 0.05


class Replay:
    """Needs workers, and a task that is marked as simulated. Run again, it carries on."""

    def __init__(self, runtime: Runtime, row: TaskRow, corpus: Corpus, seed: int) -> None:
        self._runtime, self._row, self._corpus, self._seed = runtime, row, corpus, seed
        self._gold = {
            corpus.documents[key].name: labelled.data for key, labelled in corpus.gold.items()
        }
        self.order = sorted(corpus.gold)
        random.Random(seed).shuffle(self.order)

    def run(self, advance: Callable[[int], object]) -> list[intake.Entered]:
        with self._runtime.store.change(self._row.id) as tx:
            # Claims left by a replay that was killed have no one to finish them.
            tx.execute(update(assignments).filter_by(task_id=self._row.id).values(expires_at=0.0))
        entered = []
        for batch in _batches(self.order):
            entered += self.arrive(batch)
            self.review_all()
            self.refit()
            advance(len(batch))
        return entered

    def arrive(self, ids: Sequence[str]) -> list[intake.Entered]:
        sources = (self._corpus.documents[key] for key in ids)
        entered = list(intake.enter(self._runtime.store, self._row, sources, draw=self._draw))
        self._settle()
        return entered

    def review_all(self) -> None:
        """One more reviewer than the task asks for, so that there is an adjudicator."""
        for number in range(self._corpus.task.spec.review.reviewers + 1):
            while claim := claims.claim(self._runtime, self._row.id, f"simulated-{number + 1}"):
                try:
                    verdicts.submit(self._runtime, claim.claim, self._gold_of(claim.names))
                except BadAnswer:
                    store = self._runtime.store
                    verdicts.reject(self._runtime, claims.find_claim(store, claim.claim))
        self._settle()

    def refit(self) -> None:
        row = self._runtime.store.row(self._row.id)
        if row.taught > row.trained:
            train_now(self._runtime, row.id)

    def is_easy(self, names: Sequence[str], data: Data | None) -> bool:
        task = self._corpus.task
        return task.score(data or {}, task.typed(self._gold_of(names)).data).level == "easy"

    def _gold_of(self, names: Sequence[str]) -> Any:
        return next((self._gold[name] for name in names if name in self._gold), None)

    def _settle(self) -> None:
        wait_for(self._runtime, with_steps(self._runtime, self._row.id))

    def _draw(self, uid: str) -> float:
        return int(hashlib.sha256(f"{self._seed} {uid}".encode()).hexdigest()[:13], 16) / 16**13


def _batches(ids: list[str]) -> Iterator[list[str]]:
    done = 0
    while done < len(ids):
        size = max(SMALLEST_BATCH, int(BATCH_GROWTH * done))
        yield ids[done : done + size]
        done += size
