"""All kinds of evidence together: a shortlist of nodes for each term, and the features of each."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from .contexts import Contexts
from .embedding import Embedded
from .hierarchy import Hierarchy
from .matrices import Floats, Ints, best, picked
from .members import Members
from .neighbours import Near, Neighbours
from .spaces import Centroids
from .spelling import Spelling

SHORTLIST = 32
#: Enough terms to spread NumPy's overhead, and few enough for their scores to stay in the cache.
BATCH = 128
# The shortlist's weights, where coverage counts 1. A softmax regression on held-out terms gave their
# rough sizes; they only have to keep the right node on the list.
_MEANING, _VOTES, _USAGE, _CONTEXTS, _SIZE, _FAMILY = 1.3, 1.0, 1.25, 0.16, 0.03, 0.3


class Weighed(NamedTuple):
    #: Each term's shortlist.
    nodes: Ints
    #: Terms by choices by features. After a full shortlist, one more choice stands for all other nodes.
    features: Floats
    #: How well the best node does by each of several measures.
    peaks: Floats
    near: Near
    #: Which of those neighbours are labels.
    near_labels: NDArray[np.bool_]


class Evidence:
    def __init__(self, hierarchy: Hierarchy, members: Members, embedded: Embedded) -> None:
        """`embedded` has one row a member."""
        groups = hierarchy.groups(members.nodes, members.weights)
        self._circles, self._members, self._is_label = hierarchy.circles, members, members.keys == ""
        self._spelling = Spelling(embedded.spelling, groups)
        self._neighbours = Neighbours(self._spelling.weighted(embedded.spelling), embedded.meaning)
        self._meanings = Centroids(embedded.meaning, groups)
        # In a large thesaurus few groups have contexts. The others share one empty column, the last.
        self._counted = np.flatnonzero(groups @ np.diff(embedded.contexts.indptr))
        self._columns = np.full(groups.shape[0], len(self._counted))
        self._columns[self._counted] = np.arange(len(self._counted))
        counted = sparse.vstack([groups[self._counted], sparse.csr_array((1, groups.shape[1]), dtype="f")])
        self._contexts = Contexts(embedded.contexts, counted)
        self._usages = Centroids(embedded.usage, counted)
        sizes, totals = groups.sum(axis=1), self._contexts.totals[self._columns]
        self._priors = _SIZE * np.log(sizes[self._circles[0]] + 0.3)
        traits = np.stack([np.log1p(sizes) / 4, self._meanings.tightness, np.log1p(totals) / 8])
        self._traits = np.vstack([*(traits[:, circle] for circle in self._circles[:2]), hierarchy.traits])

    def context_weights(self, columns: Ints, node: int) -> Floats:
        return self._contexts.weights(columns, self._columns[node])

    def weigh(self, terms: Embedded, traits: Floats) -> Weighed:
        spelled = self._spelling.weighted(terms.spelling)
        near = self._neighbours.near(spelled, terms.meaning)
        by_meaning, coverage = self._meanings.cosines(terms.meaning), self._spelling.coverage(spelled.rows)
        # Many new terms have no contexts yet, and skip that work.
        counted = np.flatnonzero(np.diff(terms.contexts.indptr))
        by_contexts, sizes = self._contexts.scores(terms.contexts[counted])
        by_usage = self._usages.cosines(terms.usage[counted])

        rough = _MEANING * by_meaning
        rough += coverage
        rough[counted[:, None], self._counted] += (_USAGE * by_usage + _CONTEXTS * by_contexts)[:, :-1]
        nodes = self._shortlist(rough, near)

        # From here on, a measure is terms by (shortlisted nodes, their families, their wider families).
        groups = np.hstack([*self._circles[:, nodes]])
        likelihood, usage = np.zeros((2, *groups.shape), np.float32)
        likelihood[counted] = picked(by_contexts, self._columns[groups[counted]])
        usage[counted] = picked(by_usage, self._columns[groups[counted]])
        measures = {
            "contexts": np.arcsinh(likelihood / 2) / 2,
            "usage": usage,
            "centroid": picked(by_meaning, groups),
            "coverage": picked(coverage, groups),
        } | self._of_neighbours(near, groups)
        split = {name: np.split(measure, len(self._circles), axis=1) for name, measure in measures.items()}
        compared = [
            split[name][0] for name in ("usage", "centroid", "coverage", "spelling", "meaning", "both")
        ]
        compared += [split["coverage"][1], split["both"][1]]
        peaks = np.stack(compared).max(axis=2, keepdims=True)
        likelihood = likelihood[:, : nodes.shape[1]]
        of_nodes = [
            *(part for parts in split.values() for part in parts),
            *(2 * (np.stack(compared) - peaks)),
            np.arcsinh(likelihood - likelihood.max(axis=1, keepdims=True)) / 2,
            *self._traits[:, nodes],
        ]
        contexts = np.zeros(len(nodes), np.float32)
        contexts[counted] = np.log1p(sizes) / 4
        without_usage = peaks[1:, :, 0].T
        features = _laid_out(np.stack(of_nodes), np.column_stack([without_usage, contexts, traits]))
        if nodes.shape[1] < SHORTLIST:
            features = np.ascontiguousarray(features[:, :-1])
        return Weighed(nodes, features, without_usage, near, self._is_label[near.members])

    def _shortlist(self, rough: Floats, near: Near) -> Ints:
        """Return the best nodes by a fixed sum of their own and their families' scores."""
        rows = np.arange(len(rough))[:, None] * rough.shape[1]
        votes = _VOTES * np.maximum(near.by_both, 0).ravel()
        for groups in self._circles[:2, self._members.nodes[near.members]]:
            np.add.at(rough.ravel(), (rows + groups).ravel(), votes)
        size = self._circles.shape[1]
        rough[:, size:] *= _FAMILY
        scores = np.take(rough, self._circles[1], axis=1)
        scores += rough[:, :size]
        scores += self._priors
        return best(scores, SHORTLIST)

    def _of_neighbours(self, near: Near, groups: Ints) -> dict[str, Floats]:
        """Return measures of the neighbours in each group: the best of some, and the sum of others."""
        terms, width = groups.shape
        # Several nodes may share a family. They all read the place of the one that wrote last.
        places = np.full((terms, len(self._columns)), width, np.uint8)
        np.put_along_axis(places, groups, np.arange(width, dtype=np.uint8), axis=1)
        starts = np.arange(terms)[:, None] * (width + 1)
        voted = np.hstack([*self._circles[:, self._members.nodes[near.members]]])
        written, read = (starts + picked(places, voted)).ravel(), starts + picked(places, groups)

        def pooled(how: np.ufunc, measure: Floats) -> Floats:
            pool = np.zeros(terms * (width + 1), np.float32)
            how.at(pool, written, np.tile(measure, len(self._circles)).ravel())
            return np.asarray(np.take(pool, read))

        spelling, meaning = np.maximum(near.spelling, 0), np.maximum(near.meaning, 0)
        return {
            "spelling": pooled(np.maximum, spelling),
            "meaning": pooled(np.maximum, meaning),
            "holds the neighbour": pooled(np.maximum, np.minimum(spelling * near.ratio, 1)),
            "is in the neighbour": pooled(np.maximum, np.minimum(spelling / near.ratio, 1)),
            "label": pooled(np.maximum, spelling * self._is_label[near.members]),
            "rebuilt spelling": pooled(np.add, 2 * near.by_spelling),
            "both": pooled(np.add, 2 * near.by_both),
            "spelling votes": np.sqrt(pooled(np.add, np.square(spelling * spelling))),
            "meaning votes": np.sqrt(pooled(np.add, np.square(meaning * meaning * meaning))),
            "neighbours": np.sqrt(pooled(np.add, np.full_like(spelling, 0.1))),
        }


def _laid_out(of_nodes: Floats, of_terms: Floats) -> Floats:
    """Return terms by choices by features, with a constant, and with the last choice marked."""
    width, terms, nodes = of_nodes.shape
    features = np.zeros((terms, nodes + 1, width + of_terms.shape[1] + 2), np.float32)
    features[:, :-1, :width] = of_nodes.transpose(1, 2, 0)
    features[:, :, width:-2] = of_terms[:, None]
    features[:, :, -2] = features[:, -1, -1] = 1
    return features
