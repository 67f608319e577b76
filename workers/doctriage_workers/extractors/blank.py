"""No extractor at all: reviewers begin from an empty draft."""

from doctriage_shared.records import Reason, Rung
from doctriage_workers.extractors.extractor import Extractor, Job, Reply

_NO_DRAFT = Reason("no_draft", "there is no draft, as the task has no extractor")


class BlankExtractor(Extractor):
    rung = Rung("none")

    def extract(self, job: Job) -> Reply:
        return Reply(job.task.empty(), (_NO_DRAFT,))
