"""Unexpected errors, logged without their message, which may quote a document."""

import traceback

from doctriage_shared.errors import DoctriageError
from doctriage_shared.logs import log


def log_fault(event: str, error: Exception, **context: object) -> None:
    if isinstance(error, DoctriageError):
        log.warning(event, cause=str(error), **context)
    else:
        frames = traceback.extract_tb(error.__traceback__)[-6:]
        where = [f"{frame.filename}:{frame.lineno}" for frame in frames]
        log.error(event, fault=type(error).__name__, where=where, **context)
