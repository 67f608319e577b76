"""Commands that work on files alone, and store nothing."""

from contextlib import closing
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from doctriage.cli import options as o
from doctriage.cli.output import print_json, progress, show, tell


def features(paths: o.Paths, as_json: o.AsJson = False) -> None:
    """Find the 11 features that make a page hard."""
    from doctriage.service.features import features_of
    from doctriage_shared.settings import Settings
    from doctriage_shared.sources import find_sources
    from doctriage_workers.readers.pool import ReaderPool

    failed = False
    with closing(ReaderPool(Settings.from_environment().read_seconds)) as readers:
        for found in features_of(readers, find_sources(paths)):
            if found.error:
                failed = True
                tell(f"{found.name}: {found.error}")
            elif as_json:
                print_json(found)
            else:
                show(found.name if found.lines else f"{found.name}: none")
                for name, lines in found.lines.items():
                    shown = f'  "{lines[0][:60]}"' if lines else ""
                    show(f"  {name:<28} {found.grades[name]:.2f}{shown}")
    raise Exit(1 if failed else 0)


def synth(
    folder: Annotated[Path, Argument(metavar="DIR")],
    count: Annotated[int, Option(min=1, max=1_000_000)] = 115,
    seed: o.Seed = 0,
) -> None:
    """Write a synthetic corpus, with gold and known features."""
    from doctriage_trainer.synth import write_corpus

    with progress("writing", count) as advance:
        write_corpus(folder, count, seed, advance)
    show(f"{count} synthetic documents are in {folder}")


def demo() -> None:
    """See it work on generated documents, with simulated reviewers."""
    from doctriage.demo import run_demo

    run_demo(show, progress)
