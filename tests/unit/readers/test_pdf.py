import pytest
from reportlab.lib.pdfencrypt import StandardEncryption

from doctriage_shared.errors import Unreadable
from doctriage_workers.readers import limits
from doctriage_workers.readers.formats import read, render
from tests.unit.readers.samples import ROWS, cells, changed, ink_is_boxed, lines, pdf, table


def test_words_are_set_in_printed_lines_with_column_gaps():
    assert cells(read(pdf(table), ".pdf")) == ROWS


def test_columns_stay_aligned_in_the_text():
    text = read(pdf(table), ".pdf").text.splitlines()
    assert text[0].index("Amount") == text[1].index("80.00") == text[2].index("20.00")


def test_each_line_knows_its_page_and_a_blank_page_keeps_its_number():
    content = read(pdf(lines("First"), lines(), lines("Third")), ".pdf")
    assert [(line.text, line.page) for line in content.lines if line.text] == [
        ("First", 0),
        ("Third", 2),
    ]
    assert not any(page.poor for page in content.pages)


@pytest.mark.parametrize("drawn", [0, 90, 180, 270])
@pytest.mark.parametrize("shown", [0, 90, 180, 270])
def test_a_turned_and_cropped_page_is_read_and_drawn_upright(drawn, shown):
    def draw(canvas):
        canvas.translate(250, 250)
        canvas.rotate(drawn)
        canvas.translate(-200, -200)
        table(canvas)

    def turn(document):
        document[0].set_rotation(shown)
        document[0].set_cropbox(20, 40, 480, 470)

    data = changed(pdf(draw, size=(500, 500)), turn)
    content = read(data, ".pdf")
    assert cells(content) == ROWS
    assert ink_is_boxed(content, *render(data, ".pdf", [(0, content.pages[0].turn)]))


@pytest.mark.parametrize(("degrees", "x", "y"), [(90, 180, -15), (45, 230, 60)])
def test_text_up_the_margin_or_across_the_page_stays_out_of_the_rows(degrees, x, y):
    def draw(canvas):
        table(canvas)
        canvas.rotate(degrees)
        canvas.drawString(x, y, "Form 7 a copy")

    content = read(pdf(draw), ".pdf")
    assert cells(content) == [*ROWS, ("Form 7 a copy",)]


@pytest.mark.parametrize("piece", ["Total 118.00", "T"])
def test_bold_faked_by_printing_twice_is_read_once(piece):
    def draw(canvas):
        text = "Total 118.00"
        for at in range(0, len(text), len(piece)):
            for shift in (0, 0.4):
                x = 30 + canvas.stringWidth(text[:at]) + shift
                canvas.drawString(x, 100, text[at : at + len(piece)])

    assert read(pdf(draw), ".pdf").text == "Total 118.00\n"


def test_a_whole_page_printed_twice_is_read_once():
    def draw(canvas):
        table(canvas)
        canvas.translate(0.4, 0.2)
        table(canvas)

    assert cells(read(pdf(draw), ".pdf")) == ROWS


def test_a_typewriters_single_space_is_no_column_gap():
    def draw(canvas):
        canvas.setFont("Courier", 10)
        canvas.drawString(30, 100, "Oak shelf  2")

    assert cells(read(pdf(draw), ".pdf")) == [("Oak shelf", "2")]


def test_justified_prose_has_no_column_gaps():
    prose = "the goods remain ours until they are paid"
    data = pdf(lambda canvas: canvas.drawString(30, 100, prose, wordSpace=7))
    assert cells(read(data, ".pdf")) == [(prose,)]


def test_a_hyphen_at_the_end_of_a_line_is_kept():
    content = read(pdf(lines("Paid by bank trans-", "fer on Monday")), ".pdf")
    assert content.text == "Paid by bank trans-\nfer on Monday\n"


def test_a_headline_does_not_join_the_small_lines_beside_it():
    def draw(canvas):
        lines("Number 17", "Date 2024-03-15")(canvas)
        canvas.setFont("Helvetica", 44)
        canvas.drawString(190, 252, "INVOICE")

    text = read(pdf(draw), ".pdf").text
    assert not any("Number" in line and "Date" in line for line in text.splitlines())


def test_a_watermark_stays_out_of_the_rows():
    def draw(canvas):
        table(canvas)
        canvas.setFont("Helvetica", 50)
        canvas.drawString(40, 220, "A COPY")

    assert cells(read(pdf(draw), ".pdf")) == [*ROWS, ("A COPY",)]


def test_text_outside_the_page_is_left_out():
    def draw(canvas):
        table(canvas)
        canvas.drawString(30, -200, "Total 0.00")

    assert cells(read(pdf(draw), ".pdf")) == ROWS


def test_what_was_typed_into_a_form_is_read_beside_its_label():
    def draw(canvas):
        canvas.drawString(30, 105, "Name:")
        canvas.acroForm.textfield(value="Holzwerk", x=120, y=100, height=18, fontSize=12)

    assert cells(read(pdf(draw), ".pdf")) == [("Name:", "Holzwerk")]


def test_the_hidden_text_of_an_earlier_ocr_is_used_and_marked_poor():
    content = read(pdf(lambda canvas: canvas.drawString(30, 99, "Total 5", mode=3)), ".pdf")
    assert (content.text, content.pages[0].poor) == ("Total 5\n", True)


def test_a_pdf_encrypted_with_an_empty_password_is_read():
    locked = StandardEncryption("", ownerPassword="owner", canCopy=0)
    assert cells(read(pdf(table, encrypt=locked), ".pdf")) == ROWS


def test_a_pdf_with_a_signature_appended_is_read():
    data = pdf(table)
    last = int(data.split()[-2])
    root = data.split(b"/Root ")[1].split(b"\n")[0]
    signature = b"99 0 obj <</Type /Sig /ByteRange [0 1 2 3] /Contents <00>>> endobj\n"
    update = b"xref\n99 1\n%010d 00000 n \ntrailer <</Size 100 /Root %s /Prev %d>>\n"
    end = b"startxref\n%d\n%%%%EOF\n" % (len(data) + len(signature))
    signed = data + signature + update % (len(data), root, last) + end
    assert cells(read(signed, ".pdf")) == ROWS


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (pdf(table, encrypt="secret"), "needs a password"),
        (pdf(table, table)[:1200], "cut off"),
        (pdf(table, table)[:-30], "cut off"),
        (pdf(lines()), "no text"),
        (b"Access denied", "damaged"),
        (b"", "empty"),
    ],
    ids=["password", "half", "no end", "blank", "no PDF", "empty"],
)
def test_a_pdf_that_cannot_be_read_fails_with_its_cause(data, cause):
    with pytest.raises(Unreadable, match=cause):
        read(data, ".pdf")


def test_too_many_pages_are_refused(monkeypatch):
    monkeypatch.setattr(limits, "MAX_PAGES", 2)
    with pytest.raises(Unreadable, match="3 pages, over the limit of 2"):
        read(pdf(table, table, table), ".pdf")


@pytest.mark.parametrize("format", ["", ".txt", ".jpg", ".dat"])
def test_a_pdf_is_known_under_any_name(format):
    assert cells(read(pdf(table), format)) == ROWS
