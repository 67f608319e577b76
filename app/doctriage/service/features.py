"""The features of files, found without storing anything."""

from collections.abc import Iterable, Iterator

from msgspec import Struct, field

from doctriage_shared.errors import Unreadable
from doctriage_shared.sources import Source
from doctriage_workers.readers.pool import ReaderPool
from doctriage_workers.reading import read_sources


class Labelled(Struct, frozen=True, omit_defaults=True):
    """Whether the page has each feature, how much, and the lines that show it; or an `error`."""

    name: str
    features: dict[str, bool] = field(default_factory=dict)
    grades: dict[str, float] = field(default_factory=dict)
    lines: dict[str, list[str]] = field(default_factory=dict)
    error: str | None = None


def features_of(readers: ReaderPool, sources: Iterable[Source]) -> Iterator[Labelled]:
    from doctriage_router.features import label

    for source, content in read_sources(readers, sources):
        if isinstance(content, Unreadable):
            yield Labelled(source.name, error=str(content))
            continue
        found = label(content).items()
        yield Labelled(
            source.name,
            {name: feature.present for name, feature in found},
            {name: round(feature.grade, 3) for name, feature in found},
            {n: [content.lines[i].text.strip() for i in f.lines] for n, f in found if f.present},
        )
