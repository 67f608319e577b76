"""`doctriage evaluate`."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

from doctriage.cli.output import print_json, progress
from doctriage_shared.errors import UsageError

_STUDY, _COSTS, _OUTPUT = "Classes and features", "Costs", "Output"


def evaluate(
    corpus: Annotated[Path, Argument(help="A folder with task.json, documents and gold.jsonl.")],
    extractor: Annotated[
        list[str] | None,
        Option(help="Repeat it to compare several, in ladder order. Default: layout."),
    ] = None,
    policy: Annotated[
        Literal["evidence", "paper"], Option(help="Whose predictions to write. Both are reported.")
    ] = "evidence",
    folds: Annotated[
        Literal["group", "random"], Option(help="Whether each group is kept within one fold.")
    ] = "group",
    max_error: Annotated[
        float, Option(help="The share of accepted documents that may be wrong.")
    ] = 0.05,
    confidence: Annotated[float, Option(help="How sure the promise must be.")] = 0.90,
    seed: Annotated[int, Option(min=0, max=2**32 - 1, help="Deals the folds.")] = 0,
    classes: Annotated[
        Literal["strict", "record-f1"],
        Option(
            help="record-f1 is the paper's rule for the extractors' classes.",
            rich_help_panel=_STUDY,
        ),
    ] = "strict",
    easy: Annotated[
        float | None, Option(help="The lowest Easy score.", rich_help_panel=_STUDY)
    ] = None,
    hard: Annotated[
        float | None, Option(help="Scores below this are Hard.", rich_help_panel=_STUDY)
    ] = None,
    features: Annotated[
        Path | None,
        Option(help="Your own features, as `features --json` prints them.", rich_help_panel=_STUDY),
    ] = None,
    labeller: Annotated[
        str | None, Option(help="A model to label the 11 features too.", rich_help_panel=_STUDY)
    ] = None,
    review_cost: Annotated[
        float | None, Option(help="Of one review.", rich_help_panel=_COSTS)
    ] = None,
    error_cost: Annotated[
        float | None, Option(help="Of one document accepted wrongly.", rich_help_panel=_COSTS)
    ] = None,
    losses: Annotated[
        Path | None,
        Option(help="A 3 by 3 loss matrix as JSON, in place of both.", rich_help_panel=_COSTS),
    ] = None,
    report: Annotated[
        Path | None,
        Option(
            help="The HTML file. Default: reports/TASK.html in the home.", rich_help_panel=_OUTPUT
        ),
    ] = None,
    predictions: Annotated[
        Path | None,
        Option(help="Write each document's out-of-fold answer.", rich_help_panel=_OUTPUT),
    ] = None,
    json: Annotated[
        bool, Option("--json", help="Print every figure.", rich_help_panel=_OUTPUT)
    ] = False,
) -> None:
    """Measure extractors against gold: what can skip review, what is hard, what it costs."""
    import msgspec

    from doctriage_shared.jsonfiles import write_jsonl
    from doctriage_shared.records import Policy
    from doctriage_shared.settings import Settings
    from doctriage_trainer.report import render_report, summarise
    from doctriage_trainer.study.options import Options, choose_losses
    from doctriage_workers import evaluation

    settings = Settings.from_environment()
    for path in filter(None, (report, predictions)):
        _check_output(path)
    request = evaluation.Request(
        tuple(extractor or ["layout"]),
        Policy(policy, max_error, confidence),
        Options(folds, classes, choose_losses(losses, review_cost, error_cost), seed),
        easy,
        hard,
        features,
        labeller,
    )
    study, predicted = evaluation.evaluate(corpus, request, settings, progress)
    if predictions:
        _write(predictions, lambda path: write_jsonl(path, predicted))
    report = report or settings.home_path / "reports" / f"{study.task}.html"
    _write(report, lambda path: path.write_text(render_report(study), "utf-8", "replace"))
    if json:
        print_json(msgspec.to_builtins(study) | {"report": str(report)})
    else:
        typer.echo(f"{summarise(study)}\n\nThe full report: {report}")
    for id, cause in study.unreadable.items():
        typer.echo(f"{id}: {cause}", err=True)
    if study.unreadable:
        raise typer.Exit(1)


def _check_output(path: Path) -> None:
    """Before the work, so that a slip in a path does not waste it."""
    nearest = next(each for each in (path, *path.absolute().parents) if each.exists())
    if nearest.is_dir() == (nearest == path) or not os.access(nearest, os.W_OK):
        raise UsageError(f"cannot write {path}: name a file in a folder that you can write to")


def _write(path: Path, write: Callable[[Path], object]) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        write(path)
    except OSError as error:
        raise UsageError(f"cannot write {path}: {error.strerror}") from None
