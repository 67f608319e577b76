"""What the core asks of an API."""

import os
import threading
from abc import ABC, abstractmethod
from typing import Any, ClassVar, Generic, Literal, TypeVar
from urllib.parse import urlsplit

from msgspec import Struct

from doctriage_shared.errors import Blocked
from doctriage_shared.settings import Settings
from doctriage_workers.extractors.extractor import Call

Client = TypeVar("Client")


class Turn(Struct, frozen=True):
    """One message. Its images are JPEG."""

    role: Literal["user", "assistant"]
    text: str
    images: tuple[bytes, ...] = ()


class Request(Struct, frozen=True):
    """Without a `schema`, only the instructions shape the reply."""

    instructions: str
    turns: tuple[Turn, ...]
    schema: dict[str, Any] | None


class Provider(ABC, Generic[Client]):
    """One model behind one API. Its SDK is slow to import, so that waits for the first call."""

    kind: ClassVar[str]
    key_variables: ClassVar[tuple[str, ...]]
    url_variable: ClassVar[str]
    default_url: ClassVar[str]

    def __init__(self, model: str, settings: Settings) -> None:
        self.model = model
        self.settings = settings
        self.name = f"{self.kind}:{model}"
        self.url = _from_environment(self.url_variable) or self.default_url
        self.key_variable = next(
            filter(_from_environment, self.key_variables), self.key_variables[-1]
        )
        self.key = _from_environment(self.key_variable)
        self._lock = threading.Lock()
        self._client: Client | None = None

    @property
    def is_own_server(self) -> bool:
        """Whether the user has pointed this API at another server, which may need no key."""
        return self.url.rstrip("/") != self.default_url

    @property
    def host(self) -> str:
        """That of the user's own server, or "" for the provider's."""
        is_set = self.is_own_server and _is_web_address(self.url)
        return (urlsplit(self.url).hostname or "") if is_set else ""

    def check(self) -> None:
        if not _is_web_address(self.url):
            raise Blocked(f"{self.url_variable} must be an address like {self.default_url}")
        if not self.key and not self.is_own_server:
            raise Blocked(f"{self.name} needs a key: set {self.key_variable}")
        if not (self.key.isascii() and self.key.isprintable()):
            raise Blocked(f"{self.key_variable} holds characters that no key has: copy it again")

    def client(self) -> Client:
        """Call this before importing from the SDK: threads that race to load it can deadlock."""
        with self._lock:
            if self._client is None:
                self.check()
                # The SDKs insist on a key, even for a server that takes none.
                self._client = self.connect(self.key or "none")
            return self._client

    @abstractmethod
    def connect(self, key: str) -> Client:
        """The SDK's client, with our time limit and none of its own retries."""

    @abstractmethod
    def call(self, request: Request) -> Call:
        """Ask once. May raise Outage, Blocked or CallFailed."""


def _from_environment(variable: str) -> str:
    return os.environ.get(variable, "").strip()


def _is_web_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
