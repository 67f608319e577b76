"""Other readings of the place that an extractor took a text from."""

import re
from collections.abc import Iterator

from doctriage_router.evidence.page import Page
from doctriage_router.evidence.sighting import Sighting

_LONGEST = 300
_BREAK = re.compile(r"\s*(?:\n|  |\|)[\s|]*")
_ASIDE = re.compile(r"\s*\([^()]*\)?$")
_REST = re.compile(r"(?: ?[^\s|,;:!?]){1,28}?(?=[\n|,;:!?]|  |\. |$)")


def rereadings(page: Page, sighting: Sighting) -> Iterator[tuple[str, str]]:
    """(sign, text): as the page spells it, without a line at either end, or to the line's end."""
    place = sighting.place
    if place is None or place.end - place.start > _LONGEST:
        return
    if place.likeness < 1:
        yield "respelt", page.whole_words(place)
        return
    parts = _BREAK.split(page.text[place.start : place.end])
    if len(parts) > 1:
        yield "lost_start", " ".join(parts[1:])
        yield "lost_end", " ".join(parts[:-1])
    printed = " ".join(parts)
    if (bare := _ASIDE.sub("", printed)) not in ("", printed):
        yield "lost_end", bare
    if "open_end" in sighting.signs and (rest := _REST.match(page.text, place.end)):
        yield "run_on", printed + rest[0].rstrip(".")
