"""The 11 features that make a document hard to extract from, found from its structure alone."""

from collections.abc import Callable

from doctriage_router.features.abbreviations import ambiguous
from doctriage_router.features.compound import compound
from doctriage_router.features.labels import unlabeled
from doctriage_router.features.languages import multilingual
from doctriage_router.features.mismatch import mismatch
from doctriage_router.features.outline import Outline, outline_of
from doctriage_router.features.records import context, dense, implicit, multiline
from doctriage_router.features.spanning import spanning
from doctriage_router.features.sums import uncomputed
from doctriage_shared.content import Content
from doctriage_shared.records import Feature, Features

_FEATURES: dict[str, tuple[Callable[[Outline], Feature], str]] = {
    "has_contextual_dependencies": (context, "a heading applies to the records under it"),
    "has_unlabeled_data": (unlabeled, "some values have no label"),
    "has_spanning_data": (spanning, "data runs across columns or rows"),
    "has_compound_cells": (compound, "one cell holds several values"),
    "has_header_data_mismatch": (mismatch, "column headings do not fit their data"),
    "has_implicit_structure": (implicit, "data stands in running text"),
    "has_ambiguous_fields": (ambiguous, "abbreviations are not explained"),
    "requires_calculations": (uncomputed, "an amount must be worked out"),
    "dense_listing": (dense, "there are more than 50 records"),
    "has_multilingual_content": (multilingual, "it uses two or more languages"),
    "has_multiline_records": (multiline, "a record takes several lines"),
}

NAMES = tuple(_FEATURES)
DESCRIPTIONS = {name: description for name, (_, description) in _FEATURES.items()}


def label(content: Content) -> Features:
    outline = outline_of(content)
    return {name: find(outline) for name, (find, _) in _FEATURES.items()}
