"""What a PDF page draws, in order: its pictures, and the text that it may not show."""

import ctypes
import struct
from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator
from functools import cached_property
from itertools import chain, repeat
from typing import Any, NamedTuple, TypeAlias

import pypdfium2 as pdfium
import pypdfium2.raw as raw

# A rule or a frame has this many segments at most.
_RECTANGLE = 5
_NEARLY_WHITE = 245
_THINNEST_COVER = 3
_BANDS = 300

Part: TypeAlias = tuple[int, pdfium.PdfMatrix | None]
"""An object's address, and how the forms that hold it place it on the page."""


def unchecked(function: Any, result: Any = ctypes.c_int, *arguments: Any) -> Callable[..., Any]:
    """For calls made for every word or object: pypdfium2's binding costs three times as much."""
    return ctypes.PYFUNCTYPE(result, *arguments)(ctypes.cast(function, ctypes.c_void_p).value or 0)


def _on_address(function: Any, result: Any = ctypes.c_int) -> Callable[..., Any]:
    return unchecked(function, result, ctypes.c_void_p)


set_active = _on_address(raw.FPDFPageObj_SetIsActive)
_type_of = _on_address(raw.FPDFPageObj_GetType)
_mode_of = _on_address(raw.FPDFTextObj_GetTextRenderMode)
_fill_of = _on_address(raw.FPDFPageObj_GetFillColor)
_bounds_of = _on_address(raw.FPDFPageObj_GetBounds)
_segments_of = _on_address(raw.FPDFPath_CountSegments)
_fill_mode_of = _on_address(raw.FPDFPath_GetDrawMode)
_page_object = unchecked(raw.FPDFPage_GetObject, ctypes.c_void_p)
_form_object = unchecked(raw.FPDFFormObj_GetObject, ctypes.c_void_p)
_floats = struct.Struct("4f").unpack_from
_integers = struct.Struct("4I").unpack_from


class Area(NamedTuple):
    """In the PDF's own points, which count upwards."""

    left: float
    bottom: float
    right: float
    top: float

    @property
    def size(self) -> float:
        return (self.right - self.left) * (self.top - self.bottom)

    def crosses(self, text: "Area") -> bool:
        """Whether it lies along the middle of some of this text."""
        if text.left > self.right or text.right < self.left:
            return False
        middle = (text.top + text.bottom) / 2
        shared = min(self.right, text.right) - max(self.left, text.left)
        return self.bottom < middle < self.top and shared > min(2, (text.right - text.left) / 2)


class _Bands:
    """Areas by their height on the page, so that a page of many cells takes no quadratic time."""

    def __init__(self, page_top: float) -> None:
        self._top = page_top
        self._bands: dict[int, list[tuple[int, Area]]] = defaultdict(list)

    def add(self, address: int, area: Area) -> None:
        for band in self._spanned(area):
            self._bands[band].append((address, area))

    def near(self, area: Area) -> Iterator[tuple[int, Area]]:
        return chain.from_iterable(self._bands[band] for band in self._spanned(area))

    def _spanned(self, area: Area) -> range:
        low, high = (min(max(edge / self._top, 0), 1) for edge in (area.bottom, area.top))
        return range(int(low * _BANDS), int(high * _BANDS) + 1)


