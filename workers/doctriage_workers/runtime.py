"""What one process's actors share: the store, the readers, the extractors, the latest models."""

import threading
from collections.abc import Sequence
from typing import NamedTuple

import msgspec
from sqlalchemy import Connection, select

from doctriage_router.model import Model
from doctriage_shared.content import Content
from doctriage_shared.errors import StoreUnavailable, Unreadable
from doctriage_shared.settings import Settings
from doctriage_shared.store.dossiers import load_originals
from doctriage_shared.store.store import Store, TaskRow
from doctriage_shared.store.tables import models
from doctriage_workers.extractors.extractor import Extractor
from doctriage_workers.extractors.registry import make_extractor
from doctriage_workers.leases import Leases
from doctriage_workers.readers.pool import ReaderPool
from doctriage_workers.together import Together


class Published(NamedTuple):
    """What one refit published together. Version 0 is no model."""

    version: int
    model: Model | None
    lessons: dict[str, bytes]
    skills: bytes | None


_NOTHING = Published(0, None, {}, None)


class Runtime:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.store = Store(settings)
        self.readers = ReaderPool(settings.read_seconds)
        self.leases = Leases(self.store, settings.lease_seconds)
        self.call_slots = threading.Semaphore(settings.concurrency)
        self.together = Together()
        self.progress = threading.Event()
        """Set whenever an actor of this process has done something."""
        self.store_fault: StoreUnavailable | None = None
        """Why a step could not be recorded, until whoever waits for it has been told."""
        self._extractors: dict[str, Extractor] = {}
        self._published: dict[int, Published] = {}

    def close(self) -> None:
        self.leases.close()
        self.readers.close()
        self.store.close()

    def extractor(self, name: str, *, afresh: bool = False) -> Extractor:
        if afresh or name not in self._extractors:
            extractor = make_extractor(name, self.settings)
            self._extractors[name] = self._extractors[extractor.rung.name] = extractor
        return self._extractors[name]

    def render(self, document_id: int, content: Content, pages: Sequence[int]) -> list[bytes]:
        """These pages as JPEG, upright like their boxes. Raises Unreadable."""
        with self.store.read() as connection:
            original = load_originals(connection, [document_id]).get(document_id)
        if original is None:
            raise Unreadable("the document has been deleted")
        return self.readers.render(*original, pages, turns=[page.turn for page in content.pages])

    def published_of(self, row: TaskRow) -> Published:
        if (known := self._published.get(row.id, _NOTHING)).version == row.model_version:
            return known
        with self.store.read() as connection:
            return self.published(connection, row)

    def published(self, connection: Connection, row: TaskRow) -> Published:
        """The model that the task's row names, or none if another has replaced it since."""
        known = self._published.get(row.id, _NOTHING)
        if known.version != row.model_version:
            chosen = select(models).filter_by(task_id=row.id, version=row.model_version)
            stored = connection.execute(chosen.where(models.c.body.is_not(None))).first()
            known = _NOTHING
            if stored:
                model = msgspec.json.decode(stored.body, type=Model)
                known = Published(stored.version, model, stored.lessons, stored.skills)
            self._published[row.id] = known
        return known
