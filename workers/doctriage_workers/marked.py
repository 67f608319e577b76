"""A corpus as marked texts, which a tagger is trained on or measured against."""

from collections.abc import Iterator
from contextlib import closing
from typing import Literal, TypeAlias

from doctriage_shared.corpus import Corpus
from doctriage_shared.errors import Unreadable, UsageError
from doctriage_shared.meter import Meter
from doctriage_shared.settings import Settings
from doctriage_shared.spans.span import spans_of
from doctriage_trainer.spans.card import Marked
from doctriage_workers.crowd import Remarks, merge_documents, read_reviewed
from doctriage_workers.evaluation.reading import read_sources
from doctriage_workers.readers.pool import ReaderPool

Marks: TypeAlias = Literal["gold", "merged", "unmerged"]


def read_marked(
    corpus: Corpus, marks: Marks, settings: Settings, meter: Meter
) -> tuple[list[Marked], Remarks]:
    """Under `gold`, a document that has only reviews takes their merge."""
    gold = corpus.gold if marks == "gold" else {}
    if not (gold or corpus.reviews):
        wanted = "gold.jsonl or reviews.jsonl" if marks == "gold" else "reviews.jsonl"
        raise UsageError(f"{corpus.folder} has no marked texts: add {wanted}")
    remarks = Remarks({}, [])
    with closing(ReaderPool(settings.read_seconds)) as pool:
        marked = list(_from_gold(corpus, pool, meter, remarks)) if gold else []
        if corpus.reviews.keys() - gold.keys():
            reviewed = _from_reviews(corpus, marks, pool, meter, remarks)
            marked += [each for id, each in reviewed if id not in gold]
    return marked, remarks


def _from_gold(
    corpus: Corpus, pool: ReaderPool, meter: Meter, remarks: Remarks
) -> Iterator[Marked]:
    for id, content in read_sources({id: corpus.documents[id] for id in corpus.gold}, pool, meter):
        if isinstance(content, Unreadable):
            remarks.failed[id] = str(content)
        elif (gold := corpus.task.typed(corpus.gold[id].data, content)).problems:
            remarks.failed[id] = gold.problems[0].text
        else:
            yield Marked(content, [spans_of(gold.data)], corpus.gold[id].group)


def _from_reviews(
    corpus: Corpus, marks: Marks, pool: ReaderPool, meter: Meter, remarks: Remarks
) -> Iterator[tuple[str, Marked]]:
    documents = list(read_reviewed(corpus, pool, meter, remarks))
    if marks == "unmerged":
        answers = [[opinion.data for opinion in document.opinions] for document in documents]
    else:
        answers = [[merged.data] for merged in merge_documents(corpus, documents, meter)]
    for (id, _, content, _), given in zip(documents, answers, strict=True):
        yield id, Marked(content, list(map(spans_of, given)), corpus.reviews[id][0].group)
