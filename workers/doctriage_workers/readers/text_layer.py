"""The words that a PDF page holds as text, in the frame in which they read upright."""

import ctypes
import math
import re
import struct
import unicodedata
from collections import Counter
from collections.abc import Iterator
from itertools import chain

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from doctriage_workers.readers.drawing import Area, unchecked
from doctriage_workers.readers.garbage import marked
from doctriage_workers.readers.printed import Sheet, Word

# pdfium marks a hyphen at the end of a line with one of these, and drops the line break.
_HYPHENS = "\x02\ufffe"
_WORD = re.compile(rf"[^\s|\u200b\ufeff{_HYPHENS}]+[{_HYPHENS}]?|[|{_HYPHENS}]")
_UNUSUAL = re.compile(r"[^ -~\r\n]")
_LIGATURES = re.compile(r"[\ufb00-\ufdff\ufe70-\ufefc]")
_SAMPLES = 15
_DIAGONAL = -1
_RAISED = 0.2
# In quarter turns. Italics are often made by slanting, which pdfium reports as an angle.
_MAX_SLANT = 0.28

_loose_box = unchecked(raw.FPDFText_GetLooseCharBox)
_text_object = unchecked(raw.FPDFText_GetTextObject, ctypes.c_void_p)
_unpack_box = struct.Struct("4f").unpack_from


