"""What the text alone says of a fragment: its words, their shapes, and their neighbours."""

from collections.abc import Container, Iterator

from doctriage_shared.spans.span import Fragment
from doctriage_shared.spans.tokens import Tokens

CUES = 9
CLASS_CUES = 6
"""The first few cues also say something of a fragment's class."""

_PHRASE_WORDS = 6
_SHAPED_WORDS = 4
_LONG = 12


class Passage:
    """A text's words, with an empty one before the first and after the last."""

    def __init__(self, text: str) -> None:
        self._tokens = Tokens(text)
        self.words = ["", *self._tokens.words, ""]
        self.shapes = list(map(_shape, self.words))

    def under(self, fragment: Fragment) -> slice:
        """Where in `words` a fragment lies."""
        numbers = self._tokens.under(fragment)
        return slice(numbers.start + 1, numbers.stop + 1)

    def phrase(self, fragment: Fragment) -> str:
        return " ".join(self.words[self.under(fragment)][: _PHRASE_WORDS + 1])

    def occurrences(
        self, phrases: Container[str], first_words: Container[str]
    ) -> Iterator[Fragment]:
        words = self._tokens.words
        for first in (n for n, word in enumerate(words) if word in first_words):
            for last in range(first, min(first + _PHRASE_WORDS, len(words))):
                if " ".join(words[first : last + 1]) in phrases:
                    yield self._tokens.covering(first, last)

    def cues(self, fragment: Fragment) -> list[str]:
        place = self.under(fragment)
        first, after, words, shapes = place.start, place.stop, self.words, self.shapes
        cues = (
            self.phrase(fragment),
            words[first],
            words[after - 1],
            words[first - 1],
            words[after],
            " ".join(shapes[first - 1 : after + 1]) if after - first <= _SHAPED_WORDS else "",
            str(min(after - first, _LONG)),
            " ".join(shapes[first - 1 : first + 1]),
            " ".join(shapes[after - 1 : after + 1]),
        )
        return [f"{n} {cue.casefold() if n < 5 else cue}" for n, cue in enumerate(cues)]


def _shape(word: str) -> str:
    if not word[:1].isalnum():
        return word[:1]
    if word[0].isdigit():
        return "0"
    return "A" if word.isupper() else "Aa" if word[0].isupper() else "a"
