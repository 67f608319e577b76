"""Personal tokens for the API and the page. Only their hashes are stored."""

import hashlib
import secrets
import time
from collections.abc import Iterable
from typing import Literal, TypeAlias, get_args

from msgspec import Struct
from sqlalchemy import bindparam, delete, select
from sqlalchemy.exc import IntegrityError

from doctriage_shared.errors import NotFound, UsageError
from doctriage_shared.store.store import Store
from doctriage_shared.store.web_tables import tokens
from doctriage_workers.review.claims import check_reviewer

Role: TypeAlias = Literal["submit", "review", "admin"]
ROLES: tuple[str, ...] = get_args(Role)

_HOLDERS = select(tokens.c.name, tokens.c.roles)
_BY_DIGEST = _HOLDERS.where(tokens.c.digest == bindparam("digest"))


class Holder(Struct, frozen=True):
    """Whose a token is. Reviews are recorded under this `name`."""

    name: str
    roles: tuple[str, ...]

    def may(self, role: Role) -> bool:
        return role in self.roles or "admin" in self.roles


class Tokens:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._lent: dict[str, Holder] = {}

    def create(self, name: str, roles: str | Iterable[str] = "review") -> str:
        """A new token, which cannot be shown again."""
        check_reviewer(name)
        given = tuple(dict.fromkeys([roles] if isinstance(roles, str) else roles))
        if not given or not set(given) <= set(ROLES):
            raise UsageError(f"a token has one or more of the roles {', '.join(ROLES)}")
        token = _new_token()
        row = {"name": name, "digest": _digest(token), "roles": given, "at": time.time()}
        try:
            with self._store.write() as connection:
                connection.execute(tokens.insert(), row)
        except IntegrityError:
            raise UsageError(f"{name} already has a token: revoke it first") from None
        return token

    def lend(self, holder: Holder) -> str:
        """A token that is never stored, and so ends with this process."""
        token = _new_token()
        self._lent[_digest(token)] = holder
        return token

    def revoke(self, name: str) -> None:
        check_reviewer(name)
        with self._store.write() as connection:
            if not connection.execute(delete(tokens).filter_by(name=name)).rowcount:
                raise NotFound(f"{name} has no token")

    def holders(self) -> list[Holder]:
        with self._store.read() as connection:
            return [Holder(*row) for row in connection.execute(_HOLDERS.order_by(tokens.c.name))]

    def holder_of(self, token: str) -> Holder | None:
        digest = _digest(token)
        if digest in self._lent:
            return self._lent[digest]
        with self._store.read() as connection:
            found = connection.execute(_BY_DIGEST, {"digest": digest}).first()
        return Holder(*found) if found else None


def _new_token() -> str:
    return f"dt_{secrets.token_hex(24)}"


def _digest(token: str) -> str:
    """A token is 192 random bits, so a slow hash would add nothing."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