class TextLayer:
    """`quarters` are the turns that make it upright. Those of most words, unless given."""

    def __init__(self, page: pdfium.PdfPage, quarters: int | None = None) -> None:
        self._layer = page.get_textpage()
        self._handle = self._layer.raw
        self.text = self._characters()
        self._spans = [found.span() for found in _WORD.finditer(self.text)]
        self._sample = [start for start, _ in self._spans[:: len(self._spans) // _SAMPLES + 1]]
        directions = Counter(map(self._direction, self._sample))
        del directions[_DIAGONAL]
        self._rotation = page.get_rotation() // 90
        usual = directions.most_common(1)[0][0] if directions else self._rotation
        self.quarters = usual if quarters is None else quarters
        self._bounds: tuple[float, float, float, float] = page.get_bbox()

    def lost_share(self) -> float:
        """The share of glyphs for which the font names no letter, or only a private one."""
        lost = [
            raw.FPDFText_HasUnicodeMapError(self._handle, index) == 1
            or unicodedata.category(self.text[index]) == "Co"
            for index in self._sample
        ]
        return sum(lost) / max(len(lost), 1)

    def is_invisible(self) -> bool:
        """Whether the text is that of an earlier OCR, hidden behind the scan."""
        objects = (raw.FPDFText_GetTextObject(self._handle, index) for index in self._sample)
        modes = [raw.FPDFTextObj_GetTextRenderMode(text) for text in objects]
        return 2 * modes.count(raw.FPDF_TEXTRENDERMODE_INVISIBLE) > len(modes)

    def leading_objects(self) -> set[int]:
        """The addresses of the objects that draw the first letter of a word."""
        return {_text_object(self._handle, start) for start, _ in self._spans}

    def place(self, area: Area) -> Word:
        """Where a part of the page lies among the sheet's words."""
        return Word("", *self._upright(area.left, area.top, area.right, area.bottom))

    def sheet(self) -> Sheet:
        left, bottom, right, top = self._bounds
        width, height = right - left, top - bottom
        if self.quarters % 2:
            width, height = height, width
        words: list[Word] = []
        asides: list[list[Word]] = []
        aside_end = -2
        for (start, end), word in zip(self._spans, self._measured(self._spans), strict=True):
            if word is None and self._direction(start) != self.quarters:
                if start > aside_end + 1:
                    asides.append([])
                asides[-1].append(self._joined(start, end))
                aside_end = end
            elif word is None:
                words += self._split(start, end)
            else:
                words.append(word)
        words = [
            word
            for word in words
            if word.right > 0 and word.left < width and word.bottom > 0 and word.top < height
        ]
        if _UNUSUAL.search(self.text):
            for word in chain(words, *asides):
                if _UNUSUAL.search(word.text):
                    word.text = _plain(word.text)
        turn = (self._rotation - self.quarters) % 4 * 90
        return Sheet(width, height, words, asides, turn=turn)

    def _characters(self) -> str:
        """One character for each of pdfium's, so that an offset is also its index."""
        count = max(self._layer.count_chars(), 0)
        units = (ctypes.c_ushort * (count + 1))()
        written = raw.FPDFText_GetText(self._handle, 0, count, units) - 1
        text = bytes(units)[:-2].decode("utf-16-le", "surrogatepass")
        if written == len(text) == count:
            return text
        codes = (raw.FPDFText_GetUnicode(self._handle, index) for index in range(count))
        return "".join([chr(code) if code < 0x110000 else "\ufffd" for code in codes])

    def _direction(self, index: int) -> int:
        """The quarter turns clockwise that make this character upright."""
        quarters: float = raw.FPDFText_GetCharAngle(self._handle, index) / (math.pi / 2)
        return -round(quarters) % 4 if abs(quarters - round(quarters)) < _MAX_SLANT else _DIAGONAL

    def _measured(self, spans: list[tuple[int, int]]) -> Iterator[Word | None]:
        """Each word from its first and last character, or None if those are not in line."""
        text, handle = self.text, self._handle
        rect = ctypes.create_string_buffer(16)
        upright = self._upright if self.quarters else None
        x, y = self._bounds[0], self._bounds[3]
        for start, end in spans:
            _loose_box(handle, start, rect)
            left, top, first_right, bottom = _unpack_box(rect)
            _loose_box(handle, end - 1, rect)
            last_left, last_top, right, last_bottom = _unpack_box(rect)
            if upright:
                left, top, first_right, bottom = upright(left, top, first_right, bottom)
                last_left, last_top, right, last_bottom = upright(
                    last_left, last_top, right, last_bottom
                )
            else:
                left, right, last_left = left - x, right - x, last_left - x
                top, bottom = y - top, y - bottom
                last_top, last_bottom = y - last_top, y - last_bottom
            height = bottom - top
            if end - start == 1:
                in_line = self._direction(start) == self.quarters
            else:
                in_line = (
                    abs(last_top - top) < 0.25 * height
                    and not (bottom - last_bottom > _RAISED * height and text[end - 1].isdigit())
                    and 0 < last_left - left < (end - start - 1) * height
                )
            yield Word(text[start:end], left, top, right, bottom) if in_line else None

    def _upright(
        self, left: float, top: float, right: float, bottom: float
    ) -> tuple[float, float, float, float]:
        x0, y0, x1, y1 = self._bounds
        match self.quarters:
            case 1:
                return bottom - y0, left - x0, top - y0, right - x0
            case 2:
                return x1 - right, bottom - y0, x1 - left, top - y0
            case 3:
                return y1 - top, x1 - right, y1 - bottom, x1 - left
        return left - x0, y1 - top, right - x0, y1 - bottom

    def _character(self, index: int) -> Word:
        rect = ctypes.create_string_buffer(16)
        _loose_box(self._handle, index, rect)
        return Word(self.text[index], *self._upright(*_unpack_box(rect)))

    def _joined(self, start: int, end: int) -> Word:
        word = self._character(start)
        _widen(word, self._character(end - 1))
        word.text = self.text[start:end]
        return word

    def _split(self, start: int, end: int) -> Iterator[Word]:
        """The words in what pdfium took for one, by looking at every character."""
        word = self._character(start)
        for index in range(start + 1, end):
            next_ = self._character(index)
            reach = max(word.bottom - word.top, next_.bottom - next_.top) / 2
            apart = max(next_.left - word.right, word.left - next_.right)
            is_off = next_.top > word.bottom - reach / 2 or word.top > next_.bottom
            # Raised cents, or the number of a footnote, are no further digits of a figure.
            is_raised = word.bottom - next_.bottom > _RAISED * 2 * reach
            if apart > reach or is_off or (is_raised and (word.text[-1] + next_.text).isdigit()):
                yield word
                word = next_
            else:
                word.text += next_.text
                _widen(word, next_)
        yield word


def _widen(word: Word, other: Word) -> None:
    word.left, word.top = min(word.left, other.left), min(word.top, other.top)
    word.right, word.bottom = max(word.right, other.right), max(word.bottom, other.bottom)


def _plain(text: str) -> str:
    """A word as it would be typed: surrogates paired, ligatures undone, accents composed."""
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    text = marked(re.sub(f"[{_HYPHENS}\xad]", "-", text))
    return unicodedata.normalize("NFKC" if _LIGATURES.search(text) else "NFC", text)
