"""One extractor over many documents: concurrent if hosted, and never paying twice."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress

from msgspec.structs import replace

from doctriage_shared.content import Content
from doctriage_shared.errors import Blocked, CallFailed, Outage
from doctriage_shared.logs import log
from doctriage_shared.meter import Meter
from doctriage_shared.records import Extraction, Reason
from doctriage_shared.settings import Settings
from doctriage_shared.tasks.task import Task
from doctriage_workers.evaluation.cache import AnswerCache
from doctriage_workers.evaluation.reading import Document
from doctriage_workers.evaluation.spending import Budget
from doctriage_workers.extractors.extraction import run_extractor
from doctriage_workers.extractors.extractor import Call, Extractor, Job
from doctriage_workers.readers.pool import ReaderPool

FREE_OUTAGES = 3
SHORTEST_PAUSE, LONGEST_PAUSE = 0.25, 60.0
LONGEST_OUTAGE = 900.0
"""Seconds that one document waits in all, before the run is given up."""


class Asker:
    def __init__(
        self,
        settings: Settings,
        pool: ReaderPool,
        documents: Sequence[Document],
        meter: Meter,
        max_spend: float | None = None,
    ) -> None:
        self._settings = settings
        self._pool = pool
        self._documents = documents
        self._meter = meter
        self._cache = AnswerCache(settings.home_path / "answers")
        self._budget = Budget(settings, max_spend)
        # A long document makes several calls at once.
        self._slots = threading.Semaphore(settings.concurrency)
        self._stopped = threading.Event()
        self._why_stopped = "the evaluation was stopped"

    def ask_all(self, extractor: Extractor, task: Task) -> list[Extraction]:
        """An extraction for each document. The first Blocked ends all calling."""
        threads = ThreadPoolExecutor(self._settings.concurrency if extractor.rung.hosted else 1)
        try:
            futures = [threads.submit(self._ask, extractor, task, d) for d in self._documents]
            with self._meter("Extracting", len(futures)) as advance:
                for future in as_completed(futures):
                    future.result()
                    advance()
        except BaseException:
            self._stopped.set()
            raise
        finally:
            # Calls in flight are paid for, so they are left to finish and reach the cache.
            threads.shutdown(cancel_futures=True)
        return [future.result() for future in futures]

    def _ask(self, extractor: Extractor, task: Task, document: Document) -> Extraction:
        calls: dict[str, Call] = {}
        name = extractor.rung.name

        def pay(key: str, call: Callable[[], Call]) -> Call:
            with self._slots:
                if self._stopped.is_set():
                    raise Blocked(self._why_stopped)
                calls[key] = self._cache.pay(key, lambda: self._budget.spend(name, call))
            return calls[key]

        def images(pages: Sequence[int]) -> list[bytes]:
            turns = [page.turn for page in document.content.pages]
            return self._pool.render(document.source.read(), document.source.format, pages, turns)

        job = Job(task, document.content, (document.source.name,), images=images, pay=pay)
        try:
            extraction = self._persist(extractor, job)
        except Blocked as blocked:
            self._why_stopped = str(blocked)
            self._stopped.set()
            raise
        tokens_in = sum(call.tokens_in for call in calls.values())
        tokens_out = sum(call.tokens_out for call in calls.values())
        cost = sum(self._budget.cost_of(name, call) for call in calls.values())
        return replace(extraction, tokens_in=tokens_in, tokens_out=tokens_out, cost=cost)

    def _persist(self, extractor: Extractor, job: Job) -> Extraction:
        """Outages are waited out. A document that uses up its attempts gets an empty answer."""
        rung, attempts, outages, waited = extractor.rung, 0, 0, 0.0
        while attempts < self._settings.max_attempts:
            try:
                return run_extractor(extractor, job)
            except CallFailed as failure:
                attempts, cause = attempts + 1, str(failure)
            except Outage as outage:
                outages += outage.retry_after is None
                if outages > FREE_OUTAGES and _is_up(extractor, job.task):
                    attempts, cause = attempts + 1, str(outage)
                else:
                    waited += self._wait(outage, waited)
        problem = Reason("failed", f"{rung.name} gave no answer: {cause}")
        return Extraction(rung.name, job.task.empty(), (problem,), rung.version)

    def _wait(self, outage: Outage, waited: float) -> float:
        pause = max(outage.retry_after or min(waited, LONGEST_PAUSE), SHORTEST_PAUSE)
        if waited + pause > LONGEST_OUTAGE:
            raise Blocked(f"{outage}. Run the same command later: the answers so far are kept")
        log.info("waiting for the provider", cause=str(outage), seconds=pause)
        self._stopped.wait(pause)
        return pause


def _is_up(extractor: Extractor, task: Task) -> bool:
    """If the provider answers a trivial document, the fault lies with the real one."""
    with suppress(Outage, CallFailed):
        extractor.extract(Job(task, Content("Blank page")))
        return True
    return False
