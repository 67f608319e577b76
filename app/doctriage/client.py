"""The Python client. The command line and the HTTP API are thin over it."""

import getpass
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self, TypeAlias, Unpack

import msgspec

from doctriage.exports import write_export
from doctriage.service.features import Labelled, features_of
from doctriage.service.history import History, history_of
from doctriage.service.results import Result, results
from doctriage.service.setup import Options, TaskLike, check_corpus, refresh, set_up, stored_task
from doctriage.service.status import Status, status_of
from doctriage.service.summary import Queued, Summary, queued, summarise
from doctriage.service.tokens import Tokens
from doctriage.service.webhooks import Webhooks
from doctriage_shared.corpus import Corpus
from doctriage_shared.errors import Conflict, UsageError
from doctriage_shared.logs import configure_logs, log
from doctriage_shared.meter import Meter, no_meter
from doctriage_shared.records import Data, State
from doctriage_shared.settings import Settings
from doctriage_shared.sources import Source, find_sources
from doctriage_shared.store import copying, intake
from doctriage_shared.store.dossiers import find_document
from doctriage_shared.store.sql import AnyRow
from doctriage_shared.store.steps import QUEUES
from doctriage_shared.store.store import TaskRow
from doctriage_workers import erasure, retrying
from doctriage_workers.crew import Crew
from doctriage_workers.review import claims, verdicts
from doctriage_workers.review.view import Claim
from doctriage_workers.runtime import Runtime
from doctriage_workers.steps.training import Refit, train_now
from doctriage_workers.waiting import wait_for, with_steps

Documents: TypeAlias = str | Path | Source | Iterable[str | Path | Source]
"""Paths of files, folders or JSONL batches, or sources that are already in memory."""

# A call that works for a while refits when it chooses to, and not in the background.
_ROUTINE = ("label", "route", "extract")


