"""Free text and ticks: whatever follows a label or a cue."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

from doctriage_workers.extractors.layout.candidates import Candidate, Label, labelled
from doctriage_workers.extractors.layout.forms.blocks import kinds
from doctriage_workers.extractors.layout.glossary import terms_of, words_of
from doctriage_workers.extractors.layout.sheet import Phrase, Sheet

MARKS = {
    "any": -1.0,
    "after_colon": 1.0,
    "label": -1.5,
    "has_pair": -2.5,
    "goes_on": -0.4,
    "long": -0.8,
}
CUED_MARKS = {"cued": -0.3, "run_on": -1.5, "ends_midway": -1.5, "passes_stop": -1.0}

_COLON = re.compile(r"(?<=[^\d\s]) ?:(?!//)[\s*]*|(?<=\d):[\s*]+")
_LAST_LABEL = re.compile(r"\S+(?: (?:[a-z]+|No\.?|Number|Date|Name|ID|#))*$")
_WORD = re.compile(r"[^\s,;()]*[^\s,;().:!*]")
_GAP = re.compile(r"[\s:*=]+")
_LABEL_GOES_ON = re.compile(r"[^\d:.,]{1,25}:")
_ARTICLE = re.compile(r"(?:the|an?|de[mnr]|die|das|l[ae]s?|el|il) ")
_YES = {"yes", "y", "true", "x", "ja", "oui", "si", "sim", "tak", "да"}
_NO = {"no", "n", "false", "nein", "non", "nee", "nao", "nie", "нет"}
_TICK = re.compile(r"([☑☒✓✔]|\[[xX]\])|☐|\[ ?\]")
_LONG = 120
_LONGEST_VALUE = 500
_MOST_WORDS = 12
_MOST_CUED = 8
_MOST_LINES = 4


def texts(sheet: Sheet) -> list[Candidate]:
    return [each for phrase in sheet.phrases for each in _texts_in(sheet, phrase)]


def _texts_in(sheet: Sheet, phrase: Phrase) -> Iterator[Candidate]:
    text = phrase.text[:_LONGEST_VALUE]
    if phrase.has_colon and ":" not in text[:-1]:
        return
    colons = list(_COLON.finditer(text))
    whole = labelled(sheet, text, phrase, 0, len(text))
    found = [whole.mark(label="label" in kinds(phrase), has_pair=colons, long=len(text) > _LONG)]
    begins = 0
    for colon, following in zip(colons, [*colons[1:], None], strict=False):
        label = following and _LAST_LABEL.search(text, colon.end(), following.start())
        start, end = colon.end(), label.start() if label else len(text)
        if value := text[start:end].strip(" ,;*"):
            named = Label(terms_of(text[begins : colon.start()]), "inline", 1.0)
            found.append(Candidate(value, phrase, start, end, (named,), ["after_colon"]))
        begins = end
    yield from found
    if found[-1].end == len(text):
        yield from _wrapped(found[-1])


def _wrapped(first: Candidate) -> Iterator[Candidate]:
    """The value with the lines under it that have no label of their own."""
    line, value = first.phrase.under, first.value
    for _ in range(_MOST_LINES):
        if (
            line is None
            or line.has_colon
            or kinds(line) & {"label", "pair"}
            or (line.before and first.phrase.before)
        ):
            return
        value = f"{value} {line.text[:_LONGEST_VALUE]}"
        marks = [*first.marks, "goes_on"]
        yield Candidate(value, first.phrase, first.start, first.end, first.labels, marks, last=line)
        line = line.under


@lru_cache(maxsize=1024)
def cue_pattern(cues: tuple[str, ...]) -> re.Pattern[str]:
    """Finds any of the cues, which are words with one space between them."""
    spelt = (r"[\W_]{1,3}".join(map(re.escape, cue.split())) for cue in cues)
    return re.compile(rf"\b(?:{'|'.join(sorted(spelt, key=len, reverse=True))})\b", re.IGNORECASE)


def cued(sheet: Sheet, cues: re.Pattern[str]) -> list[Candidate]:
    """Every run of words that starts right after a cue, inside a sentence or a line."""
    hits = ((phrase, cue) for phrase in sheet.phrases for cue in cues.finditer(phrase.text))
    found: list[Candidate] = []
    for phrase, cue in islice(hits, _MOST_CUED):
        gap = _GAP.match(phrase.text, cue.end())
        if gap is None or (":" not in gap[0] and _LABEL_GOES_ON.match(phrase.text, gap.end())):
            continue
        labels = labelled(sheet, None, phrase, gap.end(), gap.end()).labels
        run_on = ":" not in gap[0] and not phrase.text[gap.end() : gap.end() + 1].isdigit()
        article = _ARTICLE.match(phrase.text, gap.end())
        for start in (gap.end(), article.end()) if article else (gap.end(),):
            found += (each.mark(run_on=run_on) for each in _runs(phrase, start, labels))
    return found


def _runs(phrase: Phrase, start: int, labels: tuple[Label, ...]) -> Iterator[Candidate]:
    text, passed = phrase.text, False
    for word in islice(_WORD.finditer(text, start, start + _LONGEST_VALUE), _MOST_WORDS):
        end = word.end()
        stops = not text.startswith(" ", end) or text.startswith(" (", end)
        each = Candidate(text[start:end], phrase, start, end, labels)
        yield each.mark(cued=True, ends_midway=not stops, passes_stop=passed)
        passed |= stops


def booleans(sheet: Sheet) -> list[Candidate]:
    found = []
    for each in sheet.found(texts):
        word = " ".join(words_of(each.value))
        if word in _YES | _NO:
            found.append(Candidate(word in _YES, each.phrase, each.start, each.end, each.labels))
    for phrase in sheet.phrases:
        for tick in _TICK.finditer(phrase.text):
            each = labelled(sheet, bool(tick[1]), phrase, *tick.span())
            following = _TICK.split(phrase.text[tick.end() : tick.end() + _LONG])[0]
            if terms := terms_of(following):
                each.labels = (Label(terms, "right", 1.0),)
            found.append(each)
    return found
