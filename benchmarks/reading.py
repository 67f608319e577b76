"""How fast PDFs are read beside pdfplumber, in how much memory, and how well scans are read.

python benchmarks/reading.py CORPORA/invoices-pdf CORPORA/long-mileage [--scans N]
"""

import argparse
import io
import resource
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import closing
from itertools import pairwise
from pathlib import Path

import pdfplumber
import pypdfium2 as pdfium
from PIL import Image

from doctriage_shared.content import Content
from doctriage_workers.readers.formats import read
from doctriage_workers.readers.pool import ReaderPool

LONG_PAGES = 1_000
SCAN_DPI = 150
SCAN_TURNS = (0, 2, -5, 90, 181)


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
