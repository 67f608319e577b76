"""A trained tagger's folder as an extractor. Torch is imported only where it has to answer."""

from collections.abc import Sequence
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING

from doctriage_shared.content import Content
from doctriage_shared.errors import UsageError
from doctriage_shared.records import Confidence, Reason, Rung
from doctriage_shared.spans.span import data_of, in_order, spans_of
from doctriage_shared.tasks.task import Task
from doctriage_trainer.spans.card import check_task, read_card, require_extra
from doctriage_workers.extractors.extractor import Extractor, Job, Reply, Solved

if TYPE_CHECKING:
    from doctriage_trainer.spans.serving import Server

TRAINED_ON = Reason("trained_on", "the tagger was trained on this text, so it cannot vouch for it")


class TaggerExtractor(Extractor):
    quick = False

    def __init__(self, folder: str) -> None:
        self._folder = Path(folder).expanduser().resolve()
        self._card = read_card(self._folder)
        self.rung = Rung(f"tagger:{self._folder}", self._card.weights, learns=True)
        self._lock = Lock()
        self._server: Server | None = None

    def check(self, task: Task) -> None:
        check_task(self._card, self._folder, task)
        require_extra()

    def has_seen(self, content: Content) -> bool:
        return self._card.has_seen(content)

    def extract(self, job: Job) -> Reply:
        with self._lock:
            reading = self._loaded().read(job.content, job.lessons)
            chances = reading.spans(self._card.cutoffs)
        spans = in_order(chances)
        if self.has_seen(job.content):
            return Reply(data_of(spans), (TRAINED_ON,))
        stated = tuple(round(chances[span], 4) for span in spans)
        return Reply(data_of(spans), (), Confidence(stated, round(reading.missed(spans), 4)))

    def learn(self, task: Task, solved: Sequence[Solved]) -> bytes | None:
        # The encoder knows its own training texts by heart, so they would teach overconfidence.
        new = [(content, spans_of(gold)) for content, gold in solved if not self.has_seen(content)]
        with self._lock:
            return self._loaded().learn(new) if new else None

    def _loaded(self) -> "Server":
        if self._server is None:
            require_extra()
            from doctriage_trainer.spans.serving import Server
            from doctriage_trainer.spans.tagger import load_tagger

            tagger = load_tagger(self._folder)
            if tagger.card != self._card:
                raise UsageError(f"{self._folder} has been replaced: start the workers again")
            self._server = Server(tagger)
        return self._server