class Drawing:
    """`suspects` are the texts that are white on bare paper, invisible, or painted over.

    Text that is invisible on a picture, or lies under a large one, is that of an earlier OCR.
    Many programs draw each letter by itself, so it saves time to look `only` at some texts.
    """

    def __init__(self, page: pdfium.PdfPage, only: Container[int] | None = None) -> None:
        self.texts: list[Part] = []
        self.suspects: set[int] = set()
        self.pictures: list[Area] = []
        self.has_earlier_ocr = False
        self._only = only
        self._half_page = page.get_width() * page.get_height() / 2
        self._out = ctypes.create_string_buffer(16)
        self._slots = [ctypes.byref(self._out, 4 * slot) for slot in range(4)]
        self._paths: list[Part] = []
        self._top = max(page.get_bbox()[3], 1)
        self._bands = _Bands(self._top)
        self._banded = 0
        self._walk(
            map(_page_object, repeat(page.raw), range(raw.FPDFPage_CountObjects(page))), None
        )
        for text in self.texts:
            self._examine(text)

    @property
    def curves(self) -> int:
        return sum(max(_segments_of(path) - _RECTANGLE, 0) for path, _ in self._paths)

    def _walk(self, objects: Iterable[int], matrix: pdfium.PdfMatrix | None) -> None:
        only, text = self._only, raw.FPDF_PAGEOBJ_TEXT
        for address in objects:
            kind = _type_of(address)
            if kind == text:
                if only is None or address in only:
                    self.texts.append((address, matrix))
            elif kind == raw.FPDF_PAGEOBJ_PATH:
                self._paths.append((address, matrix))
                if self.texts and (cover := self._filled((address, matrix))):
                    self._cover(address, cover)
            elif kind == raw.FPDF_PAGEOBJ_IMAGE:
                self._picture(self._area((address, matrix)))
            elif kind == raw.FPDF_PAGEOBJ_FORM:
                self._form(ctypes.cast(address, raw.FPDF_PAGEOBJECT), matrix)

    def _form(self, form: Any, matrix: pdfium.PdfMatrix | None) -> None:
        written = raw.FS_MATRIX()
        raw.FPDFPageObj_GetMatrix(form, written)
        own = pdfium.PdfMatrix.from_raw(written)
        objects = map(_form_object, repeat(form), range(raw.FPDFFormObj_CountObjects(form)))
        self._walk(objects, own.multiply(matrix) if matrix else own)

    def _cover(self, path: int, area: Area) -> None:
        if _segments_of(path) <= _RECTANGLE and self._fill(path)[1] == 255:
            self.suspects.update(self._under(area))

    def _picture(self, area: Area) -> None:
        self.pictures.append(area)
        if area.size > self._half_page and 2 * len(set(self._under(area))) > len(self.texts):
            self.has_earlier_ocr = True

    def _examine(self, text: Part) -> None:
        darkest, opacity = self._fill(text[0])
        if not opacity or _mode_of(text[0]) == raw.FPDF_TEXTRENDERMODE_INVISIBLE:
            if any(map(Area.crosses, self.pictures, repeat(self._area(text)))):
                self.has_earlier_ocr = True
            else:
                self.suspects.add(text[0])
        elif darkest >= _NEARLY_WHITE and not self._is_on_colour(self._area(text)):
            self.suspects.add(text[0])

    @cached_property
    def _grounds(self) -> _Bands:
        grounds = _Bands(self._top)
        for path in self._paths:
            if self._fill(path[0])[0] < _NEARLY_WHITE and (area := self._filled(path)):
                grounds.add(path[0], area)
        return grounds

    def _is_on_colour(self, text: Area) -> bool:
        return any(ground.crosses(text) for _, ground in self._grounds.near(text))

    def _under(self, cover: Area) -> Iterator[int]:
        """The texts drawn so far that it crosses. Most pages never ask, so they are placed late."""
        for text in self.texts[self._banded :]:
            self._bands.add(text[0], self._area(text))
        self._banded = len(self.texts)
        return (address for address, area in self._bands.near(cover) if cover.crosses(area))

    def _filled(self, path: Part) -> Area | None:
        """What a path paints, unless it is only an outline or a rule."""
        left, bottom, right, top = area = self._area(path)
        if right - left < _THINNEST_COVER or top - bottom < _THINNEST_COVER:
            return None
        return (
            area if _fill_mode_of(path[0], *self._slots[:2]) and _integers(self._out)[0] else None
        )

    def _fill(self, address: int) -> tuple[int, int]:
        """The lowest of its red, green and blue, and its opacity."""
        if not _fill_of(address, *self._slots):
            return 0, 255
        red, green, blue, opacity = _integers(self._out)
        return min(red, green, blue), opacity

    def _area(self, part: Part) -> Area:
        address, matrix = part
        _bounds_of(address, *self._slots)
        edges = _floats(self._out)
        return Area._make(matrix.on_rect(*edges) if matrix else edges)
