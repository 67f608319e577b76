"""A task's stored gold, as the plain records that the trainer takes."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from sqlalchemy import Connection, exists, func, select

from doctriage_router.certificate import fewest_reviews
from doctriage_shared.chunks import chunks
from doctriage_shared.content import Content
from doctriage_shared.merging.opinions import Opinion
from doctriage_shared.records import Example
from doctriage_shared.store.dossiers import Dossier, load_dossiers
from doctriage_shared.store.sql import AnyRow
from doctriage_shared.store.store import Store, TaskRow
from doctriage_shared.store.tables import contents, documents, reviews, steps
from doctriage_trainer.promise import counted
from doctriage_workers import lessons
from doctriage_workers.extractors.extractor import Solved
from doctriage_workers.runtime import Runtime

MOST_SAMPLED = 3_000
SPARE_SAMPLE = 8
MOST_OTHERS = 2_000
MOST_BYTES = 64 * 2**20

_SIZE = func.length(contents.c.content).label("size")


class Gold(NamedTuple):
    """`older` gold lacks fields that the task has gained. `opinions` are single reviews."""

    examples: list[Example]
    older: list[Solved]
    opinions: list[tuple[Content, list[Opinion]]]


def load_gold(store: Store, row: TaskRow) -> Gold:
    """The latest of the random sample and of all other gold, oldest first."""
    with store.read() as connection:
        task = store.task(connection, row.spec_id)
        sample = _within_budget(_counted_sample(connection, row))
        turns = {document.id: document.turn for document in sample}
        others = _within_budget([d for d in _latest_gold(connection, row) if d.id not in turns])
        ids = [*turns, *(document.id for document in others)]
        dossiers = [d for chunk in chunks(ids, 500) for d in load_dossiers(connection, row, chunk)]
        gold = Gold([], [], _opinions(connection, row, dossiers))
        for document, content, features, made, _ in sorted(
            dossiers, key=lambda dossier: dossier.document.change
        ):
            data = document.gold
            if data is not None and document.gold_spec_id != row.spec_id:
                data = task.typed(data, content).data
                if not task.answered_by(store.task(connection, document.gold_spec_id)):
                    gold.older.append(Solved(content, data))
                    continue
            extractions = {r.name: made[r.name] for r in row.ladder if r.name in made}
            group, turn = document.fold_group, turns.get(document.id)
            gold.examples.append(
                Example(document.uid, content, features, extractions, data, group, turn)
            )
    return gold


def teach_ladder(runtime: Runtime, row: TaskRow, gold: Gold) -> lessons.Taught:
    """What the task's learning rungs make of its gold."""
    learners = [runtime.extractor(rung.name) for rung in row.ladder if rung.learns]
    task, fewest = runtime.store.task_of(row), _fewest_sampled(row)
    return lessons.teach(learners, task, gold.examples, older=gold.older, fewest_sampled=fewest)


def _fewest_sampled(row: TaskRow) -> int:
    """No saving of time may cut the sample below what the promise needs, with errors to spare."""
    return SPARE_SAMPLE * fewest_reviews(row.policy)


def _counted_sample(connection: Connection, row: TaskRow) -> list[AnyRow]:
    """Newest first. A skip ends a review, and counts as wrong for as long as it has no gold."""
    being_extracted = exists().where(steps.c.document_id == documents.c.id)
    finished = (documents.c.gold.is_not(None) & ~being_extracted) | documents.c.skipped
    sample = connection.execute(
        select(documents.c.id, documents.c.turn, _SIZE, finished.label("finished"))
        .join(contents)
        .where(documents.c.task_id == row.id, documents.c.sampled)
        .where(documents.c.turn > row.sample_after)
        .order_by(documents.c.turn)
    ).all()
    newest_first = list(sample[: counted([bool(d.finished) for d in sample])])[::-1]
    return newest_first[: max(MOST_SAMPLED, _fewest_sampled(row))]


def _latest_gold(connection: Connection, row: TaskRow) -> Sequence[AnyRow]:
    latest = (
        select(documents.c.id)
        .filter_by(task_id=row.id, state="reviewed")
        .order_by(documents.c.change.desc())
        .limit(MOST_OTHERS)
    )
    sized = select(documents.c.id, _SIZE).join(contents).where(documents.c.id.in_(latest))
    return connection.execute(sized.order_by(documents.c.change.desc())).all()


def _within_budget(newest_first: list[AnyRow]) -> list[AnyRow]:
    before = accumulate((document.size for document in newest_first), initial=0)
    return [d for d, size in zip(newest_first, before, strict=False) if size < MOST_BYTES]


def _opinions(
    connection: Connection, row: TaskRow, dossiers: list[Dossier]
) -> list[tuple[Content, list[Opinion]]]:
    content = {dossier.document.id: dossier.content for dossier in dossiers}
    given: dict[int, list[Opinion]] = defaultdict(list)
    for chunk in chunks(content, 500):
        chosen = select(reviews.c.document_id, reviews.c.reviewer, reviews.c.data).where(
            reviews.c.document_id.in_(chunk),
            reviews.c.kind == "submitted",
            reviews.c.spec_id == row.spec_id,
        )
        for document_id, reviewer, data in connection.execute(chosen.order_by(reviews.c.id)):
            given[document_id].append(Opinion(reviewer, data))
    return [(content[key], opinions) for key, opinions in given.items() if len(opinions) > 1]
