"""Documents with gold, in layouts drawn at random: tables, grids and cards."""

import random
from datetime import date
from itertools import groupby
from typing import NamedTuple

from doctriage_shared.tasks.load import parse_task
from tests.unit.tables.paper import Paper, Text

FORMS = (
    "table",
    "table",
    "table",
    "table",
    "tiers",
    "details",
    "grid",
    "inline",
    "pairs",
    "stacked",
)
PAGE_LINES = 44


class Sample(NamedTuple):
    data: bytes
    format: str
    rows: list[dict]
    style: dict


def task_of(domain):
    columns = [column for column in (domain.group, *domain.columns) if column and column.key]
    kinds = {"date": {"type": "string", "format": "date"}}
    properties = {column.key: kinds.get(column.kind, {"type": column.kind}) for column in columns}
    rows = {"type": "array", "items": {"type": "object", "properties": properties}}
    schema = {"type": "object", "properties": {"rows": rows}}
    return parse_task({"schema": schema, "sums": list(domain.sums)}, domain.name)


def generate(domain, seed, count=None, values=0, **fixed):
    """The same `seed` gives the same layout; other `values` give its next document."""
    rng = random.Random(f"{domain.name} {seed}")
    style = _style(rng, domain) | fixed
    records = _records(random.Random(f"{seed} {values}"), domain, count or style["count"])
    paper = _Writer(domain, style, records, rng).write()
    keys = [column.key for column in (domain.group, *domain.columns) if column and column.key]
    rows = [{key: _gold(record[key]) for key in keys} for record in records]
    return Sample(*paper.printed(), rows, style)


def _gold(value):
    return value.isoformat() if isinstance(value, date) else value


def _style(rng, domain):
    pick, chance = rng.choice, lambda share: rng.random() < share
    form = pick(FORMS[:7] if domain.name in ("invoice", "statement") else FORMS)
    return {
        "form": form,
        "font": None if form == "grid" else pick([None, "Helvetica", "Times-Roman", "Courier"]),
        "count": pick([2, 5, 12, 40, 90]),
        "words": rng.randrange(60),
        "padding": pick([0, 0.3, 0.7]),
        "gap": pick([2, 2, 4, 9]),
        "headings": pick(["as values", "as values", "left", "centre"]),
        "figures": pick(["right", "right", "right", "left", "centre"]),
        "valign": pick(["top", "top", "top", "middle", "bottom"]),
        "wrap": 90 if form == "tiers" else pick([22, 34, 70]),
        "group": pick(
            ["line", "line", "block", "column", "once"] + ["title"] * 3 * (domain.name == "prices")
        ),
        "numbers": pick(["1,234.50", "1,234.50", "1.234,50", "$1,234.50", "1234.50"]),
        "dates": pick(["%Y-%m-%d", "%d.%m.%Y", "%d %b %Y", "%b %d, %Y"]),
        "upper": chance(0.3),
        "stacked headings": chance(0.3),
        "repeat": chance(0.75),
        "renamed": chance(0.15),
        "shuffled": chance(0.25),
        "numbered": chance(0.25),
        "extras": chance(0.7),
        "totals": chance(0.6),
        "carried": chance(0.25),
        "other table": chance(0.3),
        "two up": chance(0.3),
        "dash": chance(0.2),
    }


def _records(rng, domain, count):
    records, group = [], None
    for number in range(count):
        if domain.group and (not number or rng.random() < 0.15):
            group = domain.group.make(rng, {})
        record = {"before": records[-1] if records else {}}
        for column in domain.columns:
            is_blank = rng.random() < column.sparse
            record[column.key or column.headings] = None if is_blank else column.make(rng, record)
        records.append(record | ({domain.group.key: group} if domain.group else {}))
    return records


