"""Arguments that several commands share, and the client that they all use."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from doctriage.cli.output import progress

if TYPE_CHECKING:
    from doctriage.client import Triage
    from doctriage.service.setup import Options

Paths = Annotated[
    list[Path], Argument(metavar="PATH...", help='Files, folders, or JSONL of {"id", "text"}.')
]
CorpusFolder = Annotated[Path, Argument(metavar="CORPUS", help="A folder in the corpus format.")]
DocumentId = Annotated[str, Argument(metavar="ID", help="An id, its start, or a document's name.")]
NewTask = Annotated[
    str | None,
    Option("--task", "-t", help="A built-in task (invoice, receipt, ...), task file or schema."),
]
StoredTask = Annotated[str | None, Option("--task", "-t", help="Needed where there are several.")]
Extractors = Annotated[
    list[str] | None,
    Option(
        "--extractor",
        "-e",
        help="layout (the default), openai:MODEL, gemini:MODEL, tagger:DIR or recorded:FILE. "
        "Repeat it to make a ladder.",
    ),
]
PolicyName = Annotated[str | None, Option("--policy", help="evidence (the default) or paper.")]
MaxError = Annotated[
    float | None, Option(help="The share of accepted documents that may be wrong (0.05).")
]
Confidence = Annotated[float | None, Option(help="How sure that promise must be (0.9).")]
Audit = Annotated[float | None, Option(help="The share that is reviewed at random (0.05).")]
MaxSpend = Annotated[
    float | None, Option(help="Stop paid calls when the task has cost this much; inf for no cap.")
]
Urgent = Annotated[bool, Option("--urgent", help="Go ahead of the documents that wait.")]
Watch = Annotated[
    list[Path] | None, Option("--watch", help="A folder whose files are enqueued for --task.")
]
Seed = Annotated[int, Option(help="The same seed gives the same result.")]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]


def open_triage() -> "Triage":
    from doctriage.client import Triage

    return Triage(progress=progress)


def task_options(
    extractors: list[str] | None,
    policy: str | None,
    max_error: float | None,
    confidence: float | None = None,
    audit: float | None = None,
    max_spend: float | None = None,
) -> "Options":
    return {
        "extractors": extractors,
        "policy": policy,
        "max_error": max_error,
        "confidence": confidence,
        "audit": audit,
        "max_spend": max_spend,
    }
