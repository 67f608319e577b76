"""A whole bill as blocks: letterhead, items, totals and closing words."""

from collections.abc import Iterator

from doctriage_trainer.synth.bills import Bill
from doctriage_trainer.synth.listing import label_for, listing
from doctriage_trainer.synth.plans import Plan
from doctriage_trainer.synth.sheet import Block, Lines, Title


def lay_out(bill: Bill, plan: Plan) -> list[Block]:
    return [*_head(bill, plan), *listing(bill, plan), _totals(bill, plan), _foot(bill, plan)]


def _head(bill: Bill, plan: Plan) -> Iterator[Block]:
    sender = bill.sender
    parts: dict[str, list[Block]] = {
        "seller": [Title(sender.name), Lines([sender.address])],
        "title": [Title(sender.kind.title)],
        "details": [_details(bill, plan)],
        "customer": [Lines([f"{sender.wording.customer}: {bill.customer}"])],
    }
    for part in sender.letterhead:
        yield from parts[part]
    if plan.context == "statement":
        yield Lines([sender.wording.for_all.format(category=bill.items[0].category)])


def _details(bill: Bill, plan: Plan) -> Lines:
    sender = bill.sender
    values = {"number": bill.number, "issued": sender.day(bill.issued)}
    texts = [
        value if plan.unlabeled == "header" else f"{label_for(key, sender, plan)}: {value}"
        for key, value in values.items()
    ]
    return Lines([(" " * 3 * sender.look.gap).join(texts)] if sender.inline else texts)


def _totals(bill: Bill, plan: Plan) -> Lines:
    sender, wording = bill.sender, bill.sender.wording
    rate = f"{wording.tax_rate}%"

    def line(key: str, cents: int, note: str = "") -> str:
        return f"{label_for(key, sender, plan)}{note}: {wording.money(cents)} {wording.currency}"

    net, plus_tax = line("net", bill.net), wording.plus_tax.format(rate=rate)
    if plan.omitted == "totals":
        return Lines([plus_tax])
    if plan.omitted == "tax":
        return Lines([net, plus_tax])
    return Lines([net, line("tax", bill.tax, f" {rate}"), line("total", bill.net + bill.tax)])


def _foot(bill: Bill, plan: Plan) -> Lines:
    sender = bill.sender
    lines = [sender.wording.closing]
    if plan.second_language == "closing":
        lines.append(sender.second_wording.closing)
    if plan.legend:
        short = sender.wording.abbreviations
        lines.append("; ".join(f"{short[key]} = {sender.labels[key]}" for key in short))
    return Lines(lines)
