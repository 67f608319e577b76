"""A PDF is read as a viewer shows it."""

import pytest
from PIL import Image
from reportlab.lib.utils import ImageReader

from doctriage_shared.errors import Unreadable
from doctriage_workers.readers import scans
from doctriage_workers.readers.formats import read
from tests.unit.readers.samples import (
    ROWS,
    cells,
    changed,
    lines,
    pdf,
    picture,
    scan,
    table,
    with_attachment,
)

FORM = b"/AcroForm <</Fields [5 0 R] /DA (/F 12 Tf) /DR <</Font <</F 4 0 R>>>> %s>>"
FIELD = b"/Subtype /Widget /FT /Tx /T (name) /V (Holzwerk) "


def annotated(annotation, form=b"", drawn=b""):
    """A page that says "Name:", with one annotation beside that, whose drawing is object 7."""
    fonts = b"/Resources <</Font <</F 4 0 R>>>>"

    def stream(keys, text):
        return b"<<%s /Length %d>> stream\n%s\nendstream" % (keys, len(text), text)

    objects = [
        b"<</Type /Catalog /Pages 2 0 R %s>>" % form,
        b"<</Type /Pages /Kids [3 0 R] /Count 1>>",
        b"<</Type /Page /Parent 2 0 R /MediaBox [0 0 400 300] /Contents 6 0 R /Annots [5 0 R] %s>>"
        % fonts,
        b"<</Type /Font /Subtype /Type1 /BaseFont /Helvetica>>",
        b"<</Type /Annot /Rect [120 100 250 118] %s>>" % annotation,
        stream(b"", b"BT /F 12 Tf 30 105 Td (Name:) Tj ET"),
        stream(
            b"/Subtype /Form /BBox [0 0 130 18] " + fonts, b"BT /F 12 Tf 2 5 Td (%s) Tj ET" % drawn
        ),
    ]
    body = b"".join(b"%d 0 obj %s endobj\n" % each for each in enumerate(objects, 1))
    return b"%PDF-1.7\n" + body + b"trailer <</Root 1 0 R>>\n%%EOF"


@pytest.mark.parametrize(
    "data",
    [
        annotated(FIELD + b"/AP <</N 7 0 R>>", FORM % b""),
        annotated(FIELD),
        annotated(FIELD, FORM % b"/XFA [(template) 6 0 R]"),
        annotated(b"/Subtype /FreeText /Contents (Holzwerk)"),
        annotated(b"/Subtype /Stamp /AP <</N 7 0 R>>", drawn=b"Holzwerk"),
    ],
    ids=["empty drawing", "form left behind", "static XFA", "typed on", "stamp"],
)
def test_a_value_is_read_however_it_was_filled_in(data):
    assert cells(read(data, ".pdf")) == [("Name:", "Holzwerk")]


def test_a_hidden_field_is_left_out():
    assert read(annotated(FIELD + b"/F 2", FORM % b""), ".pdf").text == "Name:\n"


def test_ticks_and_the_choice_in_a_list_are_read():
    def draw(canvas):
        for x, answer in ((30, "Yes"), (130, "No")):
            canvas.acroForm.checkbox(name=answer, x=x, y=195, checked=answer == "No")
            canvas.drawString(x + 25, 200, answer)
        canvas.acroForm.listbox(value="EUR", options=["USD", "EUR", "CHF"], x=30, y=50, height=60)

    assert read(pdf(draw), ".pdf").text.split() == ["☐", "Yes", "☒", "No", "EUR"]


