"""Commands that train and measure the span model."""

import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Option, Typer

from doctriage.cli import options as o
from doctriage.cli.crowd import finish
from doctriage.cli.output import print_json, progress, show, tell

if TYPE_CHECKING:
    from doctriage_trainer.spans.stages import Stages

DEFAULT_ENCODER = "FacebookAI/xlm-roberta-base"

spans = Typer(help="Train and measure a tagger for a span task.", no_args_is_help=True)

Marks = Annotated[
    Literal["gold", "merged", "unmerged"],
    Option(help="gold.jsonl (merged reviews where it has none), or reviews.jsonl alone."),
]


@spans.command()
def train(
    corpus: o.CorpusFolder,
    out: Annotated[Path, Option(metavar="DIR", help="A new folder for the model.")],
    encoder: Annotated[str, Option(help="A Hugging Face name or a folder.")] = DEFAULT_ENCODER,
    marks: Marks = "gold",
    ner: Annotated[str | None, Option(help="A named-entity model to propose targets.")] = None,
    epochs: Annotated[int | None, Option(min=1, help="Default: by the corpus's size.")] = None,
    seed: o.Seed = 0,
    as_json: o.AsJson = False,
) -> None:
    """Train the tagger and the linker. Use them with --extractor tagger:DIR."""
    from doctriage_shared.corpus import Corpus
    from doctriage_shared.settings import Settings
    from doctriage_trainer.spans.card import prepare_folder, require_extra, span_task
    from doctriage_workers.marked import read_marked

    require_extra()
    opened = Corpus(corpus)
    task = span_task(opened.task)
    marked, remarks = read_marked(opened, marks, Settings.from_environment(), progress)
    prepare_folder(out)

    from doctriage_trainer.spans import training
    from doctriage_trainer.spans.encoder import best_device
    from doctriage_trainer.spans.tagger import save_tagger

    device = best_device().type
    where = "the CPU, as no GPU was found" if device == "cpu" else f"the GPU ({device})"
    tell(f"Training {encoder} on {len(marked):,} texts, on {where}.")
    began = time.process_time()
    trained = training.train(task, marked, training.Recipe(encoder, epochs, ner, seed), progress)
    seconds = round(time.process_time() - began)
    save_tagger(trained.tagger, out)
    if as_json:
        print_json({"epoch": trained.epoch, "cpu_seconds": seconds, "held_out": trained.held_out})
    else:
        show(f"Kept epoch {trained.epoch}, after {seconds:,} s of CPU. The texts that chose it:")
        _show(trained.held_out)
        show(f"Use it with --extractor tagger:{out}")
    finish(remarks)


@spans.command()
def measure(
    corpus: o.CorpusFolder,
    model: Annotated[Path, Option(metavar="DIR", help="A folder made by `spans train`.")],
    marks: Marks = "gold",
    as_json: o.AsJson = False,
) -> None:
    """Print a tagger's F1 by stage, on the corpus's texts that it was not trained on."""
    from doctriage_shared.corpus import Corpus
    from doctriage_shared.errors import UsageError
    from doctriage_shared.settings import Settings
    from doctriage_trainer.spans.card import check_task, read_card, require_extra
    from doctriage_workers.marked import read_marked

    require_extra()
    opened, card = Corpus(corpus), read_card(model)
    check_task(card, model, opened.task)
    marked, remarks = read_marked(opened, marks, Settings.from_environment(), progress)
    unseen = [each for each in marked if not card.has_seen(each.content)]
    if not unseen:
        raise UsageError(f"{corpus} has no usable text that {model} was not trained on")
    if seen := len(marked) - len(unseen):
        tell(f"{seen:,} texts are left out, as the tagger was trained on them.")

    from doctriage_trainer.spans.stages import measure_stages
    from doctriage_trainer.spans.tagger import load_tagger

    stages = measure_stages(load_tagger(model).cases(unseen, progress), card)
    (print_json if as_json else _show)(stages)
    finish(remarks)


def _show(stages: "Stages") -> None:
    rows = {
        "finding fragments": stages.finding,
        "classing true fragments": stages.classing,
        "linking true fragments": stages.linking,
        "whole spans": stages.triples,
    }
    show(f"F1 on {stages.texts:,} texts")
    for name, f1 in rows.items():
        if f1 is not None:
            show(f"  {name:<25}{f1:.3f}")
