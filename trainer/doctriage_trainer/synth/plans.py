"""Which features a document gets, and the way in which it shows each."""

from random import Random
from typing import Literal, TypeAlias, TypeVar

from msgspec import Struct

from doctriage_trainer.synth.senders import Sender

T = TypeVar("T")

# Tidy senders have mild features only. The chances leave about half of a corpus with no hard
# feature, while keeping every feature common and no two of them much correlated.
_MILD_CHANCE = 0.3
_HARD_CHANCE = 0.4
_MILD = (
    "has_unlabeled_data",
    "has_ambiguous_fields",
    "dense_listing",
    "has_multilingual_content",
    "has_multiline_records",
)
_HARD = (
    "has_contextual_dependencies",
    "has_spanning_data",
    "has_compound_cells",
    "has_header_data_mismatch",
    "has_implicit_structure",
    "requires_calculations",
)

Unlabeled: TypeAlias = Literal["header", "columns"] | None
Implicit: TypeAlias = Literal["sentences", "run-on", "afterthought"] | None


class Plan(Struct, frozen=True):
    """One way for each feature that the document has. `legend` explains its abbreviations."""

    features: dict[str, bool]
    context: Literal["titles", "statement"] | None
    unlabeled: Unlabeled
    spanning: Literal["blank", "ditto", "across"] | None
    joint: str | None
    misfit: Literal["swapped", "missing"] | None
    implicit: Implicit
    abbreviated: bool
    legend: bool
    omitted: Literal["amounts", "totals", "tax"] | None
    dense: bool
    second_language: Literal["labels", "closing"] | None
    multiline: bool


def draw_features(sender: Sender, random: Random) -> dict[str, bool]:
    mild = {name: random.random() < _MILD_CHANCE for name in _MILD}
    return mild | {name: not sender.tidy and random.random() < _HARD_CHANCE for name in _HARD}


def plan_for(sender: Sender, features: dict[str, bool]) -> Plan:
    """The sender's habitual way for each feature, among those that leave room for the others."""

    def way(name: str, *ways: T | None) -> T | None:
        possible = [each for each in ways if each]
        return possible[sender.habit % len(possible)] if features[name] else None

    def unless(*names: str) -> bool:
        return not any(features[name] for name in names)

    ambiguous = features["has_ambiguous_fields"]
    heading_free = unless("has_header_data_mismatch", "has_ambiguous_fields")
    grid_free = heading_free and unless(
        "has_spanning_data", "has_compound_cells", "has_multiline_records"
    )
    implicit: Implicit = way("has_implicit_structure", "sentences", "run-on") if grid_free else None
    gridded = implicit is None
    unlabeled: Unlabeled = way(
        "has_unlabeled_data", "header", "columns" if heading_free and gridded else None
    )
    headed = gridded and unlabeled != "columns"
    plain_figures = unless("has_compound_cells", "requires_calculations")
    amounts_optional = headed and unless("has_header_data_mismatch", "has_implicit_structure")
    legend = not ambiguous and headed and sender.habit % 6 == 5
    return Plan(
        features=features,
        context=way(
            "has_contextual_dependencies",
            "titles" if unless("has_implicit_structure") else None,
            "statement",
        ),
        unlabeled=unlabeled,
        spanning=way("has_spanning_data", "blank", "ditto", "across" if plain_figures else None),
        joint=way("has_compound_cells", "x", "@", "×"),
        misfit=way("has_header_data_mismatch", "swapped", "missing"),
        implicit=implicit or way("has_implicit_structure", "afterthought"),
        abbreviated=ambiguous or legend,
        legend=legend,
        omitted=way(
            "requires_calculations", "tax", "totals", "amounts" if amounts_optional else None
        ),
        dense=features["dense_listing"],
        second_language=way(
            "has_multilingual_content",
            "closing",
            "labels" if headed and not ambiguous and not legend else None,
        ),
        multiline=features["has_multiline_records"],
    )
