"""Which rows of the index hold each term, and how often."""

from collections.abc import Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Numbers = NDArray[np.int32]


class Postings:
    """Reads what `count_terms` gives. If that is mapped from a file, only the terms that are asked for are read."""

    def __init__(self, arrays: Mapping[str, pa.Array]) -> None:
        #: For each row, its `_rowid` in Lance and how many terms it has.
        self.row_ids, self.lengths = arrays["row_ids"].to_numpy(), arrays["lengths"].to_numpy()
        self._starts, self._rows, self._counts = (arrays[name].to_numpy() for name in ("starts", "rows", "counts"))
        letters = arrays["terms"].to_numpy()
        self._terms = letters.view(f"S{len(letters) // max(len(self._starts) - 1, 1) or 1}")

    def holding(self, term: str) -> tuple[Numbers, Numbers]:
        """The rows that hold it, in order, and how often each does."""
        key = term.encode()
        entries = slice(self._starts[self._place(key)], self._starts[self._place(key + b"\1")])
        return self._rows[entries], self._counts[entries]

    def frequencies(self, chosen: NDArray[np.bool_], prefix: str) -> dict[str, int]:
        """For each term that begins so, how many of the chosen rows hold it, if any does."""
        first, stop = self._place(prefix.encode()), self._place(prefix.encode() + b"\xff")
        starts = self._starts[first : stop + 1]
        found = np.add.reduceat(chosen[self._rows[starts[0] : starts[-1]]], starts[:-1] - starts[0], dtype=np.int32)
        terms = map(bytes.decode, self._terms[first:stop][found > 0].tolist())
        return dict(zip(terms, found[found > 0].tolist(), strict=True))

    def _place(self, key: bytes) -> int:
        """How many terms come before it. For a key that is wider than they are, NumPy would copy them all."""
        width = self._terms.itemsize
        return int(self._terms.searchsorted(key[:width], "right" if len(key) > width else "left"))


def count_terms(rows: pa.Table) -> dict[str, pa.Array]:
    """Of rows of the Lance table. The terms are in order and of one width, and each has a run of rows and counts."""
    parts, batches = zip(*map(_encoded, rows["terms"].chunks or [pa.array([], pa.string())]), strict=True)
    lengths, encoded, size = np.concatenate(parts), pa.chunked_array(batches).combine_chunks(), len(rows) or 1
    terms = np.array(encoded.dictionary.cast(pa.binary()).to_pylist(), bytes)
    order = terms.argsort()
    # One number for each occurrence, which sorts by term and then by row.
    pairs = (order.argsort() * size)[encoded.indices.to_numpy()]
    pairs += np.repeat(np.arange(len(rows), dtype=np.int32), lengths)
    del batches, encoded  # these, and the copies that `np.unique` makes, would set a large build's peak of memory
    pairs.sort()
    is_first = np.ones(len(pairs) + 1, bool)
    np.not_equal(pairs[1:], pairs[:-1], out=is_first[1:-1])
    counts = np.diff(np.flatnonzero(is_first).astype(np.int32))
    pairs = pairs[is_first[:-1]]
    arrays = {
        "row_ids": rows["_rowid"].to_numpy(),
        "lengths": lengths,
        "terms": terms[order].view(np.uint8),
        "starts": pairs.searchsorted(np.arange(len(terms) + 1) * size),
        "rows": (pairs % size).astype(np.int32),
        "counts": counts,
    }
    return {name: pa.array(values) for name, values in arrays.items()}


def _encoded(texts: pa.Array) -> tuple[Numbers, pa.DictionaryArray]:
    """How many terms each text has, and all of them as numbers. As strings, a whole corpus's would take much memory."""
    split = pc.ascii_split_whitespace(texts)
    return split.value_lengths().to_numpy(), split.flatten().dictionary_encode()
