"""RapidOCR's two models, which find lines of text and read them."""

import math
import os
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from doctriage_shared.errors import Unreadable

Floats: TypeAlias = NDArray[np.float64]

_DETECTION_PIXELS = 2_000_000
_STRIP_HEIGHT = 48
_MAX_STRIP_WIDTH = 6_000
_LONG_WORD = 10
_NARROWER = 0.75


class Reading(NamedTuple):
    """A strip's text. `middles` has each character but spaces, in shares of the strip's width."""

    text: str
    confidence: float
    middles: list[float]


def find_lines(image: Image.Image) -> Floats:
    """For each line, its four corners in pixels, clockwise from the top left."""
    scale = min(math.sqrt(_DETECTION_PIXELS / (image.width * image.height)), 1.5)
    # The model takes multiples of 32.
    size = (
        max(round(image.width * scale / 32), 1) * 32,
        max(round(image.height * scale / 32), 1) * 32,
    )
    small = image.resize(size, Image.Resampling.BILINEAR)
    boxes = _engine()(_bgr(small), use_det=True, use_rec=False).boxes
    corners = np.array([] if boxes is None else boxes, dtype=np.float64).reshape(-1, 4, 2)
    corners *= np.array(image.size) / np.array(small.size)
    return corners


def sides(lines: Floats) -> tuple[Floats, Floats]:
    """Each line's width and height."""
    return (
        np.linalg.norm(lines[:, 1] - lines[:, 0], axis=1),
        np.linalg.norm(lines[:, 3] - lines[:, 0], axis=1),
    )


def strip_of(image: Image.Image, corners: Floats) -> Image.Image:
    """A line cut out and levelled."""
    width, height = math.dist(corners[0], corners[1]), math.dist(corners[0], corners[3])
    size = (max(round(width), 1), max(round(height), 1))
    quad = corners[[0, 3, 2, 1]].ravel().tolist()
    return image.transform(
        size, Image.Transform.QUAD, quad, Image.Resampling.BICUBIC, fillcolor="white"
    )


def read_line(image: Image.Image, corners: Floats) -> Reading:
    strip = strip_of(image, corners)
    reading = _read_strip(strip, 1)
    if max(map(len, reading.text.split()), default=0) >= _LONG_WORD:
        # The model misses fewer spaces in a narrower strip, but may lose one of a doubled digit.
        narrower = _read_strip(strip, _NARROWER)
        same_letters = narrower.text.replace(" ", "") == reading.text.replace(" ", "")
        if same_letters and narrower.text.count(" ") > reading.text.count(" "):
            return narrower
    return reading


def _read_strip(strip: Image.Image, stretch: float) -> Reading:
    width = round(stretch * _STRIP_HEIGHT * strip.width / strip.height)
    size = (min(max(width, 8), _MAX_STRIP_WIDTH), _STRIP_HEIGHT)
    strip = strip.resize(size, Image.Resampling.BILINEAR)
    result = _engine().recognize_txt([_bgr(strip)])
    words = result.word_results[0]
    middles = [(at + 0.5) / words.line_txt_len for word in words.word_cols for at in word]
    return Reading(result.txts[0], result.scores[0], middles)


def _bgr(image: Image.Image) -> NDArray[np.uint8]:
    return np.ascontiguousarray(np.asarray(image)[:, :, ::-1])


@cache
def _engine() -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    try:
        import cv2  # noqa: F401
    except ImportError as error:
        raise Unreadable(
            f"OCR cannot load OpenCV ({error}): on a slim Linux, install libgl1 and libglib2.0-0"
        ) from None
    import rapidocr

    return rapidocr.RapidOCR(
        params={
            "Global.log_level": "critical",
            "Global.use_cls": False,
            "Global.use_preprocess_img": False,
            "Global.use_vertical_padding": False,
            "Global.return_word_box": True,
            "EngineConfig.onnxruntime.intra_op_num_threads": 1,
            "EngineConfig.onnxruntime.inter_op_num_threads": 1,
            "Det.model_path": _model(rapidocr, "det"),
            "Det.limit_side_len": 32,
            "Det.max_candidates": 5_000,
            "Rec.model_path": _model(rapidocr, "rec"),
            # By default every strip is padded to 320 pixels, and most in a table are far shorter.
            "Rec.rec_img_shape": [3, _STRIP_HEIGHT, 96],
        }
    )


def _model(package: Any, job: str) -> str:
    """A model that came with the package. Given no path, RapidOCR may download one."""
    found = sorted(Path(package.__file__).with_name("models").glob(f"*_{job}_*.onnx"))
    if not found:
        raise Unreadable("the installed rapidocr has no models: reinstall doctriage[ocr]")
    return str(found[-1])
