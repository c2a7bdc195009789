"""Sparse matrices of terms: one row for each text, one column for each term."""

from collections.abc import Hashable, Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Floats = NDArray[np.floating]
Places = NDArray[np.integer]
Matrix = Any  # SciPy's sparse arrays have no type annotations

_SATURATION = 1.5
_LENGTH_WEIGHT = 0.75


def counts(rows: Sequence[Iterable[Hashable]], columns: dict[Any, int]) -> Matrix:
    """How often each row has each term. A term that `columns` lacks is added to it."""
    places = [[columns.setdefault(term, len(columns)) for term in terms] for terms in rows]
    return incidence(places, len(columns))


def incidence(rows: Sequence[Sequence[int]], width: int) -> Matrix:
    starts = np.cumsum([0, *map(len, rows)])
    places = np.fromiter((place for row in rows for place in row), np.int64, starts[-1])
    matrix = sparse.csr_array((np.ones(len(places), np.float32), places, starts), (len(rows), width))
    matrix.sum_duplicates()
    return matrix


def unit_rows(matrix: Matrix) -> Matrix:
    lengths = np.sqrt((matrix * matrix).sum(axis=1))
    return (sparse.diags_array(1 / np.maximum(lengths, 1e-9)) @ matrix).tocsr()


def row(matrix: Matrix, place: int) -> tuple[Places, Floats]:
    """The columns and values of a row of a CSR matrix."""
    span = slice(matrix.indptr[place], matrix.indptr[place + 1])
    return matrix.indices[span], matrix.data[span]


def best(scores: Floats, count: int) -> Places:
    """The places of the highest scores above zero, best first. The earlier place wins a tie."""
    places = np.flatnonzero(scores > 0)
    if len(places) > count:
        places = places[scores[places] >= np.partition(scores[places], -count)[-count]]
    return places[np.argsort(-scores[places], kind="stable")[:count]]


def bm25(counted: Matrix, with_idf: bool = True) -> Matrix:
    """BM25's weights, with a row for each term."""
    weights = counted.tocsr().astype(np.float32)
    lengths = weights.sum(axis=1)
    average = lengths.sum() / max(1, np.count_nonzero(lengths)) or 1.0
    damping = _SATURATION * (1 - _LENGTH_WEIGHT + _LENGTH_WEIGHT * lengths / average)
    weights.data /= weights.data + np.repeat(damping, np.diff(weights.indptr))
    if with_idf:
        weights.data *= idf(counted)[weights.indices]
    return weights.T.tocsr()


def idf(counted: Matrix) -> Floats:
    holders = counted.sign().sum(axis=0)
    return np.log1p((counted.shape[0] - holders + 0.5) / (holders + 0.5)).astype(np.float32)


def entries(matrix: Matrix, rows: Places) -> tuple[Places, Places, Floats]:
    """Which of the given rows, which column and what value: several times faster than SciPy's slicing."""
    starts = matrix.indptr[rows]
    lengths = matrix.indptr[rows + 1] - starts
    owners = np.repeat(np.arange(len(rows)), lengths)
    places = np.arange(len(owners)) + (starts - np.cumsum(lengths) + lengths)[owners]
    return owners, matrix.indices[places], matrix.data[places]


def total(matrix: Matrix, rows: Places, weights: Floats) -> Floats:
    """The weighted sum of some rows."""
    owners, columns, values = entries(matrix, rows)
    return np.bincount(columns, values * weights[owners], matrix.shape[1]).astype(np.float64)


def highest(groups: Places, values: Floats, count: int) -> Floats:
    """The highest value in each group, and at least zero."""
    found = np.zeros(count, values.dtype)
    np.maximum.at(found, groups, values)
    return found


def highest_in_groups(matrix: Matrix, groups: Places) -> Matrix:
    """The matrix with the columns of each group as one, which has their highest values."""
    cells, count = matrix.tocoo(), int(groups.max()) + 1
    keys, owners = np.unique(cells.row.astype(np.int64) * count + groups[cells.col], return_inverse=True)
    return sparse.csr_array((highest(owners, cells.data, len(keys)), divmod(keys, count)), (matrix.shape[0], count))


def relative(scores: Floats) -> Floats:
    return scores / max(float(scores.max(initial=0)), 1e-9)
