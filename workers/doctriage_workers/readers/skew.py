"""How far the lines of a scan are from level: over the whole page, and where the paper curls."""

import math

import numpy as np
from PIL import Image, ImageDraw

from doctriage_workers.readers.ocr_engine import Floats, sides

_MIN_DEGREES = 0.15
_SEARCHED_DEGREES = np.linspace(-2.5, 2.5, 101)
_PIXELS = 1_500_000
_POINTS = 30_000
_MAX_CURL = 0.15
_CURL_REACH = 4


def skew_of(image: Image.Image, lines: Floats) -> float:
    """Degrees clockwise. The boxes give it roughly, and rows of ink are sharpest at the truth."""
    along = (lines[:, 1] - lines[:, 0]) @ np.array([1, 1j])
    angles, weights = np.angle(along, deg=True), np.abs(along) ** 2
    rough = np.quantile(angles, 0.5, weights=weights, method="inverted_cdf")
    x, y = _ink(image, lines)
    skew = float(max(rough + _SEARCHED_DEGREES, key=lambda angle: _sharpness(x, y, angle)))
    return skew if len(x) and abs(skew) >= _MIN_DEGREES else 0.0


def sags_of(lines: Floats) -> list[float]:
    """How far each line lies below its row, on a page that is level as a whole."""
    widths, heights = sides(lines)
    across, down = (lines[:, 1] - lines[:, 0]).T
    slopes = down / np.maximum(across, 1)
    # A short line says little of its slope, and a steep one is a stamp or handwriting.
    weights = np.where(np.abs(slopes) < _MAX_CURL, np.maximum(widths - 3 * heights, 0) ** 2, 0)
    height = np.median(heights)
    x, y = lines.mean(axis=1).T
    middle = (lines[:, :, 0].min() + lines[:, :, 0].max()) / 2
    sags = []
    for own_x, own_y in zip(x, y, strict=True):
        near = weights * np.exp(-(((y - own_y) / (_CURL_REACH * height)) ** 2))
        # Where nothing long is near, the paper is taken to be flat.
        sags.append(float((own_x - middle) * (near @ slopes) / (near.sum() + (5 * height) ** 2)))
    return sags


def _ink(image: Image.Image, lines: Floats) -> tuple[Floats, Floats]:
    """Points on the upper and lower edges of letters."""
    shrink = math.ceil(math.sqrt(image.width * image.height / _PIXELS))
    grey = image.convert("L").reduce(shrink)
    mask = Image.new("1", grey.size)
    for corners in lines / shrink:
        ImageDraw.Draw(mask).polygon(corners.ravel().tolist(), fill=1)
    edges = np.abs(np.diff(np.asarray(grey, dtype=np.int16), axis=0)) * np.asarray(mask)[1:]
    y, x = np.nonzero(edges > np.percentile(edges[edges > 0], 70) - 1 if edges.any() else edges)
    step = len(x) // _POINTS + 1
    # Whole pixels line up at exactly 0 degrees whatever they show, so each is moved a little.
    jitter = np.random.default_rng(0).random(len(y[::step]))
    return x[::step].astype(np.float64), y[::step] + jitter


def _sharpness(x: Floats, y: Floats, degrees: float) -> float:
    levels = y * math.cos(math.radians(degrees)) - x * math.sin(math.radians(degrees))
    counts = np.bincount((levels - levels.min(initial=0)).astype(np.intp))
    return float(counts @ counts)
