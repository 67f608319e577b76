"""Gold and reviews made elsewhere, brought into the store."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from sqlalchemy import select

from doctriage_shared.content import Content
from doctriage_shared.corpus import Corpus
from doctriage_shared.errors import BadAnswer, Unreadable
from doctriage_shared.merging.opinions import Opinion, latest
from doctriage_shared.records import Data
from doctriage_shared.store import intake, steps
from doctriage_shared.store.configure import store_spec
from doctriage_shared.store.sql import AnyRow, update_all
from doctriage_shared.store.store import TaskRow, Transaction
from doctriage_shared.store.tables import contents, documents, reviews
from doctriage_workers.reading import read_sources
from doctriage_workers.review import assignments
from doctriage_workers.review.claims import check_reviewer
from doctriage_workers.review.gold import add_review, mark_reviewed
from doctriage_workers.review.verdicts import checked
from doctriage_workers.runtime import Runtime

UNNAMED = "imported"


class Imported(NamedTuple):
    """`problems` names each document that was left out, or whose gold was, with the cause."""

    entered: list[intake.Entered]
    problems: list[tuple[str, str]]


class _Item(NamedTuple):
    id: str
    gold: Data | None
    opinions: list[Opinion]
    group: str | None = None


def import_corpus(
    runtime: Runtime,
    row: TaskRow,
    corpus: Corpus,
    random_sample: bool,
    advance: Callable[[int], object],
) -> Imported:
    """Reviews without gold are merged if they are enough and agree, and else wait in review."""
    imported = Imported([], [])
    items = _with_merges(corpus, list(_read(runtime, corpus, imported.problems, advance)))
    with runtime.store.change(row.id) as tx:
        # The stored task stays as it is. The gold keeps the one that it answers.
        same = tx.task.version == corpus.task.version
        spec_id = tx.row.spec_id if same else store_spec(tx, corpus.task.spec)
    remaining = iter(items)
    seen: dict[int, _Item] = {}
    for batch in intake.arrivals(row, (corpus.documents[item.id] for item in items)):
        with runtime.store.change(row.id) as tx:
            for entered, item in zip(intake.admit(tx, batch), remaining, strict=False):
                first = seen.setdefault(entered.document_id, item)
                if item.gold not in (None, first.gold) and first.gold is not None:
                    problem = f"it is the same file as {first.id}, whose gold differs and is kept"
                    imported.problems.append((entered.name, problem))
                    item = item._replace(gold=None)
                _record(tx, entered, item, spec_id, random_sample)
                imported.entered.append(entered)
    return imported


def _read(
    runtime: Runtime,
    corpus: Corpus,
    problems: list[tuple[str, str]],
    advance: Callable[[int], object],
) -> Iterator[tuple[_Item, Content]]:
    """Answers are typed with their document, which settles their dates and anchors their spans."""
    read = read_sources(runtime.readers, corpus.documents.values())
    for key, (_, content) in zip(corpus.documents, read, strict=True):
        try:
            if isinstance(content, Unreadable):
                raise content
            yield _item(corpus, key, content), content
        except (BadAnswer, Unreadable) as error:
            problems.append((key, str(error)))
        advance(1)


def _item(corpus: Corpus, key: str, content: Content) -> _Item:
    opinions = []
    for number, review in enumerate(corpus.reviews.get(key, ()), 1):
        reviewer = review.reviewer or f"{UNNAMED}-{number}"
        check_reviewer(reviewer)
        opinions.append(Opinion(reviewer, checked(corpus.task, review.data, content)))
    if (gold := corpus.gold.get(key)) is None:
        return _Item(key, None, opinions)
    return _Item(key, checked(corpus.task, gold.data, content), opinions, gold.group)


def _with_merges(corpus: Corpus, read: list[tuple[_Item, Content]]) -> list[_Item]:
    task, items = corpus.task, []
    unmerged = any(item.gold is None and item.opinions for item, _ in read)
    skills = task.learn_reviewers([(c, i.opinions) for i, c in read]) if unmerged else None
    for item, content in read:
        if item.gold is None and len(latest(item.opinions)) >= task.spec.review.reviewers:
            merged = task.merge(item.opinions, content, skills)
            item = item if merged.conflicts else item._replace(gold=merged.data)
        items.append(item)
    return items


def _record(
    tx: Transaction, entered: intake.Entered, item: _Item, spec_id: int, random_sample: bool
) -> None:
    key = entered.document_id
    document = tx.execute(select(documents).where(documents.c.id == key)).one()
    had = tx.execute(select(reviews.c.reviewer, reviews.c.data).filter_by(document_id=key)).all()
    new = [opinion for opinion in item.opinions if tuple(opinion) not in map(tuple, had)]
    for reviewer, data in new:
        add_review(tx, document, reviewer, "submitted", data, spec_id=spec_id)
    # Gold that was imported before must not undo a correction made here since.
    if item.gold is not None and (UNNAMED, item.gold) not in map(tuple, had):
        add_review(tx, document, UNNAMED, "imported", item.gold, spec_id=spec_id)
        mark_reviewed(tx, key, item.gold, fold_group=item.group, gold_spec_id=spec_id, audit=False)
        _route_if_read(tx, document)
    elif new and document.state in ("pending", "review"):
        update_all(tx.connection, documents, {key: {"held": True}})
        assignments.withdraw(tx, key)
        assignments.follow(tx, [key])
    if random_sample and item.gold is not None and document.turn is None:
        tx.row.turns += 1
        tx.row.taught += 1
        update_all(tx.connection, documents, {key: {"sampled": True, "turn": tx.row.turns}})


def _route_if_read(tx: Transaction, document: AnyRow) -> None:
    if tx.execute(select(contents.c.document_id).filter_by(document_id=document.id)).first():
        steps.cancel(tx, [document.id])
        steps.schedule(tx, [steps.Next(document.id, "route")])
