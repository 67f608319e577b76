"""Plain text, CSV, HTML and XML."""

import pytest

from doctriage_shared.errors import Unreadable
from doctriage_shared.sources import TEXT
from doctriage_workers.readers import limits
from doctriage_workers.readers.formats import read

GERMAN = "Müller & Söhne, Hauptstraße 5\nSumme  10,20 €\n"
RUSSIAN = "Счёт № 12 от 3 апреля\nИтого: 1 200 руб.\n"
GRID = "| Item | Amount |\n| Café crème | 3,50 |\n| Tea | 2,00 |"


def html(markup):
    return read(markup.encode(), ".html").text


def test_text_given_as_such_is_kept_exactly():
    text = "\ufeff%PDF-1.4 e\u0301\r\n <html>\u2028😀 "
    assert read(text.encode(), TEXT).text == text


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *((GERMAN, name) for name in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252")),
        (RUSSIAN, "cp1251"),
        ("Total: £12.50\n", "cp1252"),
        ("Beë Vélä-Vuçbébä\n", "utf-8"),
        ("Bolts 12.00\n" * 30_000 + "Café 3.00\n", "utf-8"),
    ],
    ids=lambda value: value[:9],
)
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_encoding_and_line_endings_make_no_difference(text, encoding, ending):
    assert read(text.replace("\n", ending).encode(encoding), ".txt").text == text


