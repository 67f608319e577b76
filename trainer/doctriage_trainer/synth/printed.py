"""Blocks set as a PDF with a text layer."""

from collections.abc import Iterator
from functools import cache, lru_cache
from importlib.metadata import distribution
from io import BytesIO

from reportlab.pdfbase.pdfmetrics import registerFont, stringWidth
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.pdfgen.canvas import Canvas

from doctriage_trainer.synth.sheet import Block, Cells, Grid, Look, Title, column_slots, placed

_WIDTH, _HEIGHT = 595, 842
_MARGIN = 50
_LEADING = 1.5
_TITLE_SCALE = 1.5
_CHARACTER = 0.6


def as_pdf(blocks: list[Block], look: Look) -> bytes:
    press = _Press(_font_for(blocks), look)
    for block in blocks:
        if isinstance(block, Grid):
            press.grid(block)
        elif isinstance(block, Title):
            press.line([(0, block.text)], look.size * _TITLE_SCALE)
        else:
            for text in block.lines:
                press.line([(0, text)], press.fitting(_ems(text, press.font)))
        press.top -= look.size
    return press.finish()


class _Press:
    """Prints lines down the page, and starts a new page when one is full."""

    def __init__(self, font: str, look: Look) -> None:
        self.font = font
        self.top: float = _HEIGHT - _MARGIN
        self._look = look
        self._file = BytesIO()
        self._canvas = Canvas(self._file, (_WIDTH, _HEIGHT), invariant=True, pageCompression=0)
        self._text = self._canvas.beginText()

    def fitting(self, ems: float) -> float:
        """The type size at which a line this long stays within the margins."""
        return min(self._look.size, (_WIDTH - 2 * _MARGIN) / max(ems, 1))

    def line(self, pieces: list[tuple[float, str]], size: float) -> None:
        """Each piece's left edge is in ems."""
        self._turn_if_full()
        self.top -= size * _LEADING
        self._text.setFont(self.font, size)
        for left, text in pieces:
            self._text.setTextOrigin(_MARGIN + left * size, self.top)
            self._text.textLine(text)

    def grid(self, grid: Grid) -> None:
        def measure(text: str) -> float:
            return _ems(text, self.font)

        slots = column_slots(grid, measure, self._look.gap * _CHARACTER)
        size = self.fitting(sum(slots[-1]))
        for index, row in enumerate(grid.rows):
            if (self._turn_if_full() or not index) and grid.heading:
                self.line(placed(Cells(grid.heading), grid, slots, measure), size)
                self._rule(sum(slots[-1]) * size)
            pieces = (
                [(0.0, row.text)] if isinstance(row, Title) else placed(row, grid, slots, measure)
            )
            self.line(pieces, size)

    def finish(self) -> bytes:
        self._canvas.drawText(self._text)
        self._canvas.save()
        return self._file.getvalue()

    def _rule(self, width: float) -> None:
        if self._look.ruled:
            self._canvas.line(_MARGIN, self.top - 3, _MARGIN + width, self.top - 3)

    def _turn_if_full(self) -> bool:
        if self.top > _MARGIN + self._look.size * _LEADING:
            return False
        self._canvas.drawText(self._text)
        self._canvas.showPage()
        self._text = self._canvas.beginText()
        self.top = _HEIGHT - _MARGIN
        return True


@lru_cache(maxsize=4096)
def _ems(text: str, font: str) -> float:
    return float(stringWidth(text, font, 1))


def _font_for(blocks: list[Block]) -> str:
    """Helvetica needs no embedding, but has Western European letters only."""
    try:
        "".join(_texts(blocks)).encode("cp1252")
    except UnicodeEncodeError:
        return _dejavu()
    return "Helvetica"


def _texts(blocks: list[Block]) -> Iterator[str]:
    for block in blocks:
        if isinstance(block, Grid):
            yield from block.heading or ()
            for row in block.rows:
                yield from [row.text] if isinstance(row, Title) else row.cells
        else:
            yield from [block.text] if isinstance(block, Title) else block.lines


@cache
def _dejavu() -> str:
    """The font that matplotlib ships, found without the cost of importing it."""
    path = distribution("matplotlib").locate_file("matplotlib/mpl-data/fonts/ttf/DejaVuSans.ttf")
    registerFont(TTFont("DejaVuSans", str(path)))
    return "DejaVuSans"
