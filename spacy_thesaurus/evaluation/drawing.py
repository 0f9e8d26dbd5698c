"""Which terms are held out, and the thesaurus without them."""

from collections import Counter
from collections.abc import Callable, Collection

import numpy as np

from ..analysis import spell
from ..thesaurus import Thesaurus

#: The paper draws from nodes with this many terms or more.
LARGE_NODE = 10


def draw_by_node(
    thesaurus: Thesaurus, size: int, seed: int, eligible: Callable[[str], bool] = bool
) -> list[str]:
    """Draw a large node and then one of its terms, without replacement, as the paper does.

    `eligible` takes a term's key. In a thesaurus whose large nodes hold too few terms, every
    node counts as large.
    """
    sizes = Counter(term.node for term in thesaurus.terms)
    enough = sum(n for n in sizes.values() if n >= LARGE_NODE) >= 2 * size
    by_node: dict[str, list[str]] = {node: [] for node in sizes}
    for term in thesaurus.terms:
        if (sizes[term.node] >= LARGE_NODE or not enough) and eligible(term.key):
            by_node[term.node].append(term.text)
    pools = [pool for pool in by_node.values() if pool]
    rng = np.random.default_rng(seed)
    drawn: dict[str, None] = {}
    while pools and len(drawn) < size:
        pool = pools[at := rng.integers(len(pools))]
        drawn[pool.pop(rng.integers(len(pool)))] = None
        if not pool:
            del pools[at]
    return list(drawn)


def draw_by_term(
    thesaurus: Thesaurus, size: int, seed: int, eligible: Callable[[str], bool] = bool
) -> list[str]:
    """Draw terms evenly, whatever their nodes."""
    texts = sorted({term.text for term in thesaurus.terms if eligible(term.key)})
    return [texts[at] for at in np.random.default_rng(seed).permutation(len(texts))[:size]]


def without(thesaurus: Thesaurus, texts: Collection[str], *, keep_variants: bool = False) -> Thesaurus:
    """Return the thesaurus without these terms and, unless they are kept, their spelling variants."""
    removed, keys = set(texts), set() if keep_variants else {spell(text).key for text in texts}
    kept = [term for term in thesaurus.terms if term.text not in removed and term.key not in keys]
    return Thesaurus(thesaurus.nodes.values(), kept)