@pytest.mark.parametrize(
    ("data", "format", "cause"),
    [
        (b" \n", ".txt", "no text"),
        (bytes(range(256)) * 9, ".bin", "neither text nor a known kind"),
        (rb"{\rtf1 Total}", ".doc", "kind of file is not read"),
        (b'a,b\n1,"2\n3,4\n', ".csv", "row 2 opens a quotation mark"),
        (b"<a>\n<secret></a>", ".xml", "^the XML is not well formed at line 2$"),
        (b"<a>" * 300 + b"</a>" * 300, ".xml", "nest over 256 deep"),
        ("<a>Müller</a>".encode("cp1252"), ".xml", "not in the encoding"),
        (b"<table>" + b"<td colspan=1000>a" * 6, ".html", "5,000 columns"),
        (b"<div>" * 300, ".html", "nest over 256 deep"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_text_that_cannot_be_read_fails_with_its_cause(data, format, cause):
    with pytest.raises(Unreadable, match=cause):
        read(data, format)


def test_too_much_text_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "MAX_CHARACTERS", 10)
    with pytest.raises(Unreadable, match="limit of 10 characters"):
        read(b"eleven long", ".md")


@pytest.mark.parametrize(
    "written",
    [
        'Item,Amount\nCafé crème,"3,50"\nTea,"2,00"',
        'Item, Amount\r\n"Café\r\ncrème", "3,50"\r\n\r\nTea, "2,00"\r\n',
        "Item;Amount\nCafé crème;3,50\nTea;2,00\n",
        ";Item;Amount;\n;;;\n;Café crème;3,50;\n;Tea;2,00;\n",
        "Item\tAmount\nCafé crème\t3,50\nTea\t2,00\n",
        "sep=:\nItem:Amount\nCafé crème:3,50\nTea:2,00\n",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252", "utf-16"])
def test_a_csv_gives_the_same_grid_however_it_was_saved(written, encoding):
    assert read(written.encode(encoding), ".csv").text == GRID


def test_a_title_above_a_csv_stays_plain_text():
    written = "Sales, March\n\nItem;Amount\nCafé crème;3,50\nTea;2,00\n"
    assert read(written.encode(), ".csv").text == f"Sales, March\n{GRID}"


def test_a_bar_in_a_cell_makes_no_column():
    assert len(read(b"a,b\nx|y,=SUM(A1)", ".csv").lines[1].segments) == 2


def test_html_is_read_as_it_is_shown():
    markup = """<title>Tab</title><style>p {}</style><script>alert(1)</script>
        <h1>Invoice <b>1</b>7</h1><p>Holzwerk
           &amp; Co<br>Köln<p style="display: none">Total 0<ul><li>Oak</ul>
        <pre>a   b\n  c</pre>Name: <input value=Oak><input type=hidden value=x>"""
    assert html(markup) == "Invoice 17\nHolzwerk & Co\nKöln\n- Oak\na   b\n  c\nName: Oak"


def test_an_html_table_keeps_its_columns_across_spans():
    markup = """<table><tfoot><tr><td colspan=2>Total<td>9</tfoot>
        <tr><td rowspan=2>Oak<td>2<td>4<tr><td>3<br>cut<td>5</table>"""
    assert html(markup) == "| Oak | 2 | 4 |\n|  | 3 | 5 |\n|  | cut |  |\n| Total |  | 9 |"


def test_a_table_that_arranges_the_page_is_no_grid():
    inner = "<table><tr><td>a<td>b<tr><td>c<td>d</table>"
    assert html(f"<table><tr><td>Head<td>{inner}</table>") == "Head\n| a | b |\n| c | d |"


@pytest.mark.parametrize("format", [".xls", ".doc", ".pdf", ""])
def test_html_is_known_under_another_name(format):
    assert read(b"<!DOCTYPE html>\n<table><tr><td>a<td>b", format).text == "| a | b |"


def test_xml_is_an_outline_with_its_records_as_a_grid():
    markup = f"""<?xml version="1.0"?><o:order xmlns:o="urn:o" id="7"><!-- a note -->
        <note>Leave <b>at</b> the door</note><file>{"QUJD" * 300}</file>
        <item><sku>A</sku><count>2</count></item><item><sku>B</sku></item></o:order>"""
    assert read(markup.encode(), "").text.split("\n") == [
        *("order:", " id: 7", " note: Leave at the door", " file: [encoded data]", " item:"),
        *("| sku | count |", "| A | 2 |", "| B |  |"),
    ]


def test_xml_entities_are_never_expanded(tmp_path):
    (tmp_path / "other").write_text("private")
    for entity in ('"many"', f'SYSTEM "{(tmp_path / "other").as_uri()}"'):
        with pytest.raises(Unreadable, match="entities"):
            read(f"<!DOCTYPE a [<!ENTITY e {entity}>]><a>&e;</a>".encode(), ".xml")


@pytest.mark.parametrize(
    ("markup", "shown"),
    [
        ("<s>100</s>80", "~~100~~ 80"),
        ("1<!-- -->8", "18"),
        ("$12<sup>99</sup>", "$12 99"),
        ("<span class=count>2</span><span class=price>5.00</span>", "2 5.00"),
        ("<span lang=en>1</span><span lang=de>18.00</span>", "118.00"),
        ("<p hidden style='display:none'><b hidden>a</b></p><p>b", "b"),
    ],
)
def test_figures_that_a_browser_shows_apart_are_not_joined(markup, shown):
    assert html(markup) == shown


def test_a_table_within_a_cell_leaves_the_other_rows_whole():
    inner = "<table><tr><td>Oak<td>shelf</table>"
    assert html(f"<table><tr><td>Ash<td>1<tr><td>{inner}<td>2") == "| Ash | 1 |\n| Oak shelf | 2 |"


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ('Id,Sum\n="007",5', "| Id | Sum |\n| 007 | 5 |"),
        ("Sum\n1,5\n-2,25\n", "Sum\n1,5\n-2,25"),
        ('Item,Sum\n"24" screen,5', "| Item | Sum |\n| 24 screen | 5 |"),
    ],
)
def test_a_csv_is_read_as_a_spreadsheet_would(written, shown):
    assert read(written.encode(), ".csv").text == shown


def test_two_stray_quotation_marks_do_not_swallow_the_rows_between_them():
    with pytest.raises(Unreadable, match="row 2 opens a quotation mark"):
        read(b'Item,Sum\n"Big,2\nOak,3\n"Small,4\n', ".csv")


def test_separate_accents_and_full_width_figures_are_written_as_usual():
    assert read("Tu\u0308r,１０．５".encode(), ".csv").text == "| T\xfcr | 10.5 |"
