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
        spelling, among_spellings = _cosines(self._sketches[members], spelled.sketches.astype("f"))
        meaning, among_meanings = _cosines(self._points[members], points)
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


def _cosines(neighbours: Ints, terms: Floats) -> tuple[Floats, Floats]:
    """Return each neighbour's cosine with its term, and with the term's other neighbours."""
    rows, scale = neighbours.astype(np.float32), np.float32(RADIUS**-2)
    return (rows @ terms[:, :, None])[:, :, 0] * scale, rows @ rows.transpose(0, 2, 1) * scale


def _ridge(kernel: Floats, targets: Floats, penalty: float) -> Floats:
    penalised = kernel + np.float32(penalty) * np.eye(kernel.shape[1], dtype=np.float32)
    return np.asarray(np.linalg.solve(penalised, targets[:, :, None])[:, :, 0], np.float32)
