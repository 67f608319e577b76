"""Sources read straight to content, for work that does not go through the queue."""

from collections.abc import Iterable, Iterator

from doctriage_shared.chunks import chunks
from doctriage_shared.content import Content
from doctriage_shared.errors import Unreadable
from doctriage_shared.sources import Source
from doctriage_workers.readers.pool import ReaderPool

_AT_ONCE = 16


def read_sources(
    readers: ReaderPool, sources: Iterable[Source]
) -> Iterator[tuple[Source, Content | Unreadable]]:
    for batch in chunks(sources, _AT_ONCE):
        files = [_bytes_of(source) for source in batch]
        read = iter(readers.read_all([file for file in files if isinstance(file, tuple)]))
        for source, file in zip(batch, files, strict=True):
            yield source, next(read) if isinstance(file, tuple) else file


def _bytes_of(source: Source) -> tuple[bytes, str] | Unreadable:
    try:
        return source.read(), source.format
    except Unreadable as error:
        return error
