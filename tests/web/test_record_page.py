import pytest
from playwright.sync_api import expect

from doctriage import Source
from doctriage_shared.store.tables import assignments
from tests import samples
from tests.web import stock
from tests.web.desk import approve_last, field, gold, open_review, press, walk_to

pytestmark = pytest.mark.browser


def test_a_whole_review_is_done_by_keyboard(triage, page, tmp_path):
    lines = [
        {"description": "Copy paper Blue pens", "quantity": 2, "unit_price": 10, "amount": 20},
        {"description": "Net total", "amount": 35},
    ]
    draft = stock.INVOICE | {"issue_date": None, "invoice_number": "NP-7777", "lines": lines}
    stock.drafted(triage, tmp_path, "invoice", Source.of_file("a.pdf", stock.pdf()), draft)
    open_review(page)
    expect(page.locator(".sums")).to_contain_text("Rows add up to 55")

    walk_to(page, "Invoice number")
    page.keyboard.type("NP-2041")
    expect(page.locator(".mark.current")).to_have_count(1)
    walk_to(page, "Issue date")
    press(page, "Alt+f")
    page.keyboard.type("5 mar")
    press(page, "Shift+ArrowRight", "Enter")
    expect(field(page, "Issue date")).to_have_value("2026-03-05")

    walk_to(page, "Description, row 2")
    press(page, "Alt+d", "Home", *["ArrowRight"] * len("Copy paper"), "Alt+p")
    for typed in ("5", "3,00", "15"):
        press(page, "Tab")
        page.keyboard.type(typed)
    press(page, "Alt+n")
    page.keyboard.type("a slip")
    press(page, "Control+z", "Control+z")
    expect(page.locator(".sums .holds")).to_have_count(3)
    press(page, "Escape")
    approve_last(page, "Enter")
    assert {key: value for key, value in gold(triage).items() if value} == stock.INVOICE


def test_a_correct_draft_takes_one_key_and_the_next_is_loaded(triage, page, tmp_path):
    stock.bills(triage, tmp_path, 2)
    views = []
    page.on("requestfinished", lambda request: request.url.endswith("/view") and views.append(1))
    open_review(page)
    while len(views) < 2:
        page.wait_for_timeout(20)
    page.keyboard.down("Enter")
    expect(page.locator("#message")).to_contain_text("Approved")
    page.wait_for_timeout(400)
    # A key that is held down approves nothing more.
    page.keyboard.down("Enter")
    page.keyboard.up("Enter")
    expect(page.locator("#waiting")).to_have_text("1 to review")
    approve_last(page, "Enter")
    assert len(views) == 2
    assert sorted(r.data["number"] for r in triage.export()) == ["B-1000", "B-1001"]


def test_a_doubtful_field_comes_first_with_its_rival_one_key_away(triage, page, tmp_path):
    drafts = samples.wrong(1), samples.gold(1) | {"total": 88888.5}
    stock.drafted(triage, tmp_path, samples.TASK, samples.text(1), *drafts)
    open_review(page)
    first = page.locator(".field").first
    expect(first).to_contain_text("is not on the page")
    expect(first.locator("button").first).to_contain_text("Alt+1")
    rival = first.locator("button").first.inner_text().split()[-1]
    assert field(page, "Total").input_value() != rival
    press(page, "Alt+1")
    approve_last(page, "Enter")
    assert gold(triage)["total"] == float(rival)


def test_edits_outlive_a_reload_and_an_expired_claim(triage, page, tmp_path):
    stock.bills(triage, tmp_path, 1)
    open_review(page)
    field(page, "Seller").fill("Mended Ltd")
    page.reload()
    expect(field(page, "Seller")).to_have_value("Mended Ltd")
    with triage.runtime.store.write() as connection:
        connection.execute(assignments.update().values(expires_at=1))
    approve_last(page)
    assert gold(triage)["seller"] == "Mended Ltd"
    assert page.evaluate("localStorage.length") == 0


def test_an_answer_never_replaces_one_given_while_the_claim_had_expired(triage, page, tmp_path):
    [id] = stock.bills(triage, tmp_path, 1)
    open_review(page)
    with triage.runtime.store.write() as connection:
        connection.execute(assignments.update().values(expires_at=1))
    triage.submit(triage.claim(reviewer="other").claim, samples.wrong(0))
    press(page, "Enter")
    expect(page.locator("#message")).to_contain_text("no review open to you")
    triage.reopen(id)
    press(page, "Enter")
    expect(page.locator("#message")).to_contain_text("look at it again")
    expect(field(page, "Total")).to_have_value("77777.50")


