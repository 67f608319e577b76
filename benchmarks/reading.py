"""How fast each format is read beside other libraries, in how much memory, and how well scans are.

python benchmarks/reading.py CORPORA/invoices-pdf CORPORA/long-mileage [--scans N]

The files of the other formats are generated: a letter with a table, at three sizes.
"""

import argparse
import csv
import email.policy
import io
import random
import resource
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import closing
from email.message import EmailMessage
from functools import partial
from itertools import pairwise
from pathlib import Path

import charset_normalizer
import docx
import docx2txt
import inscriptis
import openpyxl
import pdfplumber
import pypdfium2 as pdfium
import xlsxwriter
import xmltodict
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from PIL import Image
from python_calamine import CalamineWorkbook

from doctriage_shared.content import Content
from doctriage_workers.readers.formats import read
from doctriage_workers.readers.pool import ReaderPool

LONG_PAGES = 1_000
SCAN_DPI = 150
SCAN_TURNS = (0, 2, -5, 90, 181)
ROWS = (30, 1_000, 10_000)
LETTER = "Sehr geehrte Damen und Herren, für Ihre Bestellung berechnen wir:"

Rows = list[tuple[object, ...]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="+", type=Path, help="folders of PDFs with a text layer")
    parser.add_argument("--scans", type=int, default=0, help="first pages to simulate scans of")
    options = parser.parse_args()
    corpora = {
        folder.name: [path.read_bytes() for path in sorted(folder.rglob("*.pdf"))]
        for folder in options.corpora
    }
    files = [file for corpus in corpora.values() for file in corpus]
    measure_memory(max(files, key=lambda file: len(read(file, ".pdf").boxes)))
    for name, corpus in corpora.items():
        compare_speed(name, corpus)
    measure_start(min(files, key=len))
    for format in FORMATS:
        compare_format(format)
    if options.scans:
        measure_ocr(files[:: max(len(files) // options.scans, 1)][: options.scans])


def compare_speed(name: str, files: list[bytes]) -> None:
    pages = sum(len(pdfium.PdfDocument(file)) for file in files)
    ours = cpu_seconds(lambda file: read(file, ".pdf"), files) / pages
    theirs = cpu_seconds(plumb, files) / pages
    print(
        f"{name}: {pages} pages, {1000 * ours:.1f} CPU ms a page, "
        f"pdfplumber {1000 * theirs:.1f}: {theirs / ours:.0f} times"
    )


def plumb(file: bytes) -> None:
    with pdfplumber.open(io.BytesIO(file)) as document:
        for page in document.pages:
            page.extract_words()
            page.close()


def cpu_seconds(reader: Callable[[bytes], object], files: list[bytes]) -> float:
    start = time.process_time()
    for file in files:
        reader(file)
    return time.process_time() - start


def compare_format(format: str) -> None:
    make, rivals = FORMATS[format]
    for count in ROWS:
        files = [make(rows_of(count))] * max(10_000 // count, 1)
        readers = {"ours": partial(read, format=format)} | rivals
        times = {
            name: min(cpu_seconds(reader, files) for _ in range(3)) / len(files)
            for name, reader in readers.items()
        }
        ours = times.pop("ours")
        theirs = (f"{name} {1000 * each:.2f} ({each / ours:.1f}×)" for name, each in times.items())
        print(f"{format}, {count} rows: {1000 * ours:.2f} CPU ms, {', '.join(theirs)}")


def rows_of(count: int) -> Rows:
    draw = random.Random(count)
    items = ("Oak shelf", "Brass hinge, small", "Tür, weiß", "Wall plug")
    return [("Code", "Description", "Quantity", "Amount")] + [
        (f"A-{number}", draw.choice(items), draw.randint(1, 99), draw.randint(1, 10**6) / 100)
        for number in range(count)
    ]


def tagged(rows: Rows, row: str, cell: str) -> str:
    return "\n".join(row.format("".join(map(cell.format, cells))) for cells in rows)


def as_csv(rows: Rows) -> bytes:
    file = io.StringIO()
    csv.writer(file).writerows(rows)
    return file.getvalue().encode()


def as_html(rows: Rows) -> bytes:
    table = tagged(rows, "<tr>{}</tr>", '<td class="cell">{}</td>')
    return f"<html><body><p>{LETTER}</p><table>{table}</table></body></html>".encode()


def as_xml(rows: Rows) -> bytes:
    row = "<Row>" + "".join(f"<{name}>{{}}</{name}>" for name in rows[0]) + "</Row>"
    return f"<Rows>{''.join(row.format(*cells) for cells in rows[1:])}</Rows>".encode()


def as_docx(rows: Rows) -> bytes:
    document = docx.Document()
    document.add_paragraph(LETTER)
    width = '<w:tcPr><w:tcW w:w="2000" w:type="dxa"/></w:tcPr>'
    cell = f"<w:tc>{width}<w:p><w:r><w:rPr><w:b/></w:rPr><w:t>{{}}</w:t></w:r></w:p></w:tc>"
    columns = f"<w:tblGrid>{'<w:gridCol/>' * len(rows[0])}</w:tblGrid>"
    table = f"<w:tbl {nsdecls('w')}>{columns}{tagged(rows, '<w:tr>{}</w:tr>', cell)}</w:tbl>"
    document.element.body.insert(1, parse_xml(table))
    file = io.BytesIO()
    document.save(file)
    return file.getvalue()


def as_xlsx(rows: Rows) -> bytes:
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.set_column("D:D", None, book.add_format({"num_format": "#,##0.00"}))
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, row)
    return file.getvalue()


def as_email(rows: Rows) -> bytes:
    message = EmailMessage()
    message["From"], message["Subject"] = "Sales <sales@example.com>", "Rechnung für März"
    message.set_content(LETTER + "\n" + as_csv(rows).decode())
    return bytes(message)


def by_python_docx(file: bytes) -> object:
    document = docx.Document(io.BytesIO(file))
    rows = (row for table in document.tables for row in table.rows)
    return [part.text for part in (*document.paragraphs, *(c for row in rows for c in row.cells))]


def by_openpyxl(file: bytes) -> object:
    book = openpyxl.load_workbook(io.BytesIO(file), read_only=True, data_only=True)
    return as_text(book.active.values)


def by_calamine(file: bytes) -> object:
    book = CalamineWorkbook.from_filelike(io.BytesIO(file))
    return as_text(book.get_sheet_by_index(0, load_merged_cells=False).to_python())


def by_csv(file: bytes) -> object:
    text = str(charset_normalizer.from_bytes(file).best())
    return as_text(csv.reader(io.StringIO(text), csv.Sniffer().sniff(text[:2048])))


def by_email(file: bytes) -> object:
    message = email.message_from_bytes(file, policy=email.policy.default)
    return message["From"], message["Subject"], message.get_body().get_content()


def as_text(rows: Iterable[Iterable[object]]) -> str:
    return "\n".join(" | ".join(map(str, row)) for row in rows)


FORMATS = {
    ".docx": (
        as_docx,
        {
            "docx2txt": lambda file: docx2txt.process(io.BytesIO(file)),
            "python-docx": by_python_docx,
        },
    ),
    ".xlsx": (as_xlsx, {"python-calamine": by_calamine, "openpyxl": by_openpyxl}),
    ".csv": (as_csv, {"csv with charset-normalizer": by_csv}),
    ".html": (as_html, {"inscriptis": lambda file: inscriptis.get_text(file.decode())}),
    ".xml": (as_xml, {"xmltodict": xmltodict.parse}),
    ".eml": (as_email, {"email": by_email}),
}


def measure_start(file: bytes) -> None:
    """What a command that is given one PDF waits for."""
    times = []
    for _ in range(5):
        start = time.perf_counter()
        with closing(ReaderPool(600)) as pool:
            pool.read_all([(file, ".pdf")])
        times.append(time.perf_counter() - start)
    print(f"starting a reader and reading one small PDF: {1000 * min(times):.0f} ms")


def measure_memory(file: bytes) -> None:
    source, long = pdfium.PdfDocument(file), pdfium.PdfDocument.new()
    while len(long) < LONG_PAGES:
        long.import_pages(source, list(range(min(len(source), LONG_PAGES - len(long)))))
    saved = io.BytesIO()
    long.save(saved)
    with closing(ReaderPool(600)) as pool:
        (content,) = pool.read_all([(saved.getvalue(), ".pdf")])
    assert isinstance(content, Content), content
    child, own = map(resource.getrusage, (resource.RUSAGE_CHILDREN, resource.RUSAGE_SELF))
    mebibyte = 2**20 if sys.platform == "darwin" else 2**10
    print(
        f"{len(content.pages)} pages, {len(content.boxes)} words: "
        f"{child.ru_utime + child.ru_stime:.1f} CPU s, at most {child.ru_maxrss // mebibyte} MiB "
        f"in the reader and {own.ru_maxrss // mebibyte} MiB in its caller"
    )


def measure_ocr(files: list[bytes]) -> None:
    """Each first page is drawn, turned and saved as JPEG. Its text layer is the truth."""
    words, pairs = [], []
    start = time.process_time()
    for number, file in enumerate(files):
        image = pdfium.PdfDocument(file)[0].render(scale=SCAN_DPI / 72).to_pil().convert("RGB")
        turn = SCAN_TURNS[number % len(SCAN_TURNS)]
        scan = io.BytesIO()
        image.rotate(turn, Image.Resampling.BICUBIC, True, fillcolor="white").save(scan, "JPEG")
        truth, found = first_page(read(file, ".pdf")), first_page(read(scan.getvalue(), ".jpg"))
        words.append(recall(truth, found))
        pairs.append(recall(map(pairwise, truth), map(pairwise, found)))
    count = len(files)
    print(
        f"{count} simulated scans: {(time.process_time() - start) / count:.1f} CPU s a page, "
        f"{sum(words) / count:.1%} of words exact, "
        f"{sum(pairs) / count:.1%} of neighbouring pairs exact and on one line"
    )


def first_page(content: Content) -> list[list[str]]:
    return [[word.text for word in line.words] for line in content.lines if line.page == 0]


def recall(truth: Iterable[Iterable[object]], found: Iterable[Iterable[object]]) -> float:
    wanted, got = (Counter(item for line in lines for item in line) for lines in (truth, found))
    return (wanted & got).total() / wanted.total()


if __name__ == "__main__":
    main()
