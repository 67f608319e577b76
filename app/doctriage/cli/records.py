"""Commands that show, export or erase what is stored."""

import shutil
import sys
import tempfile
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from doctriage.cli import options as o
from doctriage.cli.files import check_output, write_output
from doctriage.cli.output import print_json, show, tell
from doctriage.cli.reports import report_history, report_status
from doctriage_shared.errors import UsageError


def status(task: o.StoredTask = None, as_json: o.AsJson = False) -> None:
    """Show the documents' states, the promise and the spending."""
    with o.open_triage() as triage:
        report_status(triage.status(task), as_json)


def export(
    task: o.StoredTask = None,
    everything: Annotated[bool, Option("--all", help="Add drafts and failures.")] = False,
    since: Annotated[
        int | None, Option(metavar="CURSOR", help="Only what changed after this line's cursor.")
    ] = None,
    format: Annotated[
        str | None,
        Option(help="jsonl, csv, xlsx, html or corpus. Default: --output's extension, or jsonl."),
    ] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", help="A file, or a corpus's folder. Else stdout.")
    ] = None,
) -> None:
    """Print the accepted and reviewed documents."""
    from doctriage.exports import FORMATS

    suffix = output.suffix[1:].lower() if output else ""
    if not format and suffix not in ("", *FORMATS):
        tell(f"Writing JSON lines: --format also takes {', '.join(list(FORMATS)[1:])}.")
    format = (format or (suffix if suffix in FORMATS else "jsonl")).lower()
    if output is None and format == "corpus":
        output = Path("corpus")
        tell("Writing the folder corpus; --output names another.")
    if output is None and format == "xlsx" and sys.stdout.isatty():
        raise UsageError("name the file to write with --output")
    with o.open_triage() as triage:
        if output:
            triage.export_to(output, format, task, all=everything, since=since)
        elif format == "jsonl":
            for result in triage.export(task, all=everything, since=since):
                print_json(result)
        else:
            with tempfile.TemporaryDirectory() as folder:
                triage.export_to(Path(folder, "export"), format, task, all=everything, since=since)
                with Path(folder, "export").open("rb") as file:
                    shutil.copyfileobj(file, sys.stdout.buffer)
        if not everything and since is None and not next(triage.export(task), None):
            tell("No document is accepted or reviewed yet. --all adds the drafts.")


def explain(id: o.DocumentId, task: o.StoredTask = None, as_json: o.AsJson = False) -> None:
    """Show one document's history."""
    with o.open_triage() as triage:
        (print_json if as_json else report_history)(triage.explain(id, task))


def delete(ids: Annotated[list[str], Argument(metavar="ID...")], task: o.StoredTask = None) -> None:
    """Erase documents, with all that was derived from them."""
    with o.open_triage() as triage:
        for id in ids:
            triage.delete(id, task)
            show(f"deleted {id}")


def report(
    task: o.StoredTask = None,
    output: Annotated[Path, Option("--output", "-o", help="The HTML file.")] = Path("report.html"),
    review_cost: Annotated[float | None, Option(help="The cost of one review.")] = None,
    error_cost: Annotated[float | None, Option(help="The cost of one wrong acceptance.")] = None,
) -> None:
    """Write the report of `evaluate` for a live task."""
    check_output(output)
    with o.open_triage() as triage:
        page = triage.report(task, review_cost=review_cost, error_cost=error_cost)
    write_output(output, lambda path: path.write_text(page, "utf-8", "replace"))
    show(f"The report is in {output}")


def backup(file: Path) -> None:
    """Copy the whole store to one SQLite file, while work goes on."""
    with o.open_triage() as triage:
        triage.back_up(file)
    show(f"The backup is in {file}. To restore it, put it in a new home as doctriage.db.")


def move(url: Annotated[str, Argument(help="An empty database: postgresql://...")]) -> None:
    """Move the embedded store to PostgreSQL."""
    with o.open_triage() as triage:
        triage.move(url)
    show("Moved. Set DOCTRIAGE_DATABASE_URL to the new database, and restart any workers.")


def health() -> None:
    """Exit with 0 if the database and any Redis can be reached."""
    with o.open_triage() as triage:
        triage.check_health()
    show("ok")
