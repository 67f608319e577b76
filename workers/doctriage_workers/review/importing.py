"""Gold and reviews made elsewhere, brought into the store."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from sqlalchemy import select

from doctriage_shared.content import Content
from doctriage_shared.corpus import Corpus, Labelled, read_labelled
from doctriage_shared.errors import BadAnswer, Unreadable, UsageError
from doctriage_shared.merging.opinions import Opinion, latest
from doctriage_shared.records import Data
from doctriage_shared.store import intake, steps
from doctriage_shared.store.configure import store_spec
from doctriage_shared.store.sql import DOCUMENT_IDS, AnyRow, update_all
from doctriage_shared.store.store import TaskRow, Transaction
from doctriage_shared.store.tables import contents, documents, reviews
from doctriage_shared.tasks.task import Task
from doctriage_workers.reading import read_sources
from doctriage_workers.review import assignments
from doctriage_workers.review.claims import check_reviewer
from doctriage_workers.review.gold import add_review, mark_reviewed
from doctriage_workers.review.verdicts import checked
from doctriage_workers.runtime import Runtime

UNNAMED = "imported"
ADJUDICATIONS = "adjudications.jsonl"
EARLIER = "earlier"
"""The folder with a corpus for each earlier version of the task whose gold lacks newer fields."""

_DOCUMENTS = (
    select(documents, contents.c.document_id.is_not(None).label("is_read"))
    .outerjoin(contents)
    .where(documents.c.id.in_(DOCUMENT_IDS))
)
_REVIEWS = select(*reviews.c["document_id", "reviewer", "data", "round", "kind"]).where(
    reviews.c.document_id.in_(DOCUMENT_IDS)
)


class Imported(NamedTuple):
    """`problems` names each document that was left out, or whose gold or review was, with why."""

    entered: list[intake.Entered]
    problems: list[tuple[str, str]]


class _Item(NamedTuple):
    id: str
    gold: Data | None
    opinions: list[Opinion]
    adjudications: list[Opinion]
    group: str | None


def import_corpus(
    runtime: Runtime,
    row: TaskRow,
    corpus: Corpus,
    random_sample: bool,
    advance: Callable[[int], object],
) -> Imported:
    """Reviews without gold are merged if they are enough and agree, and else wait in review."""
    imported = Imported([], [])
    earlier = [Corpus(path.parent) for path in sorted(corpus.folder.glob(f"{EARLIER}/*/task.json"))]
    for part in (*earlier, corpus):
        if (part.task.name, type(part.task)) != (corpus.task.name, type(corpus.task)):
            raise UsageError(f"{part.folder} is not for the task {corpus.task.name}: move it away")
    for part in (*earlier, corpus):
        items = _with_merges(part, _read(runtime, part, imported.problems, advance))
        _store(runtime, row, part, items, random_sample, imported)
    return imported


def _read(
    runtime: Runtime,
    corpus: Corpus,
    problems: list[tuple[str, str]],
    advance: Callable[[int], object],
) -> Iterator[tuple[_Item, Content]]:
    """Answers are typed with their document, which settles their dates and anchors their spans."""
    adjudications = defaultdict(list)
    if (corpus.folder / ADJUDICATIONS).exists():
        for line in read_labelled(corpus.folder / ADJUDICATIONS):
            adjudications[line.id].append(line)
    read = read_sources(runtime.readers, corpus.documents.values())
    for key, (_, content) in zip(corpus.documents, read, strict=True):
        advance(1)
        given = corpus.gold.get(key)
        try:
            if isinstance(content, Unreadable):
                raise content
            gold = given and checked(corpus.task, given.data, content)
        except (BadAnswer, Unreadable) as error:
            problems.append((key, str(error)))
            continue
        opinions = _opinions(corpus.task, corpus.reviews.get(key, []), content, problems)
        verdicts = _opinions(corpus.task, adjudications.get(key, []), content, problems)
        yield _Item(key, gold, opinions, verdicts, given and given.group), content


def _opinions(
    task: Task, lines: list[Labelled], content: Content, problems: list[tuple[str, str]]
) -> list[Opinion]:
    opinions = []
    for number, line in enumerate(lines, 1):
        reviewer = line.reviewer or f"{UNNAMED}-{number}"
        try:
            check_reviewer(reviewer)
            opinions.append(Opinion(reviewer, checked(task, line.data, content)))
        except UsageError as error:
            problems.append((line.id, f"the review by {reviewer[:80]} is left out: {error}"))
    return opinions


def _with_merges(corpus: Corpus, read: Iterable[tuple[_Item, Content]]) -> list[_Item]:
    """A document's content is kept only if a merge needs it."""
    if corpus.reviews.keys() <= corpus.gold.keys():
        return [item for item, _ in read]
    task, items, reviewed = corpus.task, {}, []
    for item, content in read:
        items[item.id] = item
        if item.opinions:
            reviewed.append((item, content))
    skills = task.learn_reviewers([(content, item.opinions) for item, content in reviewed])
    for item, content in reviewed:
        if item.gold is None and len(latest(item.opinions)) >= task.spec.review.reviewers:
            merged = task.merge(item.opinions, content, skills)
            items[item.id] = item if merged.conflicts else item._replace(gold=merged.data)
    return list(items.values())


