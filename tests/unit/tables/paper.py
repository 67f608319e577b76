"""Text placed on pages, and printed as a PDF or as typewritten text."""

import io
from typing import NamedTuple

from reportlab.pdfbase.pdfmetrics import stringWidth
from reportlab.pdfgen.canvas import Canvas


class Text(NamedTuple):
    """`x` is its left edge, and `down` how many lines it is set below the line's top."""

    text: str
    x: float
    down: float = 0


class Paper:
    """Measures are in characters if there is no `font`, and otherwise in points."""

    def __init__(self, font=None, size=8, padding=0.0):
        self.font, self.size, self.padding = font, size, padding if font else 0
        self.em = size / 2 if font else 1
        self.pages = [[]]
        self.y = 0.0

    def width(self, text):
        return stringWidth(text, self.font, self.size) if self.font else len(text)

    def wrap(self, text, width):
        lines = [""]
        for word in text.split():
            if lines[-1] and self.width(f"{lines[-1]} {word}") > width:
                lines.append("")
            lines[-1] = f"{lines[-1]} {word}".strip()
        return lines

    def put(self, texts, padded=True):
        self.pages[-1] += [(each.text, each.x, self.y + each.down) for each in texts if each.text]
        self.y += 1 + max(each.down for each in texts) + self.padding * padded

    def line(self, text, x=0):
        self.put([Text(text, x)])

    def skip(self, lines=1):
        self.y += lines

    def turn(self):
        self.pages.append([])
        self.y = 0.0

    def printed(self):
        """The file's bytes and its format."""
        count = str(len(self.pages))
        pages = [[(text.replace("{pages}", count), x, y) for text, x, y in p] for p in self.pages]
        return (self._pdf(pages), ".pdf") if self.font else (_typed(pages).encode(), ".txt")

    def _pdf(self, pages):
        leading = 1.2 * self.size
        texts = [each for page in pages for each in page]
        width = 80 + max(x + self.width(text) for text, x, _ in texts)
        height = 80 + leading * max(y for _, _, y in texts)
        file = io.BytesIO()
        canvas = Canvas(file, pagesize=(width, height), invariant=True)
        for page in pages:
            canvas.setFont(self.font, self.size)
            for text, x, y in page:
                canvas.drawString(40 + x, height - 40 - leading * y, text)
            canvas.showPage()
        canvas.save()
        return file.getvalue()


def _typed(pages):
    lines = []
    for page in pages:
        rows = [""] * (int(max(y for _, _, y in page)) + 2)
        for text, x, y in sorted(page, key=lambda each: each[1]):
            row = rows[int(y)]
            rows[int(y)] = (f"{row} " if row else "").ljust(int(x)) + text
        lines += rows
    return "\n".join(lines)
