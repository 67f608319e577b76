"""The words in a picture of a page, with the page turned upright."""

import math
import statistics
from collections.abc import Iterator
from itertools import pairwise
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from doctriage_workers.readers.ocr_engine import Reading, find_lines, read_line
from doctriage_workers.readers.printed import Sheet, Word

Corners: TypeAlias = NDArray[np.float64]

_MIN_CONFIDENCE = 0.5
_SURE = 0.95
_MIN_SKEW_DEGREES = 0.2
_MAX_CURL = 0.15
_CURL_REACH = 4
_TEXT_POINTS = 11.0
# The detector leaves a margin around the letters.
_INKED = 0.8


def recognise(image: Image.Image, points_per_pixel: float | None = None) -> Sheet:
    """A picture whose scale is unknown is measured as if its text were of the usual size."""
    lines = find_lines(image)
    if not len(lines):
        scale = points_per_pixel or 1.0
        return Sheet(image.width * scale, image.height * scale, (), poor=True)
    lines, turn = _upright(image, lines)
    cos, sin = math.cos(math.radians(turn)), math.sin(math.radians(turn))
    rotation = np.array([[cos, -sin], [sin, cos]])
    size = np.array(image.size) @ np.abs(rotation)
    scale = points_per_pixel or _TEXT_POINTS / (_INKED * float(np.median(_sides(lines)[1])))
    turned = ((lines - np.array(image.size) / 2) @ rotation + size / 2) * scale
    words: list[Word] = []
    asides: list[list[Word]] = []
    for corners, placed, sag, width, height in zip(
        lines, turned, _sags(turned), *_sides(lines), strict=True
    ):
        if height > 3 * width:
            asides += _aside(image, corners, placed)
        else:
            words += _words(read_line(image, corners), placed, sag)
    return Sheet(float(size[0] * scale), float(size[1] * scale), words, asides, True, turn)


def _sides(lines: Corners) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Each line's width and height."""
    return (
        np.linalg.norm(lines[:, 1] - lines[:, 0], axis=1),
        np.linalg.norm(lines[:, 3] - lines[:, 0], axis=1),
    )


def _upright(image: Image.Image, lines: Corners) -> tuple[Corners, float]:
    """The lines, each from where its text begins, and the degrees that turn the page upright."""
    widths, heights = _sides(lines)
    if heights.sum() > widths.sum():
        lines, widths, heights = np.roll(lines, -1, axis=1), heights, widths
    longest = lines[np.argsort(-widths / np.maximum(heights, 1))]
    sample = longest[: len(lines) // 2 + 1][:: len(lines) // 8 + 1]
    as_found = _confidence(image, sample)
    if as_found < _SURE and _confidence(image, np.roll(sample, 2, axis=1)) > as_found + 0.05:
        lines = np.roll(lines, 2, axis=1)
    return lines, _direction(lines)


def _confidence(image: Image.Image, lines: Corners) -> float:
    return statistics.fmean(read_line(image, corners).confidence for corners in lines)


def _direction(lines: Corners) -> float:
    """The median direction of the lines, in which the long ones count for far more."""
    along = (lines[:, 1] - lines[:, 0] + lines[:, 2] - lines[:, 3]) @ np.array([1, 1j])
    quarters = round(float(np.angle(along.sum(), deg=True)) / 90)
    skews = np.angle(along / 1j**quarters, deg=True)
    skew = float(np.quantile(skews, 0.5, weights=np.abs(along) ** 2, method="inverted_cdf"))
    return round((90 * quarters + (skew if abs(skew) >= _MIN_SKEW_DEGREES else 0)) % 360, 2)


def _sags(lines: Corners) -> list[float]:
    """Paper curls, and a photo has perspective, so lines slope more at one height than another."""
    widths, heights = _sides(lines)
    across, down = (lines[:, 1] - lines[:, 0]).T
    slopes = down / np.maximum(across, 1)
    # A short line says little of its slope, and a steep one is a stamp or handwriting.
    weights = np.where(np.abs(slopes) < _MAX_CURL, np.maximum(widths - 2 * heights, 0) ** 2, 0)
    height = np.median(heights)
    x, y = lines.mean(axis=1).T
    middle = (lines[:, :, 0].min() + lines[:, :, 0].max()) / 2
    sags = []
    for own_x, own_y in zip(x, y, strict=True):
        near = weights * np.exp(-(((y - own_y) / (_CURL_REACH * height)) ** 2))
        # Where nothing long is near, the paper is taken to be flat.
        sags.append(float((own_x - middle) * (near @ slopes) / (near.sum() + (2 * height) ** 2)))
    return sags


def _words(reading: Reading, corners: Corners, sag: float) -> list[Word]:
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


def _aside(image: Image.Image, corners: Corners, placed: Corners) -> list[list[Word]]:
    """A line that runs up or down the page. Its words share its box."""
    readings = (read_line(image, np.roll(corners, shift, axis=0)) for shift in (1, -1))
    best = max(readings, key=lambda reading: reading.confidence)
    if best.confidence < _MIN_CONFIDENCE or not best.text.strip():
        return []
    box = (*placed.min(axis=0).tolist(), *placed.max(axis=0).tolist())
    return [[Word(text, *box) for text in best.text.split()]]
