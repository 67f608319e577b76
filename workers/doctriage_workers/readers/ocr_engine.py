"""RapidOCR's two models, which find lines of text and read them."""

import math
import os
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from doctriage_shared.errors import Unreadable

_DETECTION_PIXELS = 2_000_000
_STRIP_HEIGHT = 48
_MAX_STRIP_WIDTH = 6_000


class Reading(NamedTuple):
    """A strip's text. `middles` has each character but spaces, in shares of the strip's width."""

    text: str
    confidence: float
    middles: list[float]


def find_lines(image: Image.Image) -> NDArray[np.float64]:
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
    return corners * np.array([image.width / small.width, image.height / small.height])


def read_line(image: Image.Image, corners: NDArray[np.float64]) -> Reading:
    width, height = math.dist(corners[0], corners[1]), math.dist(corners[0], corners[3])
    size = (max(round(width), 1), max(round(height), 1))
    quad = corners[[0, 3, 2, 1]].ravel().tolist()
    strip = image.transform(
        size, Image.Transform.QUAD, quad, Image.Resampling.BICUBIC, fillcolor="white"
    )
    wide = min(max(round(_STRIP_HEIGHT * size[0] / size[1]), 8), _MAX_STRIP_WIDTH)
    strip = strip.resize((wide, _STRIP_HEIGHT), Image.Resampling.BILINEAR)
    result = _engine().recognize_txt([_bgr(strip)])
    words = result.word_results[0]
    middles = [(at + 0.5) / words.line_txt_len for word in words.word_cols for at in word]
    return Reading(result.txts[0], result.scores[0], middles)


def _bgr(image: Image.Image) -> NDArray[np.uint8]:
    return np.ascontiguousarray(np.asarray(image)[:, :, ::-1])


@cache
def _engine() -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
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
            "EngineConfig.onnxruntime.enable_cpu_mem_arena": True,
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
