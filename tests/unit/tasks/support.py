"""Small tasks for tests."""

from doctriage_shared.tasks.load import parse_task

TEXT = {"type": ["string", "null"]}
NUMBER = {"type": ["number", "null"]}
DATE = {"type": ["string", "null"], "format": "date"}


def group(**members):
    return {"type": "object", "properties": members}


def table(**members):
    return {"type": "array", "items": group(**members)}


def record_task(members, **rest):
    return parse_task({"schema": group(**members), **rest}, "test")


def bill_task(**rest):
    lines = table(item=TEXT, quantity=NUMBER, amount=NUMBER)
    return record_task({"number": TEXT, "seller": TEXT, "total": NUMBER, "lines": lines}, **rest)


def line(item, quantity, amount):
    return {"item": item, "quantity": quantity, "amount": amount}


def span_task(classes=("A", "B", "C"), targets=False, **rest):
    return parse_task({"spans": {"classes": list(classes), "targets": targets}, **rest}, "test")


def spans(*marks):
    """Span data from (start, end, label) or (start, end, label, (start, end))."""
    return {
        "spans": [
            {"start": start, "end": end, "label": label}
            | ({"target": {"start": target[0][0], "end": target[0][1]}} if target else {})
            for start, end, label, *target in marks
        ]
    }
