"""Mangled input through the parsers written here. HYPOTHESIS_PROFILE=long runs far more of it."""

import contextlib
import json
from functools import cache

import msgspec
from hypothesis import given
from hypothesis import strategies as st

from doctriage_router.decision import decide
from doctriage_router.features import label
from doctriage_router.steps import Known, Review
from doctriage_shared.content import Content
from doctriage_shared.errors import Unreadable, UsageError
from doctriage_shared.records import Policy
from doctriage_shared.tasks.load import load_task, parse_task
from doctriage_workers.extractors.extraction import run_extractor
from doctriage_workers.extractors.extractor import Job
from doctriage_workers.extractors.layout.extractor import LayoutExtractor
from doctriage_workers.extractors.replies import parse_reply
from doctriage_workers.readers.formats import read
from tests.unit.readers import samples

INVOICE = load_task("invoice")
PAGE = """\
Acme Tools Ltd, 1 Mill Road            Invoice no: A-17
VAT ID: GB123456789                    Date: 4 March 2025
| Item   | Qty | Price | Amount |
| Hammer | 2   | 5.00  | 10.00  |
Description      Qty    Price     Amount
Nails, boxed       3    1,50 €    4,50 €
Subtotal: 14.50    Tax 20%: 2.90    Total: 17.40
IBAN GB82 WEST 1234 5698 7654 32
"""
SNIPPETS = [*'|\n\t \r\0:,.-()%€$"<>{}[]\\²٣½İß', "  ", "0", "1e999", "9" * 50, "Total", "null"]


@st.composite
def mangled(draw, text):
    """The text with pieces cut out, moved, repeated and replaced."""
    for _ in range(draw(st.integers(1, 6))):
        at, other = (draw(st.integers(0, len(text))) for _ in range(2))
        moved = text[other : other + draw(st.integers(0, 60))]
        put = draw(st.sampled_from([moved, *SNIPPETS]) | st.text(max_size=4))
        text = text[:at] + put + text[at + draw(st.integers(0, 20)) :]
    return text


@cache
def files():
    made = {
        ".csv": 'Item;Amount\n"Nails; boxed";4,50\n',
        ".html": "<table><tr><th colspan=2>Item<tr><td rowspan=2>Nails<td>4.50</table><p>Total",
        ".xml": samples.cii(),
        ".ubl.xml": samples.ubl(),
        ".eml": samples.email().as_string(),
        ".txt": PAGE,
    }
    return {name: text if isinstance(text, str) else text.decode() for name, text in made.items()}


@given(st.data())
def test_mangled_file_is_read_or_has_a_cause(data):
    name = data.draw(st.sampled_from(sorted(files())))
    try:
        content = read(data.draw(mangled(files()[name])).encode(), name[name.rindex(".") :])
    except Unreadable as error:
        assert not isinstance(error.__cause__, AttributeError | IndexError | KeyError | TypeError)
    else:
        assert msgspec.msgpack.decode(msgspec.msgpack.encode(content), type=Content).text


@given(mangled(PAGE))
def test_mangled_page_ends_in_review_with_a_storable_draft(text):
    content, extractor = Content(text), LayoutExtractor()
    made = {"layout": run_extractor(extractor, Job(INVOICE, content))}
    step = decide(Known(INVOICE, (extractor.rung,), content, label(content), made), None, Policy())
    assert msgspec.json.decode(msgspec.json.encode(step), type=Review).data == step.data


@given(
    mangled('```json\n{"total": "1.234,50", "issue_date": "4.3.25", "lines": [{"amount": 1}]}```')
)
def test_mangled_reply_is_typed_in_the_task_s_shape(text):
    answer = INVOICE.typed(parse_reply(text).data, Content(PAGE))
    assert answer.data.keys() == INVOICE.empty().keys()
    assert INVOICE.score(answer.data, answer.data).value == 1


@given(mangled("sum(lines.quantity * lines.unit_price) + optional(tax_total) = total"))
def test_mangled_sum_is_refused_or_can_be_checked(written):
    spec = json.loads(msgspec.json.encode(INVOICE.spec)) | {"sums": [written]}
    data = {"total": 3, "tax_total": 0, "lines": [{"quantity": 2, "unit_price": 1.5}]}
    with contextlib.suppress(UsageError):
        assert all(check.text for check in parse_task(spec, "task").checks(data))
