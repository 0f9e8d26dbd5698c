"""Evidence from the members nearest to a term, by spelling and meaning together."""

from typing import NamedTuple

import numpy as np

from .matrices import Floats, Ints, Postings, best, whole
from .spaces import RADIUS
from .spelling import LENGTH, Spelled

NEIGHBOURS = 40
#: Meaning counts this much, where spelling counts 1.
_MEANING = 0.5
_SEARCHED_DIMENSIONS = 64
# The neighbours of this many terms fit in the processor's cache.
_TERMS_AT_ONCE = 8


class Near(NamedTuple):
    """One row a term, and one column a neighbour."""

    members: Ints
    #: Cosines, by spelling, by meaning, and by both.
    spelling: Floats
    meaning: Floats
    similarity: Floats
    #: The term's amount of spelling over the neighbour's, which tells which of them could hold the other.
    ratio: Floats
    #: The neighbours' weights in a ridge regression that rebuilds the term from them: by spelling, and by
    #: both. Unlike votes, these discount a crowd of neighbours that all match the same half of the term.
    by_spelling: Floats
    by_both: Floats


class Neighbours:
    def __init__(self, spelled: Spelled, points: Floats) -> None:
        self._postings = Postings(spelled.rows.T.tocsr(), points[:, :_SEARCHED_DIMENSIONS].T)
        self._lengths = spelled.lengths
        self._sketches, self._points = spelled.sketches, points.astype(np.int8)

    def near(self, spelled: Spelled, points: Floats) -> Near:
        searched = whole(points[:, :_SEARCHED_DIMENSIONS], _MEANING * (LENGTH / RADIUS) ** 2)
        members = best(self._postings.times(spelled.rows, searched), NEIGHBOURS)
        spelling, among_spellings = _cosines(self._sketches, members, spelled.sketches)
        meaning, among_meanings = _cosines(self._points, members, points)
        similarity, among = (
            (spelling + _MEANING * meaning) / (1 + _MEANING),
            (among_spellings + _MEANING * among_meanings) / (1 + _MEANING),
        )
        return Near(
            members,
            spelling,
            meaning,
            similarity,
            spelled.lengths[:, None] / self._lengths[members],
            _ridge(among_spellings, spelling, 0.3),
            _ridge(among**2, similarity**2, 0.2),
        )


def _cosines(table: Ints, members: Ints, terms: Floats) -> tuple[Floats, Floats]:
    """Return each neighbour's cosine with its term, and with the term's other neighbours."""
    size = members.shape[1]
    products = np.empty((len(members), size + 1, size), np.float32)
    rows = np.empty((_TERMS_AT_ONCE, size + 1, table.shape[1]), np.float32)
    for start in range(0, len(members), _TERMS_AT_ONCE):
        some, own = slice(start, start + _TERMS_AT_ONCE), rows[: len(members) - start]
        own[:, 0], own[:, 1:] = terms[some], table.take(members[some], axis=0)
        # OpenBLAS has a quicker way for products as small as these halves.
        for half in (slice(size // 2), slice(size // 2, None)):
            np.matmul(own[:, half], own[:, 1:].transpose(0, 2, 1), out=products[some, half])
    products *= np.float32(RADIUS**-2)
    return products[:, 0], products[:, 1:]


def _ridge(kernel: Floats, targets: Floats, penalty: float) -> Floats:
    penalised = kernel + np.float32(penalty) * np.eye(kernel.shape[1], dtype=np.float32)
    return np.asarray(np.linalg.solve(penalised, targets[:, :, None])[:, :, 0], np.float32)
