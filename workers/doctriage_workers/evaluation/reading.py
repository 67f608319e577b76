"""A corpus's documents, read and labelled."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from doctriage_router.features import label
from doctriage_shared.content import Content
from doctriage_shared.corpus import Corpus
from doctriage_shared.errors import Unreadable
from doctriage_shared.meter import Meter
from doctriage_shared.records import Features
from doctriage_shared.sources import Source
from doctriage_workers import reading
from doctriage_workers.readers.pool import ReaderPool


class Document(NamedTuple):
    id: str
    source: Source
    content: Content
    features: Features


def read_corpus(
    corpus: Corpus, pool: ReaderPool, meter: Meter
) -> tuple[list[Document], dict[str, str]]:
    """The documents that have gold, and by id why each of the others could not be read."""
    sources = {id: corpus.documents[id] for id in corpus.gold}
    documents, unreadable = [], {}
    for id, content in read_sources(sources, pool, meter):
        if isinstance(content, Unreadable):
            unreadable[id] = str(content)
        else:
            documents.append(Document(id, sources[id], content, label(content)))
    return documents, unreadable


def read_sources(
    sources: Mapping[str, Source], pool: ReaderPool, meter: Meter
) -> Iterator[tuple[str, Content | Unreadable]]:
    """By id and in the order given, showing progress."""
    with meter("Reading", len(sources)) as advance:
        read = reading.read_sources(pool, sources.values())
        for id, (_, content) in zip(sources, read, strict=True):
            yield id, content
            advance()
