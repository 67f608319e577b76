"""A corpus's documents, read and labelled."""

from collections.abc import Iterable
from typing import NamedTuple

from doctriage_router.features import label
from doctriage_shared.content import Content
from doctriage_shared.corpus import Corpus
from doctriage_shared.errors import Unreadable
from doctriage_shared.records import Features
from doctriage_shared.sources import Source
from doctriage_trainer.study.meter import Meter
from doctriage_workers.readers.pool import ReaderPool

FILES_AT_ONCE = 16


class Document(NamedTuple):
    id: str
    source: Source
    content: Content
    features: Features


def read_corpus(
    corpus: Corpus, pool: ReaderPool, meter: Meter
) -> tuple[list[Document], dict[str, str]]:
    """The documents that have gold, and by id why each of the others could not be read."""
    sources = [(id, corpus.documents[id]) for id in corpus.gold]
    documents, unreadable = [], {}
    with meter("Reading", len(sources)) as advance:
        for start in range(0, len(sources), FILES_AT_ONCE):
            for id, content in _read(sources[start : start + FILES_AT_ONCE], pool).items():
                if isinstance(content, Unreadable):
                    unreadable[id] = str(content)
                else:
                    documents.append(Document(id, corpus.documents[id], content, label(content)))
                advance()
    return documents, unreadable


def _read(
    sources: Iterable[tuple[str, Source]], pool: ReaderPool
) -> dict[str, Content | Unreadable]:
    files: dict[str, tuple[bytes, str]] = {}
    unopened: dict[str, Content | Unreadable] = {}
    for id, source in sources:
        try:
            files[id] = source.read(), source.format
        except Unreadable as error:
            unopened[id] = error
    return unopened | dict(zip(files, pool.read_all(list(files.values())), strict=True))
