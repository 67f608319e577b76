"""A trained tagger, and its folder."""

import hashlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec
import safetensors.torch
import torch
from transformers import AutoModel

from doctriage_shared.chunks import chunks
from doctriage_shared.content import Content
from doctriage_shared.errors import UsageError
from doctriage_shared.meter import Meter, no_meter
from doctriage_shared.spans.anchoring import Anchors
from doctriage_shared.spans.span import Fragment
from doctriage_trainer.spans.card import CARD, Card, Marked, read_card
from doctriage_trainer.spans.encoder import Encoder, best_device, has_bfloat16, load_pretrained
from doctriage_trainer.spans.heads import Heads
from doctriage_trainer.spans.names import NameFinder
from doctriage_trainer.spans.reading import Encoded, Reading
from doctriage_trainer.spans.stages import Case
from doctriage_trainer.spans.words import Words, sentence_cuts

_HEADS = "heads.safetensors"
_TEXTS_AT_ONCE = 128


class Tagger(NamedTuple):
    card: Card
    encoder: Encoder
    heads: Heads
    names: NameFinder | None

    def encode(self, contents: Sequence[Content]) -> list[Encoded]:
        words = [self._words(content.text) for content in contents]
        return list(map(Encoded, words, self.encoder.read(words), map(self._candidates, contents)))

    def cases(self, marked: Sequence[Marked], meter: Meter = no_meter) -> Iterator[Case]:
        with meter("Tagging", len(marked)) as advance:
            for batch in chunks(marked, _TEXTS_AT_ONCE):
                encoded = self.encode([each.content for each in batch])
                for each, text in zip(batch, encoded, strict=True):
                    yield Case(Reading(text, self.heads, self.card), each.markups)
                    advance()

    def _words(self, text: str) -> Words:
        """The linker fails on a text far longer than it has learned from, so that is parted."""
        words = self.encoder.words(text)
        if len(text) > self.card.long_length:
            words.part_at(sentence_cuts(text, self.card.usual_length))
        return words

    def _candidates(self, content: Content) -> list[Fragment] | None:
        if content.candidate_targets is not None:
            anchors = Anchors(content.text)
            return [place for name in content.candidate_targets for place in anchors.find(name)]
        return self.names.find(content.text) if self.names else None


def save_tagger(tagger: Tagger, folder: Path) -> None:
    """The card goes last, so a folder that has one is whole."""
    weights = dump_heads(tagger.heads)
    card = msgspec.structs.replace(tagger.card, weights=_digest(weights))
    try:
        tagger.encoder.save(folder)
        (folder / _HEADS).write_bytes(weights)
        (folder / CARD).write_bytes(msgspec.json.encode(card, order="deterministic"))
    except (OSError, safetensors.SafetensorError) as error:
        raise UsageError(f"cannot write the model to {folder}: {error}") from None


def load_tagger(folder: Path) -> Tagger:
    card = read_card(folder)
    weights = (folder / _HEADS).read_bytes() if (folder / _HEADS).is_file() else b""
    if _digest(weights) != card.weights:
        raise UsageError(f"{folder / _HEADS} is missing or damaged: copy or train {folder} again")
    dtype = torch.bfloat16 if has_bfloat16(best_device()) else torch.float32
    encoder = Encoder(*load_pretrained(AutoModel, str(folder), dtype))
    heads = load_heads(weights, encoder.width, card)
    return Tagger(card, encoder, heads, NameFinder(card.ner) if card.ner else None)


def dump_heads(heads: Heads) -> bytes:
    return safetensors.torch.save(heads.state_dict())


def load_heads(weights: bytes, width: int, card: Card) -> Heads:
    heads = Heads(width, card)
    heads.load_state_dict(safetensors.torch.load(weights))
    return heads


def _digest(weights: bytes) -> str:
    return hashlib.blake2b(weights, digest_size=8).hexdigest()
