"""Documents in review, each with the draft that a test wants."""

import io
import time

from reportlab.pdfgen.canvas import Canvas

from doctriage import Source
from tests import samples

INVOICE_LINES = [
    "Northwind Paper Ltd",
    "Invoice number: NP-2041",
    "Date: 5 March 2026",
    "Copy paper          2     10.00     20.00",
    "Blue pens           5      3.00     15.00",
    "Net total                           35.00",
    "Tax                                  7.00",
    "Total                               42.00",
]
INVOICE = {
    "invoice_number": "NP-2041",
    "issue_date": "2026-03-05",
    "seller": "Northwind Paper Ltd",
    "net_total": 35,
    "tax_total": 7,
    "total": 42,
    "lines": [
        {"description": "Copy paper", "quantity": 2, "unit_price": 10, "amount": 20},
        {"description": "Blue pens", "quantity": 5, "unit_price": 3, "amount": 15},
    ],
}


def pdf(lines=INVOICE_LINES):
    file = io.BytesIO()
    canvas = Canvas(file, invariant=True)
    canvas.setFont("Courier", 12)
    for number, line in enumerate(lines):
        canvas.drawString(72, 760 - 24 * number, line)
    canvas.save()
    return file.getvalue()


def drafted(triage, folder, task, source, *drafts):
    """One document, with a rung for each draft. Returns its id."""
    if isinstance(source, str):
        source = Source.of_text("one", source)
    ladder = [
        f"recorded:{samples.write_lines(folder / f'{n}.jsonl', [{'id': source.name, 'data': d}])}"
        for n, d in enumerate(drafts)
    ]
    return triage.run(source, task, extractors=ladder).documents[0].id


def bills(triage, folder, count, **task):
    """Their ids, in the order of their numbers."""
    ladder = [samples.recorded(folder / "bills.jsonl", range(count))]
    summary = triage.run(samples.sources(range(count)), samples.TASK | task, extractors=ladder)
    return [document.id for document in summary.documents]


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return found
