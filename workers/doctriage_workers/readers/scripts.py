"""Whether OCR could read a page's script, and a second reading where it could not."""

import unicodedata
from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple

from PIL import Image

from doctriage_workers.readers import tesseract
from doctriage_workers.readers.ocr_engine import Floats, Reading, read_line, sides, strip_of

_SURE = 0.9
_SECOND_SURE = 0.6
_MAX_MISREAD = 0.25
# Lengths of lines are in their own heights. One logo or signature is shorter than this.
_MIN_MISREAD = 12
_SHORTEST = 1.5
_SAMPLE = 8
_END_OF_LATIN = "\u0370"


class Lines(NamedTuple):
    """A reading of each line. If `is_upside_down`, each is read from its other end."""

    readings: list[Reading]
    unread: bool
    is_upside_down: bool = False


def read_lines(image: Image.Image, lines: Floats) -> Lines:
    widths, heights = sides(lines)
    lengths = (widths / heights).tolist()
    readings = [read_line(image, corners) for corners in lines]
    misread = list(map(_is_misread, readings, lengths))
    if sum(compress(lengths, misread)) < _MIN_MISREAD or not _is_unread(readings, misread, lengths):
        return Lines(readings, False)
    strips = [strip_of(image, corners) for corners in lines]
    longest = sorted(range(len(lines)), key=lambda at: (misread[at], lengths[at]))[-_SAMPLE:]
    fit = tesseract.best_fit([strips[at] for at in longest if misread[at]])
    if fit is None:
        return Lines(readings, True)
    if fit.is_upside_down:
        strips = [strip.rotate(180) for strip in strips]
        readings = [read_line(image, corners[[2, 3, 0, 1]]) for corners in lines]
        misread = list(map(_is_misread, readings, lengths))
    for at, second in enumerate(tesseract.read_strips(strips, fit.language)):
        if second.confidence >= _SECOND_SURE and (misread[at] or _adds(second, readings[at])):
            readings[at], misread[at] = second, False
    return Lines(readings, _is_unread(readings, misread, lengths), fit.is_upside_down)


def _is_misread(reading: Reading, length: float) -> bool:
    """The model reads a letter that it lacks as a look-alike, unsurely, or else as nothing."""
    letters = reading.text.replace(" ", "")
    filled = sum(2 if unicodedata.east_asian_width(letter) == "W" else 1 for letter in letters)
    return length >= _SHORTEST and (reading.confidence < _SURE or filled < length - 0.5)


def _is_unread(readings: Sequence[Reading], misread: Sequence[bool], lengths: list[float]) -> bool:
    """Figures look the same in most scripts, so they do not count in a page's favour."""
    lost = worded = 0.0
    for reading, is_misread, length in zip(readings, misread, lengths, strict=True):
        lost += length * is_misread
        worded += length * (is_misread or any(map(str.isalpha, reading.text)))
    return lost > _MAX_MISREAD * worded


def _adds(second: Reading, first: Reading) -> bool:
    """Whether it has letters that the first took for Latin ones or left out. 300 is never ЗОО."""
    is_figure = " " not in first.text and not any(map(str.isalpha, first.text)) and bool(first.text)
    foreign = sum(letter.isalpha() and letter >= _END_OF_LATIN for letter in second.text)
    return foreign > 1 and not is_figure
