"""The review queue, for scripts."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from doctriage.cli import options as o
from doctriage.cli.output import print_json, show, tell

review = Typer(help="The review queue, for scripts.", no_args_is_help=True)

Token = Annotated[str, Argument(metavar="CLAIM", help="The claim that `next` printed.")]


@review.command("next")
def next_(
    task: o.StoredTask = None,
    reviewer: Annotated[str | None, Option(help="The default is your user name.")] = None,
    id: Annotated[str | None, Option("--id", help="Claim this document instead.")] = None,
    as_json: o.AsJson = False,
) -> None:
    """Claim the next document. Prints nothing if none waits."""
    import msgspec

    with o.open_triage() as triage:
        claim = triage.claim(task, reviewer=reviewer, id=id)
    if claim is None:
        tell("No document waits for your review.")
    elif as_json:
        print_json(claim)
    else:
        show(f"claim {claim.claim} on {claim.id} ({claim.names[0]})")
        for reason in claim.reasons:
            show(f"  - {reason}")
        show(msgspec.json.format(msgspec.json.encode(claim.data)).decode())


@review.command()
def submit(
    claim: Token,
    file: Annotated[Path, Argument(help="The right data as JSON; - for stdin.", allow_dash=True)],
) -> None:
    """Give the right data for a claimed document."""
    from doctriage_shared.jsonfiles import MAX_JSON_BYTES, decode_json, read_json

    from_stdin = str(file) == "-"
    data = (
        decode_json(sys.stdin.buffer.read(MAX_JSON_BYTES), "stdin")
        if from_stdin
        else read_json(file)
    )
    with o.open_triage() as triage:
        state = triage.submit(claim, data)
    tell("Reviewed." if state == "reviewed" else "Recorded. It waits for another reviewer.")


@review.command()
def release(claim: Token) -> None:
    """Give a document back, to be handed out next."""
    with o.open_triage() as triage:
        triage.release(claim)


@review.command()
def skip(claim: Token) -> None:
    """Send a document to the back of the queue."""
    with o.open_triage() as triage:
        triage.skip(claim)


@review.command()
def reject(claim: Token) -> None:
    """Fail a document as not this kind of document."""
    with o.open_triage() as triage:
        triage.reject(claim)


@review.command()
def reopen(id: o.DocumentId, task: o.StoredTask = None) -> None:
    """Put an accepted, reviewed or rejected document back in review."""
    with o.open_triage() as triage:
        triage.reopen(id, task)
