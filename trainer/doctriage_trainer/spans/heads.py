"""The light layers over the encoder's word vectors: the tagger's, and the linker's."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, gelu

from doctriage_shared.spans.span import Span
from doctriage_trainer.spans.card import Card
from doctriage_trainer.spans.words import Words

_LINK_WIDTH = 96
_DISTANCES = (1, 2, 3, 4, 5, 7, 10, 14, 20, 32, 64)


class Link(NamedTuple):
    """A fragment's words, and for each word of the passage whether it is in one of its targets."""

    fragment: range
    aimed: Tensor
    weight: float


class Truth(NamedTuple):
    """A passage's markup. `tags` is shaped as `Heads.tags` gives them.

    Of several markups it is the mean, which has the gradient of showing each of them in turn.
    """

    tags: Tensor
    links: list[Link]


class Heads(nn.Module):
    def __init__(self, width: int, card: Card) -> None:
        super().__init__()
        self.tagger = nn.Linear(width, 2 * (len(card.classes) + card.targets))
        self.linker = Linker(width) if card.targets else None
        # Most words are unmarked, and starting there saves the first steps for real learning.
        nn.init.constant_(self.tagger.bias, -2.5)

    def tags(self, vectors: Tensor) -> Tensor:
        """Logits by word, and by class with targets last: is it in a fragment; does it begin one.

        Each class is tagged by itself, so fragments of different classes may overlap.
        """
        logits: Tensor = self.tagger(vectors)
        return torch.unflatten(logits, 1, (-1, 2))

    def loss(self, vectors: Sequence[Tensor], truths: Sequence[Truth]) -> Tensor:
        """The mean over the passages."""
        words = torch.cat(list(vectors))
        tags = torch.cat([truth.tags for truth in truths]).to(words.device)
        total = binary_cross_entropy_with_logits(self.tags(words), tags, reduction="sum")
        if self.linker is not None:
            for rows, (_, links) in zip(vectors, truths, strict=True):
                if links:
                    total = total + self.linker.loss(rows, links)
        return total / len(truths)


class Linker(nn.Module):
    """Scores a fragment with each word, so one encoder pass serves any candidates."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.fragment = nn.Linear(width, 2 * _LINK_WIDTH)
        self.word = nn.Linear(width, 2 * _LINK_WIDTH)
        self.distance = nn.Embedding(2 * len(_DISTANCES) + 1, _LINK_WIDTH)
        self.verdict = nn.Linear(_LINK_WIDTH, 1)
        nn.init.normal_(self.distance.weight, std=0.3)
        nn.init.constant_(self.verdict.bias, -2.0)

    def logits(self, vectors: Tensor, fragments: Sequence[range]) -> Tensor:
        """A row for each fragment, a column for each word."""
        pooled = torch.stack([vectors[each.start : each.stop].mean(0) for each in fragments])
        added, asked = self.fragment(pooled).chunk(2, dim=1)
        beside, offered = self.word(vectors).chunk(2, dim=1)
        distances = self.distance(_distances(fragments, len(vectors)).to(vectors.device))
        joint: Tensor = self.verdict(gelu(added[:, None] + beside + distances))[..., 0]
        matched: Tensor = asked @ offered.T / _LINK_WIDTH**0.5
        return joint + matched

    def loss(self, vectors: Tensor, links: Sequence[Link]) -> Tensor:
        logits = self.logits(vectors, [link.fragment for link in links])
        aimed = torch.stack([link.aimed for link in links]).to(logits.device)
        weights = logits.new_tensor([[link.weight] for link in links])
        return binary_cross_entropy_with_logits(logits, aimed, weights, reduction="sum")


def _distances(fragments: Sequence[range], count: int) -> Tensor:
    """How far each word is from each fragment, and on which side, as a bucket's number."""
    bounds, places = torch.tensor([(f[0], f[-1]) for f in fragments]), torch.arange(count)
    gaps = (places - bounds[:, :1]).clamp(max=0) + (places - bounds[:, 1:]).clamp(min=0)
    buckets = torch.bucketize(gaps.abs(), torch.tensor(_DISTANCES), right=True)
    return gaps.sign() * buckets + len(_DISTANCES)


def truth_of(markups: Sequence[Sequence[Span]], words: Words, window: range, card: Card) -> Truth:
    """What the markups say of the words in the window."""
    shape = (len(window), len(card.classes) + card.targets, 2)
    mean, links = torch.zeros(shape), []
    for spans in markups:
        tags = torch.zeros(shape)
        aims: dict[range, Tensor] = {}
        for span in spans:
            fragment = _tag(
                tags[:, card.classes.index(span.label)], words.under(span.fragment), window
            )
            if not card.targets:
                continue
            target = (
                _tag(tags[:, -1], words.under(span.target), window) if span.target else range(0)
            )
            if fragment and (target or not span.target):
                aims.setdefault(fragment, torch.zeros(len(window)))[target.start : target.stop] = 1
        mean += tags / len(markups)
        links += [Link(fragment, aimed, 1 / len(markups)) for fragment, aimed in aims.items()]
    return Truth(mean, links)


def _tag(tags: Tensor, words: range, window: range) -> range:
    """Tag those of the words that are in the window, and return their numbers there."""
    first = words.start - window.start
    inside = range(max(first, 0), min(words.stop, window.stop) - window.start)
    if inside:
        tags[inside.start : inside.stop, 0] = 1
        tags[inside.start, 1] += first >= 0 and not tags[inside.start, 1]
    return inside or range(0)
