"""Fine-tuning: the encoder's upper layers and both heads, together."""

import math
import random
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import torch
from msgspec.structs import replace
from torch import nn
from transformers import AutoModel

from doctriage_shared.errors import UsageError
from doctriage_shared.meter import Meter, no_meter
from doctriage_shared.tasks.span import SpanTask
from doctriage_trainer.spans.card import Card, Marked, fingerprint
from doctriage_trainer.spans.encoder import Encoder, Passage, batches, load_pretrained
from doctriage_trainer.spans.heads import Heads, Truth, truth_of
from doctriage_trainer.spans.holdout import hold_out
from doctriage_trainer.spans.names import NameFinder
from doctriage_trainer.spans.stages import Stages, best_cutoffs, measure_stages
from doctriage_trainer.spans.tagger import Tagger

_HELD_OUT = 0.1
_STEP_TOKENS = 400
_FEWEST_STEPS = 250
_FEWEST_EPOCHS, _MOST_EPOCHS = 4, 20
_HEAD_RATE = 2e-3
# Divided by the encoder's width: a narrow encoder takes larger steps.
_ENCODER_RATE = 0.06
_WARM_UP = 0.1
_ALWAYS = 0.9


class Recipe(NamedTuple):
    encoder: str
    epochs: int | None = None
    ner: str | None = None
    seed: int = 0


class Trained(NamedTuple):
    """The best checkpoint, its epoch, and its figures on the texts that chose it."""

    tagger: Tagger
    epoch: int
    held_out: Stages


def train(
    task: SpanTask, marked: Sequence[Marked], recipe: Recipe, meter: Meter = no_meter
) -> Trained:
    if recipe.ner and not task.targets:
        raise UsageError(f"the task {task.name} has no targets, so it needs no named-entity model")
    taught, held = hold_out(marked, _HELD_OUT, recipe.seed)
    if not (_has_spans(taught) and _has_spans(held)):
        raise UsageError(
            f"{len(marked)} texts are too few to train on: a tenth is held out, whole groups at a "
            "time, and both parts need marked fragments"
        )
    torch.manual_seed(recipe.seed)
    tagger = _untrained(task, marked, recipe)
    lessons = [lesson for each in taught for lesson in _lessons(tagger, each)]
    plan = _plan([passage.tokens for passage, _ in lessons], recipe)
    loose = tagger.encoder.loosen()
    weights = [*loose, *tagger.heads.parameters()]
    step = stepper(
        [(loose, _ENCODER_RATE / tagger.encoder.width), (weights[len(loose) :], _HEAD_RATE)],
        sum(map(len, plan)),
    )
    best: tuple[float, Trained, list[torch.Tensor]] | None = None
    with meter("Training", sum(map(len, plan))) as advance:
        for epoch, steps in enumerate(plan, 1):
            tagger.encoder.model.train()
            for batch in steps:
                vectors = tagger.encoder.encode([lessons[n][0] for n in batch])
                step(tagger.heads.loss(vectors, [lessons[n][1] for n in batch]))
                advance()
            tagger.encoder.model.eval()
            # The early epochs, at the highest rates, are never the best.
            if 2 * epoch > len(plan):
                merit, trained = _judge(tagger, held, epoch)
                if best is None or merit >= best[0]:
                    best = merit, trained, [each.detach().clone() for each in weights]
    assert best is not None
    for weight, kept in zip(weights, best[2], strict=True):
        weight.data = kept
    return best[1]


def stepper(
    rates: Sequence[tuple[Sequence[nn.Parameter], float]], steps: int
) -> Callable[[torch.Tensor], None]:
    """A function that takes one of `steps` steps down a loss, at rates that rise and then fall."""
    optimizer = torch.optim.AdamW([{"params": p, "lr": rate} for p, rate in rates], fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda n: min((n + 1) / (_WARM_UP * steps + 1), (1 - n / steps) / (1 - _WARM_UP))
    )
    weights = [each for group, _ in rates for each in group]

    def step(loss: torch.Tensor) -> None:
        torch.autograd.backward(loss)
        nn.utils.clip_grad_norm_(weights, 5.0)
        optimizer.step()
        optimizer.zero_grad()
        schedule.step()

    return step


def _has_spans(marked: Sequence[Marked]) -> bool:
    return any(any(each.markups) for each in marked)


def _untrained(task: SpanTask, marked: Sequence[Marked], recipe: Recipe) -> Tagger:
    aimed = [bool(span.target) for each in marked for spans in each.markups for span in spans]
    lengths = sorted(len(each.content.text) for each in marked)
    card = Card(
        recipe.encoder,
        list(task.fields),
        task.targets,
        always_aimed=sum(aimed) >= _ALWAYS * len(aimed),
        usual_length=lengths[len(lengths) // 2],
        long_length=lengths[len(lengths) * 19 // 20],
        ner=str(Path(recipe.ner).resolve())
        if recipe.ner and Path(recipe.ner).is_dir()
        else recipe.ner,
        seen=frozenset(fingerprint(each.content) for each in marked),
    )
    names = NameFinder(recipe.ner) if recipe.ner else None
    encoder = Encoder(*load_pretrained(AutoModel, recipe.encoder))
    return Tagger(card, encoder, Heads(encoder.width, card).to(encoder.device), names)


def _lessons(tagger: Tagger, marked: Marked) -> list[tuple[Passage, Truth]]:
    words = tagger.encoder.words(marked.content.text)
    return [
        (passage, truth_of(marked.markups, words, passage.window.words, tagger.card))
        for passage in tagger.encoder.passages(words)
    ]


def _plan(sizes: Sequence[int], recipe: Recipe) -> list[list[list[int]]]:
    """Each epoch's batches. Sizes are blurred so that a passage meets other neighbours."""
    chance, plan = random.Random(recipe.seed), []
    needed = math.ceil(_FEWEST_STEPS * _STEP_TOKENS / sum(sizes))
    for _ in range(recipe.epochs or min(max(needed, _FEWEST_EPOCHS), _MOST_EPOCHS)):
        steps = list(batches([size * chance.uniform(0.92, 1.08) for size in sizes], _STEP_TOKENS))
        plan.append(chance.sample(steps, len(steps)))
    return plan


def _judge(tagger: Tagger, held: Sequence[Marked], epoch: int) -> tuple[float, Trained]:
    cases = list(tagger.cases(held))
    merit, cutoffs = best_cutoffs(cases, tagger.card)
    card = replace(tagger.card, cutoffs=cutoffs)
    return merit, Trained(tagger._replace(card=card), epoch, measure_stages(cases, card))
