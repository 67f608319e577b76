"""Column types that hold our records."""

from collections.abc import Callable
from typing import Any

import msgspec
from sqlalchemy import BigInteger, Dialect, Integer, LargeBinary, Text, TypeDecorator

# SQLite numbers rows by itself only for a key spelt INTEGER, which there has 64 bits.
Id = BigInteger().with_variant(Integer(), "sqlite")


class _Encoded(TypeDecorator[Any]):
    _encode: Callable[[Any], Any]
    _decode: Callable[[Any], Any]

    def process_bind_param(self, value: Any, dialect: Dialect) -> Any:
        return None if value is None else self._encode(value)

    def process_result_value(self, value: Any, dialect: Dialect) -> Any:
        return None if value is None else self._decode(value)


class Json(_Encoded):
    """JSON as plain text: PostgreSQL's own JSON types reorder keys and refuse some strings."""

    impl = Text
    cache_ok = True

    def __init__(self, record: Any = Any) -> None:
        super().__init__()
        self.record = record
        self._encode = lambda value: msgspec.json.encode(value).decode()
        self._decode = msgspec.json.Decoder(record).decode


class Packed(_Encoded):
    """MessagePack, for records that are mostly numbers."""

    impl = LargeBinary
    cache_ok = True

    def __init__(self, record: Any) -> None:
        super().__init__()
        self.record = record
        self._encode = msgspec.msgpack.encode
        self._decode = msgspec.msgpack.Decoder(record).decode