@pytest.mark.parametrize("turn", [0, 90])
@pytest.mark.parametrize("in_form", [False, True])
def test_an_amount_that_was_painted_over_gives_way_to_the_new_one(turn, in_form):
    def draw(canvas):
        lines("Invoice 17", "Total 100.00")(canvas)
        if in_form:
            canvas.beginForm("patch")
        canvas.setFillGray(1)
        canvas.rect(58, 248, 80, 15, stroke=0, fill=1)
        canvas.setFillGray(0)
        canvas.drawString(60, 252, "90.00")
        if in_form:
            canvas.endForm()
            canvas.doForm("patch")

    data = changed(pdf(draw), lambda document: document[0].set_rotation(turn))
    assert read(data, ".pdf").text == "Invoice 17\nTotal 90.00\n"


def test_white_and_invisible_text_is_left_out():
    def draw(canvas):
        table(canvas)
        canvas.setFillGray(1)
        canvas.drawString(30, 100, "Total 1.00")
        canvas.setFillGray(0)
        canvas.drawString(30, 50, "Total 2.00", mode=3)

    assert cells(read(pdf(draw), ".pdf")) == ROWS


def test_text_on_a_dark_ground_or_under_a_highlighter_is_kept():
    def draw(canvas):
        canvas.drawImage(ImageReader(Image.new("L", (4, 4), 40)), 20, 240, 100, 30)
        canvas.rect(20, 190, 100, 30, fill=1)
        canvas.drawString(30, 150, "Marked")
        canvas.setFillGray(1)
        canvas.drawString(30, 250, "Banner")
        canvas.drawString(30, 200, "Heading")
        canvas.setBlendMode("Multiply")
        canvas.setFillColorRGB(1, 1, 0)
        canvas.rect(20, 140, 100, 30, stroke=0, fill=1)

    assert read(pdf(draw), ".pdf").text.split() == ["Banner", "Heading", "Marked"]


def test_raised_cents_do_not_multiply_a_price():
    def draw(canvas):
        text = canvas.beginText(30, 200)
        text.textOut("$12")
        text.setFont("Helvetica", 7)
        text.setRise(4)
        text.textOut("99")
        canvas.drawText(text)

    assert read(pdf(draw), ".pdf").text.split() == ["$12", "99"]


def beside_prose(image):
    def draw(canvas):
        canvas.drawImage(ImageReader(image), 0, 100, 400, 200)
        canvas.setFontSize(6)
        for line in range(6):
            canvas.drawString(
                10, 10 + 9 * line, "the goods remain ours until they are paid in full"
            )

    return pdf(draw)


def test_a_table_that_was_pasted_as_a_picture_is_read_beside_the_text(monkeypatch):
    data = beside_prose(picture().crop((0, 0, 600, 300)))
    assert cells(read(data, ".pdf"))[:3] == ROWS
    monkeypatch.setattr(scans, "has_ocr", lambda: False)
    assert read(data, ".pdf").pages[0].poor


def test_a_photo_beside_the_text_costs_no_ocr(monkeypatch):
    monkeypatch.delattr(scans, "read_scan")
    assert not read(beside_prose(Image.linear_gradient("L")), ".pdf").pages[0].poor


def test_a_scan_whose_earlier_ocr_found_next_to_nothing_is_read_again():
    def draw(canvas):
        scan(canvas)
        canvas.drawString(30, 20, "Scanner", mode=3)

    assert cells(read(pdf(draw), ".pdf")) == ROWS


def test_text_under_a_scan_is_marked_poor(monkeypatch):
    monkeypatch.setattr(scans, "has_ocr", lambda: False)

    def draw(canvas):
        lines(*["ten words of an earlier OCR lie under this scan"] * 6)(canvas)
        scan(canvas)

    assert read(pdf(draw), ".pdf").pages[0].poor


def test_a_portfolio_is_not_taken_for_its_cover():
    data = with_attachment(pdf(lines("Open this PDF portfolio in Acrobat")), "a.pdf", pdf(table))
    with pytest.raises(Unreadable, match="portfolio: save the files in it"):
        read(data, ".pdf")


def test_a_pdf_after_a_stray_line_is_not_read_as_text():
    assert cells(read(b"Warning: headers sent\n" + pdf(table), ".dat")) == ROWS
