"""One extractor's answer to one document, typed by the task."""

import msgspec

from doctriage_shared.records import Extraction, Reason
from doctriage_workers.extractors.extractor import Extractor, Job, Reply

UNSTORABLE = Reason("unparsed", "the answer has broken characters or nests too deeply")


def run_extractor(extractor: Extractor, job: Job) -> Extraction:
    """May raise Outage, Blocked or CallFailed. Tokens and cost are counted by `job.pay`."""
    reply = _storable(extractor.extract(job))
    answer = job.task.typed(reply.data, job.content)
    problems = tuple(dict.fromkeys((*reply.problems, *answer.problems)))
    confidence = None if answer.problems else reply.confidence
    rung = extractor.rung
    return Extraction(rung.name, answer.data, problems, rung.version, confidence=confidence)


def _storable(reply: Reply) -> Reply:
    """JSON can spell half of a character, as in "\\ud83d", which no database takes."""
    try:
        msgspec.json.encode(reply.data)
    except (UnicodeEncodeError, RecursionError):
        return Reply({}, (*reply.problems, UNSTORABLE))
    return reply
