"""Whether a PDF's fonts say which letters their glyphs are."""

import re
from typing import Literal

_UNMAPPED = re.compile(r"[\0\x01\x03-\x08\x0e-\x1f\x7f\x81-\x90\x98-\x9f\ufffd\uffff]")
# A font that numbers its glyphs in order of use turns the commonest letters into these.
_SIGNS = "!\"#$%&'()+"
_MIN_SIGNS = 8
# Fonts often leave out the euro sign, curly quotes and dashes, and keep Windows' codes for them.
_WINDOWS = {code: bytes([code]).decode("cp1252") for code in (0x80, *range(0x91, 0x98))}


def soundness(text: str, lost: float) -> Literal["sound", "doubtful", "garbage"]:
    """`lost` is the share of a sample of glyphs that have no letter of their own."""
    printed = max(len(text) - sum(map(text.count, " \r\n")), 1)
    unmapped = len(_UNMAPPED.findall(text)) / printed
    signs = [count for count in map(text.count, _SIGNS) if count]
    if unmapped > 0.1 or (len(signs) >= _MIN_SIGNS and sum(signs) > 0.3 * printed):
        return "garbage"
    if lost > 0.5 and not _reads_as_words(text, printed):
        return "garbage"
    return "doubtful" if unmapped > 0.02 or lost > 0.25 else "sound"


def marked(text: str) -> str:
    """With the replacement character for each glyph that has no letter."""
    return _UNMAPPED.sub("\ufffd", text).translate(_WINDOWS)


def _reads_as_words(text: str, printed: int) -> bool:
    """A glyph without a letter is read as its code, which in old fonts is often right."""
    letters = len(re.findall("[a-z]", text))
    return letters > 0.4 * printed and sum(map(text.count, "aeiou")) > 0.3 * letters
