"""What was typed or ticked on a PDF page, in its form or as an annotation."""

import ctypes
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as raw
from msgspec.structs import replace

from doctriage_workers.readers.drawing import Area
from doctriage_workers.readers.printed import Sheet, Word
from doctriage_workers.readers.text_layer import TextLayer

_WITH_TEXT = (raw.FPDF_ANNOT_WIDGET, raw.FPDF_ANNOT_FREETEXT, raw.FPDF_ANNOT_STAMP)
_TICKED = (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)
_TYPED = (raw.FPDF_FORMFIELD_TEXTFIELD, raw.FPDF_FORMFIELD_COMBOBOX)
_UNSHOWN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW
_TEXT_POINTS = 11


class Entry(NamedTuple):
    """A value that `overrules` its drawing: a tick is drawn as a "4" in a font of symbols."""

    text: str
    area: Area
    overrules: bool = False


def flattened(document: pdfium.PdfDocument, index: int) -> tuple[pdfium.PdfPage, list[Entry]]:
    """The page with its annotations made part of its text, and the values that they state."""
    page = document[index]
    entries = []
    for number in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, number)
        if raw.FPDFAnnot_GetSubtype(annotation) in _WITH_TEXT:
            entries.append(_entry(document, annotation))
        raw.FPDFPage_CloseAnnot(annotation)
    if not entries:
        return page, []
    raw.FPDFPage_Flatten(page, raw.FLAT_NORMALDISPLAY)
    page.close()
    return document[index], [entry for entry in entries if entry.text]


def with_entries(sheet: Sheet, entries: list[Entry], layer: TextLayer) -> Sheet:
    """Programs that fill forms often store a value and leave its drawing to the viewer."""
    words = list(sheet.words)
    for text, area, overrules in entries:
        box = layer.place(area)
        drawn = [word for word in words if box.holds(word)]
        if overrules and drawn:
            words = [word for word in words if not box.holds(word)]
        if overrules or not any(letter.isalnum() for word in drawn for letter in word.text):
            words += _laid_out(text, box)
    return replace(sheet, words=words)


def _entry(document: pdfium.PdfDocument, annotation: Any) -> Entry:
    rect = raw.FS_RECTF()
    raw.FPDFAnnot_GetRect(annotation, rect)
    (left, right), (bottom, top) = sorted((rect.left, rect.right)), sorted((rect.bottom, rect.top))
    area, own = Area(left, bottom, right, top), partial(raw.FPDFAnnot_GetStringValue, annotation)
    subtype, form = raw.FPDFAnnot_GetSubtype(annotation), document.formenv
    if raw.FPDFAnnot_GetFlags(annotation) & _UNSHOWN or not area.size:
        return Entry("", area)
    if subtype != raw.FPDF_ANNOT_WIDGET:
        is_typed = subtype == raw.FPDF_ANNOT_FREETEXT
        return Entry(_text(partial(own, b"Contents")) if is_typed else "", area)
    kind = raw.FPDFAnnot_GetFormFieldType(form, annotation) if form else -1
    if kind < 0:
        # Copying pages into a new file often leaves their form behind.
        return Entry(_text(partial(own, b"V")) if _text(partial(own, b"FT")) == "Tx" else "", area)
    if kind in _TICKED:
        return Entry("☐" if _text(partial(own, b"AS")) in ("", "Off") else "☒", area, True)
    is_secret = raw.FPDFAnnot_GetFormFieldFlags(form, annotation) & raw.FPDF_FORMFLAG_TEXT_PASSWORD
    is_list = kind == raw.FPDF_FORMFIELD_LISTBOX
    if is_secret or not (is_list or kind in _TYPED):
        return Entry("", area)
    return Entry(_text(partial(raw.FPDFAnnot_GetFormFieldValue, form, annotation)), area, is_list)


def _text(fill: Callable[[Any, int], int]) -> str:
    size = fill(None, 0)
    units = (ctypes.c_ushort * (size // 2))()
    fill(units, size)
    return bytes(units).decode("utf-16-le", "replace").replace("\0", "").strip()


def _laid_out(text: str, box: Word) -> Iterator[Word]:
    lines = [line.replace("|", " ").split() for line in text.splitlines()]
    step = (box.bottom - box.top) / len(lines)
    height = min(step, _TEXT_POINTS)
    for number, words in enumerate(lines):
        pitch = min(height / 2, (box.right - box.left) / max(len(" ".join(words)), 1))
        left, top = box.left, box.top + (number + 0.5) * step - height / 2
        for word in words:
            yield Word(word, left, top, left + len(word) * pitch, top + height)
            left += (len(word) + 1) * pitch
