"""Words on a page, set as lines of text that keep the page's columns."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from operator import attrgetter

from msgspec import Struct

from doctriage_shared.content import Box, Content, Page

# Distances are in heights of the text concerned.
_SAME_LINE = 0.4
_COLUMN_GAP = 0.55
_PARAGRAPH_GAP = 1.6
_WATERMARK = 3
_MAX_WATERMARK_WORDS = 50
_MAX_COLUMNS = 240
_PROSE_WORDS = 7

_RIGHT_TO_LEFT = re.compile(r"[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_LEFT = attrgetter("left")


class Word(Struct, gc=False):
    """A word and its box, in points from the top left corner of the upright page.

    `sag` is how far curled paper has moved it below the rest of its line.
    """

    text: str
    left: float
    top: float
    right: float
    bottom: float
    sag: float = 0.0

    def pixels(self, scale: float, size: tuple[int, int]) -> tuple[int, int, int, int]:
        """The part of its box that is in a picture of the page."""
        edges = zip((self.left, self.top, self.right, self.bottom), size * 2, strict=True)
        left, top, right, bottom = (min(max(round(edge * scale), 0), most) for edge, most in edges)
        return left, top, right, bottom

    def holds(self, other: "Word") -> bool:
        """Whether the other's middle is in this box."""
        return (
            self.top < (other.top + other.bottom) / 2 < self.bottom
            and self.left < (other.left + other.right) / 2 < self.right
        )


class Sheet(Struct, frozen=True):
    """One page's words. `asides` are lines that run another way, such as up the margin."""

    width: float
    height: float
    words: Sequence[Word]
    asides: Sequence[list[Word]] = ()
    poor: bool = False
    turn: float = 0.0
    unread: bool = False


def typeset(sheets: Iterable[Sheet]) -> Content:
    texts: list[str] = []
    pages: list[Page] = []
    boxes: list[Box] = []
    start = 0
    for sheet in sheets:
        width, height = round(sheet.width, 1), round(sheet.height, 1)
        pages.append(Page(start, width, height, sheet.poor, sheet.turn, sheet.unread))
        texts.append(_page_text(sheet, start, boxes))
        start += len(texts[-1]) + 1
    return Content("\n".join(texts), tuple(pages), tuple(boxes))


def _page_text(sheet: Sheet, start: int, boxes: list[Box]) -> str:
    """The page's text, which will begin at `start`. Its words' boxes are added to `boxes`."""
    parts: list[str] = []
    for line in _spaced_lines(sheet):
        for spaces, word in line:
            start += spaces
            end = start + len(word.text)
            parts += (" " * spaces, word.text)
            if word.text != "|":
                # To a tenth of a point, which halves the stored size; round() is far slower.
                left, top = word.left * 10 // 1 / 10, word.top * 10 // 1 / 10
                right, bottom = word.right * 10 // 1 / 10, word.bottom * 10 // 1 / 10
                boxes.append(Box(start, end, left, top, right, bottom))
            start = end
        parts.append("\n")
        start += 1
    return "".join(parts)


def _spaced_lines(sheet: Sheet) -> Iterator[list[tuple[int, Word]]]:
    """Each line as its words, with the number of spaces before each."""
    words, watermark = _without_watermark(sheet.words)
    if words:
        margin, unit = _grid(words)
        above = None
        for line in lines_of(words):
            first = line[0]
            if above and first.top - above.bottom > _PARAGRAPH_GAP * (above.bottom - above.top):
                yield []
            above = first
            yield _spaced(_segments(line), margin, unit)
    for aside in filter(None, (*sheet.asides, watermark)):
        yield [(1 if index else 0, word) for index, word in enumerate(aside)]


