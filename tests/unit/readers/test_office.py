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
        (zipped({"xl/workbook.xml": "<"}), "damaged"),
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
