"""The periodic jobs of a worker that runs for long."""

from collections.abc import Sequence
from pathlib import Path

from doctriage.service.search import INDEXING
from doctriage.service.setup import TaskLike, set_up
from doctriage.service.webhooks import DELIVERY
from doctriage_workers.clock import Periodic
from doctriage_workers.erasure import erase_expired, finish_scrubbing
from doctriage_workers.runtime import Runtime
from doctriage_workers.watching import Watcher

RETENTION_SECONDS = 3600
SCRUB_SECONDS = 60


def periodic_jobs(runtime: Runtime, watched: Sequence[Path], task: TaskLike) -> list[Periodic]:
    jobs = [Watcher(folder, set_up(runtime, task, {}).id).job for folder in watched]
    jobs += [DELIVERY, INDEXING, Periodic("scrub", SCRUB_SECONDS, finish_scrubbing)]
    if runtime.settings.retention_days is not None:
        jobs.append(Periodic("retention", RETENTION_SECONDS, erase_expired))
    return jobs
