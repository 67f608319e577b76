import pytest
from PIL import Image, ImageOps

from doctriage_shared.errors import Unreadable
from doctriage_workers.readers import images, limits, scans
from doctriage_workers.readers.formats import read, render
from tests.unit.readers.samples import (
    ROWS,
    cells,
    ink_is_boxed,
    lines,
    pdf,
    picture,
    saved,
    scan,
    table,
)


@pytest.fixture
def without_ocr(monkeypatch):
    monkeypatch.setattr(scans, "has_ocr", lambda: False)


def with_garbage_text():
    """The table, in a font that says that every glyph is a private character."""
    cmap = b"begincmap 1 begincodespacerange <00> <ff> endcodespacerange "
    cmap += b"1 beginbfrange <21> <7e> <e021> endbfrange endcmap"
    stream = b"90 0 obj <</Length %d>> stream\n%s\nendstream endobj\n" % (len(cmap), cmap)
    data = pdf(table).replace(b"/BaseFont /Helvetica", b"/ToUnicode 90 0 R /BaseFont /Helvetica")
    return data.replace(b"xref\n", stream + b"xref\n", 1)


@pytest.mark.parametrize("degrees", [0, 4, 90, 177])
def test_a_skewed_or_turned_scan_is_read_and_drawn_upright(degrees):
    image = picture().rotate(degrees, Image.Resampling.BICUBIC, expand=True, fillcolor="white")
    data = saved(image, "PNG")
    content = read(data, ".png")
    assert cells(content) == ROWS
    assert content.pages[0].poor
    assert ink_is_boxed(content, *render(data, ".png", [(0, content.pages[0].turn)]))


def test_a_photo_is_turned_as_its_exif_says():
    exif = Image.Exif()
    exif[0x0112] = 6
    content = read(saved(picture().rotate(90, expand=True), "JPEG", exif=exif), "")
    assert (cells(content), content.pages[0].turn) == (ROWS, 0)


def test_black_text_on_a_transparent_ground_is_read():
    image = Image.new("RGBA", picture().size)
    image.putalpha(ImageOps.invert(picture().convert("L")))
    assert cells(read(saved(image, "PNG"), ".png")) == ROWS


def test_each_frame_of_a_tiff_is_a_page():
    second = picture(lines("Total 100.00"))
    content = read(saved(picture(), "TIFF", save_all=True, append_images=[second]), ".tif")
    assert [line.page for line in content.lines if line.text] == [0, 0, 0, 1]
    assert cells(content) == [*ROWS, ("Total 100.00",)]


def test_only_the_scanned_pages_of_a_pdf_are_read_by_ocr():
    content = read(pdf(lines("Cover letter"), scan), ".pdf")
    assert cells(content) == [("Cover letter",), *ROWS]
    assert [page.poor for page in content.pages] == [False, True]


def test_a_scan_is_read_although_it_has_a_stamp_of_text():
    def draw(canvas):
        scan(canvas)
        canvas.drawString(30, 20, "Received 2024-03-15")

    assert cells(read(pdf(draw), ".pdf")) == [*ROWS, ("Received 2024-03-15",)]


def test_a_page_whose_text_layer_is_garbage_is_read_by_ocr():
    assert cells(read(with_garbage_text(), ".pdf")) == ROWS


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: pdf(table, scan), "page 2 has no text layer"),
        (with_garbage_text, "the text layer of page 1 is garbage"),
        (lambda: saved(picture(), "PNG"), "an image has no text layer"),
    ],
)
def test_without_ocr_a_scan_fails_with_what_to_install(without_ocr, make, cause):
    with pytest.raises(Unreadable, match=rf"{cause}: install doctriage\[ocr\]"):
        read(make(), "")


def test_a_picture_without_text_is_never_silently_blank():
    with pytest.raises(Unreadable, match="no text"):
        read(saved(Image.new("L", (64, 64), 200), "PNG"), ".png")


def test_a_cut_off_image_is_refused():
    with pytest.raises(Unreadable, match="damaged"):
        read(saved(picture(), "JPEG")[:3000], ".jpg")


def test_too_many_pixels_are_refused(monkeypatch):
    monkeypatch.setattr(images, "MAX_PIXELS", 1000)
    with pytest.raises(Unreadable, match="pixels: scale it down"):
        read(saved(picture(), "PNG"), ".png")


def test_too_many_scanned_pages_are_refused_before_any_is_read(monkeypatch):
    monkeypatch.setattr(limits, "MAX_SCANNED_PAGES", 1)
    monkeypatch.delattr(scans, "read_scan")
    with pytest.raises(Unreadable, match="scanned pages are over the limit"):
        read(pdf(scan, scan), ".pdf")


def test_a_tiff_s_thumbnail_is_no_page():
    thumbnail = picture().reduce(2)
    thumbnail.encoderinfo = {"tiffinfo": {254: 1}}
    data = saved(picture(), "TIFF", save_all=True, append_images=[thumbnail])
    assert cells(read(data, ".tif")) == ROWS
