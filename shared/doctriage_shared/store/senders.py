"""How each sender has fared, and which unique keys have been seen."""

import hashlib
from collections import defaultdict
from collections.abc import Collection

import msgspec
from sqlalchemy import bindparam, delete, select

from doctriage_shared.records import Data, Standing
from doctriage_shared.store.sql import AnyRow, insert_all
from doctriage_shared.store.store import Transaction
from doctriage_shared.store.tables import documents, senders

CONFIRMED_KEPT = 20
REPEATS_NAMED = 3

_THESE = (
    senders.c.task_id == bindparam("task"),
    senders.c.sender.in_(bindparam("senders", expanding=True)),
)
_LOAD = select(senders).where(*_THESE)
_DROP = delete(senders).where(*_THESE)
_WITH_KEYS = (
    select(documents.c.unique_key, documents.c.id, documents.c.name)
    .where(documents.c.unique_key.in_(bindparam("keys", expanding=True)))
    .limit(bindparam("most"))
)


def digest(task_id: int, identity: str | None) -> str | None:
    """What is stored of a sender or a key: short whatever the document says, and not readable."""
    if identity is None:
        return None
    return hashlib.sha256(f"{task_id}\0{identity}".encode(errors="replace")).hexdigest()[:24]


def _holders(tx: Transaction, keys: list[str]) -> list[AnyRow]:
    """A few documents with each key: in one query, unless some key has very many."""
    most = (REPEATS_NAMED + 1) * len(keys)
    found: list[AnyRow] = [*tx.execute(_WITH_KEYS, {"keys": keys, "most": most})] if keys else []
    if len(keys) > 1 and len(found) == most:
        return [holder for key in keys for holder in _holders(tx, [key])]
    return found


class Tally(msgspec.Struct):
    accepted: int = 0
    confirmed: tuple[tuple[int, str | None, Data], ...] = ()

    def confirm(self, document_id: int, level: str | None, header: Data) -> None:
        self.forget(document_id)
        self.confirmed = ((document_id, level, header), *self.confirmed)[:CONFIRMED_KEPT]

    def forget(self, document_id: int) -> None:
        self.confirmed = tuple(gold for gold in self.confirmed if gold[0] != document_id)


class Standings:
    """Senders and keys, by digest, loaded for one transaction. `save` writes back the changes."""

    def __init__(
        self, tx: Transaction, of: Collection[str | None], keys: Collection[str | None] = ()
    ) -> None:
        self._tx = tx
        self._loaded = {sender: Tally() for sender in of if sender}
        if self._loaded:
            found = tx.execute(_LOAD, {"task": tx.row.id, "senders": list(self._loaded)})
            self._loaded |= {row.sender: Tally(*row[2:]) for row in found}
        self._changed: dict[str, Tally] = {}
        self._with_key: dict[str | None, dict[int, str]] = defaultdict(dict)
        for key, document_id, name in _holders(tx, [key for key in keys if key]):
            self._with_key[key][document_id] = name

    def of(self, document_id: int, sender: str | None, key: str | None) -> Standing:
        tally = self._loaded[sender] if sender else Tally()
        repeats = [
            name for other, name in sorted(self._with_key[key].items()) if other != document_id
        ]
        easy = [level == "easy" for _, level, _ in tally.confirmed if level]
        return Standing(
            accepted=tally.accepted,
            right=easy.count(True),
            wrong=easy.count(False),
            confirmed=tuple(header for _, _, header in tally.confirmed),
            repeats=tuple(repeats[:REPEATS_NAMED]),
        )

    def note_key(self, key: str | None, document_id: int, name: str) -> None:
        if key:
            self._with_key[key][document_id] = name

    def tally(self, sender: str | None) -> Tally:
        """The sender's tally, to be changed. That of no sender is thrown away."""
        return self._changed.setdefault(sender, self._loaded[sender]) if sender else Tally()

    def save(self) -> None:
        if self._changed:
            self._tx.execute(_DROP, {"task": self._tx.row.id, "senders": list(self._changed)})
            rows = [
                {"task_id": self._tx.row.id, "sender": sender, **msgspec.structs.asdict(tally)}
                for sender, tally in self._changed.items()
                if tally != Tally()
            ]
            insert_all(self._tx.connection, senders, rows)
