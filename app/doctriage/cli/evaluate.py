"""`doctriage evaluate`."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Exit, Option

from doctriage.cli.files import check_output, write_output
from doctriage.cli.options import AsJson, CorpusFolder, Extractors
from doctriage.cli.output import print_json, progress, show, tell


def evaluate(
    corpus: CorpusFolder,
    extractors: Extractors = None,
    policy: Annotated[
        Literal["evidence", "paper"], Option(help="Whose predictions to write. Both are reported.")
    ] = "evidence",
    folds: Annotated[
        Literal["group", "random"], Option(help="Whether each group is kept within one fold.")
    ] = "group",
    max_error: Annotated[float, Option(help="The share of accepted that may be wrong.")] = 0.05,
    confidence: Annotated[float, Option(help="How sure that promise must be.")] = 0.90,
    seed: Annotated[int, Option(min=0, max=2**32 - 1, help="Deals the folds.")] = 0,
    classes: Annotated[
        Literal["strict", "record-f1"], Option(help="record-f1 is the paper's rule for classes.")
    ] = "strict",
    easy: Annotated[float | None, Option(help="The lowest Easy score (the task's).")] = None,
    hard: Annotated[float | None, Option(help="Scores below this are Hard (the task's).")] = None,
    features: Annotated[Path | None, Option(help="Your own features, as JSON lines.")] = None,
    labeller: Annotated[str | None, Option(help="A model to label the 11 features too.")] = None,
    review_cost: Annotated[float | None, Option(help="The cost of one review.")] = None,
    error_cost: Annotated[float | None, Option(help="The cost of accepting wrongly.")] = None,
    losses: Annotated[Path | None, Option(help="A loss matrix, in place of those two.")] = None,
    max_spend: Annotated[float | None, Option(min=0, help="A cap on new paid calls.")] = None,
    report: Annotated[Path | None, Option(help="The HTML (reports/TASK.html in the home).")] = None,
    predictions: Annotated[Path | None, Option(help="Write the out-of-fold answers.")] = None,
    as_json: AsJson = False,
) -> None:
    """Measure extractors on gold: what can skip review, at what cost."""
    from msgspec.structs import asdict

    from doctriage_shared.jsonfiles import write_jsonl
    from doctriage_shared.records import Policy
    from doctriage_shared.settings import Settings
    from doctriage_trainer.report import render_report, summarise
    from doctriage_trainer.study.options import Options, choose_losses
    from doctriage_workers import evaluation

    settings = Settings.from_environment()
    for path in filter(None, (report, predictions)):
        check_output(path)
    request = evaluation.Request(
        tuple(extractors or ["layout"]),
        Policy(policy, max_error, confidence),
        Options(folds, classes, choose_losses(losses, review_cost, error_cost), seed),
        easy,
        hard,
        features,
        labeller,
        max_spend,
    )
    study, predicted = evaluation.evaluate(corpus, request, settings, progress)
    if predictions:
        write_output(predictions, lambda path: write_jsonl(path, predicted))
    report = report or settings.home_path / "reports" / f"{study.task}.html"
    write_output(report, lambda path: path.write_text(render_report(study), "utf-8", "replace"))
    if as_json:
        print_json(asdict(study) | {"report": str(report)})
    else:
        show(f"{summarise(study)}\n\nThe full report: {report}")
    for id, cause in study.unreadable.items():
        tell(f"{id}: {cause}")
    if study.unreadable:
        raise Exit(1)
