"""A tour on generated documents: a cold start, simulated reviews, a refit, and then a split."""

import re
import tempfile
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from doctriage.client import Triage
from doctriage.service.setup import set_up
from doctriage_shared.corpus import Corpus
from doctriage_shared.meter import Meter
from doctriage_trainer.synth import write_corpus
from doctriage_workers.replay import Replay

FIRST, MOST_REVIEWED, ROUND = 200, 500, 100
NEW = 100
REASONS_SHOWN = 3


def run_demo(say: Callable[[str], None], progress: Meter) -> None:
    """In a home of its own, whatever the environment names."""
    with (
        tempfile.TemporaryDirectory(prefix="doctriage-demo-") as folder,
        Triage(Path(folder, "home"), database_url="", redis_url="") as triage,
    ):
        say(f"1. Writing {MOST_REVIEWED + NEW} synthetic documents, as text and PDF.")
        with progress("writing", MOST_REVIEWED + NEW) as advance:
            write_corpus(Path(folder, "corpus"), MOST_REVIEWED + NEW, 0, advance)
        corpus = Corpus(Path(folder, "corpus"))
        row = set_up(triage.runtime, corpus.task, {}, simulated=True)
        replay = Replay(triage.runtime, row, corpus, seed=0)
        with triage.working():
            say(f"\n2. A cold start: the `layout` extractor drafts {FIRST} of them.")
            with progress("extracting", None):
                replay.arrive(replay.order[:FIRST])
            say(f"   {triage.status().tasks[row.name].promise}")
            say("\n3. Reviews are SIMULATED from the gold, and the trainer refits.")
            for reviewed in range(FIRST, MOST_REVIEWED + 1, ROUND):
                with progress("reviewing and refitting", None):
                    replay.arrive(replay.order[reviewed - ROUND : reviewed])
                    replay.review_all()
                    replay.refit()
                status = triage.status().tasks[row.name]
                say(f"   After {reviewed}: {status.promise}")
                if status.accepting:
                    break
            with progress("routing", None):
                new = {entered.uid for entered in replay.arrive(replay.order[-NEW:])}
        _show_split(say, triage, replay, new)
    say(
        "\nNow your own folder:\n"
        "   .venv/bin/doctriage run FOLDER --task invoice\n"
        "   .venv/bin/doctriage serve                     # review in the browser\n"
        "   .venv/bin/doctriage export --output invoices.xlsx"
    )


def _show_split(say: Callable[[str], None], triage: Triage, replay: Replay, new: set[str]) -> None:
    results = [result for result in triage.export(all=True) if result.id in new]
    states = Counter[str](result.state for result in results)
    wrong = Counter[str](r.state for r in results if not replay.is_easy(r.names, r.data))
    say(f"\n4. {len(results)} new documents, which no one has reviewed:")
    for state, words in (("accepted", "accepted"), ("review", "in review")):
        say(f"   {states[state]} {words}; the gold says that {wrong[state]} of them are wrong")
    explained = {
        re.sub(r"[\W\d]", "", r.reasons[0])[:8]: r
        for r in results
        if r.state == "review" and r.reasons
    }
    for result in list(explained.values())[:REASONS_SHOWN]:
        say(f"     {result.names[0]}: {result.reasons[0]}")
