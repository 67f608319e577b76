"""PDF files. A page is read from its text layer if it has a sound one, and otherwise by OCR."""

import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from threading import RLock
from typing import TYPE_CHECKING, Any, NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as raw
from msgspec.structs import replace

from doctriage_shared.content import Content
from doctriage_shared.errors import Unreadable
from doctriage_workers.readers import scans
from doctriage_workers.readers.drawing import Drawing
from doctriage_workers.readers.filled import flattened, with_entries
from doctriage_workers.readers.garbage import soundness
from doctriage_workers.readers.hidden import shown_sheet
from doctriage_workers.readers.limits import MAX_ILLUSTRATED_PAGES, check_pages, check_scanned
from doctriage_workers.readers.printed import Sheet, Word, lines_of, typeset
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
_PAPER = 180
_MOSTLY = 0.6
_NOTHING = Sheet(0, 0, ())

# pdfium is not thread-safe, even across documents.
_lock = RLock()


class _Scan(NamedTuple):
    """A page that waits for OCR, with what is sound in its text layer.

    A page full of text that also has a picture can do without.
    """

    number: int
    known: Sheet
    is_needed: bool = True


def read(data: bytes) -> Content:
    with _opened(data) as document:
        check_pages(len(document))
        embedded = _embedded_invoice(document)
        # Every page is looked at before the first is scanned, so that a refusal comes at once.
        looked = [_look(document, index) for index in range(len(document))]
        waiting = [page for page in looked if isinstance(page, _Scan)]
        check_scanned(sum(page.is_needed for page in waiting))
        spare = [page for page in waiting if not page.is_needed]
        for page in spare[MAX_ILLUSTRATED_PAGES if spare and scans.has_ocr() else 0 :]:
            looked[page.number] = replace(page.known, poor=True)
        sheets = (_scanned(document, page) if isinstance(page, _Scan) else page for page in looked)
        content = typeset(sheets)
        if len(looked) == 1 and _is_portfolio(document, data, content.text):
            raise Unreadable("the PDF is a portfolio: save the files in it, and give those")
        return replace(content, embedded=embedded)


def render(data: bytes, index: int, turn: float) -> bytes:
    with _opened(data) as document, closing(flattened(document, index)[0]) as page:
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
            if document.get_formtype() != raw.FORMTYPE_NONE:
                document.init_forms()
            yield document


def _look(document: pdfium.PdfDocument, index: int) -> Sheet | _Scan:
    page, entries = flattened(document, index)
    with closing(page):
        layer = TextLayer(page)
        state = soundness(layer.text, layer.lost_share())
        if state == "garbage":
            scans.require_ocr(f"the text layer of page {index + 1} is garbage")
            return _Scan(index, _NOTHING)
        drawing, is_invisible = Drawing(page, layer.leading_objects()), layer.is_invisible()
        sheet = shown_sheet(page, layer) if drawing.suspects and not is_invisible else layer.sheet()
        poor = state == "doubtful" or is_invisible or drawing.has_earlier_ocr
        sheet = replace(with_entries(sheet, entries, layer), poor=poor)
        if len(sheet.words) >= _FEW_WORDS:
            is_pasted = _has_pasted_text(page, sheet, map(layer.place, drawing.pictures))
            return _Scan(index, sheet, is_needed=False) if is_pasted else sheet
        return _with_few_words(page, index, sheet, drawing, is_invisible)


def _with_few_words(
    page: pdfium.PdfPage, index: int, sheet: Sheet, drawing: Drawing, is_invisible: bool
) -> Sheet | _Scan:
    count = len(sheet.words)
    share = sum(picture.size for picture in drawing.pictures) / math.prod(page.get_size())
    if drawing.curves > (_OUTLINE_SEGMENTS if count else _OUTLINE_SEGMENTS / 10):
        share = 1.0
    if share < _PICTURE_SHARE and (count or not share):
        return sheet
    if is_invisible:
        # An earlier OCR that found next to nothing.
        return _Scan(index, _NOTHING) if count < _STAMP_WORDS and scans.has_ocr() else sheet
    if count < _STAMP_WORDS and share >= _SCAN_SHARE:
        if not count and _is_blank(page):
            return sheet
        scans.require_ocr(f"page {index + 1} has no text layer")
    return _Scan(index, sheet) if scans.has_ocr() else replace(sheet, poor=True)


