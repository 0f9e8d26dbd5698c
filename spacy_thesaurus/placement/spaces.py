"""Evidence from vectors: the directions that tell this thesaurus's nodes apart, and each group's centre."""

from typing import NamedTuple, Self

import numpy as np
from scipy import sparse

from .matrices import Floats, Ints, spans, unit, whole

#: Points have this length, and whole numbers as coordinates.
RADIUS = 127
_RIDGE = 0.1


class Space(NamedTuple):
    centre: Floats
    #: Its columns are in order of worth.
    projection: Floats

    @classmethod
    def fitted(cls, vectors: Ints, membership: sparse.csr_array, dimensions: int) -> Self:
        """Return a space by linear discriminant analysis. `membership` is nodes by vectors."""
        from scipy.linalg import eigh

        width = vectors.shape[1]
        present = np.asarray(vectors.any(axis=1))
        if not present.any():
            return cls(np.zeros(width, np.float32), np.zeros((width, dimensions), np.float32))
        centre = np.rint(vectors.sum(axis=0) / (present.sum() + 20)).astype(np.float32)
        sizes = membership @ present.astype(np.float32)
        by_vector, sizes = membership[sizes > 0].tocsc(), sizes[sizes > 0]
        means, total = np.zeros((len(sizes), width), np.float32), np.zeros((width, width), np.float32)
        for span in spans(len(vectors)):
            rows = span.start + np.flatnonzero(present[span])
            centred, members = vectors[rows] - centre, by_vector[:, rows].tocsr()
            nodes = np.flatnonzero(np.diff(members.indptr))
            means[nodes] += members[nodes] @ centred
            total += centred.T @ centred
        # The 5 shrinks a small node's mean, which is mostly chance.
        means /= np.sqrt(sizes + 5)[:, None]
        between = means.T @ means
        # The ridge steadies a small thesaurus most. A share of the total scatter gives the directions
        # that a few nodes leave open to whatever varies most.
        ridge = np.float32(np.trace(total) / width * (_RIDGE + 1000 / present.sum()) + 1)
        within = total - between + ridge * np.eye(width, dtype=np.float32)
        _, directions = eigh(between + total / 100, within, subset_by_index=(width - dimensions, width - 1))
        return cls(centre, whole(directions[:, ::-1], 127 / np.abs(directions).max()))

    def array(self) -> Ints:
        return np.column_stack(self).astype(np.int16)

    @classmethod
    def from_array(cls, array: Ints) -> Self:
        return cls(array[:, 0].astype(np.float32), array[:, 1:].astype(np.float32))

    def points(self, vectors: Ints) -> Floats:
        """Return each vector's point. A vector of zeros, which says nothing, stays at the origin."""
        projected = np.vstack([vectors[span].astype("f") @ self.projection for span in spans(len(vectors))])
        projected -= (self.centre @ self.projection) * vectors.any(axis=1, keepdims=True)
        return whole(unit(projected), RADIUS)


class Centroids:
    def __init__(self, points: Floats, groups: sparse.csr_array) -> None:
        sums = groups @ points
        self._centroids = np.ascontiguousarray(whole(unit(sums), RADIUS).T)
        #: How closely each group's members gather.
        self.tightness = np.linalg.norm(sums, axis=1) / RADIUS / (groups.sum(axis=1) + 1)

    def cosines(self, points: Floats) -> Floats:
        """Return the cosine of each point with each group's centroid."""
        # Scaling by a power of two keeps the sums exact, and is near enough to the radius squared.
        return np.asarray((points / np.float32(2**14)) @ self._centroids)
