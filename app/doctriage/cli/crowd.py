"""Commands on a corpus that several reviewers have marked."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from doctriage.cli.output import counted, print_json, progress, show, tell

if TYPE_CHECKING:
    from doctriage_shared.agreement.measures import Measures
    from doctriage_shared.agreement.report import Agreement
    from doctriage_workers.crowd import Remarks

_SHOWN_WARNINGS = 20
_MEASURES = ("MML", "Agreement", "Jaccard", "Class", "F1")

Corpus = Annotated[
    Path, typer.Argument(help="A folder with task.json, the documents and reviews.jsonl.")
]


def reconcile(
    corpus: Corpus,
    conflicts: Annotated[
        bool, typer.Option("--conflicts", help="Add each document's conflicts to its line.")
    ] = False,
) -> None:
    """Merge a corpus's reviews, and print the gold as JSON lines."""
    from doctriage_shared.settings import Settings
    from doctriage_workers import crowd

    merges, remarks = crowd.reconcile(corpus, Settings.from_environment(), progress)
    for id, merged in merges.items():
        extra = {"conflicts": merged.conflicts} if conflicts else {}
        print_json({"id": id, "data": merged.data, **extra})
    disputed = sum(bool(merged.conflicts) for merged in merges.values())
    hint = ": --conflicts shows them" if disputed and not conflicts else ""
    tell(f"{len(merges):,} merged, {disputed:,} of them with conflicts{hint}")
    finish(remarks)


def agreement(
    corpus: Corpus,
    extractor: Annotated[
        str | None, typer.Option(help="Also measure this extractor against the reviewers.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the figures as JSON.")] = False,
) -> None:
    """Measure how far reviewers agree, and an extractor with them."""
    from doctriage_shared.settings import Settings
    from doctriage_workers import crowd

    figures, remarks = crowd.agreement(corpus, Settings.from_environment(), extractor, progress)
    if as_json:
        print_json(figures)
    else:
        _show(figures)
    finish(remarks)


def finish(remarks: "Remarks") -> None:
    lines = remarks.warnings[:_SHOWN_WARNINGS]
    if hidden := len(remarks.warnings) - len(lines):
        lines.append(f"and {hidden:,} more faults")
    for line in [*lines, *(f"{id} is left out: {cause}" for id, cause in remarks.failed.items())]:
        tell(line)
    if remarks.failed:
        raise typer.Exit(1)


def _show(figures: "Agreement") -> None:
    show(
        f"{figures.reviews} reviews of {counted(figures.documents, 'document')}, "
        f"{figures.conflicts} of them with conflicts. "
        f"Krippendorff's alpha {_cell(figures.alpha)}, MHA {_cell(figures.MHA)}."
    )
    sides = {"merged gold": figures.against_merged, "single reviewers": figures.against_single}
    relatives = {f"Extractor and {name}": each for name, each in sides.items() if each}
    means = [(name, *_values(each.measures)) for name, each in relatives.items()]
    _table(("Between", *_MEASURES), [("Reviewers", *_values(figures.between_reviewers)), *means])
    _table(
        ("Relative accuracy", "MAA", "RA", "RJac", "RClass", "RelF1"),
        [(name, r.MAA, r.RA, r.RJac, r.RClass, r.RelF1) for name, r in relatives.items()],
    )
    _table(
        ("Field or class", "Alpha", "Reviewers' F1", "Extractor's F1"),
        [(name, f.alpha, f.f1, f.extractor_f1) for name, f in figures.by_field.items()],
    )
    _table(
        ("Reviewer", "Documents", *_MEASURES, "With merged"),
        [
            (name, r.documents, *_values(r.with_others), r.with_merged.agreement)
            for name, r in figures.by_reviewer.items()
        ],
    )


def _values(of: "Measures") -> tuple[float | None, ...]:
    return of.MML, of.agreement, of.jaccard, of.class_accuracy, of.f1


def _table(headings: tuple[str, ...], rows: list[tuple[object, ...]]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table

    figures = (Column(heading, justify="right") for heading in headings[1:])
    table = Table(
        Column(headings[0], overflow="fold"), *figures, box=box.SIMPLE, padding=(0, 0, 0, 1)
    )
    for row in rows:
        table.add_row(*map(_cell, row))
    if rows:
        console = Console(markup=False, emoji=False, color_system=None)
        with console.capture() as drawn:
            console.print(table)
        show(drawn.get().rstrip())


def _cell(value: object) -> str:
    if value is None:
        return "–"
    return f"{value:.3f}" if isinstance(value, float) else str(value)
