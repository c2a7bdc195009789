"""Where a table's rows are cut into shards.

A shard ends at a row whose key hashes to a boundary. An edit then changes the shard that it falls in and no other,
so versions share most of their files, and row order is kept.
"""

import zlib
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from operator import attrgetter, is_
from typing import Generic, NamedTuple, TypeVar

import msgspec

from wiki_pipeline.store.tables.row import Row

T = TypeVar("T")

_SHARD_BYTES = 512 * 1024
_SAMPLED_ROWS = 2_000


class Shard(NamedTuple):
    rows: Sequence[Row]
    #: Its file, if it is known to be stored.
    name: str | None = None


class LazyShard(NamedTuple, Generic[T]):
    """A shard that need not be made if one from the same inputs is stored."""

    #: A fingerprint of all that its rows are made from.
    inputs: str
    make: Callable[[], Sequence[T]]


def runs(items: Sequence[T], key: Sequence[str], spacing: int) -> Iterator[Sequence[T]]:
    """Cuts any items as rows are cut, by the attributes in `key`, into runs of about `spacing`."""
    start = 0
    while start < len(items):
        end = _next_boundary(items, key, start, spacing)
        yield items[start:end]
        start = end


def cut(table: type[Row], rows: Sequence[Row], earlier: Sequence[Shard] = ()) -> Iterator[Shard]:
    """The same cuts with or without `earlier`, the table's shards in another version.

    One of those is taken whole where the very same row objects follow each other, and its keys are not hashed.
    """
    if not rows:
        yield Shard(rows)
        return
    before = list(chain.from_iterable(shard.rows for shard in earlier))
    if _are_the_same(rows, before):
        yield from earlier
        return
    spacing = _spacing(rows)
    if before and _spacing(before) != spacing:
        earlier = ()
    # The last shard ended with its table, and not at a boundary.
    beginning_with = {id(shard.rows[0]): shard for shard in earlier[:-1]}
    start = 0
    while start < len(rows):
        shard = beginning_with.get(id(rows[start]))
        if shard is None or not _are_the_same(shard.rows, rows[start : start + len(shard.rows)]):
            shard = Shard(rows[start : _next_boundary(rows, table.key, start, spacing)])
        yield shard
        start += len(shard.rows)


def _spacing(rows: Sequence[Row]) -> int:
    """Rows per shard. A power of two, so that the boundaries stay where they are while the mean size drifts."""
    sample = rows[:: max(1, len(rows) // _SAMPLED_ROWS)]
    row_bytes = len(msgspec.msgpack.encode(sample)) // len(sample)
    return 1 << max(0, (_SHARD_BYTES // row_bytes).bit_length() - 1)


def _next_boundary(rows: Sequence[object], key: Sequence[str], start: int, spacing: int) -> int:
    keys = map(attrgetter(*key), map(rows.__getitem__, range(start, len(rows))))
    for end, checksum in enumerate(map(zlib.crc32, map(str.encode, map(str, keys))), start + 1):
        if checksum % spacing == 0:
            return end
    return len(rows)


def _are_the_same(these: Sequence[Row], those: Sequence[Row]) -> bool:
    """Equal would not do: 1, 1.0 and True are equal, and are stored differently."""
    return len(these) == len(those) and all(map(is_, these, those))
