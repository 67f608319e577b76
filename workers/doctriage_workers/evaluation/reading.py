"""A corpus's documents, read and labelled."""

from collections.abc import Iterable, Iterator, Mapping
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
    """In the order given, with only a few files in memory at once."""
    ids = list(sources)
    with meter("Reading", len(ids)) as advance:
        for start in range(0, len(ids), FILES_AT_ONCE):
            batch = ids[start : start + FILES_AT_ONCE]
            contents = _read(((id, sources[id]) for id in batch), pool)
            for id in batch:
                yield id, contents[id]
                advance()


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