def _store(
    runtime: Runtime,
    row: TaskRow,
    corpus: Corpus,
    items: list[_Item],
    random_sample: bool,
    imported: Imported,
) -> None:
    with runtime.store.change(row.id) as tx:
        # The stored task stays as it is. The gold keeps the one that it answers.
        same = tx.task.version == corpus.task.version
        spec_id = tx.row.spec_id if same else store_spec(tx, corpus.task.spec)
    remaining = iter(items)
    with_gold: dict[int, _Item] = {}
    for batch in intake.arrivals(row, (corpus.documents[item.id] for item in items)):
        with runtime.store.change(row.id) as tx:
            entered = intake.admit(tx, batch)
            joined: dict[int, _Item] = {}
            for each, item in zip(entered, remaining, strict=False):
                key = each.document_id
                first = item if item.gold is None else with_gold.setdefault(key, item)
                if item.gold != first.gold:
                    problem = f"it is the same file as {first.id}, whose gold differs and is kept"
                    imported.problems.append((each.name, problem))
                    item = item._replace(gold=None)
                joined[key] = _join(joined[key], item) if key in joined else item
            _record(tx, joined, spec_id, random_sample)
        imported.entered.extend(entered)


def _join(first: _Item, other: _Item) -> _Item:
    """The same file under two ids."""
    return (other if first.gold is None else first)._replace(
        opinions=first.opinions + [o for o in other.opinions if o not in first.opinions],
        adjudications=first.adjudications + other.adjudications,
    )


def _record(tx: Transaction, items: dict[int, _Item], spec_id: int, random_sample: bool) -> None:
    found = {d.id: d for d in tx.execute(_DOCUMENTS, {"documents": list(items)})}
    had = defaultdict(list)
    for review in tx.execute(_REVIEWS, {"documents": list(items)}):
        had[review.document_id].append(review)
    begun, rerouted, turns = [], [], {}
    for key, item in items.items():
        document = found[key]
        has_news = _add_reviews(tx, document, item, had[key], spec_id)
        if item.gold is not None and not _is_superseded(item.gold, document, had[key]):
            add_review(tx, document, UNNAMED, "imported", item.gold, spec_id=spec_id)
            more = {"fold_group": item.group, "gold_spec_id": spec_id, "audit": False}
            mark_reviewed(tx, key, item.gold, **more)
            rerouted += [key] if document.is_read else []
        elif has_news and document.state in ("pending", "review"):
            assignments.withdraw(tx, key)
            begun.append(key)
        if random_sample and item.gold is not None and document.turn is None:
            tx.row.turns += 1
            tx.row.taught += 1
            turns[key] = {"sampled": True, "turn": tx.row.turns}
    update_all(tx.connection, documents, turns)
    update_all(tx.connection, documents, {key: {"held": True} for key in begun})
    assignments.follow(tx, begun)
    steps.cancel(tx, rerouted)
    steps.schedule(tx, [steps.Next(key, "route") for key in rerouted])


def _add_reviews(
    tx: Transaction, document: AnyRow, item: _Item, had: list[AnyRow], spec_id: int
) -> bool:
    """Whether any of them is new."""
    new = [
        (reviewer, kind, data)
        for kind, given in (("submitted", item.opinions), ("adjudicated", item.adjudications))
        for reviewer, data in given
        if not any((old.reviewer, old.kind, old.data) == (reviewer, kind, data) for old in had)
    ]
    for review in new:
        add_review(tx, document, *review, spec_id=spec_id)
    return bool(new)


def _is_superseded(gold: Data, document: AnyRow, had: list[AnyRow]) -> bool:
    """Gold that was imported before, or exported before a correction, must not undo it."""
    return any(
        old.data == gold and (old.kind == "imported" or old.round < document.round) for old in had
    )