def _has_pasted_text(page: pdfium.PdfPage, sheet: Sheet, pictures: Iterable[Word]) -> bool:
    """Whether a picture looks like a table or a scan: large, and mostly paper, unlike a photo."""
    bare = [box for box in pictures if _is_large_and_bare(box, sheet)]
    if not bare:
        return False
    grey = _picture(page, 300_000).convert("L").rotate(sheet.turn, expand=True)
    scale = grey.width / sheet.width
    for box in bare:
        levels = grey.crop(box.pixels(scale, grey.size)).histogram()
        if _MOSTLY * sum(levels) < sum(levels[_PAPER:]) < sum(levels):
            return True
    return False


def _is_large_and_bare(box: Word, sheet: Sheet) -> bool:
    """A letterhead has the page's text on it."""
    share = (box.right - box.left) * (box.bottom - box.top) / (sheet.width * sheet.height)
    if share < _PICTURE_SHARE:
        return False
    words = list(filter(box.holds, sheet.words))
    return len(words) < _STAMP_WORDS or (share > _SCAN_SHARE and _is_band(words, sheet))


def _is_band(words: list[Word], sheet: Sheet) -> bool:
    """Whether they keep to the top and the foot, as a stamp that is added to a scan does."""
    return {int(10 * word.top / sheet.height) for word in words} <= {0, 9}


def _is_blank(page: pdfium.PdfPage) -> bool:
    darkest, lightest = _picture(page, 500_000).convert("L").getextrema()
    return isinstance(darkest, int) and isinstance(lightest, int) and lightest - darkest < 24


def _picture(page: pdfium.PdfPage, pixels: int) -> "Image":
    scale = min(math.sqrt(pixels / math.prod(page.get_size())), _MAX_DPI / 72)
    picture: Image = page.render(scale=scale).to_pil().convert("RGB")
    return picture


def _scanned(document: pdfium.PdfDocument, scan: _Scan) -> Sheet:
    known = scan.known
    with closing(flattened(document, scan.number)[0]) as page:
        picture = _picture(page, scans.OCR_PIXELS)
        scale = picture.width / page.get_width()
    if not scan.is_needed:
        picture = _blanked(picture.rotate(known.turn, expand=True), known.words, scale)
    seen = scans.read_scan(picture, 1 / scale)
    if scan.is_needed and (not known.words or seen.turn != known.turn):
        return seen
    more = [word for word in seen.words if not _lies_over(word, known.words)]
    poor = known.poor or bool(more) or seen.unread
    if not scan.is_needed and seen.turn:
        # The picture lies askew of the text, so its lines follow the page's own.
        return replace(known, asides=[*known.asides, *lines_of(seen.words)], poor=poor)
    unread = seen.unread and len(known.words) < _STAMP_WORDS
    return replace(known, words=[*known.words, *more], poor=poor, unread=unread)


def _blanked(picture: "Image", words: Sequence[Word], scale: float) -> "Image":
    """Without the words that are known already, which would take OCR most of its time."""
    for word in words:
        picture.paste("white", word.pixels(scale, picture.size))
    return picture


def _lies_over(word: Word, others: Sequence[Word]) -> bool:
    middle = (word.top + word.bottom) / 2
    return any(
        other.top < middle < other.bottom and other.left < word.right and word.left < other.right
        for other in others
    )


def _is_portfolio(document: pdfium.PdfDocument, data: bytes, cover: str) -> bool:
    """Its one page only asks for another viewer. The key that says so may be compressed."""
    files = map(document.get_attachment, range(document.count_attachments()))
    holds_pdfs = any(file.get_name().lower().endswith(".pdf") for file in files)
    return holds_pdfs and (b"/Collection" in data or "portfolio" in cover.lower())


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
