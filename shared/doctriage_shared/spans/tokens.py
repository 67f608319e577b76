"""A text as words and signs. In a script without spaces, each character is a word."""

import re
from bisect import bisect_left, bisect_right

from doctriage_shared.spans.span import Fragment

# Thai, Lao, Burmese, Khmer, kana and Han.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\U00020000-\U000323af"
# Accents and vowel signs, which `\w` leaves out.
_MARKS = "\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u0900-\u0963\u0981-\u0dff"
_LETTER = f"(?:[^\\W{_UNSPACED}]|[{_MARKS}])"
_TOKEN = re.compile(rf"{_LETTER}+|\S")
_INSIDE_WORD = re.compile(f"(?<={_LETTER}){_LETTER}")


def is_inside_word(text: str, offset: int) -> bool:
    return _INSIDE_WORD.match(text, offset) is not None


class Tokens:
    def __init__(self, text: str) -> None:
        found = list(_TOKEN.finditer(text))
        self.words = [token[0] for token in found]
        self._starts = [token.start() for token in found]
        self._ends = [token.end() for token in found]

    def covering(self, first: int, last: int) -> Fragment:
        return Fragment(self._starts[first], self._ends[last])

    def under(self, fragment: Fragment) -> range:
        """The numbers of the tokens that a fragment touches."""
        first = bisect_right(self._ends, fragment.start)
        return range(first, bisect_left(self._starts, fragment.end))