class _Writer:
    def __init__(self, domain, style, records, rng):
        self.domain, self.style, self.records = domain, style, records
        self.paper = Paper(style["font"], rng.choice([7, 8, 10]), style["padding"])
        self.words = style["words"]
        self.is_table = style["form"] in ("table", "tiers", "details", "grid")
        columns = [column for column in domain.columns if column.key or style["extras"]]
        if style["shuffled"]:
            at = rng.randrange(1, len(columns) - 1)
            columns[at], columns[at + 1] = columns[at + 1], columns[at]
        self.group = style["group"] if domain.group else None
        if self.group in ("column", "once") and not self.is_table:
            self.group = "line"
        if self.group in ("column", "once"):
            columns.insert(0, domain.group)
        texts = [column for column in columns[2:] if column.kind == "string" and column.key]
        self.details = texts[-2:] if style["form"] == "details" else []
        self.tiers = [[column for column in columns if column not in self.details]]
        if style["form"] == "tiers" and len(columns) > 5:
            second = columns[2::3]
            self.tiers = [[column for column in columns if column not in second], second]
        self.numbered = style["numbered"] and self.group not in ("column", "once")
        self.done = []

    def label(self, column):
        options = column.headings.split("|")
        text = options[self.words % len(options)]
        return text.upper() if self.style["upper"] else text

    def text(self, column, record):
        value = record.get(column.key or column.headings)
        if value is None:
            return "-" if self.style["dash"] and record.get("before") is not None else ""
        if isinstance(value, date):
            return value.strftime(self.style["dates"])
        if not isinstance(value, float):
            return str(value)
        form, text = self.style["numbers"], f"{value:,.2f}"
        if form == "1.234,50":
            return text.translate(str.maketrans(",.", ".,"))
        return f"${text}" if form[0] == "$" else text if "," in form else f"{value:.2f}"

    def write(self):
        paper = self.paper
        self.measure()
        self.top()
        paper.line("Harbour Lane 12, 40210 Northfield")
        paper.put([Text("Account: 88120-7", 0), Text("Printed 2025-11-20", 40 * paper.em)])
        paper.skip()
        if self.is_table and self.group != "block":
            self.heading()
        key = self.domain.group.key if self.domain.group else None
        for value, run in groupby(self.records, key=lambda record: record.get(key)):
            records = list(run)
            self.make_room(12)
            self.group_heading(value)
            (self.table if self.is_table else self.cards)(records)
            if value:
                self.total(f"Total for {value}", records)
        self.total("Total", self.records)
        paper.skip()
        paper.line("Please tell us within 30 days if anything here is wrong.")
        if self.style["other table"]:
            self.other_table()
        self.foot()
        return paper

    def top(self):
        self.paper.put(
            [Text("Northfield Trading Ltd", 0), Text("Report 2025/118", 50 * self.paper.em)]
        )
        self.paper.skip()

    def foot(self):
        self.paper.skip(2)
        number = f"Page {len(self.paper.pages)} of {{pages}}"
        self.paper.put([Text("Registered office: Northfield", 0), Text(number, 50 * self.paper.em)])

    def make_room(self, lines=0):
        if self.paper.y + lines < PAGE_LINES or self.style["form"] == "grid":
            return
        carries = self.style["carried"] and self.is_table
        if carries:
            self.total("Carried forward", self.done, always=True)
        self.foot()
        self.paper.turn()
        self.top()
        if self.is_table and self.style["repeat"]:
            if self.style["renamed"] and len(self.paper.pages) == 2:
                self.words += 1
            self.heading()
        if carries:
            self.total("Brought forward", self.done, always=True)

    def measure(self):
        """Each column's left edge and width. A lower tier's columns lie under the first's."""
        paper = self.paper
        self.widths = [0] * len(self.tiers[0])
        totals = self.sums(self.records)
        for tier in self.tiers:
            for at, column in enumerate(tier):
                values = max(paper.width(self.text(column, r)) for r in (*self.records, totals))
                names = column.headings.upper().split("|")
                if self.stacks:
                    names = [part for name in names for part in name.split(maxsplit=1)]
                wanted = max(min(values, self.style["wrap"] * paper.em), *map(paper.width, names))
                self.widths[at] = max(self.widths[at], wanted)
        gap = self.style["gap"] * paper.em
        self.lefts = [(3 * paper.em + gap) * self.numbered]
        for width in self.widths:
            self.lefts.append(self.lefts[-1] + width + gap)

    @property
    def stacks(self):
        return (
            self.style["stacked headings"] and len(self.tiers) == 1 and self.style["form"] != "grid"
        )

    def cells(self, tier, cells, first="", heading=False, padded=True):
        if self.style["form"] == "grid":
            texts = [first] * self.numbered + [" ".join(lines) for lines in cells]
            self.paper.line(f"| {' | '.join(texts)} |")
            return
        height = max(map(len, cells))
        valign = "bottom" if heading else self.style["valign"] if len(self.tiers) == 1 else "top"
        if not self.paper.padding and not heading:
            valign = "top"  # Without padding nobody could tell whose a line is.
        share = {"top": 0, "middle": 0.5, "bottom": 1}[valign]
        texts = [Text(first if self.numbered else "", 0, (height - 1) * share)]
        for at, (column, lines) in enumerate(zip(tier, cells, strict=True)):
            align = self.style["figures"] if column.kind in ("number", "integer") else "left"
            if heading and self.style["headings"] != "as values":
                align = self.style["headings"]
            for number, line in enumerate(lines):
                spare = self.widths[at] - self.paper.width(line)
                x = self.lefts[at] + spare * {"left": 0, "centre": 0.5, "right": 1}[align]
                texts.append(Text(line, x, number + (height - len(lines)) * share))
        self.paper.put(texts, padded)

    def heading(self):
        for tier in self.tiers:
            labels = [self.label(column) for column in tier]
            cells = [label.split(maxsplit=1) if self.stacks else [label] for label in labels]
            self.cells(tier, cells, "#" * (tier is self.tiers[0]), True, tier is self.tiers[-1])
        if self.style["form"] == "grid":
            self.paper.line("|" + "---|" * (len(self.tiers[0]) + self.numbered))
        elif not self.paper.font:
            self.paper.line("-" * int(self.lefts[-1]))

    def group_heading(self, value):
        if self.group == "block":
            self.paper.skip()
            label, far = self.label(self.domain.group), 30 * self.paper.em
            self.paper.put([Text(label, 0), Text("Branch", far), Text("Period", 2 * far)], False)
            self.paper.put([Text(value, 0), Text("Northfield", far), Text("Q3 2025", 2 * far)])
            self.paper.skip()
            if self.is_table:
                self.heading()
        elif self.group in ("line", "title"):
            text = f"{self.label(self.domain.group)}: {value}" if self.group == "line" else value
            if self.style["form"] == "grid":
                text = f"| {text} |" + " |" * (len(self.tiers[0]) - 1)
            elif self.group == "title":
                self.paper.skip()
            self.paper.line(text)

    def table(self, records):
        for at, record in enumerate(records):
            self.make_room()
            for tier in self.tiers:
                texts = [self.text(column, record) for column in tier]
                if self.group == "once" and at and tier is self.tiers[0]:
                    texts[0] = ""
                wraps = len(self.tiers) == 1 or tier is self.tiers[-1]
                cells = [
                    self.paper.wrap(text, width) if wraps else [text]
                    for text, width in zip(texts, self.widths, strict=False)
                ]
                number = str(len(self.done) + 1) * (tier is self.tiers[0])
                self.cells(tier, cells, number, padded=tier is self.tiers[-1] and not self.details)
            for column in self.details:
                if record[column.key]:
                    self.paper.line(
                        f"{self.label(column)}: {record[column.key]}", 3 * self.paper.em
                    )
            self.done.append(record)

    def sums(self, records):
        adding = [column.key for column in self.domain.columns if column.adds]
        return {key: round(sum(record[key] or 0 for record in records), 2) for key in adding}

    def total(self, label, records, always=False):
        sums = self.sums(records)
        if not sums or not self.is_table or not (self.style["totals"] or always):
            return
        tier = self.tiers[0]
        cells = [[self.text(column, sums)] for column in tier]
        first = next((at for at, [text] in enumerate(cells) if text), 0)
        if first and (
            self.style["form"] == "grid"
            or self.paper.width(label) < self.lefts[first] - self.lefts[0] - 2 * self.paper.em
        ):
            cells[0] = [label]
        elif first:
            cells[0] = ["Total" if "Total" in label else "B/f"]
        if first:
            self.cells([tier[0]._replace(kind="string"), *tier[1:]], cells)

    def cards(self, records):
        across = 2 if self.style["two up"] else 1
        for at in range(0, len(records), across):
            self.make_room()
            self.paper.put(
                [
                    each._replace(x=each.x + lane * 150 * self.paper.em)
                    for lane, record in enumerate(records[at : at + across])
                    for each in self.card(record)
                ]
            )
            self.paper.skip()

    def card(self, record):
        em, form = self.paper.em, self.style["form"]
        per_line = 3 if form == "stacked" else 1 + self.style["words"] % 2
        for at, column in enumerate(self.tiers[0]):
            line, x = at // per_line, at % per_line * (45 if form == "stacked" else 70) * em
            label, text = self.label(column), self.text(column, record)
            if form == "stacked":
                yield from (Text(label, x, 2 * line), Text(text, x, 2 * line + 1))
            elif form == "pairs":
                yield from (Text(label, x, line), Text(text, x + 22 * em, line))
            else:
                yield Text(f"{label}: {text}", x, line)

    def other_table(self):
        self.paper.skip()
        self.paper.line("Contact log")
        table = [("Logged", "Channel", "Minutes", "Outcome")]
        table += [(f"2025-0{n}-14", "Phone", str(7 * n), "Called back") for n in range(1, 5)]
        for cells in table:
            self.paper.put([Text(text, at * 16 * self.paper.em) for at, text in enumerate(cells)])
