"""Results a page at a time, for the API and for webhooks."""

from itertools import islice

from msgspec import Struct

from doctriage.service.results import Result, results
from doctriage_shared.store.store import Store, TaskRow


class ResultPage(Struct, frozen=True):
    """Give `cursor` as `since` for what follows: at once if there may be `more`, or else later."""

    task: str
    results: list[Result]
    cursor: int
    more: bool


def result_page(
    store: Store, row: TaskRow, everything: bool, since: int | None, limit: int
) -> ResultPage:
    found = list(islice(results(store, row, everything, since, limit), limit))
    cursor = found[-1].cursor if len(found) == limit else row.changes
    return ResultPage(row.name, found, cursor, more=cursor < row.changes)
