import time
import weakref

from doctriage_shared.content import Content
from doctriage_shared.records import Example
from doctriage_trainer.folds import split
from doctriage_workers import lessons
from doctriage_workers.extractors.extractor import Solved
from doctriage_workers.extractors.layout import document
from doctriage_workers.extractors.layout.extractor import LayoutExtractor
from doctriage_workers.extractors.layout.notes import Notes
from doctriage_workers.lessons import effort, teach
from tests.unit.layout.samples import extract, task_of
from tests.unit.tables.support import array

TASK = task_of(seller="string", invoice_number="string", rows=array("state miles# gallons#"))
SENDERS = ["Alder", "Birch", "Cedar", "Damson", "Elm"]


def example(n, turn=None):
    """Each sender's gold goes against the page's plain sense, in its fields and in its table."""
    sender = SENDERS[n % len(SENDERS)]
    text = (
        f"{sender} Haulage Ltd\n{sender} Road\nInvoice no: 7{n:02}\nFile {sender}: K-{n:02}\n\n"
        f"State     Miles     Gallons     {sender}\n"
        f"Ohio      {n + 10}.5      2.5         {n + 30}.5\n"
        f"Iowa      {n + 20}.5      4.5         {n + 40}.5"
    )
    rows = [
        {"state": "Ohio", "miles": n + 30.5, "gallons": 2.5},
        {"state": "Iowa", "miles": n + 40.5, "gallons": 4.5},
    ]
    gold = {"seller": f"{sender} Haulage Ltd", "invoice_number": f"K-{n:02}", "rows": rows}
    return Example(str(n), Content(text), {}, {}, gold, sender, turn)


EXAMPLES = [example(n) for n in range(15)]
SOLVED = [Solved(each.content, each.gold) for each in EXAMPLES]


def test_notes_carry_no_gold_into_an_answer_out_of_fold():
    extractor = LayoutExtractor()
    for by in ("random", "group"):
        taught = teach([extractor], TASK, EXAMPLES, by).examples
        for fold in split(EXAMPLES, by):
            rest = [each for at, each in enumerate(SOLVED) if at not in fold]
            blind = LayoutExtractor().learn(TASK, rest)
            for at in fold:
                alone = extract(TASK, EXAMPLES[at].content, blind)
                assert taught[at].extractions["layout"] == alone
        miles = taught[0].extractions["layout"].data["rows"][0]["miles"]
        assert miles == (30.5 if by == "random" else 10.5)


def test_changed_gold_is_studied_again():
    extractor, (content, gold) = LayoutExtractor(), SOLVED[0]
    extractor.learn(TASK, [Solved(content, gold)])
    changed = [Solved(content, gold | {"invoice_number": "700", "rows": []})]
    assert extractor.learn(TASK, changed) == LayoutExtractor().learn(TASK, changed)


def test_refits_read_each_documents_fields_once(monkeypatch):
    read, sheet = [], document.Sheet
    monkeypatch.setattr(document, "Sheet", lambda *given: read.append(given) or sheet(*given))
    extractor = LayoutExtractor()
    for _ in range(2):
        teach([extractor], TASK, EXAMPLES)
    assert len(read) == len(EXAMPLES)


class Finding:
    pass


def test_a_note_is_gone_soon_after_the_last_refit_that_used_it():
    notes = Notes(seconds=0.2)
    notes.keep(TASK, SOLVED)
    finding = weakref.ref(notes.on(TASK, SOLVED[0].content).setdefault("name", Finding()))
    deadline = time.monotonic() + 30
    while finding() and time.monotonic() < deadline:
        notes.keep(TASK, SOLVED[1:])
        time.sleep(0.05)
    assert finding() is None


def test_notes_are_kept_on_the_newest_gold_alone():
    notes = Notes(most_effort=4 * effort(SOLVED[0].content))
    for count in range(1, 11):
        notes.keep(TASK, SOLVED[:count])
    for content, _ in SOLVED:
        notes.on(TASK, content)["seen"] = True
    kept = [at for at, (content, _) in enumerate(SOLVED) if notes.on(TASK, content)]
    assert kept[-1] == 9 and len(kept) <= 4


def test_a_refit_answers_only_the_last_turns_and_the_newest_other_gold(monkeypatch):
    monkeypatch.setattr(lessons, "MOST_EFFORT", 0)
    monkeypatch.setattr(lessons, "FEWEST", 2)
    examples = [example(n, turn=9 - n if n < 5 else None) for n in range(10)]
    taught = teach([LayoutExtractor()], TASK, examples)
    assert [each.id for each in taught.examples if each.extractions] == ["0", "1", "8", "9"]
    assert len(taught.examples) == 4
    assert taught.lessons["layout"] == LayoutExtractor().learn(TASK, SOLVED[:10])
    assert teach([], TASK, examples).examples == examples