def test_a_bad_value_and_a_broken_sum_hold_an_approval_up(triage, page, tmp_path):
    stock.drafted(triage, tmp_path, "invoice", "\n".join(stock.INVOICE_LINES), stock.INVOICE)
    open_review(page)
    field(page, "Total").fill("plenty")
    press(page, "Escape", "Enter")
    expect(field(page, "Total")).to_be_focused()
    expect(page.locator("#message")).to_contain_text("is not a number")
    page.keyboard.type("24")
    press(page, "Control+Enter")
    expect(page.locator("#message")).to_contain_text("is 42, not 24")
    approve_last(page, "Enter")
    assert gold(triage)["total"] == 24


def test_a_row_with_only_a_dash_takes_nothing_from_its_neighbour(triage, page, tmp_path):
    stock.drafted(triage, tmp_path, "invoice", "\n".join(stock.INVOICE_LINES), stock.INVOICE)
    open_review(page)
    field(page, "Amount, row 1").focus()
    press(page, "Alt+n")
    with page.expect_response(lambda reply: '"-"' in (reply.request.post_data or "")):
        field(page, "Amount, row 2").fill("-")
    page.wait_for_timeout(100)
    press(page, "Escape")
    approve_last(page, "Enter")
    assert gold(triage)["lines"] == stock.INVOICE["lines"]


def test_skip_reject_and_reopen_have_keys(triage, page, tmp_path):
    stock.bills(triage, tmp_path, 2)
    open_review(page)
    first = page.locator("#name").inner_text()
    press(page, "Alt+s")
    expect(page.locator("#message")).to_contain_text(f"Skipped {first}")
    second = page.locator("#name").inner_text()
    press(page, "Alt+x", "Enter")
    expect(page.locator("#message")).to_contain_text(f"Rejected {second}")
    assert triage.explain(second).document.state == "failed"
    press(page, "Alt+b")
    expect(page.locator("#name")).to_have_text(second)
    assert triage.explain(second).document.state == "review"


def test_words_selected_on_a_page_fill_the_field(triage, page, tmp_path):
    draft = stock.INVOICE | {"order_number": None}
    stock.drafted(triage, tmp_path, "invoice", Source.of_file("a.pdf", stock.pdf()), draft)
    open_review(page)
    expect(page.locator(".mark.placed").first).to_be_visible()
    field(page, "Seller").click()
    seller = page.locator(".mark.current").bounding_box()
    middle = seller["y"] + seller["height"] / 2
    field(page, "Order number").click()
    page.mouse.move(seller["x"] + 2, middle)
    page.mouse.down()
    page.mouse.move(seller["x"] + 0.6 * seller["width"], middle)
    page.mouse.up()
    expect(field(page, "Order number")).to_have_value("Northwind Paper")
    page.keyboard.down("Control")
    page.mouse.click(seller["x"] + seller["width"] - 4, middle)
    expect(field(page, "Seller")).to_be_focused()


def test_a_spreadsheet_is_a_table_whose_cells_fill_fields(triage, page, tmp_path):
    sheet = Source.of_file("a.csv", "item;price\n🍰 cake;12,50\ntea;3,25\n".encode())
    stock.drafted(triage, tmp_path, samples.TASK | {"locale": "de_DE"}, sheet, {})
    open_review(page)
    field(page, "Total").focus()
    page.get_by_role("cell", name="3,25").click()
    expect(field(page, "Total")).to_have_value("3.25")


def test_any_schema_is_edited_and_what_is_left_alone_stays_exact(triage, page, tmp_path):
    def group(**members):
        return {"type": "object", "properties": members}

    tags = {"type": "array", "items": {"type": "string"}}
    schema = group(
        party=group(name={"type": "string"}, id={"type": "integer"}),
        paid={"type": "boolean"},
        rate={"type": "number"},
        boxes={"type": "array", "items": group(kind={"enum": ["crate", "bag"]}, tags=tags)},
    )
    draft = {
        "party": {"name": "<img src=x onerror=alert(1)>", "id": 2**53 + 1},
        "paid": False,
        "rate": 1.234,
        "boxes": [{"kind": "crate", "tags": ["red"]}, {"kind": "bag", "tags": ["wet"]}],
    }
    task = {"name": "goods", "locale": "de_DE", "schema": schema}
    stock.drafted(triage, tmp_path, task, "<script>alert(1)</script>", draft)
    open_review(page)
    expect(page.locator(".lines")).to_have_text("<script>alert(1)</script>")
    field(page, "Paid").select_option("true")
    field(page, "Kind, row 2").focus()
    expect(field(page, "Value, row 1")).to_have_value("wet")
    press(page, "Tab", "Tab", "Tab", "Tab", "Alt+n")
    page.keyboard.type("torn")
    approve_last(page)
    draft["boxes"][1]["tags"].append("torn")
    assert gold(triage) == draft | {"paid": True}


