import datetime
import io
from zipfile import ZIP_DEFLATED, ZipFile

import pytest
from xlsxwriter import Workbook

from doctriage_shared.errors import Unreadable
from doctriage_workers.readers import office
from doctriage_workers.readers.formats import read
from doctriage_workers.readers.kinds import OLE

WORD = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"


def zipped(members):
    file = io.BytesIO()
    with ZipFile(file, "w", ZIP_DEFLATED) as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return file.getvalue()


def docx(**parts):
    return zipped(
        {
            f"word/{name}.xml": f'<part xmlns="{WORD}" xmlns:w="{WORD}">{markup}</part>'
            for name, markup in parts.items()
        }
    )


def paragraph(text):
    return f"<p><r><t>{text}</t></r></p>"


def xlsx(hidden=(), **sheets):
    file = io.BytesIO()
    with Workbook(file, {"default_date_format": "dd.mm.yy", "in_memory": True}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number + 2, 1, row)
            if name in hidden:
                sheet.hide()
    return file.getvalue()


def test_a_docx_is_read_with_its_headers_tables_and_footers():
    total = f'<tc><tcPr><gridSpan w:val="2"/></tcPr>{paragraph("Total")}</tc>'
    row = "".join(f"<tc>{paragraph(text)}</tc>" for text in ("Oak", "2", "80.00"))
    table = f"<tbl><tr>{row}</tr><tr>{total}<tc>{paragraph('80.00')}</tc></tr></tbl>"
    data = docx(
        footer1=paragraph("Bank"),
        document=f"<sdt><sdtContent>{paragraph('Invoice 17')}</sdtContent></sdt>{table}",
        header1=paragraph("Holzwerk"),
        header2=paragraph("Holzwerk"),
    )
    assert read(data, ".docx").text == (
        "Holzwerk\n\nInvoice 17\n| Oak | 2 | 80.00 |\n| Total |  | 80.00 |\n\nBank"
    )


def test_tracked_changes_are_accepted_and_hidden_text_left_out():
    body = """<p><pPr><tabs><tab/></tabs></pPr><r><t>Total</t><tab/></r>
        <del><r><delText>90</delText></r></del><ins><r><t>80</t></r></ins>
        <r><rPr><vanish/></rPr><t>0</t></r></p>"""
    assert read(docx(document=body), "").text == "Total\t80"


def test_a_text_box_is_read_once():
    box = f"<txbxContent>{paragraph('Holzwerk')}</txbxContent>"
    body = f"<p><r><Choice>{box}</Choice><Fallback>{box}</Fallback></r></p>"
    assert read(docx(document=body), ".docx").text == "Holzwerk"


def test_cells_are_written_so_that_they_read_one_way():
    row = [datetime.date(2024, 3, 4), 12, 0.1 + 0.2, 1.234, 1e-7, 4012345001235, True, "007"]
    assert read(xlsx(Sheet=[row]), ".xlsx").text == (
        "| 2024-03-04 | 12 | 0.3 | 1.2340 | 0.0000001 | 4012345001235 | TRUE | 007 |"
    )


def test_several_sheets_are_named_and_hidden_ones_left_out():
    data = xlsx(May=[["a", 1]], Empty=[], June=[["b", 2]], Lists=[["c", 3]], hidden=["Lists"])
    assert read(data, ".xls").text == "# May\n| a | 1 |\n\n# June\n| b | 2 |"


def test_an_ods_is_read():
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table")
    )
    cell = '<table:table-cell office:value-type="float" office:value="5"/>'
    table = f'<table:table table:name="S"><table:table-row>{cell * 2}</table:table-row>'
    members = {
        "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
        "META-INF/manifest.xml": "<manifest/>",
        "content.xml": f"<office:document-content {spaces}><office:body><office:spreadsheet>"
        f"{table}</table:table></office:spreadsheet></office:body></office:document-content>",
    }
    assert read(zipped(members), ".ods").text == "| 5 | 5 |"


