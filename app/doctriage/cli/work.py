"""Commands that put documents through the actors."""

import signal
import threading
from typing import Annotated

from typer import Argument, Exit, Option

from doctriage.cli import options as o
from doctriage.cli.output import print_json, show, tell
from doctriage.cli.reports import report_status, report_summary


def run(
    paths: o.Paths,
    task: o.NewTask = None,
    extractors: o.Extractors = None,
    policy: o.PolicyName = None,
    max_error: o.MaxError = None,
    confidence: o.Confidence = None,
    audit: o.Audit = None,
    max_spend: o.MaxSpend = None,
    urgent: o.Urgent = False,
    as_json: o.AsJson = False,
) -> None:
    """Work until each document is accepted, in review or failed."""
    given = o.task_options(extractors, policy, max_error, confidence, audit, max_spend)
    with o.open_triage() as triage:
        summary = triage.run(paths, task, urgent=urgent, **given)
        report_summary(summary, triage.status(summary.task), as_json)


def enqueue(
    paths: o.Paths,
    task: o.NewTask = None,
    extractors: o.Extractors = None,
    urgent: o.Urgent = False,
    policy: o.PolicyName = None,
    max_error: o.MaxError = None,
    confidence: o.Confidence = None,
    audit: o.Audit = None,
    max_spend: o.MaxSpend = None,
    as_json: o.AsJson = False,
) -> None:
    """Store documents for a worker to take up."""
    given = o.task_options(extractors, policy, max_error, confidence, audit, max_spend)
    with o.open_triage() as triage:
        queued = triage.enqueue(paths, task, urgent=urgent, **given)
    refused = [each for each in queued if each.problem]
    for each in refused:
        tell(f"{each.name}: {each.problem}")
    if as_json:
        for each in queued:
            print_json(each)
    else:
        new = sum(each.new and not each.problem for each in queued)
        show(f"{new} queued, {len(queued) - new - len(refused)} already stored")
    raise Exit(1 if refused else 0)


def configure(
    task: o.NewTask = None,
    extractors: o.Extractors = None,
    policy: o.PolicyName = None,
    max_error: o.MaxError = None,
    confidence: o.Confidence = None,
    audit: o.Audit = None,
    max_spend: o.MaxSpend = None,
) -> None:
    """Store a task, or change its ladder, policy or spending cap."""
    given = o.task_options(extractors, policy, max_error, confidence, audit, max_spend)
    with o.open_triage() as triage:
        report_status(triage.status(triage.configure(task, **given)), as_json=False)


def worker(
    queues: Annotated[
        list[str] | None,
        Option("--queue", "-q", help="label, route, extract or train; all if none is named."),
    ] = None,
    watch: o.Watch = None,
    task: o.NewTask = None,
) -> None:
    """Work on the queues until stopped."""
    from doctriage_shared.store.steps import QUEUES

    stop = threading.Event()
    for ending in (signal.SIGINT, signal.SIGTERM):
        signal.signal(ending, lambda *_: stop.set())
    with o.open_triage() as triage, triage.working(queues or QUEUES, watch=watch or (), task=task):
        tell(f"Working on {', '.join(queues or QUEUES)}. Ctrl-C stops.")
        stop.wait()
        signal.signal(signal.SIGINT, signal.default_int_handler)


def retry(
    ids: Annotated[list[str] | None, Argument(metavar="[ID]...")] = None,
    task: o.StoredTask = None,
    as_json: o.AsJson = False,
) -> None:
    """Try documents again. Without ids: all that failed, got no answer or wait."""
    with o.open_triage() as triage:
        summary = triage.retry(ids, task)
        report_summary(summary, triage.status(summary.task), as_json)


def import_(
    corpus: o.CorpusFolder,
    extractors: o.Extractors = None,
    random_sample: Annotated[
        bool,
        Option(
            "--random-sample",
            help="State that the corpus is a random sample of your documents, so it calibrates.",
        ),
    ] = False,
    policy: o.PolicyName = None,
    max_error: o.MaxError = None,
    max_spend: o.MaxSpend = None,
    as_json: o.AsJson = False,
) -> None:
    """Bring existing gold and reviews in, and refit."""
    given = o.task_options(extractors, policy, max_error, max_spend=max_spend)
    with o.open_triage() as triage:
        summary = triage.import_corpus(corpus, random_sample=random_sample, **given)
        report_summary(summary, triage.status(summary.task), as_json)


def train(task: o.StoredTask = None, as_json: o.AsJson = False) -> None:
    """Refit now, and look again at the documents in review."""
    with o.open_triage() as triage:
        refit = triage.train(task)
        if as_json:
            print_json(refit._asdict())
        else:
            show(f"Refit on {refit.gold} documents with gold: {refit.note}.")
            report_status(triage.status(task), as_json=False)


def replay(
    corpus: o.CorpusFolder,
    extractors: o.Extractors = None,
    policy: o.PolicyName = None,
    max_error: o.MaxError = None,
    confidence: o.Confidence = None,
    audit: o.Audit = None,
    seed: o.Seed = 0,
    as_json: o.AsJson = False,
) -> None:
    """Simulate a run on a corpus, its gold playing the reviewers."""
    given = o.task_options(extractors, policy, max_error, confidence, audit)
    with o.open_triage() as triage:
        status = triage.replay(corpus, seed=seed, **given)
    report_status(status, as_json)
    raise Exit(1 if status.states["failed"] or status.states["pending"] else 0)
