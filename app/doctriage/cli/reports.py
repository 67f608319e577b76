"""Results put in words."""

from typing import TYPE_CHECKING

from typer import Exit

from doctriage.cli.output import counted, print_json, show, tell

if TYPE_CHECKING:
    from doctriage.service.history import History
    from doctriage.service.status import Status
    from doctriage.service.summary import Summary

_WORDS = {"review": "in review"}


def counts(states: dict[str, int]) -> str:
    said = [f"{count} {_WORDS.get(state, state)}" for state, count in states.items() if count]
    return counted(sum(states.values()), "document") + (f": {', '.join(said)}" if said else "")


def report_summary(summary: "Summary", status: "Status", as_json: bool) -> None:
    """Exits with 1 if any document failed or is left pending."""
    for name, cause in summary.failures.items():
        tell(f"{name}: {cause}")
    for trouble in summary.troubles:
        tell(trouble)
    if as_json:
        print_json(summary)
    else:
        show(counts(summary.states))
        show(f"{summary.task}: {status.tasks[summary.task].promise}")
        if summary.failures:
            tell("Once a cause is mended, `doctriage retry` tries the failed ones again.")
        if summary.states["pending"]:
            tell("Pending documents are kept: the same command carries on.")
        elif summary.states["review"]:
            tell("Next: `doctriage serve` to review, `doctriage export --all` to see the drafts.")
    if not summary.ok:
        raise Exit(1)


def report_status(status: "Status", as_json: bool) -> None:
    if as_json:
        print_json(status)
        return
    if not status.tasks:
        show("Nothing is stored here yet: start with `doctriage run FOLDER --task invoice`.")
    for name, task in status.tasks.items():
        show(f"{name}{' (simulated reviewers)' * task.simulated}: {counts(task.states)}")
        spent, audits = task.spending, task.audits
        lines = {
            "ladder": ", ".join(task.ladder),
            "policy": f"{task.policy}: {task.promise}",
            "model": task.model_version and f"version {task.model_version}",
            "audits": (audits.done or audits.waiting)
            and f"{audits.wrong} wrong of {audits.done}, {audits.waiting} waiting",
            "conflict": task.adjudications
            and f"{task.adjudications} for a third reviewer, or for `review next --id`",
            "tokens": spent.tokens_in and f"{spent.tokens_in:,} in, {spent.tokens_out:,} out",
            "cost": (spent.cost or spent.cap is not None)
            and f"{spent.cost:.4g}" + ("" if spent.cap is None else f" of {spent.cap:g}"),
            "stopped": "; ".join(task.troubles),
        }
        for label, text in lines.items():
            if text:
                show(f"  {label:<8} {text}")


def report_history(history: "History") -> None:
    import msgspec

    document = history.document
    level = f", {document.level}" if document.level else ""
    show(f"{document.id}  {', '.join(document.names)}")
    show(f"{history.task}: {document.state}{level}")
    for reason in document.reasons:
        show(f"  - {reason}")
    if history.features:
        show("\nFeatures")
    for name, lines in history.features.items():
        show(f"  {name}" + (f': "{lines[0][:70]}"' if lines else ""))
    show("\nHistory")
    for event in history.events:
        show(f"  {event.at.astimezone():%Y-%m-%d %H:%M:%S}  {event.kind:<10} {event.summary}")
    if document.data is not None:
        show(f"\nData\n{msgspec.json.format(msgspec.json.encode(document.data)).decode()}")
