"""The command line. Exit 0: done; 1: documents failed or are left pending; 2: wrong use."""

import gc
import io
import os
import sys
from typing import Annotated

from typer import Context, Exit, Option, Typer

from doctriage.cli import corpora, crowd, evaluate, records, serve, work
from doctriage.cli.output import show, tell
from doctriage.cli.review import review
from doctriage.cli.spans import spans

app = Typer(
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)

for command in (
    work.run,
    work.enqueue,
    work.worker,
    serve.serve,
    work.configure,
    records.status,
    records.export,
    records.explain,
    work.retry,
    records.delete,
    work.import_,
    work.train,
    records.report,
    records.backup,
    records.move,
    records.health,
    corpora.features,
    work.replay,
    evaluate.evaluate,
    crowd.reconcile,
    crowd.agreement,
    corpora.synth,
    corpora.demo,
):
    app.command(command.__name__.rstrip("_"))(command)
app.add_typer(review, name="review")
app.add_typer(spans, name="spans")
app.add_typer(serve.token, name="token")
app.add_typer(serve.webhook, name="webhook")


def _version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        show(version("doctriage"))
        raise Exit


@app.callback()
def _before(
    context: Context,
    version: Annotated[
        bool, Option("--version", callback=_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Accept the extractions that can be vouched for, and review the rest."""
    from doctriage_shared.logs import configure_logs
    from doctriage_shared.settings import Settings

    usual = "info" if context.invoked_subcommand in ("worker", "serve") else "warning"
    configure_logs(Settings.from_environment().log_level or usual)


def main() -> None:
    # The matrices here are small, and threads that spin over them slow everything else.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # A document makes thousands of small objects and next to no cycles.
    gc.set_threshold(20_000)
    # A thread that holds a task's lock must not wait long for its turn between statements.
    sys.setswitchinterval(0.0005)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A terminal that is not UTF-8 cannot show every document's text.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="doctriage")
    except Exception as error:
        from doctriage_shared.errors import DoctriageError, UsageError

        if not isinstance(error, DoctriageError):
            raise
        tell(f"doctriage: {error}")
        sys.exit(2 if isinstance(error, UsageError) else 1)
