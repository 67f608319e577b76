"""A bill's items as a table, as run-on lines or as sentences."""

from collections.abc import Iterator

from doctriage_trainer.synth.bills import Bill, Item
from doctriage_trainer.synth.plans import Plan
from doctriage_trainer.synth.senders import Sender
from doctriage_trainer.synth.sheet import Block, Cells, Grid, Lines, Title

_FLUSH_RIGHT = ("quantity", "price", "amount")


def label_for(key: str, sender: Sender, plan: Plan) -> str:
    if plan.abbreviated and key in sender.wording.abbreviations:
        return sender.wording.abbreviations[key]
    if plan.second_language == "labels":
        return f"{sender.labels[key]} / {sender.second_wording.labels[key][0]}"
    return sender.labels[key]


def listing(bill: Bill, plan: Plan) -> Iterator[Block]:
    listed = [item for item in bill.items if not item.in_words]
    if listed:
        grid = _grid(listed, bill.sender, plan)
        yield _run_on(grid) if plan.implicit == "run-on" else grid
    wording = bill.sender.wording
    told = [item for item in bill.items if item.in_words]
    if told:
        yield Lines([wording.sentence.format_map(_texts(item, bill.sender)) for item in told])


def _grid(items: list[Item], sender: Sender, plan: Plan) -> Grid:
    columns = _columns(sender, plan)
    rows: list[Cells | Title] = []
    for above, item in zip([None, *items], items, strict=False):
        new_group = plan.context == "titles" and (not above or above.category != item.category)
        if new_group:
            rows.append(Title(item.category or ""))
        same_day = above is not None and above.day == item.day and not new_group
        rows.append(_row(item, columns, same_day, sender, plan))
        if item.detail:
            rows.append(Cells([item.detail if key == "description" else "" for key in columns]))
    heading = None if plan.unlabeled == "columns" else _heading(columns, sender, plan)
    return Grid(heading, rows, [key in _FLUSH_RIGHT for key in columns])


def _columns(sender: Sender, plan: Plan) -> list[str]:
    columns = list(sender.columns)
    if plan.spanning in ("blank", "ditto") and "date" not in columns:
        columns.insert(0, "date")
    if plan.spanning == "across":
        columns.remove("quantity")
        columns.insert(columns.index("price"), "quantity")
    if plan.joint:
        columns.remove("quantity")
    if plan.omitted == "amounts":
        columns.remove("amount")
    return columns


def _heading(columns: list[str], sender: Sender, plan: Plan) -> list[str]:
    heading = [label_for(key, sender, plan) for key in columns]
    price, description = columns.index("price"), columns.index("description")
    if plan.joint:
        heading[price] = f"{label_for('quantity', sender, plan)} {plan.joint} {heading[price]}"
    if plan.misfit == "swapped":
        heading[description], heading[-1] = heading[-1], heading[description]
    elif plan.misfit == "missing":
        heading = [*heading[:description], *heading[description + 1 :], ""]
    return heading


def _row(item: Item, columns: list[str], same_day: bool, sender: Sender, plan: Plan) -> Cells:
    texts = _texts(item, sender)
    if same_day:
        texts["date"] = '"' if plan.spanning == "ditto" else ""
    if plan.joint:
        texts["price"] = f"{texts['quantity']} {plan.joint} {texts['price']}"
    if item.quantity is None:
        texts |= {"quantity": sender.wording.flat_rate, "price": ""}
        return Cells([texts[key] for key in columns], columns.index("quantity"))
    return Cells([texts[key] for key in columns])


def _texts(item: Item, sender: Sender) -> dict[str, str]:
    return {
        "date": sender.short_day(item.day) if item.day else "",
        "description": item.description,
        "quantity": str(item.quantity),
        "price": sender.wording.money(item.price),
        "amount": sender.wording.money(item.amount),
    }


def _run_on(grid: Grid) -> Lines:
    rows = [grid.heading or [], *(row.cells for row in grid.rows if isinstance(row, Cells))]
    return Lines([" ".join(cells) for cells in rows])
