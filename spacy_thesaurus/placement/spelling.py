"""Evidence from spelling: what a term shares with each member, and with each group's members together."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from .description import CHARACTER, COLUMNS, ENDING, PAIR, SYNONYMS, WORD
from .matrices import Floats, Ints, Postings, UsedColumns, row_numbers, spans, unit, whole, with_values
from .spaces import RADIUS

#: Weighted rows have this length, and whole numbers as values.
LENGTH = 255
_KIND_WEIGHTS = np.zeros(8, np.float32)
_KIND_WEIGHTS[[CHARACTER, PAIR, WORD, SYNONYMS, ENDING]] = 1, 0.5, 0.5, 0.9, 0.4
# A sketch gives the commonest features a column each, and hashes the others into the rest.
_SKETCH, _UNSHARED = 384, 96


class Spelled(NamedTuple):
    #: Features, weighted by their rarity, in the columns that members use.
    rows: sparse.csr_array
    #: How much spelling each term has: its row's length before scaling.
    lengths: Floats
    #: Dense points whose cosines are close to those of `rows`.
    sketches: Ints


class Spelling:
    def __init__(self, features: sparse.csr_array, groups: sparse.csr_array) -> None:
        self._used = UsedColumns(features)
        features = self._used.narrowed(features)
        frequencies = np.bincount(features.indices, minlength=features.shape[1]).astype(np.float32)
        self._rarities = np.sqrt(np.log((features.shape[0] + 2) / (frequencies + 1)))
        commonest = np.argsort(-frequencies[:-1], kind="stable")[:_UNSHARED]
        self._own_columns = np.zeros(len(frequencies), np.uint8)
        self._own_columns[commonest] = 1 + np.arange(len(commonest))
        counts = features.T.tocsr() @ groups.T.tocsr()
        self._coverage = Postings(with_values(counts, counts.data > 0))

    def weighted(self, features: sparse.csr_array) -> Spelled:
        columns, row = features.indices, row_numbers(features)
        features = self._used.narrowed(features)
        weights = self._rarities[features.indices] * _KIND_WEIGHTS[columns & 7]
        lengths = np.sqrt(np.bincount(row, weights**2, features.shape[0])).astype(np.float32) + 1e-6
        rows = with_values(features, whole(weights / lengths[row], LENGTH))
        own = self._own_columns[features.indices]
        places = np.where(
            own > 0, own.astype(np.int32) - 1, _UNSHARED + (columns >> 3) % (_SKETCH - _UNSHARED)
        )
        signed = np.where(columns < COLUMNS // 2, rows.data, -rows.data)
        hashed = sparse.csr_array((signed, places, rows.indptr), (len(lengths), _SKETCH))
        sketches = [
            whole(unit(hashed[span].toarray()), RADIUS).astype(np.int8) for span in spans(len(lengths))
        ]
        return Spelled(rows, lengths, np.vstack(sketches))

    def coverage(self, rows: sparse.csr_array) -> Floats:
        """Return the share of each term that each group's members cover between them.

        Disease names need this: one member has the site, and another the process.
        """
        return self._coverage.times(with_values(rows, rows.data**2 / 2**16))
