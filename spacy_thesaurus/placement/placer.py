"""Terms to placements."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse

from ..analysis import spell
from ..counts import CountStore
from ..fit import Arrays
from ..thesaurus import Thesaurus
from .paper import RULES, VerbCounts

METHODS = ("posterior", "maeda")


class Placer:
    def __init__(self, arrays: Arrays, thesaurus: Thesaurus, counts: CountStore) -> None:
        self._weights, self._thesaurus, self._counts = arrays["weights"], thesaurus, counts
        self._terms = sorted(thesaurus.terms, key=lambda term: term.node)
        self._nodes, self._starts = np.unique([term.node for term in self._terms], return_index=True)
        self._columns: dict[str, int] = {}
        self._spellings = self._spelled([term.key for term in self._terms], grow=True).T.tocsr()
        self._digest = ""

    def _spelled(self, keys: Sequence[str], *, grow: bool = False) -> sparse.csr_array:
        cells = []
        for row, key in enumerate(keys):
            grams = sorted({*key, *(f"^{key}$"[i : i + 2] for i in range(len(key) + 1)), key[-2:] + "$"})
            for gram in grams:
                if grow or gram in self._columns:
                    cells.append(
                        (len(grams) ** -0.5, row, self._columns.setdefault(gram, len(self._columns)))
                    )
        values, rows, columns = np.array(cells).reshape(-1, 3).T
        return sparse.csr_array(
            (values, (rows.astype(int), columns.astype(int))), (len(keys), len(self._columns))
        )

    def _by_paper(self, keys: Sequence[str]) -> Any:
        if self._digest != (digest := self._counts.totals().digest):
            self._digest, self._verbs = digest, VerbCounts(self._counts)
            size = len(self._terms)
            members = sparse.csr_array((np.ones(size), np.arange(size), [*self._starts, size]))
            self._node_verbs = members @ self._verbs.of([term.key for term in self._terms])
        return RULES["maeda"](self._node_verbs, self._verbs.of(keys))

    def place(
        self, terms: Sequence[str], *, top: int = 5, method: str = "posterior", explain: bool = False
    ) -> list[dict[str, Any]]:
        """Return a placement for each normalised term."""
        return [
            p
            for i in range(0, len(terms), 200)
            for p in self._place(terms[i : i + 200], top, method, explain)
        ]

    def _place(self, terms: Sequence[str], top: int, method: str, explain: bool) -> list[dict[str, Any]]:
        keys = [spell(term).key for term in terms]
        if method == "maeda":
            scores = self._by_paper(keys)
        else:
            cosines = (self._spelled(keys) @ self._spellings).toarray()
            scores = self._weights[0] * np.maximum.reduceat(cosines, self._starts, axis=1)
        odds = np.exp(scores - scores.max(axis=1, keepdims=True))
        placements = []
        for term, row in zip(terms, odds / odds.sum(axis=1, keepdims=True), strict=True):
            known = self._thesaurus.lookup(term)
            ranked = [(node, 1.0) for node in dict.fromkeys(entry.node for entry in known)] or [
                (str(self._nodes[i]), round(float(row[i]), 4)) for i in np.argsort(-row, kind="stable")[:top]
            ]
            candidates = [
                {"node": n, "label": self._thesaurus.nodes[n].label, "probability": p} for n, p in ranked
            ]
            placement: dict[str, Any] = {"status": "known" if known else "placed"} | candidates[0]
            if ranked[0][1] < 0.7:
                placement |= {"status": "unsure", "node": None, "label": None}
            if known:
                placement |= {
                    k: v for k, v in (("term_id", known[0].id), ("preferred", known[0].preferred)) if v
                }
            placement["candidates"] = candidates
            if explain:
                path = [{"node": n.id, "label": n.label} for n in self._thesaurus.path(ranked[0][0])]
                placement["explanation"] = {"path": path, "contexts": [], "neighbours": []}
            placements.append(placement)
        return placements
