"""Shinohara's word-pair graph: adjacency S and co-occurrence C, and the twelve features read from it."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ..fit import Arrays

Ids = NDArray[np.int64]
Floats = NDArray[np.float64]

#: Each gives three features in a row: its maximum, minimum and mean.
MATRICES = ("S_in", "C_in", "S_out", "C_out")
_PADDING = -1


def padded(compounds: Sequence[Sequence[int]]) -> Ids:
    """Return word ids as the rows of one array."""
    width = max(map(len, compounds), default=2)
    return np.array([[*ids, *[_PADDING] * (width - len(ids))] for ids in compounds], np.int64).reshape(
        -1, width
    )


class PairGraph:
    """S and C on one sparse pattern. The last id stands for any word that the counts lack."""

    def __init__(self, arrays: Arrays) -> None:
        self.arrays = arrays
        self._lengths = arrays["row_lengths"].astype(np.int64)
        self.size = len(self._lengths)
        self._offsets = np.append(0, np.cumsum(self._lengths))
        self._columns = arrays["columns"]
        rows = np.repeat(np.arange(self.size), self._lengths)
        # A last key above all others, with counts of zero, spares every search a check of its bounds.
        self._keys = np.append(rows * self.size + self._columns, self.size**2)
        self._counts = np.append(arrays["pair_counts"], np.zeros((2, 1), np.int32), axis=1)
        self._squares = np.array(
            [np.bincount(rows, row[:-1].astype(float) ** 2, self.size) for row in self._counts]
        )

    @classmethod
    def of(cls, ids: Ids, sizes: Ids, counts: Ids, words: int) -> Self:
        """Count the pairs in compounds, given their word ids end to end, their sizes and their counts."""
        size = words + 1
        owners = np.repeat(np.arange(len(sizes)), sizes)
        keys, adjacent, together = [], [], []
        for distance in (1, 2):
            first = np.flatnonzero(owners[:-distance] == owners[distance:])
            left, right, weights = ids[first], ids[first + distance], counts[owners[first]]
            keys += [left * size + right, right * size + left]
            adjacent += [weights * (distance == 1), weights * 0]
            together += [weights, weights]
        pairs, index = np.unique(np.concatenate(keys), return_inverse=True)
        summed = [np.bincount(index, np.concatenate(weights), len(pairs)) for weights in (adjacent, together)]
        return cls(
            {
                "row_lengths": np.bincount(pairs // size, minlength=size).astype(np.int32),
                "columns": (pairs % size).astype(np.int32),
                "pair_counts": np.array(summed).clip(max=2**31 - 1).astype(np.int32),
            }
        )

    def counts(self, left: Ids, right: Ids) -> NDArray[np.int32]:
        """Return S and C, along a new first axis, for pairs of ids."""
        keys = left * self.size + right
        at = self._keys.searchsorted(keys)
        return self._counts.take(np.where(self._keys[at] == keys, at, -1), axis=1)

    def followers(self, word: int, matrix: int = 0) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
        """Return the words seen with this one, and its row of S or, if `matrix` is 1, of C."""
        row = slice(self._offsets[word], self._offsets[word + 1])
        return self._columns[row], self._counts[matrix, row]

    def _row_products(self, left: Ids, right: Ids) -> Floats:
        """Return the dot products of pairs of rows, in S and in C. Each walks the shorter of its rows."""
        swap = self._lengths[left] > self._lengths[right]
        shorter, longer = np.where(swap, right, left), np.where(swap, left, right)
        lengths = self._lengths[shorter]
        owners = np.repeat(np.arange(len(left)), lengths)
        cells = np.arange(len(owners)) + (self._offsets[shorter] - np.cumsum(lengths) + lengths)[owners]
        products = self.counts(longer[owners], self._columns[cells].astype(np.int64)).astype(float)
        products *= self._counts.take(cells, axis=1)
        return np.array([np.bincount(owners, row, len(left)) for row in products], float)

    def features(self, compounds: Ids, own: Ids | None = None) -> Floats:
        """Return the twelve features (section 2.2) of padded compounds of two or more words.

        Inner counts enter as log(1 + n). `own` is how many occurrences of each compound to take out of them.
        """
        present = compounds != _PADDING
        ids = np.where(present, compounds, self.size - 1)
        first, second = np.triu_indices(ids.shape[1], 1)
        real = present[:, second]
        inner = self.counts(ids[:, :, None], ids[:, None, :]).astype(float)
        # The outer matrices lack the columns of the compound's own words, each word once.
        columns = inner * ~np.tril(ids[:, :, None] == ids[:, None, :], -1).any(2)[:, None, :]
        squares = self._squares[:, ids] - (columns**2).sum(3)
        products = -(columns[:, :, first] * columns[:, :, second]).sum(3)
        products[:, real] += self._row_products(ids[:, first][real], ids[:, second][real])
        cosines = products / np.sqrt(squares[:, :, first] * squares[:, :, second]).clip(min=1)
        between = inner[:, :, first, second]
        if own is not None:
            between -= own[:, None] * np.array([second - first == 1, second - first <= 2])[:, None, :]
        values = np.concatenate([np.log1p(between.clip(min=0)), cosines]) * real
        summaries = [values.max(2), np.where(real, values, np.inf).min(2), values.sum(2) / real.sum(1)]
        return np.array(summaries).transpose(2, 1, 0).reshape(len(ids), 12)
