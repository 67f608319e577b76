"""Small generated invoices, and ways to route them."""

import copy
import random
from functools import cache

from msgspec.structs import replace

from doctriage_router.certificate import Certificate
from doctriage_router.decision import decide
from doctriage_router.steps import Extract, Known
from doctriage_shared.content import Content
from doctriage_shared.records import Example, Extraction, Policy, Rung
from doctriage_shared.tasks.load import load_task
from doctriage_trainer.fit import fit

TASK = load_task("invoice")
CHEAP = Rung("cheap", paid=True, hosted=True, takes_examples=True)
DEAR = Rung("dear", paid=True, hosted=True, takes_examples=True)
LADDER = (CHEAP, DEAR)
POLICY = Policy(max_error=0.1)
IBAN = "GB82 WEST 1234 5698 7654 32"

_SELLERS = [
    f"{a} {b} Ltd" for a in ("Alder", "Birch", "Cedar") for b in ("Tools", "Paper", "Glass")
]
_ITEMS = ["Brass hinge", "Oak shelf", "Wall plug", "Door handle", "Paint tray", "Hose clip"]


def invoice(seed, rows=3, seller=None):
    """A page and its gold."""
    draw = random.Random(seed)
    lines = []
    for _ in range(rows):
        quantity, price = draw.randint(2, 9), draw.randint(1000, 9999) / 100
        row = {"description": draw.choice(_ITEMS), "quantity": quantity, "unit_price": price}
        lines.append(row | {"amount": round(quantity * price, 2)})
    net = round(sum(line["amount"] for line in lines), 2)
    gold = {
        "seller": seller or draw.choice(_SELLERS),
        "invoice_number": f"INV-{10_000 + seed}",
        "issue_date": f"2025-03-{draw.randint(1, 14):02}",
        "due_date": f"2025-04-{draw.randint(1, 14):02}",
        "iban": IBAN,
        "net_total": net,
        "tax_total": round(net * 0.2, 2),
        "total": round(net + round(net * 0.2, 2), 2),
        "lines": lines,
    }
    table = [
        f"{r['description']}  {r['quantity']}  {r['unit_price']:.2f}  {r['amount']:.2f}"
        for r in lines
    ]
    text = [
        gold["seller"],
        f"Invoice number: {gold['invoice_number']}",
        f"Issued: {gold['issue_date']}",
        f"Pay by: {gold['due_date']}",
        "Item  Qty  Price  Amount",
        *table,
        f"Net: {net:.2f}",
        f"VAT: {gold['tax_total']:.2f}",
        f"Total: {gold['total']:.2f}",
        f"IBAN: {IBAN}",
    ]
    return Content("\n".join(text)), TASK.typed(gold).data


def changed(data, **values):
    return copy.deepcopy(data) | values


def example(seed, seller=None):
    """Every fifth cheap answer takes the due date for the date of issue."""
    content, gold = invoice(seed, seller=seller)
    cheap = changed(gold, issue_date=gold["due_date"]) if seed % 5 == 0 else changed(gold)
    answers = {"cheap": Extraction("cheap", cheap), "dear": Extraction("dear", changed(gold))}
    return Example(f"doc{seed}", content, {}, answers, gold, turn=seed)


@cache
def examples(count=90):
    return [example(seed) for seed in range(count)]


@cache
def trained():
    """Fitted weights and memory, under fixed thresholds."""
    model = fit(TASK, LADDER, POLICY, examples())
    certificate = Certificate(0.8, 90, 90, 0, 0, early_threshold=0.8)
    return replace(model, accepts=True, certificate=certificate)


def route(content, answers, model=None, ladder=LADDER, task=TASK, policy=POLICY, **flags):
    """The outcome, and the steps that asked for extractions."""
    given, asked = {}, []
    known = Known(task, ladder, content, flags.pop("features", {}), given, **flags)
    while isinstance(step := decide(known, model, policy), Extract):
        asked.append(step)
        answer = answers[step.extractor]
        is_whole = isinstance(answer, Extraction)
        given[step.extractor] = answer if is_whole else Extraction(step.extractor, answer)
    return step, asked


def alone(content, answer, model=None, **options):
    return route(content, {"cheap": answer}, model, (CHEAP,), **options)[0]


def said(outcome):
    return {reason.code: reason.text for reason in reversed(outcome.reasons)}
