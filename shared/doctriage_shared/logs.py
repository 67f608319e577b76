"""Logs on stderr: readable on a terminal, JSON otherwise. Never log document text or keys."""

import logging
import sys

import structlog


def configure_logs(level: str) -> None:
    renderer: list[structlog.typing.Processor] = (
        [structlog.dev.ConsoleRenderer(exception_formatter=structlog.dev.plain_traceback)]
        if sys.stderr.isatty()
        else [structlog.processors.format_exc_info, structlog.processors.JSONRenderer()]
    )
    structlog.configure(
        processors=[
            structlog.processors.add_log_level,
            structlog.processors.TimeStamper("%H:%M:%S" if sys.stderr.isatty() else "iso"),
            *renderer,
        ],
        wrapper_class=structlog.make_filtering_bound_logger(level),
        # Looked up at each call, so that a progress bar can redirect it.
        logger_factory=lambda *_: structlog.PrintLogger(sys.stderr),
    )
    logging.getLogger("dramatiq").setLevel(logging.CRITICAL)
