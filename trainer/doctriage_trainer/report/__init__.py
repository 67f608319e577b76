"""A study as one self-contained HTML page."""

from doctriage_trainer.report.findings import summarise
from doctriage_trainer.report.render import render_report

__all__ = ["render_report", "summarise"]
