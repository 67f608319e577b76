"""What a generated document says, which is also its gold. Money is in cents."""

from datetime import date, timedelta
from random import Random

from msgspec import Struct

from doctriage_shared.records import Data
from doctriage_trainer.synth.plans import Plan
from doctriage_trainer.synth.senders import Sender

_FIRST_DAY = date(2026, 1, 1)
_AFTERTHOUGHTS = 2


class Item(Struct, frozen=True):
    """An item at a flat rate has no quantity. One `in_words` stands in a sentence."""

    description: str
    detail: str | None
    quantity: int | None
    price: int
    day: date | None
    category: str | None
    in_words: bool

    @property
    def amount(self) -> int:
        return self.price * (self.quantity or 1)


class Bill(Struct, frozen=True):
    sender: Sender
    number: str
    issued: date
    customer: str
    items: list[Item]

    @property
    def net(self) -> int:
        return sum(item.amount for item in self.items)

    @property
    def tax(self) -> int:
        return (self.net * self.sender.wording.tax_rate + 50) // 100

    @property
    def gold(self) -> Data:
        return {
            "seller": self.sender.name,
            "document_number": self.number,
            "issue_date": self.issued.isoformat(),
            "net_total": self.net / 100,
            "tax_total": self.tax / 100,
            "total": (self.net + self.tax) / 100,
            "lines": [
                {
                    "date": item.day and item.day.isoformat(),
                    "category": item.category,
                    "description": " ".join(filter(None, (item.description, item.detail))),
                    "quantity": item.quantity,
                    "unit_price": item.quantity and item.price / 100,
                    "amount": item.amount / 100,
                }
                for item in self.items
            ],
        }


def draw_bill(sender: Sender, plan: Plan, serial: int, random: Random) -> Bill:
    issued = _FIRST_DAY + timedelta(random.randrange(365))
    customer = random.choice(sender.wording.customers)
    return Bill(
        sender, f"{sender.prefix}-{serial}", issued, customer, _items(sender, plan, issued, random)
    )


def _items(sender: Sender, plan: Plan, issued: date, random: Random) -> list[Item]:
    wording = sender.wording
    needs_rows = plan.context or plan.spanning or plan.implicit
    count = random.randint(51, 64) if plan.dense else random.randint(6 if needs_rows else 2, 10)
    in_words = {"sentences": count, "afterthought": _AFTERTHOUGHTS}.get(plan.implicit or "", 0)
    groups = {"titles": random.randint(2, 3), "statement": 1}.get(plan.context or "", 0)
    categories = random.sample(wording.categories, groups)
    shared_days = plan.spanning in ("blank", "ditto")
    dated = shared_days or "date" in sender.columns
    days = [issued - timedelta(count - index) for index in range(count)]
    flat = random.randrange(1, count - in_words) if plan.spanning == "across" else None
    items = []
    for index in range(count):
        listed = index < count - in_words
        detailed = plan.multiline and listed and (index == 0 or random.random() < 0.5)
        day = days[index - index % 3 if shared_days else index]
        item = Item(
            description=random.choice(sender.kind.items),
            detail=random.choice(wording.details) if detailed else None,
            quantity=None if index == flat else random.randint(1, 12),
            price=random.randrange(150, 8000, 5),
            day=day if dated and listed else None,
            category=categories[index * groups // count] if groups else None,
            in_words=not listed,
        )
        items.append(item)
    return items
