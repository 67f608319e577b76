"""A tagger at work: it answers with or without lessons, and learns new ones."""

from collections import OrderedDict
from collections.abc import Sequence
from itertools import accumulate

import msgspec
from msgspec import Struct

from doctriage_shared.content import Content
from doctriage_shared.spans.span import Span
from doctriage_trainer.spans.heads import Heads
from doctriage_trainer.spans.reading import Encoded, Reading
from doctriage_trainer.spans.refitting import refit
from doctriage_trainer.spans.tagger import Tagger, dump_heads, load_heads

MOST_TAUGHT = 500_000
"""A refit learns from the newest gold, up to this many characters."""

# Room for all that a refit reads, so that its folds encode nothing twice.
_MOST_KEPT = 2 * MOST_TAUGHT


class Lessons(Struct, frozen=True):
    """Refitted heads as safetensors, and the digest of those that they started from."""

    start: str
    heads: bytes


class Server:
    """Keeps the vectors of the texts that it last read. For one thread at a time."""

    def __init__(self, tagger: Tagger) -> None:
        self._tagger = tagger
        self._encoded: OrderedDict[tuple[str, tuple[str, ...] | None], Encoded] = OrderedDict()
        self._kept = 0
        self._taught: tuple[bytes | None, Heads] = None, tagger.heads

    def read(self, content: Content, lessons: bytes | None) -> Reading:
        if lessons != self._taught[0]:
            self._taught = lessons, self._heads(lessons)
        return Reading(self._encode([content])[0], self._taught[1], self._tagger.card)

    def learn(self, solved: Sequence[tuple[Content, Sequence[Span]]]) -> bytes:
        """Lessons as JSON, from gold that is given oldest first."""
        newest = solved[::-1]
        before = accumulate((len(content.text) for content, _ in newest), initial=0)
        taught = [each for each, size in zip(newest, before, strict=False) if size < MOST_TAUGHT]
        contents, markups = zip(*taught, strict=True)
        heads = refit(self._tagger, list(zip(self._encode(contents), markups, strict=True)))
        return msgspec.json.encode(Lessons(self._tagger.card.weights, dump_heads(heads)))

    def _heads(self, given: bytes | None) -> Heads:
        card, encoder, heads, _ = self._tagger
        lessons = msgspec.json.decode(given, type=Lessons) if given else None
        if lessons is None or lessons.start != card.weights:
            return heads
        return load_heads(lessons.heads, encoder.width, card)

    def _encode(self, contents: Sequence[Content]) -> list[Encoded]:
        keys = [(content.text, content.candidate_targets) for content in contents]
        new = {key: at for key, at in zip(keys, contents, strict=True) if key not in self._encoded}
        self._encoded.update(zip(new, self._tagger.encode(list(new.values())), strict=True))
        self._kept += sum(len(text) for text, _ in new)
        found = [self._encoded[key] for key in keys]
        for key in keys:
            self._encoded.move_to_end(key)
        while self._kept > _MOST_KEPT:
            self._kept -= len(self._encoded.popitem(last=False)[0][0])
        return found
