import pytest
from playwright.sync_api import expect

from tests.web import stock
from tests.web.desk import approve_last, gold, open_review, press

pytestmark = pytest.mark.browser

TEXT = "🔥🔥 The 👨‍👩‍👧 council's so-called reform.\r\nOur 🙄 brilliant planners did it again."
PAIRS = {
    "name": "pairs",
    "spans": {"classes": ["praise", "blame"], "targets": True},
    "review": {"reviewers": 2},
}


def at(quote):
    return {"start": TEXT.index(quote), "end": TEXT.index(quote) + len(quote)}


def span(quote, label, target=None):
    return at(quote) | {"label": label} | ({"target": at(target)} if target else {})


def test_spans_are_marked_classed_and_aimed_by_keyboard(triage, page, tmp_path):
    draft = {"spans": [span("again", "labelling")]}
    stock.drafted(triage, tmp_path, "manipulation", TEXT, draft)
    open_review(page)
    expect(page.locator(".span")).to_contain_text("“again”")
    press(page, "Delete", "Alt+f")
    page.keyboard.type("so-called")
    press(page, "Shift+ArrowRight", "Enter", "1", "2")
    press(page, *["ArrowLeft"] * 4, "t")
    press(page, "Alt+f")
    page.keyboard.type("our 🙄")
    press(page, "Shift+ArrowRight", "Enter", "Enter")
    expect(page.locator("#message")).to_contain_text("have no class")
    press(page, "1")
    approve_last(page, "Enter")
    assert gold(triage)["spans"] == [
        span("so-called reform", "devaluation", "council"),
        span("Our 🙄 brilliant", "antiphrasis"),
    ]


def test_a_drag_marks_whole_words(triage, page, tmp_path):
    stock.drafted(triage, tmp_path, "manipulation", TEXT, {"spans": []})
    open_review(page)
    box = page.locator(".lines div").last.evaluate(
        """line => {
            const range = new Range(), text = line.firstChild;
            range.setStart(text, text.data.indexOf("illiant"));
            range.setEnd(text, text.data.indexOf("nners"));
            return range.getBoundingClientRect().toJSON();
        }"""
    )
    middle = box["top"] + box["height"] / 2
    page.mouse.move(box["left"], middle)
    page.mouse.down()
    page.mouse.move(box["right"], middle)
    page.mouse.up()
    page.get_by_role("button", name="antiphrasis").click()
    approve_last(page, "Enter")
    assert gold(triage)["spans"] == [span("brilliant planners", "antiphrasis")]


def test_an_adjudicator_takes_a_span_from_markups_side_by_side(triage, page, tmp_path):
    stock.drafted(triage, tmp_path, PAIRS, TEXT, {"spans": []})
    for reviewer, label in (("first", "praise"), ("second", "blame")):
        given = {"spans": [span("brilliant", label, "planners")]}
        triage.submit(triage.claim(reviewer=reviewer).claim, given)
    open_review(page)
    expect(page.locator(".markups h2")).to_have_text(["first", "second"])
    page.get_by_role("button", name="Take").last.click()
    approve_last(page, "Enter")
    assert gold(triage)["spans"] == [span("brilliant", "blame", "planners")]


def test_arrows_go_up_and_down_the_lines_of_a_wrapped_paragraph(triage, page, tmp_path):
    text = " ".join(f"w{n:03}" for n in range(100))
    stock.drafted(triage, tmp_path, "manipulation", text, {"spans": []})
    open_review(page)
    press(page, "ArrowRight", "ArrowRight", "ArrowDown", "1")
    press(page, "ArrowDown", "ArrowDown", "ArrowUp", "ArrowUp", "2")
    approve_last(page, "Enter")
    above, below = (each["start"] for each in gold(triage)["spans"])
    assert (above, 30 < below < 200) == (text.index("w001"), True)
