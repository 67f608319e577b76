"""The words in a picture of a page, with the page turned upright."""

import math
import statistics
from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from PIL import Image

from doctriage_workers.readers.ocr_engine import Floats, Reading, find_lines, read_line, sides
from doctriage_workers.readers.printed import Sheet, Word
from doctriage_workers.readers.scripts import read_lines
from doctriage_workers.readers.skew import sags_of, skew_of

_MIN_CONFIDENCE = 0.5
_SURE = 0.95
_LEGIBLE = 0.9
# No single character is this many times as tall as it is wide.
_UPRIGHT = 3
_TEXT_POINTS = 11.0
# The detector leaves a margin around the letters.
_INKED = 0.8


def recognise(image: Image.Image, points_per_pixel: float | None = None) -> Sheet:
    """A picture whose scale is unknown is measured as if its text were of the usual size."""
    lines = find_lines(image)
    quarters = _quarters(image, lines)
    if quarters:
        # The detector misses short words that lie on their side.
        image = image.rotate(90 * quarters, expand=True)
        lines = find_lines(image)
    if not len(lines):
        scale = points_per_pixel or 1.0
        return Sheet(image.width * scale, image.height * scale, (), (), True, 90 * quarters)
    widths, heights = sides(lines)
    is_aside = heights > _UPRIGHT * widths
    found = read_lines(image, lines[~is_aside])
    if found.is_upside_down:
        image, quarters = image.rotate(180), quarters + 2
        lines = np.roll(np.array(image.size) - lines, 2, axis=1)
    readings = iter(found.readings)
    skew = round(skew_of(image, lines), 2)
    cos, sin = math.cos(math.radians(skew)), math.sin(math.radians(skew))
    rotation = np.array([[cos, -sin], [sin, cos]])
    size = np.array(image.size) @ np.abs(rotation)
    scale = points_per_pixel or _TEXT_POINTS / (_INKED * float(np.median(heights)))
    levelled = ((lines - np.array(image.size) / 2) @ rotation + size / 2) * scale
    words: list[Word] = []
    asides: list[list[Word]] = []
    for at, (placed, sag) in enumerate(zip(levelled, sags_of(levelled), strict=True)):
        if is_aside[at]:
            asides += _aside(image, lines[at], placed)
        else:
            words += _words(next(readings), placed, sag)
    width, height = (size * scale).tolist()
    turn = round((90 * quarters + skew) % 360, 2)
    return Sheet(width, height, words, asides, True, turn, found.unread)


def _quarters(image: Image.Image, lines: Floats) -> int:
    """The quarter turns anticlockwise after which a sample of the lines reads best."""
    if not len(lines):
        return 0
    widths, heights = sides(lines)
    quarters = int(heights.sum() > widths.sum())
    longest = np.argsort(heights - widths if quarters == 0 else widths - heights)
    sample = np.roll(lines[longest[: len(lines) // 2 + 1][:: len(lines) // 8 + 1]], -quarters, 1)
    as_found = statistics.fmean(_confidences(image, sample))
    if as_found >= _SURE:
        return quarters
    turned = _confidences(image, np.roll(sample, 2, axis=1))
    # A script that the model lacks reads badly both ways up, and by chance better the wrong way.
    margin = 0.05 if statistics.median(turned) > _LEGIBLE else 0.3
    return quarters + 2 * (statistics.fmean(turned) > as_found + margin)


def _confidences(image: Image.Image, lines: Floats) -> list[float]:
    return [read_line(image, corners).confidence for corners in lines]


def _words(reading: Reading, corners: Floats, sag: float) -> list[Word]:
    if reading.confidence < _MIN_CONFIDENCE or not reading.middles:
        return []
    (left, left_y), (right, right_y) = (corners[0] + corners[3]) / 2, (corners[1] + corners[2]) / 2
    height = math.dist(corners[0], corners[3]) * _INKED
    middles = [float(left + share * (right - left)) for share in reading.middles]
    pitch = (middles[-1] - middles[0]) / max(len(reading.text.strip()) - 1, 1) or height / 2
    pitch = min(pitch, height)
    # One height for the whole strip keeps its words on one line, even where the paper curls.
    top = float(left_y + right_y - height) / 2
    words = [
        Word(text, first - pitch / 2, top, last + pitch / 2, top + height, sag)
        for text, first, last in _runs(reading.text, middles, pitch + height)
    ]
    for before, after in pairwise(words):
        # The model places letters roughly, so a space may come out as wide as a column gap.
        if height / 3 < (gap := after.left - before.right) < 2 * pitch:
            before.right += (gap - height / 3) / 2
            after.left -= (gap - height / 3) / 2
    return words


def _runs(text: str, middles: list[float], reach: float) -> Iterator[tuple[str, float, float]]:
    """Each word with its first and last middle. The model sometimes reads over a wide gap."""
    at = 0
    for word in text.replace("|", " | ").split():
        own = middles[at : at + len(word)] or middles[-1:]
        at += len(word)
        cuts = [index for index in range(1, len(own)) if own[index] - own[index - 1] > reach]
        for start, end in pairwise([0, *cuts, len(word)]):
            yield word[start:end], own[start], own[min(end, len(own)) - 1]


def _aside(image: Image.Image, corners: Floats, placed: Floats) -> list[list[Word]]:
    """A line that runs up or down the page. Its words share its box."""
    readings = (read_line(image, np.roll(corners, shift, axis=0)) for shift in (1, -1))
    best = max(readings, key=lambda reading: reading.confidence)
    if best.confidence < _MIN_CONFIDENCE or not best.text.strip():
        return []
    box = (*placed.min(axis=0).tolist(), *placed.max(axis=0).tolist())
    return [[Word(text, *box) for text in best.text.split()]]
