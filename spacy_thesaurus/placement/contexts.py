"""Evidence from contexts: the paper's Dirichlet-multinomial, over all kinds of context."""

import numpy as np
from scipy import sparse

from .matrices import Floats, Ints, Postings, UsedColumns, row_numbers, whole, with_values

#: The sum of all β, which are in proportion to the contexts' overall shares.
PRIOR = 5000.0
#: A member with more contexts than this has them scaled down, so that one frequent word is not the node.
_MEMBER_CONTEXTS = 50
_SCALE = 256


def _log_gamma(x: Floats) -> Floats:
    """Stirling's series without its constant. From `PRIOR` on, it is as exact as a float allows.

    SciPy's `gammaln` would add `scipy.special`, about 7 MB, to every process that annotates.
    """
    return np.asarray((x - 0.5) * np.log(x) - x + 1 / (12 * x))


class Contexts:
    def __init__(self, contexts: sparse.csr_array, groups: sparse.csr_array) -> None:
        self._used = UsedColumns(contexts)
        contexts = self._used.narrowed(contexts)
        damping = np.minimum(1, np.sqrt(_MEMBER_CONTEXTS / np.maximum(np.diff(contexts.indptr), 1)))
        weighted = with_values(contexts, (1 + np.log(contexts.data)) * damping[row_numbers(contexts)])
        by_context = weighted.T.tocsr()
        counts = by_context @ groups.T.tocsr()
        betas = by_context.sum(axis=1) * (PRIOR / max(weighted.data.sum(), 1))
        self._known = betas > 0
        gains = whole(np.log1p(counts.data / betas[row_numbers(counts)]), _SCALE)
        #: log(1 + co(x, y) / β(y)), for each context y and group x.
        self._gains = Postings(with_values(counts, gains))
        #: co(x)
        self.totals: Floats = counts.sum(axis=0)
        # Most groups of a large thesaurus have few contexts, and share one log-gamma.
        self._masses, self._mass_of = np.unique(np.rint(self.totals) + np.float64(PRIOR), return_inverse=True)

    def scores(self, contexts: sparse.csr_array) -> tuple[Floats, Floats]:
        """Return the log of equation 13 for each term and group, and each term's number of contexts.

        Each distinct context that some member has counts once. The score is relative to a group without
        counts, and is divided by the root of their number, since a term's contexts are not independent.
        """
        contexts = self._used.narrowed(contexts)
        seen = with_values(contexts, self._known[contexts.indices])
        sizes = seen.sum(axis=1)
        distinct, size_of = np.unique(sizes.astype(float), return_inverse=True)
        costs = _log_gamma(self._masses + distinct[:, None]) - _log_gamma(self._masses)
        costs -= (_log_gamma(PRIOR + distinct) - _log_gamma(np.array(PRIOR)))[:, None]
        scores = self._gains.times(seen)
        scores -= (costs * _SCALE).astype(np.float32)[:, self._mass_of][size_of]
        scores /= _SCALE * np.sqrt(sizes + 1)[:, None]
        return scores, sizes

    def weights(self, columns: Ints, group: int) -> Floats:
        """Return how much each context raises the log-probability of one group."""
        gains = self._gains.table[self._used.numbers(columns)][:, [group]].toarray()[:, 0] / _SCALE
        return np.asarray(gains - np.log1p(self.totals[group] / PRIOR))
