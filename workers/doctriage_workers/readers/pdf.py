"""PDF files."""

from doctriage_shared.content import Content
from doctriage_shared.errors import Unreadable
import pypdfium2 as pdfium
from doctriage_workers.readers.printed import typeset
from doctriage_workers.readers.text_layer import TextLayer


def read(data: bytes) -> Content:
    try:
        with pdfium.PdfDocument(data) as document:
            return typeset(TextLayer(page).sheet() for page in document)
    except pdfium.PdfiumError:
        raise Unreadable("the PDF is damaged") from None
