"""Pages that are pictures: reading one by OCR, and drawing one as JPEG."""

import io
from collections.abc import Callable
from contextvars import ContextVar
from importlib.util import find_spec
from typing import TYPE_CHECKING

from doctriage_shared.errors import Unreadable
from doctriage_shared.extras import how_to_install
from doctriage_workers.readers.printed import Sheet

if TYPE_CHECKING:
    from PIL.Image import Image

OCR_PIXELS = 8_000_000
JPEG_PIXELS = 2_500_000

before_ocr: ContextVar[Callable[[], None]] = ContextVar("before_ocr", default=lambda: None)
"""How a reader process asks for more time."""


def has_ocr() -> bool:
    return all(find_spec(package) for package in ("rapidocr", "onnxruntime"))


def require_ocr(cause: str) -> None:
    if not has_ocr():
        raise Unreadable(f"{cause}: {how_to_install('ocr')}")


def read_scan(image: "Image", points_per_pixel: float | None = None) -> Sheet:
    before_ocr.get()()
    from doctriage_workers.readers.ocr import recognise

    return recognise(image, points_per_pixel)


def as_jpeg(image: "Image", turn: float) -> bytes:
    from PIL.Image import Resampling

    file = io.BytesIO()
    image.rotate(turn, Resampling.BICUBIC, expand=True, fillcolor="white").save(
        file, "JPEG", quality=85
    )
    return file.getvalue()
