"""Lines in the scripts that RapidOCR lacks, read by the `tesseract` program if it is installed."""

import io
import os
import shutil
import statistics
import subprocess
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from PIL import Image, ImageOps

from doctriage_workers.readers.limits import SECONDS_PER_SCANNED_PAGE
from doctriage_workers.readers.ocr_engine import Reading

# Tesseract's names for languages, a script to each string.
_SCRIPTS = ("rus ukr bul srp", "ell", "heb", "ara", "kor")
_RIGHT_TO_LEFT = ("heb", "ara")
_FITS = 0.5
_HEIGHT = 48
_MARGIN = 10
_WORD_LEVEL = "5"


class Fit(NamedTuple):
    confidence: float
    language: str
    is_upside_down: bool


def best_fit(strips: Sequence[Image.Image]) -> Fit | None:
    """The installed language in which these lines read well, either way up."""
    scripts = [[name for name in script.split() if name in _installed()] for script in _SCRIPTS]
    fits = [(_fit(strips, script[0]), script[1:]) for script in scripts if script]
    if not fits:
        return None
    first, others = max(fits)
    best = max([first, *(_fit(strips, language) for language in others)])
    return best if best.confidence >= _FITS else None


def read_strips(strips: Sequence[Image.Image], language: str) -> list[Reading]:
    """Documents in any script have codes and names in Latin letters."""
    return _read(strips, f"{language}+eng" if "eng" in _installed() else language)


def _fit(strips: Sequence[Image.Image], language: str) -> Fit:
    both = _read([*strips, *(strip.rotate(180) for strip in strips)], language)
    halves = ((both[: len(strips)], False), (both[len(strips) :], True))
    return max(
        Fit(statistics.fmean(reading.confidence for reading in half), language, is_upside_down)
        for half, is_upside_down in halves
    )


def _read(strips: Sequence[Image.Image], language: str) -> list[Reading]:
    """Each strip goes as a page of one TIFF, through a pipe, so that none touches the disk."""
    strips = list(map(_prepared, strips))
    first, *others = (ImageOps.expand(strip, _MARGIN, 255) for strip in strips)
    file = io.BytesIO()
    first.save(file, "TIFF", save_all=True, append_images=others)
    options = ("-l", language, "--psm", "7", "-c", "tessedit_create_tsv=1")
    words: list[list[tuple[int, int, float, str]]] = [[] for _ in strips]
    for row in _run("stdin", "stdout", *options, given=file.getvalue()).split("\n"):
        match row.split("\t"):
            case [level, page, _, _, _, _, left, _, width, _, sure, text] if level == _WORD_LEVEL:
                if text := "".join(text.strip("\u200e\u200f").split()):
                    words[int(page) - 1].append((int(left), int(width), float(sure) / 100, text))
    if language.startswith(_RIGHT_TO_LEFT):
        words = [sorted(own) for own in words]
    return [_reading(own, strip.width) for own, strip in zip(words, strips, strict=True)]


def _prepared(strip: Image.Image) -> Image.Image:
    """Small print is misread, and grey paper within a white margin is taken for ink."""
    size = (max(strip.width * _HEIGHT // strip.height, 1), _HEIGHT)
    grey = strip.convert("L").resize(size, Image.Resampling.BICUBIC)
    return ImageOps.autocontrast(grey, cutoff=(1, 30))


def _reading(words: list[tuple[int, int, float, str]], strip_width: int) -> Reading:
    middles = [
        (left - _MARGIN + (at + 0.5) * width / len(text)) / strip_width
        for left, width, _, text in words
        for at in range(len(text))
    ]
    sure = sum(confidence * len(text) for _, _, confidence, text in words) / max(len(middles), 1)
    return Reading(" ".join(text for *_, text in words), sure, sorted(middles))


@cache
def _installed() -> frozenset[str]:
    return frozenset(_run("--list-langs").split()) if shutil.which("tesseract") else frozenset()


def _run(*arguments: str, given: bytes = b"") -> str:
    """If it fails, nothing is read, and the page stays marked as unread."""
    done = subprocess.run(
        ["tesseract", *arguments],
        input=given,
        capture_output=True,
        env=os.environ | {"OMP_THREAD_LIMIT": "1"},
        timeout=SECONDS_PER_SCANNED_PAGE,
        check=False,
    )
    return "" if done.returncode else done.stdout.decode(errors="replace")
