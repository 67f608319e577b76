"""Logs on stderr: readable on a terminal, JSON otherwise. Never log document text or keys."""

import logging
import sys
from typing import Any


class _Log:
    """structlog's logger, imported on first use: it is slow to load, and most commands log nothing.

    A program that has configured structlog itself gets the logs there.
    """

    level: str | None = None

    def __getattr__(self, method: str) -> Any:
        import structlog

        if structlog.is_configured():
            return getattr(structlog.get_logger(), method)
        on_terminal = sys.stderr.isatty()
        renderer: list[structlog.typing.Processor] = (
            [structlog.dev.ConsoleRenderer(exception_formatter=structlog.dev.plain_traceback)]
            if on_terminal
            else [structlog.processors.format_exc_info, structlog.processors.JSONRenderer()]
        )
        logger = structlog.wrap_logger(
            # Looked up at each call, so that a progress bar can redirect it.
            structlog.PrintLogger(sys.stderr),
            processors=[
                structlog.processors.add_log_level,
                structlog.processors.TimeStamper("%H:%M:%S" if on_terminal else "iso"),
                *renderer,
            ],
            wrapper_class=structlog.make_filtering_bound_logger(self.level or "warning"),
        )
        return getattr(logger, method)


log = _Log()


def configure_logs(level: str) -> None:
    log.level = level
    logging.getLogger("dramatiq").setLevel(logging.CRITICAL)
