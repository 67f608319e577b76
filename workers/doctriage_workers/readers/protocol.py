"""What a pool and its processes say to each other, as MessagePack."""

from typing import Literal

from msgspec import Raw, Struct


class Request(Struct, frozen=True, array_like=True):
    """Read the file or, given `pages` as pairs of index and turn, render those."""

    data: bytes
    format: str
    pages: list[tuple[int, float]] | None = None


class Response(Struct, frozen=True, array_like=True):
    """`ready` is sent once, and `scanning` before each page of OCR.

    The `body` of `done` is the result, and that of `unreadable` the cause.
    """

    kind: Literal["ready", "scanning", "done", "unreadable"]
    body: Raw = Raw(b"\xc0")
