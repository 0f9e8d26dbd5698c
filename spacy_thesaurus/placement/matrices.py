"""Array operations whose result for one row never depends on the other rows of its batch."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

# NumPy's types lose track of a dtype in arithmetic, so these two are names for the reader.
Floats = NDArray[Any]
Ints = NDArray[Any]
_BLOCKS, _COMMON, _SPAN = 12, 24, 1024


def unit(rows: Floats, slack: float = 1e-9) -> Floats:
    """Return rows of length 1. A row not much longer than `slack` stays shorter."""
    lengths = np.sqrt(np.einsum("...i,...i", rows, rows))
    return np.asarray(rows / (lengths[..., None] + np.float32(slack)))


def whole(rows: Floats, scale: float) -> Floats:
    """Return scaled and rounded rows.

    Products of small whole numbers add up exactly, in whatever order BLAS takes them for this batch size.
    """
    return np.asarray(np.rint(rows * np.float32(scale)))


def rounded(values: Floats) -> Any:
    """Return them as results show them, in plain lists."""
    return values.astype(float).round(4).tolist()


def stacked(parts: Iterable[Sequence[Any]]) -> list[Any]:
    """Return the matrices of several batches, each joined with its fellows."""
    return [
        sparse.vstack(each, "csr") if sparse.issparse(each[0]) else np.vstack(each)
        for each in zip(*parts, strict=True)
    ]


def spans(size: int) -> list[slice]:
    """Return slices that cover this many rows, or one empty slice. Work done by them needs little memory."""
    return [slice(start, start + _SPAN) for start in range(0, max(size, 1), _SPAN)]


def ragged(columns: Sequence[Sequence[int]]) -> tuple[Ints, Ints]:
    """Return the rows' items end to end, and where each row starts."""
    starts = np.cumsum([0, *map(len, columns)], dtype=np.int32)
    return np.fromiter(chain.from_iterable(columns), np.int32, starts[-1]), starts


def row_numbers(matrix: sparse.csr_array) -> Ints:
    """Return the row of each stored value."""
    return np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))


def with_values(matrix: sparse.csr_array, values: NDArray[Any]) -> sparse.csr_array:
    return sparse.csr_array((values.astype(np.float32), matrix.indices, matrix.indptr), matrix.shape)


def best(scores: Floats, k: int) -> Ints:
    """Return the columns of each row's k highest scores, in no order."""
    rows, width = scores.shape
    if width < 3 * _BLOCKS * k:
        return np.argpartition(scores, max(width - k, 0), axis=1)[:, -k:]
    # Selecting is slow and a maximum is quick. The k best are no lower than the k-th best block's peak.
    blocks = _BLOCKS * k
    peaks = scores[:, : width - width % blocks].reshape(rows, -1, blocks).max(axis=1)
    cells = np.flatnonzero(scores >= np.partition(peaks, -k, axis=1)[:, -k, None])
    row = cells // width
    order = np.lexsort((-scores.ravel()[cells], row))
    return np.asarray(cells[order[row.searchsorted(np.arange(rows))[:, None] + np.arange(k)]] % width)


def picked(table: NDArray[Any], columns: Ints) -> NDArray[Any]:
    """Return the given columns of each row."""
    return np.asarray(np.take(table, columns + table.shape[1] * np.arange(len(table))[:, None]))


class UsedColumns:
    """The few hashed columns that some rows use, numbered without gaps. All others share the last number."""

    def __init__(self, rows: sparse.csr_array) -> None:
        used = np.zeros(rows.shape[1] + 1, bool)
        used[rows.indices] = used[-1] = True
        self._columns = np.flatnonzero(used).astype(np.int32)

    def numbers(self, columns: Ints) -> Ints:
        at = self._columns.searchsorted(columns)
        return np.where(self._columns[at] == columns, at, len(self._columns) - 1).astype(np.int32)

    def narrowed(self, rows: sparse.csr_array) -> sparse.csr_array:
        shape = rows.shape[0], len(self._columns)
        return sparse.csr_array((rows.data, self.numbers(rows.indices), rows.indptr), shape)


class Postings:
    """A table of whole numbers, features by items, for products with few features at a time.

    Most of such a product's work is in the commonest features, so those go through BLAS, together with
    any `dense` rows that the caller has.
    """

    def __init__(self, table: sparse.csr_array, dense: Floats | None = None) -> None:
        lengths = np.diff(table.indptr)
        crowded = np.flatnonzero(lengths > table.shape[1] / 60)
        common = crowded[np.argsort(-lengths[crowded], kind="stable")[:_COMMON]]
        self._dense = np.vstack([table[common].toarray(), *([] if dense is None else [dense])])
        self._places = np.full(table.shape[0], -1, np.int16)
        self._places[common] = np.arange(len(common))
        self.table = table

    def times(self, rows: sparse.csr_array, dense: Floats | None = None) -> Floats:
        """Return `rows @ table`, plus the product of the two `dense` parts."""
        row, places = row_numbers(rows), self._places[rows.indices]
        left = np.zeros((rows.shape[0], len(self._dense)), np.float32)
        common, rare = places >= 0, places < 0
        np.add.at(left, (row[common], places[common]), rows.data[common])
        if dense is not None:
            left[:, -dense.shape[1] :] = dense
        product: Floats = left @ self._dense
        postings = self.table[rows.indices[rare]]
        lengths = np.diff(postings.indptr)
        cells = np.repeat(row[rare] * product.shape[1], lengths) + postings.indices
        np.add.at(product.ravel(), cells, np.repeat(rows.data[rare], lengths) * postings.data)
        return product
