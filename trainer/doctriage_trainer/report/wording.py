"""Figures and names as a reader sees them."""

import json
from collections import Counter
from collections.abc import Sequence
from pathlib import PurePath

from doctriage_router.features import DESCRIPTIONS
from doctriage_trainer.study.intervals import Estimate

NOTHING = "–"
LONGEST_VALUE = 90


def percent(figure: Estimate | float | None) -> str:
    """Whole numbers, except near the ends, where a decimal tells 0.4% from none."""
    if figure is None:
        return NOTHING
    value = round(100 * (figure.value if isinstance(figure, Estimate) else figure), 9)
    if 0 < value < 0.05 or 99.95 <= value < 100:
        return "<0.1%" if value < 1 else ">99.9%"
    return f"{value:.0f}%" if 10 <= value < 99 else f"{value:.1f}".removesuffix(".0") + "%"


def decimal(figure: Estimate | float | None, places: int = 2) -> str:
    if figure is None:
        return NOTHING
    value = figure.value if isinstance(figure, Estimate) else figure
    return f"{round(value, places) + 0.0:,.{places}f}".replace("-", "−")


def per_thousand(cost: float | None) -> str:
    """The cost of 1,000 documents, from the mean cost of one."""
    if cost is None:
        return NOTHING
    return decimal(1000 * cost, 2 if 0 < abs(1000 * cost) < 10 else 0)


def documents(count: int) -> str:
    return f"{count:,} document{'s' * (count != 1)}"


def feature_phrase(name: str) -> str:
    phrase = DESCRIPTIONS.get(name)
    return phrase[0].upper() + phrase[1:] if phrase else name


def shown(value: object) -> str:
    """A cell's value, cut to fit a table."""
    if value is None or value == "":
        return "(nothing)"
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return text if len(text) <= LONGEST_VALUE else f"{text[: LONGEST_VALUE - 1]}…"


def short_names(extractors: Sequence[str]) -> dict[str, str]:
    """A name that holds a path is cut to the file's name, unless two would then be the same."""
    short = {name: _short_name(name) for name in extractors}
    uses = Counter(short.values())
    return {name: cut if uses[cut] == 1 else name for name, cut in short.items()}


def _short_name(extractor: str) -> str:
    path = PurePath(extractor.partition(":")[2])
    return path.name.removesuffix(".jsonl") if path.is_absolute() else extractor
