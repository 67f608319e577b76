"""How a batch of documents has ended up."""

from collections import Counter
from collections.abc import Sequence

from msgspec import Struct
from sqlalchemy import select

from doctriage.service.status import STATES, troubles_of
from doctriage_shared.chunks import chunks
from doctriage_shared.store.intake import Entered
from doctriage_shared.store.store import Store
from doctriage_shared.store.tables import documents


class Queued(Struct, frozen=True):
    """A name that has been stored. It is not `new` if the task already had the same bytes."""

    id: str
    name: str
    new: bool
    problem: str | None = None


class Summary(Struct, frozen=True):
    """`states` counts documents. `failures` is the cause by name; `troubles` stop extractors."""

    task: str
    documents: list[Queued]
    states: dict[str, int]
    failures: dict[str, str]
    troubles: list[str]

    @property
    def ok(self) -> bool:
        return not (self.failures or self.troubles or self.states["pending"])


def queued(entered: Entered) -> Queued:
    return Queued(entered.uid, entered.name, entered.new, entered.problem)


def summarise(store: Store, task_id: int, entered: Sequence[Entered]) -> Summary:
    states: Counter[str] = Counter()
    causes = {}
    chosen = select(documents.c.id, documents.c.state, documents.c.cause)
    with store.read() as connection:
        for ids in chunks({each.document_id for each in entered}, 1000):
            for key, state, cause in connection.execute(chosen.where(documents.c.id.in_(ids))):
                states[state] += 1
                if state == "failed" and cause.code != "rejected":
                    causes[key] = cause.text
        troubles = troubles_of(connection, task_id, blocked_only=True)
    return Summary(
        store.row(task_id).name,
        [queued(each) for each in entered],
        {state: states[state] for state in STATES},
        {each.name: causes[each.document_id] for each in entered if each.document_id in causes},
        troubles,
    )
