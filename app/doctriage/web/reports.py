"""A task's report takes too long for one request, so it is made in the background."""

import threading
from concurrent.futures import Future

from msgspec import Struct

from doctriage.client import Triage
from doctriage_shared.store.store import TaskRow


class _Making(Struct):
    row: TaskRow
    report: Future[str]
    shown: bool = False

    def serves(self, row: TaskRow) -> bool:
        """Reviews may come faster than reports, so each is shown once. A deletion ends it."""
        if not self.report.done():
            return True
        is_current = self.row.taught == row.taught and not self.report.exception()
        return self.row.generation == row.generation and (is_current or not self.shown)


class Reports:
    def __init__(self, triage: Triage) -> None:
        self._triage = triage
        self._lock = threading.Lock()
        self._latest: dict[int, _Making] = {}

    def get(self, row: TaskRow) -> str | None:
        """The report, or None while it is being made."""
        with self._lock:
            making = self._latest.get(row.id)
            if making is None or not making.serves(row):
                making = self._latest[row.id] = _Making(row, Future())
                threading.Thread(target=self._make, args=[making], daemon=True).start()
            if not making.report.done():
                return None
            making.shown = True
        return making.report.result()

    def _make(self, making: _Making) -> None:
        try:
            making.report.set_result(self._triage.report(making.row.name))
        except Exception as error:
            making.report.set_exception(error)
