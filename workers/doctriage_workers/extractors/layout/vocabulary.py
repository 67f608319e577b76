"""The labels to look for: a field's own words, and those of the concept that it stands for."""

import re
import unicodedata

from doctriage_shared.tasks.schema import Field

_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z])")
_WORD = re.compile(r"[^\W\d_]+")


def words_of(text: str) -> tuple[str, ...]:
    """Words without case, accents, digits or punctuation."""
    decomposed = unicodedata.normalize("NFKD", text.casefold())
    return tuple(_WORD.findall("".join(c for c in decomposed if not unicodedata.combining(c))))


def labels_for(field: Field) -> dict[tuple[str, ...], float]:
    """Each label that may stand beside this field's value, and how sure a sign it is (to 1)."""
    return {words_of(_CAMEL.sub(" ", field.key)): 1.0}
