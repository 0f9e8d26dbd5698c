"""The members of the nodes, which are their terms and labels."""

import re
from collections import Counter
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ..analysis import normalise
from ..thesaurus import Thesaurus
from .hierarchy import CATCH_ALLS, Hierarchy
from .matrices import Floats, Ints

_BOILERPLATE = re.compile(
    "|".join([*(each.pattern for each in CATCH_ALLS), r"[<>()\[\],]|明示された|及び|又は"])
)


class Members(NamedTuple):
    """One row for each term and node, with spelling variants as one, and one for each Japanese label."""

    texts: NDArray[np.object_]
    #: Empty for a label.
    keys: NDArray[np.object_]
    nodes: Ints
    #: A term in several nodes says less about each.
    weights: Floats

    @classmethod
    def of(cls, thesaurus: Thesaurus, hierarchy: Hierarchy) -> Self:
        terms: dict[tuple[str, str], str] = {}
        for text, node, key, _, _ in thesaurus.terms:
            terms[key, node] = min(text, terms.get((key, node), text))
        shared = Counter(key for key, _ in terms)
        rows = [(text, key, node, shared[key] ** -0.5) for (key, node), text in sorted(terms.items())]
        for id, label in zip(hierarchy.ids, hierarchy.labels, strict=True):
            if not (text := _BOILERPLATE.sub(" ", normalise(label)).strip()).isascii():
                rows.append((text, "", id, 1.0))
        texts, keys, nodes, weights = np.array(rows, object).reshape(-1, 4).T
        return cls(
            texts, keys, np.array([hierarchy.numbers[node] for node in nodes], int), weights.astype("f")
        )

    def rows(self, which: Ints) -> Self:
        return type(self)(*(part[which] for part in self))
