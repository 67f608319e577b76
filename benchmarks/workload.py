"""Synthetic receipts, as short texts and as PDFs, with gold and a model's recorded answers."""

import io
import json
import random
import subprocess
import sys
from contextlib import contextmanager
from importlib.resources import files

from doctriage import Source

TASK = json.loads((files("doctriage_shared.tasks") / "builtin/receipt.json").read_text())
WRONG_SHARE = 0.1

_GOODS = ("Paper", "Toner", "Coffee", "Cable", "Gloves", "Paint", "Screws", "Tape", "Soap", "Rice")


def _word(chance):
    return "".join(
        chance.choice("bdfgklmnprstv") + chance.choice("aeiou") for _ in range(3)
    ).title()


def receipt(number, rows=5):
    """The text and its gold. Some 300 sellers recur."""
    chance = random.Random(number)
    seller = random.Random(chance.randrange(300))
    company = f"{_word(seller)} {_word(seller)} Ltd"
    address = f"{seller.randint(1, 99)} {_word(seller)} Road, {_word(seller)}"
    day = f"2026-{chance.randint(1, 12):02}-{chance.randint(1, 28):02}"
    items = [
        (chance.choice(_GOODS), chance.randint(1, 9), chance.randint(100, 9000) / 100)
        for _ in range(rows)
    ]
    total = round(sum(count * price for _, count, price in items), 2)
    lines = [company, address, f"Receipt no: R{number}", f"Date: {day}", ""]
    lines.append(f"{'Item':<20}{'Qty':>6}{'Price':>12}{'Amount':>12}")
    lines += [f"{name:<20}{n:>6}{price:>12.2f}{n * price:>12.2f}" for name, n, price in items]
    lines += ["", f"Total: {total:.2f}", f"Cash: {total + 5:.2f}", "Change: 5.00", "Thank you"]
    return "\n".join(lines), {"company": company, "date": day, "address": address, "total": total}


def answer(number, rows=5):
    gold = receipt(number, rows)[1]
    wrong = random.Random(-number).random() < WRONG_SHARE
    return gold | {"total": round(gold["total"] + 5, 2)} if wrong else gold


def number_of(text):
    return int(text.split("Receipt no: R")[1].split()[0])


def as_text(number):
    return Source.of_text(f"r{number}", receipt(number)[0])


PDF_ROWS = 40


def as_pdf(number):
    """One full page."""
    from reportlab.pdfgen.canvas import Canvas

    file = io.BytesIO()
    page = Canvas(file, invariant=True)
    text = page.beginText(60, 790)
    text.setFont("Courier", 10)
    for line in receipt(number, PDF_ROWS)[0].split("\n"):
        text.textLine(line)
    page.drawText(text)
    page.save()
    return Source(f"r{number}", ".pdf", file.getvalue())


def write_lines(path, rows):
    with path.open("w") as file:
        file.writelines(json.dumps(row) + "\n" for row in rows)
    return path


def write_gold(folder, numbers):
    folder.mkdir()
    (folder / "task.json").write_text(json.dumps(TASK))
    write_lines(
        folder / "documents.jsonl", ({"id": f"r{n}", "text": receipt(n)[0]} for n in numbers)
    )
    write_lines(folder / "gold.jsonl", ({"id": f"r{n}", "data": receipt(n)[1]} for n in numbers))
    return folder


def start(module, *arguments, environment, log=subprocess.DEVNULL):
    command = [sys.executable, "-m", module, *map(str, arguments)]
    return subprocess.Popen(command, env=environment, stdout=log, stderr=log)


@contextmanager
def running(processes):
    try:
        yield processes
    finally:
        for process in processes:
            process.terminate()
        for process in processes:
            process.wait()