class Triage:
    """One home or database. Keywords override the `DOCTRIAGE_*` settings. Safe across threads."""

    def __init__(
        self, home: str | Path | None = None, *, progress: Meter = no_meter, **settings: Any
    ) -> None:
        self.settings = Settings.from_environment(home=home and str(home), **settings)
        configure_logs(self.settings.log_level or log.level or "warning")
        self.runtime = Runtime(self.settings)
        self._store = self.runtime.store
        self._progress = progress
        self._crew = Crew(self.runtime)
        self.tokens = Tokens(self._store)
        self.webhooks = Webhooks(self._store)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.runtime.close()

    def configure(self, task: TaskLike, **options: Unpack[Options]) -> str:
        """Store a task, or change its ladder, policy or cap. Returns its name."""
        return set_up(self.runtime, task, options).name

    def enqueue(
        self,
        documents: Documents,
        task: TaskLike = None,
        *,
        urgent: bool = False,
        **options: Unpack[Options],
    ) -> list[Queued]:
        """Store documents for workers to take up. Once this returns, they cannot be lost."""
        sources = _sources(documents)
        row = set_up(self.runtime, task, options, wake=False)
        return [queued(each) for each in self._enter(row, sources, urgent)]

    def run(
        self,
        documents: Documents,
        task: TaskLike = None,
        *,
        urgent: bool = False,
        **options: Unpack[Options],
    ) -> Summary:
        """Enqueue, then work until each document is accepted, in review, failed or blocked."""
        sources = _sources(documents)
        row = set_up(self.runtime, task, options)
        if row.taught > row.trained and not self._crew.is_working:
            self._refit(row)
        entered = self._enter(row, sources, urgent)
        self._work_on([each.document_id for each in entered])
        return summarise(self._store, row.id, entered)

    @contextmanager
    def working(
        self,
        queues: Collection[str] = QUEUES,
        *,
        watch: Iterable[str | Path] = (),
        task: TaskLike = None,
    ) -> Iterator[None]:
        """Run workers in this process, and take files for `task` from the `watch` folders."""
        from doctriage.service.jobs import periodic_jobs

        if unknown := set(queues) - set(QUEUES):
            raise UsageError(f"{min(unknown)} is not a queue: use {', '.join(QUEUES)}")
        refresh(self.runtime)
        jobs = periodic_jobs(self.runtime, [Path(folder) for folder in watch], task)
        with self._crew.working(set(queues), jobs, self.settings.grace_seconds):
            yield

    def status(self, task: TaskLike = None) -> Status:
        """Of one task, or of all."""
        rows = self._store.rows() if task is None else [stored_task(self._store, task)]
        return status_of(self._store, rows)

    def export(
        self, task: TaskLike = None, *, all: bool = False, since: int | None = None
    ) -> Iterator[Result]:
        """Accepted and reviewed documents; with `all`, also drafts and failures."""
        if task is None and not self._store.rows():
            return iter(())
        return results(self._store, stored_task(self._store, task), all, since)

    def export_to(
        self,
        path: str | Path,
        format: str,
        task: TaskLike = None,
        *,
        all: bool = False,
        since: int | None = None,
    ) -> None:
        """Write the export as jsonl, csv, xlsx or html, or as a corpus folder."""
        row = stored_task(self._store, task)
        write_export(self._store, row, results(self._store, row, all, since), format, Path(path))

    def explain(self, id: str, task: TaskLike = None) -> History:
        """A document may be named by its id, the start of its id, or its name."""
        return history_of(self._store, self._document(id, task))

    def retry(
        self, ids: Iterable[str] | None = None, task: TaskLike = None, *, wait: bool = True
    ) -> Summary:
        """Try these documents again; or all that failed, got no answer or are pending."""
        found = [self._document(id, task) for id in ([ids] if isinstance(ids, str) else ids or ())]
        if len({document.task_id for document in found}) > 1:
            raise UsageError("retry the documents of one task at a time")
        row = self._store.row(found[0].task_id) if found else stored_task(self._store, task)
        refresh(self.runtime)
        if found:
            again = retrying.retry_chosen(self._store, row.id, [d.id for d in found])
        else:
            again = retrying.retry_troubled(self._store, row.id)
        if left := [d for d in found if d.id not in again and d.state != "pending"]:
            raise UsageError(
                f"{left[0].name} cannot be tried again: it is accepted, reviewed or in a "
                "reviewer's hands, or its file was never stored"
            )
        keys = [d.id for d in found] or with_steps(self.runtime, row.id)
        self._work_on(keys if wait else ())
        return summarise(self._store, row.id, intake.as_entered(self._store, {*keys, *again}))

    def delete(self, id: str, task: TaskLike = None) -> None:
        """Erase a document with all that came of it. A model that knew it is withdrawn."""
        document = self._document(id, task)
        erasure.erase(self._store, document.task_id, [document.id])

    def claim(
        self, task: TaskLike = None, *, reviewer: str | None = None, id: str | None = None
    ) -> Claim | None:
        """The next assignment, or None. With `id`, that document's."""
        reviewer = _user_name() if reviewer is None else reviewer
        if id is None:
            if task is None and not self._store.rows():
                return None
            return claims.claim(self.runtime, stored_task(self._store, task).id, reviewer)
        document = self._document(id, task)
        if claim := claims.claim(self.runtime, document.task_id, reviewer, document.id):
            return claim
        raise Conflict(
            f"{document.name} has no review open to you: it is not in review, someone else has "
            "it, or you have reviewed it"
        )

    def submit(self, claim: str, data: Data, *, reviewer: str | None = None) -> State:
        """Give the right data. Here and below, a `reviewer` must be the one who has the claim."""
        return verdicts.submit(self.runtime, claim, data, reviewer)

    def renew(self, claim: str, *, reviewer: str | None = None) -> float:
        """Keep a claim for longer. Returns when it will now expire."""
        return claims.renew(self.runtime, claims.find_claim(self._store, claim, reviewer))

    def release(self, claim: str, *, reviewer: str | None = None) -> None:
        """Give the document back, to be handed out next."""
        claims.release(self.runtime, claims.find_claim(self._store, claim, reviewer))

    def skip(self, claim: str, *, reviewer: str | None = None) -> None:
        """Send the document to the back of the queue."""
        verdicts.skip(self.runtime, claims.find_claim(self._store, claim, reviewer))

    def reject(self, claim: str, *, reviewer: str | None = None) -> None:
        """Fail the document as not this kind of document."""
        verdicts.reject(self.runtime, claims.find_claim(self._store, claim, reviewer))

    def reopen(self, id: str, task: TaskLike = None) -> None:
        """Put an accepted, reviewed or rejected document back in review."""
        claims.reopen(self.runtime, self._document(id, task))

    def import_corpus(
        self, folder: str | Path, *, random_sample: bool = False, **options: Unpack[Options]
    ) -> Summary:
        """Bring gold in and refit. It calibrates only if it is a `random_sample` of the stream."""
        from doctriage_workers.review.importing import import_corpus

        corpus = Corpus(Path(folder))
        count = len(corpus.documents)
        row = set_up(self.runtime, check_corpus(self._store, corpus.task), options)
        with self._progress("importing", count) as advance:
            entered, problems = import_corpus(self.runtime, row, corpus, random_sample, advance)
        self._work_on([each.document_id for each in entered])
        self._refit(row)
        summary = summarise(self._store, row.id, entered)
        return msgspec.structs.replace(summary, failures=summary.failures | dict(problems))

    def train(self, task: TaskLike = None) -> Refit:
        """Refit now, then look again at the documents that wait in review."""
        refresh(self.runtime)
        return self._refit(stored_task(self._store, task))

    def replay(self, folder: str | Path, *, seed: int = 0, **options: Unpack[Options]) -> Status:
        """Stream a corpus through the real actors, with its gold playing the reviewers."""
        from doctriage_workers.replay import Replay

        corpus = Corpus(Path(folder))
        if not (corpus.documents and corpus.gold):
            raise UsageError(f"{folder} has no gold to replay")
        row = set_up(self.runtime, corpus.task, options, simulated=True)
        self.check_health()
        with self._crew.working(_ROUTINE), self._progress("replaying", len(corpus.gold)) as advance:
            Replay(self.runtime, row, corpus, seed).run(advance)
        return self.status(row.name)

    def report(
        self,
        task: TaskLike = None,
        *,
        review_cost: float | None = None,
        error_cost: float | None = None,
    ) -> str:
        """The HTML report on the task's gold. It refits for each fold, so it takes a while."""
        from doctriage.service.report import report_on

        row = stored_task(self._store, task)
        return report_on(self.runtime, row, review_cost, error_cost, self._progress)

    def back_up(self, path: str | Path) -> None:
        """Copy the store to a new SQLite file, which opens as a home's `doctriage.db`."""
        with self._progress("copying", None) as advance:
            copying.back_up(self._store, Path(path), advance)

    def move(self, database_url: str) -> None:
        """Copy the embedded store to an empty PostgreSQL database, and close it to new work."""
        with self._progress("copying", None) as advance:
            copying.move(self._store, database_url, advance)

    def check_health(self) -> None:
        """Raises DoctriageError unless the database, and Redis if one is set, can be reached."""
        self._store.rows()
        if self.settings.redis_url:
            from doctriage_workers.redis_broker import ping

            ping(self.settings.redis_url)

    def features(self, documents: Documents) -> Iterator[Labelled]:
        return features_of(self.runtime.readers, _sources(documents))

    def _document(self, id: str, task: TaskLike) -> AnyRow:
        name = None if task is None else stored_task(self._store, task).name
        return find_document(self._store, id, name)

    def _enter(self, row: TaskRow, sources: Iterable[Source], urgent: bool) -> list[intake.Entered]:
        entered = []
        with self._progress("storing", None) as advance:
            for each in intake.enter(self._store, row, sources, urgent=urgent):
                entered.append(each)
                advance(1)
        return entered

    def _work_on(self, document_ids: Collection[int]) -> None:
        if document_ids:
            self.check_health()
            with (
                self._crew.working(_ROUTINE),
                self._progress("working", len(set(document_ids))) as advance,
            ):
                wait_for(self.runtime, document_ids, advance)

    def _refit(self, row: TaskRow) -> Refit:
        """Gold that still lacks extractions gets them first."""
        self._work_on(with_steps(self.runtime, row.id, "reviewed"))
        with self._progress("training", None):
            refit = train_now(self.runtime, row.id)
        self._work_on(with_steps(self.runtime, row.id, "review"))
        return refit


def _user_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        raise UsageError("this user has no name: give one with --reviewer") from None


def _sources(documents: Documents) -> Iterator[Source]:
    given = [documents] if isinstance(documents, str | Path | Source) else list(documents)
    found = [[each] if isinstance(each, Source) else find_sources([Path(each)]) for each in given]
    return (source for sources in found for source in sources)
