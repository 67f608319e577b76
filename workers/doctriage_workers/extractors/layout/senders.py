"""Recognising a sender, and repeating what its gold showed."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import repeat
from typing import NamedTuple
from zlib import crc32

from msgspec.structs import replace
from rapidfuzz import fuzz
from rapidfuzz.distance import Levenshtein

from doctriage_shared.places import Places
from doctriage_shared.text import digits, squash
from doctriage_workers.extractors.layout.forms.blocks import owners
from doctriage_workers.extractors.layout.glossary import known_terms, terms_of
from doctriage_workers.extractors.layout.lessons import Lessons, Memory, Spot
from doctriage_workers.extractors.layout.sheet import Sheet
from doctriage_workers.extractors.layout.sightings import Option, Sighting
from doctriage_workers.extractors.layout.vocabulary import Wanted

SAME_NAME = 0.85
SPELT_FORMS = ("name", "address", "text", "choice", "currency")
"""Values that gold may respell. An identifier or an account is only ever read from the page."""

_WORD = re.compile(r"[^\W\d_]{3,30}|(?<![\w.,:/-])\w{4,30}(?![\w,:/])")
_HEAD_ROWS = 12
_FOOT_ROWS = 6
_MOST_WORDS = 100
_ALIKE_WITH_NAME = 0.25
_ALIKE_WITH_NEAR_NAME = 0.6
_ALIKE_WITHOUT_NAME = 0.7
_MOST_COMPARED = 12
_SAME_TEXT = 85
_PRINTED_AGAIN = 8.0
_SAME_SPOT = 0.45
_SAME_VALUE = 3.0
_OLDER = 0.5
_COMMON = 300


class Letterhead(NamedTuple):
    """`words` are checksums of those at the top and the foot, less every sender's labels.

    `bought` has the offsets of each phrase that may be the name of the buyer.
    """

    words: tuple[int, ...] = ()
    bought: tuple[range, ...] = ()


def letterhead(sheet: Sheet) -> Letterhead:
    rows = (*sheet.rows[:_HEAD_ROWS], *sheet.rows[-_FOOT_ROWS:])
    words = (
        word for row in rows for each in row for word in _WORD.findall(each.text[:300].lower())
    )
    own = [
        word for word in dict.fromkeys(words) if word.isdigit() or terms_of(word) - known_terms()
    ]
    bought = (
        range(phrase.start, phrase.start + len(phrase.text))
        for phrase, owner in sheet.found(owners).items()
        if owner.party != "seller" and owner.depth < 3
    )
    return Letterhead(tuple(crc32(word.encode()) for word in own[:_MOST_WORDS]), tuple(bought))


def name_likeness(head: Letterhead, places: Places, name: str) -> float:
    """How nearly the name is on the page, as words of its own and other than as the buyer's."""
    text = places.content.text
    best = 0.0
    for start, _, likeness in places.find(name, "string"):
        is_bought = any(start in span for span in head.bought)
        if not is_bought and not (likeness == 1 and text[start - 1 : start].isalpha()):
            best = max(best, likeness)
    return best


def recall(head: Letterhead, places: Places, lessons: Lessons) -> list[Memory]:
    """The memories of this document's sender, newest first. Empty for a new sender."""
    words = head.words
    shared: Counter[int] = Counter()
    for word in words:
        if len(having := lessons.by_word.get(word, ())) <= _COMMON:
            shared.update(having)
    nearest = [lessons.memories[place] for place, _ in shared.most_common(_MOST_COMPARED)]
    compared = ((_likeness(words, memory.words, lessons), memory) for memory in nearest)
    for likeness, memory in sorted(compared, key=lambda pair: -pair[0]):
        if likeness >= _ALIKE_WITH_NAME and likeness >= _needed(head, places, memory):
            return lessons.by_sender[memory.sender]
    return []


def _needed(head: Letterhead, places: Places, memory: Memory) -> float:
    """How alike two letterheads must be: the less sure the name, the more."""
    if memory.name is None:
        return _ALIKE_WITHOUT_NAME
    printed = name_likeness(head, places, memory.name)
    if printed == 1:
        return _ALIKE_WITH_NAME
    return _ALIKE_WITH_NEAR_NAME if printed >= SAME_NAME else math.inf


def _likeness(words: Sequence[int], others: Sequence[int], lessons: Lessons) -> float:
    """The share of words in common, rare ones counting most."""
    unseen = math.log(1 + len(lessons.memories))

    def weigh(some: Iterable[int]) -> float:
        return sum(map(lessons.rarities.get, some, repeat(unseen)))

    return 2 * weigh(set(words).intersection(others)) / (weigh(words) + weigh(others))


def favour(wanted: Wanted, options: list[Option], spots: list[Spot]) -> None:
    """Pushes the options that stand where the sender's gold stood, or that repeat its value."""
    signs = [option.sighting.signs for option in options]
    for age, spot in enumerate(spots):
        if not (known := set(spot.signs)):
            continue
        shares = [2 * len(known.intersection(own)) / (len(known) + len(own)) for own in signs]
        if shares and (best := max(shares)) >= _SAME_SPOT:
            options[shares.index(best)].score += spot.push * best * _OLDER**age
    values = {squash(spot.value) for spot in spots if spot.value}
    if values and wanted.form not in ("code", "date", "text", "choice"):
        for option in options:
            option.score += _SAME_VALUE * (squash(str(option.value)) in values)


def printed_again(places: Places, wanted: Wanted, spots: list[Spot]) -> list[Option]:
    """The sender's own name or address where it is on the page, whatever it looks like."""
    if not _is_letterhead(wanted):
        return []
    options = []
    for value in dict.fromkeys(spot.value for spot in spots if spot.value and not spot.signs):
        for start, end, likeness in places.find(value, "string")[:1]:
            if likeness == 1:
                options.append(Option(Sighting(value, start, end), _PRINTED_AGAIN))
    return options


def as_taught(wanted: Wanted, read: Sighting, spots: list[Spot]) -> Sighting:
    """The sighting as the sender's gold would read and spell it."""
    reading = next((spot.reading for spot in spots if spot.reading is not None), None)
    if read.readings and reading is not None:
        return replace(read, value=read.readings[reading], readings=())
    if wanted.form not in SPELT_FORMS:
        return read
    key = squash(str(read.value))
    for spot in spots:
        if spot.value and spot.misread == key:
            return replace(read, value=spot.value)
    if _is_letterhead(wanted):
        spelt = [spot.value for spot in spots if spot.value]
        nearest = max(spelt, key=lambda value: fuzz.ratio(key, squash(value)), default=None)
        if nearest and _is_misprint(key, squash(nearest)):
            return replace(read, value=nearest)
    return read


def unprinted(wanted: Wanted, spots: list[Spot]) -> str | None:
    """The value that gold gave last time that nothing could be read for this field."""
    repeats = wanted.form == "currency" or _is_letterhead(wanted)
    return next((spot.value for spot in spots[:1] if repeats and spot.misread == ""), None)


def _is_letterhead(wanted: Wanted) -> bool:
    return wanted.form in ("name", "address") and wanted.party == "seller"


def _is_misprint(read: str, known: str) -> bool:
    """Whether text differs only as OCR would make it. Other digits are another address."""
    if fuzz.ratio(read, known) < _SAME_TEXT:
        return False
    for edit in Levenshtein.opcodes(read, known):
        ours = digits(read[edit.src_start : edit.src_end])
        theirs = digits(known[edit.dest_start : edit.dest_end])
        if (edit.tag == "replace" and ours and theirs) or (
            edit.tag in ("insert", "delete") and (ours or theirs)
        ):
            return False
    return True
