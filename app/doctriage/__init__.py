"""Accept the extractions that can be vouched for, and review the rest."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from doctriage.client import Triage
    from doctriage_shared.errors import Conflict, DoctriageError, UsageError
    from doctriage_shared.sources import Source

__all__ = ["Conflict", "DoctriageError", "Source", "Triage", "UsageError"]

_HOMES = {"Triage": "doctriage.client", "Source": "doctriage_shared.sources"}


def __getattr__(name: str) -> Any:
    """Imports on first use, so that the command line starts without the store."""
    if name not in __all__:
        raise AttributeError(f"module 'doctriage' has no attribute {name!r}")
    return getattr(import_module(_HOMES.get(name, "doctriage_shared.errors")), name)
