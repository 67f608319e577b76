"""PDF files. A page is read from its text layer if it has a sound one, and otherwise by OCR."""

import math
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from threading import RLock
from typing import TYPE_CHECKING, Any, NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as raw
from msgspec.structs import replace

from doctriage_shared.content import Content
from doctriage_shared.errors import Unreadable
from doctriage_workers.readers import scans
from doctriage_workers.readers.garbage import soundness
from doctriage_workers.readers.limits import check_pages, check_scanned
from doctriage_workers.readers.printed import Sheet, Word, typeset
from doctriage_workers.readers.text_layer import TextLayer

if TYPE_CHECKING:
    from PIL.Image import Image

# A scan may carry a stamp, and a pasted picture of a table a heading and a footer.
_STAMP_WORDS = 15
_FEW_WORDS = 50
_SCAN_SHARE = 0.5
_PICTURE_SHARE = 0.15
# Letters turned into outlines are this many curves and more.
_OUTLINE_SEGMENTS = 3_000
_MAX_DPI = 300
_FILLED_IN = (raw.FPDF_ANNOT_WIDGET, raw.FPDF_ANNOT_FREETEXT)

# pdfium is not thread-safe, even across documents.
_lock = RLock()


class _Scan(NamedTuple):
    """A page that waits for OCR, with what is sound in its text layer."""

    number: int
    known: Sheet


def read(data: bytes) -> Content:
    with _opened(data) as document:
        check_pages(len(document))
        embedded = _embedded_invoice(document)
        # Every page is looked at before the first is scanned, so that a refusal comes at once.
        looked = [_look(document, index) for index in range(len(document))]
        check_scanned(sum(isinstance(page, _Scan) for page in looked))
        sheets = (_scanned(document, page) if isinstance(page, _Scan) else page for page in looked)
        return replace(typeset(sheets), embedded=embedded)


def render(data: bytes, index: int, turn: float) -> bytes:
    with _opened(data) as document, closing(_page(document, index)) as page:
        return scans.as_jpeg(_picture(page, scans.JPEG_PIXELS), turn)


def count_pages(data: bytes) -> int:
    with _opened(data) as document:
        return len(document)


@contextmanager
def _opened(data: bytes) -> Iterator[pdfium.PdfDocument]:
    with _lock:
        try:
            document = pdfium.PdfDocument(data)
        except pdfium.PdfiumError as error:
            if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
                raise Unreadable("the PDF needs a password: save a copy without one") from None
            raise Unreadable("the PDF is damaged or cut off: get a new copy") from None
        with closing(document):
            # pdfium makes what it can of the first part of a file, and pages go missing unsaid.
            if max(data.rfind(b"%%EOF"), data.rfind(b"startxref")) < data.rfind(b"endobj"):
                raise Unreadable("the PDF is cut off: get a new copy")
            if document.get_formtype() == raw.FORMTYPE_XFA_FULL:
                raise Unreadable("the PDF is a dynamic XFA form: print it to a new PDF")
            if document.get_formtype() == raw.FORMTYPE_ACRO_FORM:
                document.init_forms()
            yield document


def _page(document: pdfium.PdfDocument, index: int) -> pdfium.PdfPage:
    """The page, with what was typed into its form or onto it made part of its text."""
    page = document[index]
    if any(kind in _FILLED_IN for kind in _annotations(page)):
        raw.FPDFPage_Flatten(page, raw.FLAT_NORMALDISPLAY)
        page.close()
        return document[index]
    return page


def _annotations(page: pdfium.PdfPage) -> Iterator[int]:
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, index)
        kind = raw.FPDFAnnot_GetSubtype(annotation)
        raw.FPDFPage_CloseAnnot(annotation)
        yield kind


def _look(document: pdfium.PdfDocument, index: int) -> Sheet | _Scan:
    with closing(_page(document, index)) as page:
        layer = TextLayer(page)
        state = soundness(layer.text, layer.lost_share())
        if state == "garbage":
            scans.require_ocr(f"the text layer of page {index + 1} is garbage")
            return _Scan(index, Sheet(0, 0, ()))
        sheet = replace(layer.sheet(), poor=state == "doubtful")
        count = len(sheet.words)
        if count and layer.is_invisible():
            return replace(sheet, poor=True)
        if count >= _FEW_WORDS:
            return sheet
        share = _pictured_share(page)
        if share < _PICTURE_SHARE and (count or not share):
            return sheet
        if count < _STAMP_WORDS and share >= _SCAN_SHARE:
            if not count and _is_blank(page):
                return sheet
            scans.require_ocr(f"page {index + 1} has no text layer")
        return _Scan(index, sheet) if scans.has_ocr() else replace(sheet, poor=True)


def _pictured_share(page: pdfium.PdfPage) -> float:
    """How much of the page is pictures. Outlined letters count as a picture of all of it."""
    area = 0.0
    segments = 0
    for part in page.get_objects((raw.FPDF_PAGEOBJ_IMAGE, raw.FPDF_PAGEOBJ_PATH)):
        if part.type == raw.FPDF_PAGEOBJ_PATH:
            # A rule or a frame has five segments at most.
            segments += max(raw.FPDFPath_CountSegments(part) - 5, 0)
        else:
            area += _area(part)
    return 1.0 if segments > _OUTLINE_SEGMENTS else area / math.prod(page.get_size())


def _area(part: pdfium.PdfObject) -> float:
    """An image fills the unit square, as stretched by itself and by each form that holds it."""
    a, b, c, d, _, _ = part.get_matrix().get()
    return float(abs(a * d - b * c)) * (_area(part.container) if part.container else 1)


def _is_blank(page: pdfium.PdfPage) -> bool:
    darkest, lightest = _picture(page, 500_000).convert("L").getextrema()
    return isinstance(darkest, int) and isinstance(lightest, int) and lightest - darkest < 24


def _picture(page: pdfium.PdfPage, pixels: int) -> "Image":
    scale = min(math.sqrt(pixels / math.prod(page.get_size())), _MAX_DPI / 72)
    picture: Image = page.render(scale=scale).to_pil().convert("RGB")
    return picture


def _scanned(document: pdfium.PdfDocument, scan: _Scan) -> Sheet:
    with closing(_page(document, scan.number)) as page:
        picture = _picture(page, scans.OCR_PIXELS)
        seen = scans.read_scan(picture, page.get_width() / picture.width)
    known = scan.known
    if not known.words or seen.turn != known.turn:
        return seen
    more = [word for word in seen.words if not _lies_over(word, known.words)]
    return replace(known, words=[*known.words, *more], poor=known.poor or bool(more))


def _lies_over(word: Word, others: Sequence[Word]) -> bool:
    middle = (word.top + word.bottom) / 2
    return any(
        other.top < middle < other.bottom and other.left < word.right and word.left < other.right
        for other in others
    )


def _embedded_invoice(document: pdfium.PdfDocument) -> dict[str, Any] | None:
    if not document.count_attachments():
        return None
    from doctriage_workers.readers.invoice_xml import invoice_in, the_only
    from doctriage_workers.readers.xml import parse

    invoices = []
    for file in map(document.get_attachment, range(document.count_attachments())):
        # Without an attachment that is broken, the pages can still be read.
        with suppress(Unreadable, pdfium.PdfiumError):
            if file.get_name().lower().endswith(".xml"):
                invoices.append(invoice_in(parse(bytes(file.get_data()))))
    return the_only(invoices)
