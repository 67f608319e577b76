"""Free text and ticks: whatever follows a label or a cue."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

from doctriage_workers.extractors.layout.candidates import Candidate, Label, labelled
from doctriage_workers.extractors.layout.forms.blocks import kinds
from doctriage_workers.extractors.layout.glossary import known_terms, terms_of, words_of
from doctriage_workers.extractors.layout.sheet import Phrase, Sheet

MARKS = {
    "any": -1.0,
    "after_colon": 1.0,
    "label": -1.5,
    "has_pair": -2.5,
    "goes_on": -0.4,
    "long": -0.8,
    "defined": 1.0,
    "among_labels": -2.5,
    "next_box": -0.6,
}
CUED_MARKS = {
    "cued": -0.3,
    "run_on": -1.5,
    "ends_midway": -1.5,
    "passes_stop": -1.0,
    "rest_of_label": -3.0,
}

_COLON = re.compile(r"(?<=[^\d\s]) ?:(?!//)[\s*]*|(?<=\d):[\s*]+")
_LAST_LABEL = re.compile(r"\S+(?: (?:[a-z]+|No\.?|Number|Date|Name|ID|#))*$")
_CAPITALS_LABEL = re.compile(r"\S*\d\S* ((?:[A-Z]+\.? ){1,3}[A-Z]+\.?)")
_NAME = r"(?<![\w&.,'’-])[A-Z][\w&.'’-]{0,30}(?:,? (?:of |and |& )?[A-Z][\w&.'’-]{0,30}){0,7}"
_ROLE = r"(?P<role>[A-Z][a-z]+(?: [A-Z][a-z]+){0,3})"
_DEFINED = re.compile(rf"""(?P<name>{_NAME}),? (?:as |\((?:the |hereinafter )?["“]){_ROLE}""")
_MAY_DEFINE = re.compile(r"""\bas [A-Z]|["“]\)|["”]\)""")
_WORD = re.compile(r"[^\s,;()]*[^\s,;().:!*]")
_PLAIN_WORD = re.compile(r"[^\W_]+")
_GAP = re.compile(r"[\s:*=]+")
_LABEL_GOES_ON = re.compile(r"[^\d:.,]{1,25}:")
_ARTICLE = re.compile(r"(?:the|an?|de[mnr]|die|das|l[ae]s?|el|il) ")
_YES = {"yes", "y", "true", "x", "ja", "oui", "si", "sim", "tak", "да"}
_NO = {"no", "n", "false", "nein", "non", "nee", "nao", "nie", "нет"}
_TICK = re.compile(r"([☑☒✓✔]|\[[xX]\])|☐|\[ ?\]")
_FAR = 12
_LONG = 120
_LONGEST_VALUE = 500
_MOST_WORDS = 12
_MOST_CUED = 8
_MOST_LINES = 4


def texts(sheet: Sheet) -> list[Candidate]:
    found = [each for phrase in sheet.phrases for each in _texts_in(sheet, phrase)]
    return found + [each for phrase in sheet.phrases for each in _defined(phrase)]


def _defined(phrase: Phrase) -> Iterator[Candidate]:
    """Names that a contract gives a role to: `Ann Lee ("Tenant")`, or `Ann Lee, as Agent`."""
    text, below = phrase.text, phrase.below
    if below and below.text.startswith("as "):
        text = f"{text} {below.text}"
    for each in islice(_DEFINED.finditer(text), _MOST_CUED) if _MAY_DEFINE.search(text) else ():
        label = Label(terms_of(each["role"]), "right", 1.0)
        if each.end("name") <= len(phrase.text):
            yield Candidate(each["name"], phrase, *each.span("name"), (label,), ["defined"])


def lone_example(sheet: Sheet, examples: tuple[str, ...]) -> list[Candidate]:
    """Where one of a description's examples is printed, if no other is."""
    found = []
    for example in examples:
        pattern = cue_pattern((" ".join(_PLAIN_WORD.findall(example)),))
        hits = ((each, pattern.search(each.text)) for each in sheet.phrases)
        for phrase, hit in hits:
            if hit:
                found.append(Candidate(hit[0], phrase, *hit.span(), marks=["example"]))
                break
    return found if len(found) == 1 else []


def _is_in_next_box(phrase: Phrase) -> bool:
    """Whether the words at its left are far off, and head a block of their own."""
    left = phrase.before
    return bool(left and left.under and phrase.left - left.right > _FAR * phrase.height)


def _is_among_labels(sheet: Sheet, phrase: Phrase) -> bool:
    """Whether its line is all words, with a line of values below."""
    row = sheet.rows[phrase.row]
    if len(row) < 3 or any(each.has_value or ":" in each.text for each in row):
        return False
    below = [each.below for each in row if each.below and each.below.row == phrase.row + 1]
    return len(below) > 1 and any(each.has_value for each in below)


def _texts_in(sheet: Sheet, phrase: Phrase) -> Iterator[Candidate]:
    text = phrase.text[:_LONGEST_VALUE]
    if phrase.has_colon and ":" not in text[:-1]:
        return
    colons = list(_COLON.finditer(text))
    whole = labelled(sheet, text, phrase, 0, len(text))
    found = [whole.mark(label="label" in kinds(phrase), has_pair=colons, long=len(text) > _LONG)]
    whole.mark(among_labels=_is_among_labels(sheet, phrase), next_box=_is_in_next_box(phrase))
    begins = 0
    for colon, following in zip(colons, [*colons[1:], None], strict=False):
        start = colon.end()
        end = _next_label(text, start, following.start()) if following else len(text)
        if value := text[start:end].strip(" ,;*"):
            named = Label(terms_of(text[begins : colon.start()]), "inline", 1.0)
            found.append(Candidate(value, phrase, start, end, (named,), ["after_colon"]))
        begins = end
    yield from found
    if found[-1].end == len(text):
        yield from _wrapped(found[-1])


def _next_label(text: str, start: int, end: int) -> int:
    """Where the label begins that ends `text[start:end]`, after the value of the one before."""
    if capitals := _CAPITALS_LABEL.fullmatch(text, start, end):
        return capitals.start(1)
    label = _LAST_LABEL.search(text, start, end)
    return label.start() if label else len(text)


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
        is_label = text[start].islower() and terms_of(text[start:end]) <= known_terms()
        each = Candidate(text[start:end], phrase, start, end, labels)
        yield each.mark(
            cued=True, ends_midway=not stops, passes_stop=passed, rest_of_label=is_label
        )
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
