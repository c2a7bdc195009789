"""Rows and values as bytes, and the names under which they are kept."""

import sqlite3
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from types import GenericAlias
from typing import Any, get_type_hints

import pyarrow as pa
from msgspec import DecodeError, Struct, msgpack

from wiki_pipeline.store.steps import Step, Value, by_table

#: A table, or a step that gives values.
Output = type[Any] | Value[Any]

_AS_GIVEN, _IN_ORDER = msgpack.Encoder(), msgpack.Encoder(order="deterministic")
_WORTH_COMPRESSING = 1024
# No MessagePack begins with this byte. The length follows it.
_COMPRESSED, _CODEC = b"\xc1", pa.Codec("zstd", 1)


def name_of(declared: Output | Step) -> str:
    """As `pkgutil.resolve_name` takes it."""
    named: Any = declared if isinstance(declared, type) else declared.make
    return f"{named.__module__}:{named.__name__}"


def encoder(output: Output) -> Callable[[object], bytes]:
    return (_IN_ORDER if getattr(output, "has_sets", False) else _AS_GIVEN).encode


def packed(data: bytes) -> bytes:
    if len(data) < _WORTH_COMPRESSING:
        return data
    return b"".join((_COMPRESSED, len(data).to_bytes(4), _CODEC.compress(data, asbytes=True)))


def encoded(output: Output, made: object) -> bytes:
    return packed(encoder(output)(made))


def outputs_of(step: Step | Value[Any]) -> Sequence[Output]:
    return [step] if isinstance(step, Value) else step.makes


def rows_of(step: Step, rows: Iterable[Struct]) -> list[bytes | None]:
    made = by_table(rows)
    assert made.keys() <= set(step.makes), f"{name_of(step)} makes a table that it does not declare"
    return [encoded(table, made[table]) if table in made else None for table in step.makes]


def decode(output: Any, data: bytes) -> Any:
    try:
        if data[:1] == _COMPRESSED:
            data = _CODEC.decompress(data[5:], int.from_bytes(data[1:5]), asbytes=True)
        return _decoder(output)(data)
    except (OSError, DecodeError) as error:  # SQLite checks its own pages, and not what they hold
        raise sqlite3.DatabaseError(f"{name_of(output)}: {error}") from error


@cache
def _decoder(output: Any) -> Callable[[bytes], Any]:
    kind = GenericAlias(list, output) if isinstance(output, type) else get_type_hints(output.make)["return"]
    return msgpack.Decoder(kind).decode
