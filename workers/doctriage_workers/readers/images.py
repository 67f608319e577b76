"""Scans and photos. Each frame of a TIFF is a page."""

import io
import math
import warnings

from PIL import Image, ImageOps, ImageSequence
from PIL.TiffImagePlugin import TiffImageFile

from doctriage_shared.content import Content
from doctriage_shared.errors import Unreadable
from doctriage_workers.readers import scans
from doctriage_workers.readers.limits import MAX_PIXELS, check_scanned
from doctriage_workers.readers.printed import typeset

# Pillow knows dozens more, and hands some to other programs.
_FORMATS = ("JPEG", "PNG", "TIFF", "WEBP", "GIF", "BMP")
_SUBFILE_TYPE = 254
_THUMBNAIL = 1
_TOO_LARGE = f"the image has over {MAX_PIXELS // 10**6} million pixels: scale it down"


def read(data: bytes) -> Content:
    file = _open(data)
    scans.require_ocr("an image has no text layer")
    pages = (_page(file, frame, scans.OCR_PIXELS) for frame in _frames(file))
    return typeset(map(scans.read_scan, pages))


def render(data: bytes, index: int, turn: float) -> bytes:
    file = _open(data)
    return scans.as_jpeg(_page(file, _frames(file)[index], scans.JPEG_PIXELS), turn)


def count_pages(data: bytes) -> int:
    return len(_frames(_open(data)))


def count_pixels(data: bytes) -> int:
    return math.prod(_open(data).size)


def _frames(file: Image.Image) -> list[int]:
    """Those that are pages. In other formats, further ones are animation or a phone's previews."""
    if not isinstance(file, TiffImageFile):
        return [0]
    frames = []
    for frame, _ in enumerate(ImageSequence.Iterator(file)):
        if not file.tag_v2.get(_SUBFILE_TYPE, 0) & _THUMBNAIL:
            frames.append(frame)
            check_scanned(len(frames))
    return frames or [0]


def _open(data: bytes) -> Image.Image:
    try:
        with warnings.catch_warnings(action="ignore"):
            file = Image.open(io.BytesIO(data), formats=_FORMATS)
    except Image.DecompressionBombError:
        raise Unreadable(_TOO_LARGE) from None
    _check_size(file)
    return file


def _check_size(file: Image.Image) -> None:
    if file.width * file.height > MAX_PIXELS:
        raise Unreadable(_TOO_LARGE)


def _page(file: Image.Image, frame: int, pixels: int) -> Image.Image:
    """A page in RGB as a viewer shows it, with at most so many pixels."""
    file.seek(frame)
    _check_size(file)
    shrink = max(int(math.sqrt(file.width * file.height / pixels)), 1)
    # A JPEG can be decoded at a fraction of its size, in a fraction of the memory.
    file.draft(None, (max(file.width // shrink, 1), max(file.height // shrink, 1)))
    dpi = file.info.get("dpi", (1, 1))
    # A fax has half as many dots down as across.
    stretch = float(dpi[0] / dpi[1]) if file.format == "TIFF" and min(dpi) > 1 else 1.0
    page = _opaque(ImageOps.exif_transpose(file))
    width, height = page.width, page.height * min(max(stretch, 0.25), 4)
    scale = min(math.sqrt(pixels / (width * height)), 1)
    size = (max(round(width * scale), 1), max(round(height * scale), 1))
    return page.resize(size, Image.Resampling.BICUBIC, reducing_gap=2).convert("RGB")


def _opaque(image: Image.Image) -> Image.Image:
    """Eight bits of grey or colour, on white paper."""
    if image.has_transparency_data:
        coloured = image.convert("RGBA")
        paper = Image.new("RGB", image.size, "white")
        paper.paste(coloured, mask=coloured)
        return paper
    if image.mode.startswith("I;16"):
        return image.convert("I").point(lambda level: level / 257).convert("L")
    return image.convert("L" if image.mode in ("1", "L") else "RGB")
