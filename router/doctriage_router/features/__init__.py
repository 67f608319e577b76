"""The 11 features that make a document hard to extract from, found from its structure alone."""

from collections.abc import Callable

from doctriage_router.features import (
    abbreviations,
    cells,
    columns,
    labels,
    languages,
    records,
    sums,
)
from doctriage_router.features.outline import Outline, outline_of
from doctriage_shared.content import Content
from doctriage_shared.records import Feature, Features

_FEATURES: dict[str, tuple[Callable[[Outline], Feature], str]] = {
    "has_contextual_dependencies": (records.context, "a heading applies to the records under it"),
    "has_unlabeled_data": (labels.unlabeled, "some values have no label"),
    "has_spanning_data": (columns.spanning, "data runs across columns or rows"),
    "has_compound_cells": (cells.compound, "one cell holds several values"),
    "has_header_data_mismatch": (columns.mismatch, "column headings do not fit their data"),
    "has_implicit_structure": (records.implicit, "data stands in running text"),
    "has_ambiguous_fields": (abbreviations.ambiguous, "abbreviations are not explained"),
    "requires_calculations": (sums.uncomputed, "an amount must be worked out"),
    "dense_listing": (records.dense, "there are more than 50 records"),
    "has_multilingual_content": (languages.multilingual, "it uses two or more languages"),
    "has_multiline_records": (records.multiline, "a record takes several lines"),
}

NAMES = tuple(_FEATURES)
DESCRIPTIONS = {name: description for name, (_, description) in _FEATURES.items()}


def label(content: Content) -> Features:
    outline = outline_of(content)
    return {name: find(outline) for name, (find, _) in _FEATURES.items()}