def test_a_formula_without_its_result_is_never_read_as_empty():
    archive = ZipFile(io.BytesIO(xlsx(Sheet=[["Total", "=1+1"]])))
    members = {
        name: archive.read(name).replace(b"<v>0</v></c></row>", b"<v/></c></row>")
        for name in archive.namelist()
    }
    with pytest.raises(Unreadable, match="cell C3 has no saved result"):
        read(zipped(members), ".xlsx")


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (xlsx(Sheet=[["a"]])[:900], "cut off"),
        (xlsx(Sheet=[["a"], *[[]] * 9_000, [None] * 16_000 + ["b"]]), "too many cells"),
        (zipped({"a.pdf": "x"}), "ZIP archive: unpack it"),
        (zipped({"[Content_Types].xml": "", "ppt/slides": ""}), "save it as PDF"),
        (zipped({"xl/workbook.xml": "<"}), "not well formed"),
        (OLE + "EncryptedPackage".encode("utf-16-le"), "needs a password"),
        (OLE + "WordDocument".encode("utf-16-le"), "save it as DOCX"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_office_file_that_cannot_be_read_fails_with_its_cause(data, cause):
    with pytest.raises(Unreadable, match=cause):
        read(data, ".xlsx")


def test_a_file_that_unpacks_to_too_much_is_refused(monkeypatch):
    monkeypatch.setattr(office, "MAX_UNPACKED_BYTES", 2**20)
    with pytest.raises(Unreadable, match="unpacks to over 1 MiB"):
        read(docx(document=" " * 2**20), ".docx")


def run(text, properties=""):
    return f"<r><rPr>{properties}</rPr><t>{text}</t></r>"


def field(data):
    return f"<r><fldChar><ffData>{data}</ffData></fldChar></r>"


CHOICES = '<result w:val="1"/><listEntry w:val="USD"/><listEntry w:val="EUR"/>'


@pytest.mark.parametrize(
    ("runs", "shown"),
    [
        (run("Price") + run("100", "<strike/>") + run("80"), "Price ~~100~~ 80"),
        (run("12.50") + run("1", '<vertAlign w:val="superscript"/>'), "12.50 1"),
        (run("m") + run("2", '<vertAlign w:val="superscript"/>'), "m2"),
        ('<r><sym w:char="F02D"/></r>' + run("5"), "-5"),
        (field('<checkBox><default w:val="0"/><checked/></checkBox>') + run("Paid"), "☒ Paid"),
        (field(f"<ddList>{CHOICES}</ddList>"), "EUR"),
        (run("To:") + f"<sdt><sdtPr><showingPlcHdr/></sdtPr>{run('Click here')}</sdt>", "To:"),
        (run("Text") + f"<r><txbxContent>{paragraph('Box')}</txbxContent></r>", "Box\nText"),
        ('<pPr><numPr><numId w:val="1"/></numPr></pPr>' + run("Item"), "- Item"),
    ],
    ids=lambda value: "" if "<" in value else value,
)
def test_a_paragraph_is_read_as_word_shows_it(runs, shown):
    assert read(docx(document=f"<p>{runs}</p>"), ".docx").text == shown


def test_a_table_within_a_cell_leaves_the_other_rows_whole():
    def table(*rows):
        cells = ("".join(f"<tc>{cell}</tc>" for cell in row) for row in rows)
        return "<tbl>" + "".join(f"<tr>{row}</tr>" for row in cells) + "</tbl>"

    oak, two = paragraph("Oak"), paragraph("2")
    data = docx(document=table([oak, two], [table([oak, paragraph("shelf")]), two]))
    assert read(data, ".docx").text == "| Oak | 2 |\n| Oak shelf | 2 |"


@pytest.mark.parametrize(
    ("part", "cause"),
    [
        ("<altChunk/>", "only Word converts"),
        ('<p><inline><extent cx="5000000" cy="7000000"/></inline></p>', "mostly a picture"),
    ],
)
def test_a_docx_is_not_taken_for_its_heading_alone(part, cause):
    with pytest.raises(Unreadable, match=cause):
        read(docx(document=paragraph("Invoice") + part), ".docx")


@pytest.mark.parametrize(
    ("number", "code", "shown"),
    [
        (0.19, "0%", "19%"),
        (0.075, "0%", "7.5%"),
        (123, "00000", "00123"),
        (17, '"INV-"0000', "INV-0017"),
        (1234567, "000-00-0000", "001-23-4567"),
        (1118.9951, "#,##0.00 [$€-407]", "1119.00 €"),
        (-5, '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\)', "-$5.00"),
        (1234.5, '#\\ ##0.00\\ "₽"', "1234.50 ₽"),
        (2.456, "0.##", "2.4560"),
        (1.234, "0.000", "1.2340"),
        (1234567, '#,##0,"k"', "1234567"),
        (1.5, "[h]:mm", "36:00:00"),
    ],
)
def test_a_number_is_read_as_its_format_shows_it(number, code, shown):
    file = io.BytesIO()
    with Workbook(file, {"in_memory": True}) as book:
        book.add_worksheet("Empty")
        sheet = book.add_worksheet()
        sheet.write("Z3", "Label")
        sheet.write("AB3", number, book.add_format({"num_format": code}))
    assert read(file.getvalue(), ".xlsx").text == f"| Label | {shown} |"


def test_a_sheet_s_header_text_boxes_and_footer_are_read():
    file = io.BytesIO()
    with Workbook(file, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["Total", 5])
        sheet.set_header('&L&"Arial,Bold"&14Holz && Co&R&P')
        sheet.set_footer("&CIBAN DE89")
        sheet.insert_textbox("D1", "Mill Road 1")
    assert read(file.getvalue(), ".xlsx").text == "Holz & Co\nMill Road 1\n| Total | 5 |\nIBAN DE89"


def test_a_formula_that_a_program_saved_as_0_is_never_read_as_0():
    with pytest.raises(Unreadable, match="cell C3 has no saved result"):
        read(xlsx(Sheet=[["Total", "=1+1"]]), ".xlsx")
