"""Numbers and dates as people write them. An ambiguous value is never guessed."""

from doctriage_shared.values.conventions import Conventions
from doctriage_shared.values.dates import FoundDate, find_dates, parse_date
from doctriage_shared.values.numbers import FoundNumber, find_numbers, parse_number
from doctriage_shared.values.problems import Ambiguous, BadValue, is_placeholder, two_readings

__all__ = [
    "Ambiguous",
    "BadValue",
    "Conventions",
    "FoundDate",
    "FoundNumber",
    "find_dates",
    "find_numbers",
    "is_placeholder",
    "parse_date",
    "parse_number",
    "two_readings",
]
