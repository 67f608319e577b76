import sys
from pathlib import Path

import matplotlib
import pytest
from PIL import Image, ImageDraw, ImageFont

from doctriage_workers.readers import tesseract
from doctriage_workers.readers.formats import read
from tests.unit.readers.samples import cells, picture, saved

FONT = ImageFont.truetype(Path(matplotlib.get_data_path(), "fonts/ttf/DejaVuSans.ttf"), 22)
RUSSIAN = ["Полка дубовая большая", "Петля латунная жёлтая", "Итого для уплаты"]
HEBREW = ["חשבונית מס מקור לתשלום", "מדף אלון גדול ורחב", "סך הכל לתשלום כולל"]
# It answers as the real program does, with one word for each page of the TIFF that it is given.
STAND_IN = """
import io, sys
if sys.argv[1] == "--list-langs":
    print('List of available languages in "/data/" (3):', "eng", "heb", "rus", sep="\\n")
else:
    from PIL import Image
    sure = 90 if sys.argv[4].startswith("rus") else 20
    print("level\\tpage_num\\tblock_num\\tpar_num\\tline_num\\tword_num\\tleft\\ttop")
    for page in range(1, Image.open(io.BytesIO(sys.stdin.buffer.read())).n_frames + 1):
        print(5, page, 1, 1, 1, 1, 12, 12, 100, 40, sure - page / 10, "Полка", sep="\\t")
"""


def scanned(texts):
    image = Image.new("RGB", (560, 180), "white")
    for number, text in enumerate(texts):
        ImageDraw.Draw(image).text((20, 20 + 45 * number), text, "black", FONT)
        ImageDraw.Draw(image).text((440, 20 + 45 * number), "80.00", "black", FONT)
    return saved(image, "PNG")


@pytest.fixture(autouse=True)
def programs(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    tesseract._installed.cache_clear()
    yield tmp_path
    tesseract._installed.cache_clear()


@pytest.mark.parametrize("texts", [RUSSIAN, HEBREW], ids=["Cyrillic", "Hebrew"])
def test_a_scan_in_a_script_that_ocr_lacks_is_marked_unread_and_stays_upright(texts):
    content = read(scanned(texts), ".png")
    assert (content.pages[0].unread, content.pages[0].turn) == (True, 0)
    assert content.text.count("80.00") == 3


def test_a_latin_scan_is_not_marked_unread():
    assert not read(saved(picture(), "PNG"), ".png").pages[0].unread


def test_tesseract_reads_the_words_in_the_language_that_fits_and_leaves_the_figures(programs):
    (programs / "tesseract").write_text(f"#!{sys.executable} -Xutf8{STAND_IN}", encoding="utf-8")
    (programs / "tesseract").chmod(0o755)
    content = read(scanned(RUSSIAN), ".png")
    assert (cells(content), content.pages[0].unread) == ([("Полка", "80.00")] * 3, False)


def test_a_tesseract_that_fails_leaves_the_page_unread(programs):
    (programs / "tesseract").write_text('#!/bin/sh\n[ "$1" = --list-langs ] && echo rus\n')
    (programs / "tesseract").chmod(0o755)
    assert read(scanned(RUSSIAN), ".png").pages[0].unread
