"""The fictional companies. They are the same for every seed, and each keeps its own layout."""

from datetime import date
from functools import cache
from random import Random

from babel.dates import format_date
from msgspec import Struct

from doctriage_trainer.synth.formats import FORMATS
from doctriage_trainer.synth.sheet import Look
from doctriage_trainer.synth.wording import Kind, Wording, languages

_ORDERS = (
    ("description", "quantity", "price", "amount"),
    ("description", "quantity", "price", "amount"),
    ("quantity", "description", "price", "amount"),
    ("description", "price", "quantity", "amount"),
)
_LETTERHEADS = (
    ("seller", "title", "details", "customer"),
    ("seller", "customer", "title", "details"),
    ("title", "seller", "details", "customer"),
)
_DATED_KINDS = ("timesheet", "hotel")


class Sender(Struct, frozen=True):
    """A `tidy` sender never lays a document out in one of the hard ways.

    `habit` picks which way a sender shows a feature, where there are several. The parts of its
    `letterhead` come in its own order, with number and date on one line if `inline`.
    """

    name: str
    address: str
    language: str
    kind_name: str
    format: str
    look: Look
    labels: dict[str, str]
    columns: tuple[str, ...]
    date_pattern: str
    prefix: str
    letterhead: tuple[str, ...]
    inline: bool
    tidy: bool
    habit: int

    @property
    def wording(self) -> Wording:
        return languages()[self.language]

    @property
    def kind(self) -> Kind:
        return self.wording.kinds[self.kind_name]

    @property
    def second_wording(self) -> Wording:
        return languages()["de" if self.language == "en" else "en"]

    def day(self, day: date) -> str:
        return format_date(day, self.date_pattern, self.language)

    def short_day(self, day: date) -> str:
        return day.isoformat() if self.language in ("en", "es") else f"{day:%d.%m.%Y}"


@cache
def senders() -> list[Sender]:
    companies = [
        (name, language, kind_name)
        for language, wording in languages().items()
        for kind_name, kind in wording.kinds.items()
        for name in kind.companies
    ]
    return [_sender(index, *company) for index, company in enumerate(companies)]


def _sender(index: int, name: str, language: str, kind_name: str) -> Sender:
    random = Random(name)
    wording = languages()[language]
    dated = ("date",) if kind_name in _DATED_KINDS else ()
    street, town = random.choice(wording.streets).split(", ")
    return Sender(
        name=name,
        address=f"{street} {random.randint(2, 90)}, {town}",
        language=language,
        kind_name=kind_name,
        format=list(FORMATS)[index % len(FORMATS)],
        look=Look(random.randint(3, 6), random.random() < 0.6, random.choice((8, 9, 10))),
        labels={key: random.choice(choices) for key, choices in wording.labels.items()},
        columns=dated + random.choice(_ORDERS),
        date_pattern=random.choice(wording.dates),
        prefix="".join(random.sample("ABCDEFGHKLMNPRST", 2)),
        letterhead=random.choice(_LETTERHEADS),
        inline=random.random() < 0.4,
        tidy=index % 2 == 1,
        habit=index // 2,
    )
