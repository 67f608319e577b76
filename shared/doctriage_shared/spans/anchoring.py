"""Quotations anchored to the offsets where the text has them."""

import unicodedata
from array import array
from bisect import bisect_left
from collections.abc import Iterator
from functools import cache, cached_property
from itertools import chain, repeat

from doctriage_shared.spans.span import Fragment
from doctriage_shared.spans.tokens import is_inside_word

CONTEXT = 40
"""How many characters before a quotation tell its occurrences apart."""

_QUOTATION_MARKS = "\"'`´«»‹›‘’‚‛“”„‟′″ʼ「」『』＂＇"
_WRAPPING = ".,;:!?…。，；：！？*_ \n" + _QUOTATION_MARKS


@cache
def _fold(character: str) -> str:
    """What is left of a character when case, accents, spaces and the kind of quote are ignored."""
    if character in _QUOTATION_MARKS:
        return '"'
    kinds = (
        (part, unicodedata.category(part))
        for part in unicodedata.normalize("NFKD", character.casefold())
    )
    return "".join(
        "-" if kind == "Pd" else part.casefold()
        for part, kind in kinds
        if not part.isspace() and kind not in ("Mn", "Cf")
    )


def _folded(text: str) -> str:
    return "".join(map(_fold, text))


class Anchors:
    """An index of one text, built as it is asked."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._places = cache(self._search)
        self._leads = cache(self._list_leads)
        self._chosen = cache(self._choose)

    def find(self, quote: str, before: str = "") -> list[Fragment]:
        """A quotation's occurrences in order: of several, those that `before` leads up to."""
        return self._chosen(quote, _folded(before[-CONTEXT:]).rstrip(_WRAPPING)[::-1][:CONTEXT])

    def nearest(self, quote: str, fragment: Fragment) -> Fragment | None:
        """The occurrence that stands closest to a fragment."""
        found = self.find(quote)
        after = bisect_left(found, (fragment.start,))
        return min(
            found[max(after - 1, 0) : after + 1],
            key=lambda place: max(place.start - fragment.end, fragment.start - place.end),
            default=None,
        )

    def _choose(self, quote: str, backwards: str) -> list[Fragment]:
        found = self._places(quote) or self._places(quote := quote.strip(_WRAPPING))
        if backwards and len(found) > 1:
            leads = self._leads(quote)
            first, last = (bisect_left(leads, (backwards + end,)) for end in ("", "\U0010ffff"))
            if first == last:
                return self._chosen(quote, "")
            found = sorted(place for _, place in leads[first:last])
        return [place for place in found if place.of(self._text) == quote.strip()] or found

    def _list_leads(self, quote: str) -> list[tuple[str, Fragment]]:
        """Each occurrence under the text before it, read backwards so that it can be looked up."""
        folded, offsets = self._index
        starts = ((bisect_left(offsets, place.start), place) for place in self._places(quote))
        return sorted(
            (folded[max(at - 2 * CONTEXT, 0) : at].rstrip(_WRAPPING)[::-1], place)
            for at, place in starts
        )

    def _search(self, quote: str) -> list[Fragment]:
        """Whole words if there are any, else a word's beginning or end, but never its middle."""
        by_cuts: list[list[Fragment]] = [[], [], []]
        for place in self._occurrences(_folded(quote)):
            by_cuts[sum(is_inside_word(self._text, edge) for edge in place)].append(place)
        return by_cuts[0] or by_cuts[1]

    def _occurrences(self, needle: str) -> Iterator[Fragment]:
        folded, offsets = self._index
        at = folded.find(needle) if needle else -1
        while at >= 0:
            end = offsets[at + len(needle) - 1] + 1
            # An accent or an emoji's variation selector belongs to the character before it.
            while end < len(self._text) and unicodedata.category(self._text[end]) == "Mn":
                end += 1
            yield Fragment(offsets[at], end)
            at = folded.find(needle, at + len(needle))

    @cached_property
    def _index(self) -> tuple[str, "array[int]"]:
        """The folded text, and the offset in the text of each of its characters."""
        parts = list(map(_fold, self._text))
        offsets = chain.from_iterable(map(repeat, range(len(parts)), map(len, parts)))
        return "".join(parts), array("l", offsets)