def test_a_long_table_keeps_few_rows_on_the_page_and_loses_none(triage, page, tmp_path):
    rows = [{"description": f"Part {n}x", "amount": n + 0.5} for n in range(500)]
    text = "\n".join(f"{row['description']}   {row['amount']:.2f}" for row in rows)
    stock.drafted(triage, tmp_path, "invoice", text, {"lines": rows})
    open_review(page)
    page.locator(".grid").evaluate("grid => grid.scrollTop = grid.scrollHeight")
    field(page, "Amount, row 500").focus()
    assert page.locator(".row").count() < 50
    press(page, *["ArrowUp"] * 40)
    page.keyboard.type("1")
    approve_last(page)
    rows[459]["amount"] = 1
    assert [row["amount"] for row in gold(triage)["lines"]] == [row["amount"] for row in rows]


def test_an_adjudicator_sees_the_reviews_side_by_side(triage, page, tmp_path):
    stock.bills(triage, tmp_path, 1, review={"reviewers": 2})
    for reviewer, total in (("first", 1.25), ("second", 2.25)):
        triage.submit(triage.claim(reviewer=reviewer).claim, samples.gold(0) | {"total": total})
    open_review(page)
    expect(page.locator(".compared tr")).to_have_text(["firstsecond", "Total1.252.25"])
    press(page, "Alt+2")
    approve_last(page, "Enter")
    assert gold(triage)["total"] == 2.25


def test_a_dropped_file_is_found_reviewed_and_corrected(triage, page):
    triage.configure(samples.TASK)
    page.goto("/upload")
    dropped = page.evaluate_handle(
        """text => {
            const dropped = new DataTransfer();
            dropped.items.add(new File([text], "a.txt"));
            return dropped;
        }""",
        samples.text(1),
    )
    page.dispatch_event("#drop", "drop", {"dataTransfer": dropped})
    expect(page.locator("#summary")).to_contain_text("1 stored")
    triage.retry()
    samples.review_all(triage)
    [before] = triage.export()
    page.goto("/documents")
    page.get_by_label("Search").fill("b-1001")
    press(page, "Enter")
    page.get_by_role("link", name="a.txt").click()
    expect(page.locator(".events")).to_contain_text("submitted by first")
    page.get_by_role("button", name="Reopen").click()
    expect(page.locator("#approve")).to_be_focused()
    field(page, "Total").fill("5")
    approve_last(page)
    assert [result.data["total"] for result in triage.export(since=before.cursor)] == [5]


def test_edits_outlive_a_skip_and_do_not_bring_the_document_back(triage, page, tmp_path):
    stock.bills(triage, tmp_path, 2)
    open_review(page)
    first = page.locator("#name").inner_text()
    field(page, "Seller").fill("Typed Ltd")
    press(page, "Alt+s")
    expect(page.locator("#message")).to_contain_text(f"Skipped {first}")
    press(page, "Alt+b")
    expect(field(page, "Seller")).to_have_value("Typed Ltd")
    press(page, "Alt+s")
    expect(page.locator("#message")).to_contain_text(f"Skipped {first}")
    assert (
        page.evaluate("import('/static/edits.js').then(m => new m.Edits('clerk', 'bill').ids())")
        == []
    )


def test_an_empty_queue_points_to_tasks_that_wait(triage, page, tmp_path):
    triage.configure("receipt")
    stock.bills(triage, tmp_path, 2)
    page.goto("/review")
    page.get_by_role("link", name="bill: 2 to review").click()
    expect(page.locator("#approve")).to_be_focused()


def test_a_laptop_shows_an_invoices_rows_without_scrolling(triage, page, tmp_path):
    stock.drafted(triage, tmp_path, "invoice", Source.of_file("a.pdf", stock.pdf()), stock.INVOICE)
    page.set_viewport_size({"width": 1366, "height": 720})
    open_review(page)
    expect(page.locator(".sums .holds")).to_have_count(3)
    row, sums = field(page, "Amount, row 2").bounding_box(), page.locator(".sums").bounding_box()
    assert row["y"] + row["height"] <= sums["y"]


def test_the_columns_of_a_very_long_text_are_not_wrapped(triage, page, tmp_path):
    text = "".join(f"Row {n}{'':180}{n}\n" for n in range(1100))
    stock.drafted(triage, tmp_path, samples.TASK, text, samples.gold(0))
    open_review(page)
    expect(page.locator(".lines")).to_have_css("white-space", "pre")


def test_a_table_opens_at_its_first_doubtful_cell(triage, page, tmp_path):
    rows = [{"code": f"K{n:03}"} for n in range(80)]
    task = {"properties": {"rows": {"items": {"properties": {"code": {"type": "string"}}}}}}
    text = "\n".join(row["code"] for row in rows)
    draft = {"rows": [*rows[:60], {"code": "invented"}, *rows[61:]]}
    stock.drafted(triage, tmp_path, task, text, draft)
    open_review(page)
    expect(field(page, "Code, row 61")).to_be_in_viewport()
