"""A PDF page without the text that it does not show, such as an amount that was painted over."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import pypdfium2 as pdfium
from msgspec.structs import replace

from doctriage_workers.readers.drawing import Drawing, set_active
from doctriage_workers.readers.printed import Sheet, Word
from doctriage_workers.readers.text_layer import TextLayer

if TYPE_CHECKING:
    from PIL.Image import Image

_LONGER_SIDE = 1_200
_FAINTEST = 12


def shown_sheet(page: pdfium.PdfPage, layer: TextLayer) -> Sheet:
    """A suspect's word is hidden if the page looks the same there without the suspects."""
    from PIL import ImageChops

    whole, drawing = layer.sheet(), Drawing(page)
    suspects = drawing.suspects
    others = [text for text, _ in drawing.texts if text not in suspects]
    with _without(others):
        doubted = TextLayer(page, layer.quarters).sheet()
    with _without(suspects):
        bare = _grey(page)
    ink = ImageChops.difference(_grey(page), bare).rotate(whole.turn, expand=True)
    shown = [word for word in doubted.words if _is_inked(word, ink, ink.width / whole.width)]
    if len(shown) == len(doubted.words):
        return whole
    # pdfium drops a letter that is printed over the same one, so the rest must be read afresh.
    with _without(suspects):
        rest = TextLayer(page, layer.quarters).sheet()
    return replace(rest, words=[*rest.words, *shown], asides=[*rest.asides, *doubted.asides])


@contextmanager
def _without(parts: Collection[int]) -> Iterator[None]:
    for part in parts:
        set_active(part, False)
    try:
        yield
    finally:
        for part in parts:
            set_active(part, True)


def _grey(page: pdfium.PdfPage) -> "Image":
    scale = _LONGER_SIDE / max(page.get_size())
    picture: Image = page.render(scale=scale, grayscale=True).to_pil().convert("L")
    return picture


def _is_inked(word: Word, ink: "Image", scale: float) -> bool:
    """The box is narrowed, since a cover may miss the tips of letters, and lines may touch."""
    inset = (word.bottom - word.top) / 6
    middle = replace(word, top=word.top + inset, bottom=word.bottom - inset)
    return any(ink.crop(middle.pixels(scale, ink.size)).histogram()[_FAINTEST:])
