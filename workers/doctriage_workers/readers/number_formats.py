"""A spreadsheet's number as its format shows it, written so that it reads only one way."""

import re
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import cache
from typing import NamedTuple

_LOOKS_GROUPED = re.compile(r"-?[1-9]\d{0,2}\.\d{3}")
_TOKEN = re.compile(
    r'"(?P<quoted>[^"]*)"|\\(?P<escaped>.)|\[\$(?P<currency>[^\]-]*)[^\]]*\]|\[[^\]]*\]|[_*].'
    r"|(?P<digits>[#0?][#0?,]*(?:\.[#0?]*)?,*|\.[#0?]+)|(?P<bare>.)",
    re.DOTALL,
)
_NO_NUMBER = frozenset("@/dmyhseEgGDMYHS")
_SPACED_GROUP = re.compile(r"(?<=#)\\?[ \xa0](?=##[#0])")
_WIDE = Context(prec=400, rounding=ROUND_HALF_UP)


class NumberFormat(NamedTuple):
    """`around` has the texts before, between and after the runs of digits."""

    around: tuple[str, ...]
    runs: tuple[str, ...]
    is_percent: bool

    def show(self, number: float) -> str:
        size = Decimal(f"{abs(number) * (100 if self.is_percent else 1):.15g}")
        if len(self.runs) > 1:
            return self._as_code(size) if number >= 0 and not number % 1 else plain(number)
        whole, _, fraction = self.runs[0].partition(".")
        # Dropping a figure's cents only tidies a sheet, but fractions of a cent are never owed.
        if fraction.startswith("00"):
            size = size.quantize(_unit(len(fraction)), None, _WIDE)
        figure = _unmistakable(format(size, "f"))
        figure = figure.zfill(whole.count("0")) if figure.isdigit() else figure
        return f"{'-' * (number < 0 < size)}{self.around[0]}{figure}{self.around[1]}"

    def _as_code(self, size: Decimal) -> str:
        """Such as 000-00-0000. The first run takes the digits that are left."""
        digits, text = format(size, "f").zfill("".join(self.runs).count("0")), ""
        for run, after in zip(self.runs[:0:-1], self.around[:1:-1], strict=True):
            digits, text = digits[: -len(run)], digits[-len(run) :] + after + text
        return self.around[0] + digits + self.around[1] + text


@cache
def _unit(decimals: int) -> Decimal:
    return Decimal(1).scaleb(-decimals)


def parse_format(code: str) -> NumberFormat | None:
    """By its part for positive numbers. None for dates, fractions, thousands and conditions."""
    around, runs, is_percent = [""], [], False
    for token in _TOKEN.finditer(_SPACED_GROUP.sub(",", code)):
        if token["bare"] == ";":
            break
        is_conditional = token[0].startswith(("[<", "[>", "[="))
        if is_conditional or token["bare"] in _NO_NUMBER or (token["digits"] or "").endswith(","):
            return None
        is_percent |= token["bare"] == "%"
        if token["digits"]:
            runs.append(token["digits"])
            around.append("")
        elif token.lastgroup:
            around[-1] += token[token.lastgroup]
    is_code = set("".join(runs)) <= set("0#") and "".join(around[1:-1]).strip()
    if not runs or (len(runs) > 1 and not is_code):
        return None
    return NumberFormat(tuple(around), tuple(runs), is_percent)


def plain(number: float) -> str:
    # Spreadsheets keep 15 digits; the rest is the noise of binary fractions.
    text = f"{number:.15g}"
    return _unmistakable(format(Decimal(text), "f") if "e" in text else text)


def _unmistakable(figure: str) -> str:
    """1.234 could be taken for a thousand and more, and 1.2340 cannot."""
    return f"{figure}0" if figure[-4:-3] == "." and _LOOKS_GROUPED.fullmatch(figure) else figure
