"""A corpus's reviews merged, and their agreement measured. Its gold is never opened."""

from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from doctriage_shared.agreement.report import Agreement, Reviewed, measure_agreement
from doctriage_shared.content import Content
from doctriage_shared.corpus import Corpus
from doctriage_shared.errors import Unreadable, UsageError
from doctriage_shared.merging.opinions import Merged, Opinion, latest
from doctriage_shared.meter import Meter, no_meter
from doctriage_shared.records import Data
from doctriage_shared.settings import Settings
from doctriage_shared.sources import Source
from doctriage_workers.evaluation.asking import Asker
from doctriage_workers.evaluation.reading import Document, read_sources
from doctriage_workers.extractors.extractor import Extractor
from doctriage_workers.extractors.registry import make_extractor
from doctriage_workers.readers.pool import ReaderPool


class Remarks(NamedTuple):
    """By id, why a document was left out; and sentences on faults in reviews and answers."""

    failed: dict[str, str]
    warnings: list[str]


class ReviewedDocument(NamedTuple):
    id: str
    source: Source
    content: Content
    opinions: list[Opinion]


def reconcile(
    folder: Path, settings: Settings, meter: Meter = no_meter
) -> tuple[dict[str, Merged], Remarks]:
    """The merge of each reviewed document, by id."""
    corpus, remarks = _open(folder), Remarks({}, [])
    with closing(ReaderPool(settings.read_seconds)) as pool:
        documents = list(read_reviewed(corpus, pool, meter, remarks))
    merges = merge_documents(corpus, documents, meter)
    return {
        document.id: merged for document, merged in zip(documents, merges, strict=True)
    }, remarks


def agreement(
    folder: Path, settings: Settings, extractor_name: str | None = None, meter: Meter = no_meter
) -> tuple[Agreement, Remarks]:
    """The figures of the documents that have two or more reviewers."""
    corpus, remarks = _open(folder), Remarks({}, [])
    extractor = make_extractor(extractor_name, settings) if extractor_name else None
    if extractor:
        extractor.check(corpus.task)
    with closing(ReaderPool(settings.read_seconds)) as pool:
        documents = [
            each for each in read_reviewed(corpus, pool, meter, remarks) if len(each.opinions) > 1
        ]
        if not documents:
            raise UsageError(f"{folder} has no readable document with reviews by two reviewers")
        asked = [Document(id, source, content, {}) for id, source, content, _ in documents]
        asker = Asker(settings, pool, asked, meter)
        answers = _ask(asker, extractor, corpus, remarks) if extractor else [None] * len(asked)
    merges = merge_documents(corpus, documents, meter)

    def reviewed() -> Iterator[Reviewed]:
        with meter("Comparing", len(documents)) as advance:
            for document, merged, answer in zip(documents, merges, answers, strict=True):
                yield Reviewed(document.content, document.opinions, merged, answer)
                advance()

    return measure_agreement(corpus.task, reviewed()), remarks


def _open(folder: Path) -> Corpus:
    corpus = Corpus(folder)
    if not corpus.reviews:
        raise UsageError(
            f'{folder} has no reviews: put {{"id", "reviewer", "data"}} lines in reviews.jsonl'
        )
    return corpus


def read_reviewed(
    corpus: Corpus, pool: ReaderPool, meter: Meter, remarks: Remarks
) -> Iterator[ReviewedDocument]:
    for id, reviews in corpus.reviews.items():
        if not all(review.reviewer for review in reviews):
            path = corpus.folder / "reviews.jsonl"
            raise UsageError(f'{path}: a review of {id} needs a "reviewer"')
    known = corpus.documents_for(corpus.reviews.keys())
    for id, content in read_sources({id: known[id] for id in corpus.reviews}, pool, meter):
        if isinstance(content, Unreadable):
            remarks.failed[id] = str(content)
        elif opinions := latest(list(_opinions(corpus, id, content, remarks.warnings))):
            yield ReviewedDocument(id, known[id], content, opinions)
        else:
            remarks.failed[id] = "none of its reviews can be used"


def _opinions(corpus: Corpus, id: str, content: Content, warnings: list[str]) -> Iterator[Opinion]:
    """A faulty review counts for what is left of it, but never as a review that found nothing."""
    for review in corpus.reviews[id]:
        answer = corpus.task.typed(review.data, content)
        warnings += (f"{id}, by {review.reviewer}: {problem.text}" for problem in answer.problems)
        if not answer.problems or answer.data != corpus.task.empty():
            yield Opinion(str(review.reviewer), answer.data)


def merge_documents(
    corpus: Corpus, documents: list[ReviewedDocument], meter: Meter
) -> list[Merged]:
    merges = []
    with meter("Merging", len(documents)) as advance:
        skills = corpus.task.learn_reviewers([(each.content, each.opinions) for each in documents])
        for document in documents:
            merges.append(corpus.task.merge(document.opinions, document.content, skills))
            advance()
    return merges


def _ask(asker: Asker, extractor: Extractor, corpus: Corpus, remarks: Remarks) -> list[Data | None]:
    extractions = asker.ask_all(extractor, corpus.task)
    if faults := [extraction.problems[0].text for extraction in extractions if extraction.problems]:
        remarks.warnings.append(
            f"{len(faults)} of the extractor's {len(extractions)} answers are missing or faulty, "
            f"and count as they stand. The first: {faults[0]}"
        )
    return [extraction.data for extraction in extractions]
