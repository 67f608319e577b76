"""Every sign that is weighed: its weight before any gold, and what a clerk is told of it.

A weight is in log odds that the value is right. Gold moves it, for the task as a whole and then
for each field. A new piece of evidence is a function that sets a sign, and a line here.
"""

from typing import NamedTuple, TypeAlias

Signs: TypeAlias = dict[str, float]


class Sign(NamedTuple):
    """`says` completes a sentence about the cell, when the sign counts against it."""

    prior: float
    says: str = ""


_LINES_LEFT = "the page has lines like the rows that are not in the answer"

CELL_SIGNS = {
    "any": Sign(2.0),
    "in_table": Sign(0.0),
    "unchecked": Sign(-1.0),
    # On the page.
    "absent": Sign(-5.5, "is not on the page"),
    "misspelt": Sign(-0.7, 'is printed as "{printed}"'),
    "differs": Sign(-2.0, 'is printed as "{printed}"'),
    "other_digits": Sign(-2.0, 'is printed as "{printed}"'),
    "scattered": Sign(-0.7, "is not printed in one piece"),
    "other_sign": Sign(-1.5, "is printed with the opposite sign"),
    "credit_plus": Sign(-1.5, "is printed as a credit, so it may be negative"),
    "credit_minus": Sign(-1.5, "is printed as a credit, so it may be positive"),
    "debit_plus": Sign(-1.5, "is printed as a debit, so it may be negative"),
    "debit_minus": Sign(-1.5, "is printed as a debit, so it may be positive"),
    "credit_note": Sign(-0.7, "is on a credit note, so it may be negative"),
    "poor_page": Sign(1.0),
    "cut_word": Sign(-1.0, 'is only a part of "{printed}"'),
    "cut_figure": Sign(-5.5, 'is only a part of "{printed}"'),
    "open_start": Sign(-0.7, 'may be cut short: the page has "{around}"'),
    "open_end": Sign(-0.7, 'may be cut short: the page has "{around}"'),
    "lines": Sign(-0.3),
    "repeated": Sign(0.6),
    "named": Sign(0.7),
    "rival_named": Sign(-1.0, "is not labelled as such, but {rival} is{rival_label}"),
    "lone": Sign(1.0),
    "largest": Sign(0.0),
    "worked_out": Sign(0.8),
    "superseded": Sign(-2.0, "is followed on the page by {close}"),
    "close_rival": Sign(-0.7, "is close to {close}, which is also on the page"),
    "shared_place": Sign(-1.0, "is read from the same place as another field"),
    "valid_format": Sign(2.0),
    "bad_format": Sign(-5.0, "{fault}"),
    "sum_holds": Sign(2.0),
    "computed": Sign(1.5),
    "sum_broken": Sign(-2.5),
    "embedded": Sign(3.0),
    "against_embedded": Sign(-3.0, "differs from the embedded e-invoice"),
    # In a table.
    "in_row": Sign(3.0),
    "beside_row": Sign(1.5),
    "under_heading": Sign(2.0),
    "outside_row": Sign(-3.5, "is on the page, but not in its row"),
    "doubled_row": Sign(-5.0, "is in a row that is given twice"),
    "strayed": Sign(-5.0, "is not on its row's line, unlike the rest of its column"),
    "out_of_order": Sign(-9.0, "seems to come from another column"),
    # Empty.
    "empty": Sign(0.5),
    "usually_empty": Sign(1.1, "is empty, which is rare"),
    "named_on_page": Sign(-1.5, "is empty, but the page mentions it"),
    "column_filled": Sign(-3.0, "is empty, unlike most of its column"),
    "line_used_up": Sign(7.0),
    "column_empty": Sign(3.0),
    # Between extractors.
    "agreed": Sign(1.5),
    "agreed_off_page": Sign(0.5),
    "disputed": Sign(-0.8, "was also read as {other}"),
    "left_out": Sign(-0.6, "was not found by another extractor"),
    "lone_row": Sign(-1.5, "is in a row that another extractor does not have"),
    "part_of_rival": Sign(-0.5, "was also read as {other}"),
    "holds_rival": Sign(-1.0, "was also read as {other}"),
    # Offers that no extractor made.
    "recalled": Sign(-2.8),
    "respelt": Sign(-3.3),
    "lost_start": Sign(-4.3),
    "lost_end": Sign(-4.3),
    "run_on": Sign(-4.3),
    "overrules": Sign(0.5),
    # From gold.
    "confirmed": Sign(1.0),
    "corrected": Sign(-1.5, "has been corrected by reviewers before"),
    "as_precedent": Sign(1.0),
    "unlike_precedent": Sign(-0.5, "differs from {precedent}, confirmed on a similar document"),
    "label_as_precedent": Sign(1.0),
    "label_unlike_precedent": Sign(-0.7, "has another label than on a similar document"),
    "failed_precedent": Sign(-1.0, "was wrong on a similar document"),
    "sender_record": Sign(0.4, "has been wrong for this sender before"),
    "label": Sign(0.3, "{oddly_labelled}"),
    "phrase": Sign(0.2, "{oddly_labelled}"),
    "outlabelled": Sign(-0.6, "may be the wrong one: the page also has {rival}{rival_label}"),
    "next": Sign(0.15),
    "first": Sign(0.25, "begins unlike the confirmed values"),
    "last": Sign(0.25, "ends unlike the confirmed values"),
    "shape": Sign(0.2, "does not look like the confirmed values"),
    "side": Sign(0.5),
    "follows": Sign(1.0, "seems to come from another column"),
    "likelier_line": Sign(-0.6, "is less like the confirmed values than {line}"),
    "runs_on": Sign(-0.4, 'may be cut short: the page has "{around}"'),
    "stray_word": Sign(-0.5, "may hold too much: confirmed values seldom have {stray}"),
    # Whether the tables have all their rows and no others.
    "rows": Sign(3.5),
    "rows_left": Sign(-0.5, _LINES_LEFT),
    "rows_short": Sign(-1.5, _LINES_LEFT),
    "rows_unplaced": Sign(-3.0, "some rows were not found on the page"),
    "rows_doubled": Sign(-3.0, "some rows are given twice"),
    "rows_add_up": Sign(3.0),
    "rows_agreed": Sign(2.0),
    "rows_disputed": Sign(-1.5, "another extractor found other rows"),
    "rows_none": Sign(-1.5, "a table is empty"),
    "rows_many": Sign(0.0),
    # Whether spans are missing, and what a tagger states of its own answer.
    "spans": Sign(1.0),
    "spans_none": Sign(-0.5, "nothing is marked"),
    "spans_many": Sign(0.0),
    "self_judged": Sign(-1.2),
    "stated": Sign(0.8, "is one that the tagger is unsure of"),
    "stated_whole": Sign(0.7, "the tagger nearly marked another fragment"),
}

SIDE_SIGNS = (
    "other_sign",
    "credit_plus",
    "credit_minus",
    "debit_plus",
    "debit_minus",
    "credit_note",
)
"""These doubt whether a number is positive or negative."""

DOCUMENT_SIGNS = {
    "any": Sign(0.0),
    "cells": Sign(1.0),
    "instructs": Sign(-10.0),
    "unfamiliar": Sign(0.0, "no similar document has been reviewed"),
    "sender_record": Sign(0.1, "documents from this sender have needed correcting"),
    "poor_page": Sign(-0.3, "the text comes from a scan or is damaged"),
    "witnesses": Sign(0.0),
    "disputes": Sign(0.0),
    "size": Sign(0.0),
    "length": Sign(0.0),
}
