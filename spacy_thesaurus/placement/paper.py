"""The rule of Maeda (2000), and the four rules that the paper sets against it.

Each takes `nodes`, the counts co(x, y) of node x with verb y, and `nouns`, the counts of each unknown noun
with the same verbs. Each returns a score for every noun and node, of which the highest wins.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ..counts import CountStore
from ..thesaurus import Thesaurus

Scores = NDArray[np.float64]
#: The paper keeps this many of the most frequent verbs.
VERBS = 500
VERB_PREFIX = "v:"


def maeda(nodes: sparse.csr_array, nouns: sparse.csr_array) -> Scores:
    """Return the log of equation 12, by equations 13 and 14 with every β at 1.

    A verb seen k times gives the rising product (co + 1)…(co + k), which is a difference of log-gammas.
    """
    from scipy.special import gammaln

    by_verb = nodes.tocsc()
    totals = nodes.sum(axis=1)
    mass = totals + max(nodes.shape[1], 1)
    scores = np.tile(np.log((totals + 1) / (totals + 1).sum()), (nouns.shape[0], 1))
    for score, start, end in zip(scores, nouns.indptr, nouns.indptr[1:], strict=False):
        times = nouns.data[start:end]
        seen = by_verb[:, nouns.indices[start:end]].tocoo()
        k = times[seen.col]
        gains = gammaln(seen.data + 1 + k) - gammaln(seen.data + 1) - gammaln(1 + k)
        score += gammaln(1 + times).sum() + np.bincount(seen.row, gains, len(score))
        score -= gammaln(mass + times.sum()) - gammaln(mass)
    return scores


def cosine(nodes: sparse.csr_array, nouns: sparse.csr_array) -> Scores:
    """Return equation 1."""
    lengths = np.sqrt(np.outer((nouns * nouns).sum(axis=1), (nodes * nodes).sum(axis=1)))
    return np.asarray((nouns @ nodes.T).toarray() / np.maximum(lengths, 1e-300))


def tfidf(nodes: sparse.csr_array, nouns: sparse.csr_array) -> Scores:
    """Return equation 1 with each verb weighted by log(nodes / nodes seen with it)."""
    seen_with = (nodes > 0).sum(axis=0)
    weights = sparse.diags_array(np.log(nodes.shape[0] / np.maximum(seen_with, 1)) * (seen_with > 0))
    return cosine(nodes @ weights, nouns @ weights)


def kl(nodes: sparse.csr_array, nouns: sparse.csr_array) -> Scores:
    """Return the log of equation 16, which ranks as the divergence of equation 5 does.

    The paper leaves the estimate open. Adding one to each count keeps an unseen verb from ruling a node out.
    """
    mass = nodes.sum(axis=1) + max(nodes.shape[1], 1)
    return np.asarray((nouns @ nodes.log1p().T).toarray() - np.outer(nouns.sum(axis=1), np.log(mass)))


def naive_bayes(nodes: sparse.csr_array, nouns: sparse.csr_array) -> Scores:
    """Return the log of equation 4, with the same estimates as `kl`."""
    totals = nodes.sum(axis=1) + 1
    return np.asarray(kl(nodes, nouns) + np.log(totals / totals.sum()))


RULES: dict[str, Callable[[sparse.csr_array, sparse.csr_array], Scores]] = {
    "maeda": maeda,
    "cosine": cosine,
    "tfidf": tfidf,
    "naive-bayes": naive_bayes,
    "kl": kl,
}


class PaperCounts:
    """The counts of nouns and of nodes with the most frequent verbs, as they stand in the store."""

    def __init__(self, thesaurus: Thesaurus, counts: CountStore) -> None:
        pairs: dict[str, dict[str, int]] = {}
        totals: Counter[str] = Counter()
        for fact, n in counts.scan("c"):
            key, _, context = fact.partition("\t")
            if context.startswith(VERB_PREFIX):
                pairs.setdefault(key, {})[context] = n
                totals[context] += n
        verbs = sorted(totals, key=lambda verb: (-totals[verb], verb))[:VERBS]
        self._pairs, self._columns = pairs, {verb: column for column, verb in enumerate(verbs)}
        members = sorted({(term.node, term.key) for term in thesaurus.terms})
        nodes, starts = np.unique([node for node, _ in members], return_index=True)
        #: The nodes that have terms.
        self.nodes: list[str] = nodes.tolist()
        membership = sparse.csr_array(
            (np.ones(len(members)), np.arange(len(members)), [*starts, len(members)])
        )
        self._of_nodes = membership @ self.of([key for _, key in members])

    def of(self, keys: Sequence[str]) -> sparse.csr_array:
        """Return a row of verb counts for each key."""
        cells: list[Any] = [
            (row, self._columns[verb], n)
            for row, key in enumerate(keys)
            for verb, n in self._pairs.get(key, {}).items()
            if verb in self._columns
        ]
        rows, columns, values = np.array(cells, np.int64).reshape(-1, 3).T
        return sparse.csr_array((values.astype(float), (rows, columns)), (len(keys), len(self._columns)))

    def has_verbs(self, key: str) -> bool:
        return not self._columns.keys().isdisjoint(self._pairs.get(key, ()))

    def scores(self, rule: str, keys: Sequence[str]) -> Any:
        """Return one of the `RULES` for each key and each of `nodes`."""
        return RULES[rule](self._of_nodes, self.of(keys))