def _without_watermark(words: Sequence[Word]) -> tuple[Sequence[Word], list[Word]]:
    """The page's own words, and those printed far larger across them."""
    heights = [word.bottom - word.top for word in words]
    tall = _WATERMARK * sorted(heights)[len(heights) // 2] if heights else 0
    large = [word for word, height in zip(words, heights, strict=True) if height > tall]
    if not 0 < len(large) <= _MAX_WATERMARK_WORDS:
        return words, []
    small = [word for word, height in zip(words, heights, strict=True) if height <= tall]
    # By size, since one word of a watermark may happen to lie on bare paper.
    sizes = {round(word.bottom - word.top) for word in large if _covers_some(word, small)}
    own = [word for word in large if round(word.bottom - word.top) not in sizes]
    return small + own, [word for word in large if word not in own]


def _covers_some(large: Word, words: list[Word]) -> bool:
    """A font's box is taller than its letters, so only the middle half of it counts."""
    inset = (large.bottom - large.top) / 4
    middle = Word("", large.left, large.top + inset, large.right, large.bottom - inset)
    return any(map(middle.holds, words))


def _grid(words: Sequence[Word]) -> tuple[float, float]:
    """Where the text's first column stands, and how wide a column is."""
    margin = min(map(_LEFT, words))
    span = max(map(attrgetter("right"), words)) - margin
    sample = words[:: len(words) // 60 + 1]
    widths = sorted((word.right - word.left) / len(word.text) for word in sample)
    # Narrower than most letters, so that text seldom overruns the column after it.
    return margin, max(0.9 * widths[len(widths) // 3], span / _MAX_COLUMNS, 0.1)


def lines_of(words: Sequence[Word]) -> Iterator[list[Word]]:
    """Printed lines from the top down, each from left to right."""
    line: list[Word] = []
    middle = height = 0.0
    for word in sorted(words, key=lambda word: word.top + word.bottom - 2 * word.sag):
        own_middle, own_height = (word.top + word.bottom) / 2 - word.sag, word.bottom - word.top
        if line and own_middle - middle > _SAME_LINE * min(height, 1.5 * own_height):
            yield from _untangled(line)
            line = []
        if not line or own_height < 0.7 * height:
            # Beside a headline, lines of small print must stay apart.
            middle, height = own_middle, own_height
        line.append(word)
    if line:
        yield from _untangled(line)


def _untangled(line: list[Word]) -> Iterator[list[Word]]:
    """One line without its doubled words, and a second if other words lie over it."""
    line.sort(key=_LEFT)
    kept, over = line[:1], []
    last = line[0]
    for word in line[1:]:
        if word.left < last.right:
            height = word.bottom - word.top
            if word.text == last.text and word.left - last.left < (word.right - word.left) / 2:
                continue  # Bold is often faked by printing twice.
            if last.right - word.left > height and abs(word.top - last.top) > 0.1 * height:
                over.append(word)
                continue
        kept.append(word)
        last = word
    yield kept
    if over:
        yield over


def _segments(line: list[Word]) -> list[list[Word]]:
    """The runs of words between column gaps."""
    last = line[0]
    segments = [[last]]
    for word in line[1:]:
        gap = word.left - last.right
        if gap > _COLUMN_GAP * (word.bottom - word.top) and _wider_than_space(gap, last, word):
            segments.append([word])
        else:
            segments[-1].append(word)
        last = word
    return [line] if len(segments) > 2 and _is_justified(line) else segments


def _is_justified(line: list[Word]) -> bool:
    """Whether this is prose, with all its spaces stretched alike to fill the line."""
    if len(line) < _PROSE_WORDS:
        return False
    gaps = sorted([after.left - before.right for before, after in pairwise(line)])
    is_even = gaps[-1] < min(1.6 * gaps[len(gaps) // 2], 1.5 * (line[0].bottom - line[0].top))
    return is_even and 2 * sum(word.text.islower() for word in line) > len(line)


def _wider_than_space(gap: float, before: Word, after: Word) -> bool:
    """A typewriter's space is as wide as its letters, and is still no column gap."""
    letter = (before.right - before.left) / len(before.text)
    is_typewritten = abs((after.right - after.left) / len(after.text) - letter) < 0.02 * letter
    return not is_typewritten or gap > 1.35 * letter


def _spaced(segments: list[list[Word]], margin: float, unit: float) -> list[tuple[int, Word]]:
    spaced: list[tuple[int, Word]] = []
    column = 0
    for segment in segments:
        spaces = max(int((segment[0].left - margin) / unit + 0.5) - column, 2 if spaced else 0)
        for word in _in_reading_order(segment):
            spaced.append((spaces, word))
            column += spaces + len(word.text)
            spaces = 1
    return spaced


def _in_reading_order(segment: list[Word]) -> list[Word]:
    """Arabic and Hebrew run from the right, and other words among them from the left."""
    if len(segment) == 1 or not _RIGHT_TO_LEFT.search("".join([word.text for word in segment])):
        return segment
    runs: list[list[Word]] = []
    was_latin = False
    for word in segment:
        is_latin = not _RIGHT_TO_LEFT.search(word.text)
        if is_latin and was_latin:
            runs[-1].append(word)
        else:
            runs.append([word])
        was_latin = is_latin
    return [word for run in reversed(runs) for word in run]
