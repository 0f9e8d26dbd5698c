"""Terms to placements: a status, the node that is sure enough, and the candidates."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from ..analysis import spell
from ..counts import CountStore
from ..fit import Arrays
from ..parallel import chunks
from ..thesaurus import Term, Thesaurus
from . import explanation
from .evidence import BATCH, SHORTLIST
from .hierarchy import Hierarchy
from .matrices import Floats, Ints, best, picked, rounded, row_numbers
from .members import Members
from .network import softmax
from .paper import PaperCounts
from .posterior import Fitted, Posterior

Placement = dict[str, Any]
METHODS = ("posterior", "maeda")
#: A term is `placed` on the deepest node whose subtree is this probable.
SURE = 0.75
#: Below the first probability of belonging a term is `outside`, and below the second it is `unsure`.
OUTSIDE, INSIDE = 0.3, 0.5


class Placer:
    """Its tables are built on first use, so a model whose terms are all known never pays for them."""

    def __init__(self, arrays: Arrays, thesaurus: Thesaurus, counts: CountStore) -> None:
        self._arrays, self._thesaurus, self._counts = arrays, thesaurus, counts
        self._paper: tuple[str, PaperCounts] | None = None

    @cached_property
    def _tree(self) -> Hierarchy:
        return Hierarchy(self._thesaurus)

    @cached_property
    def _posterior(self) -> Posterior:
        members = Members.of(self._thesaurus, self._tree)
        return Posterior(Fitted.from_arrays(self._arrays), self._tree, members)

    def place(
        self, terms: Sequence[str], *, top: int = 5, method: str = "posterior", explain: bool = False
    ) -> list[Placement]:
        """Return a placement for each normalised term. It depends on no other term of the batch."""
        placements = {term: known for term in terms if (known := self.known(term))}
        judged = [term for term in dict.fromkeys(terms) if explain or term not in placements]
        for batch in chunks(judged, BATCH):
            placements.update(zip(batch, self._placed(batch, top, method, explain), strict=True))
        return [placements[term] for term in terms]

    @cached_property
    def _variant_agreement(self) -> float:
        """How often a listed term is in a node of its other spellings. The 50 is a prior that it is."""
        agreed = total = 50
        for entries in self._thesaurus.by_key.values():
            for text in {entry.text for entry in entries} if len(entries) > 1 else ():
                if others := [entry for entry in entries if entry.text != text]:
                    total += 1
                    agreed += (text, _nodes(others)[0]) in {entry[:2] for entry in entries}
        return round(agreed / total, 4)

    def known(self, term: str) -> Placement | None:
        """Return the placement of a term that the thesaurus lists, in this or another spelling."""
        if not (entries := self._thesaurus.lookup(term)):
            return None
        nodes = self._thesaurus.nodes
        probability = 1.0 if entries[0].text == term else self._variant_agreement
        candidates = [
            {"node": node, "label": nodes[node].label, "probability": probability} for node in _nodes(entries)
        ]
        source = {"term_id": entries[0].id, "preferred": entries[0].preferred}
        named = {name: value for name, value in source.items() if value}
        return {"status": "known", **candidates[0], **named, "candidates": candidates}

    def _placed(self, terms: Sequence[str], top: int, method: str, explain: bool) -> list[Placement]:
        keys = [spell(term).key for term in terms]
        contexts = self._counts.rows("c", keys)
        if method == "maeda":
            nodes, probabilities = self._by_paper(keys, max(top, SHORTLIST))
            judged, belongs = None, None
        else:
            judged = self._posterior.judge(terms, contexts)
            nodes, probabilities, belongs = judged.weighed.nodes, judged.probabilities, judged.belongs
        starts = np.arange(len(terms) + 1) * nodes.shape[1]
        shape = len(terms), len(self._tree.ids)
        subtrees = (
            sparse.csr_array((probabilities.ravel(), nodes.ravel(), starts), shape) @ self._tree.ancestors
        )
        placements = self._placements(nodes, probabilities, subtrees, belongs, top)
        for row, term in enumerate(terms if explain else ()):
            if known := self.known(term):
                placements[row] = known
            node, own = placements[row]["candidates"][0]["node"], subtrees[[row]]
            shares = dict(zip([self._tree.ids[each] for each in own.indices], rounded(own.data), strict=True))
            why = placements[row]["explanation"] = {"contexts": [], "neighbours": []}
            why["path"] = explanation.path(self._thesaurus, node, None if known else shares)
            if judged:
                why["contexts"] = explanation.contexts(
                    self._posterior, self._tree.numbers[node], contexts[row]
                )
                near = judged.weighed.near
                why["neighbours"] = explanation.neighbours(self._posterior, self._tree, near, row, keys[row])
        return placements

    def _by_paper(self, keys: Sequence[str], top: int) -> tuple[Ints, Floats]:
        digest = self._counts.totals().digest
        if self._paper is None or self._paper[0] != digest:
            self._paper = digest, PaperCounts(self._thesaurus, self._counts)
        counts = self._paper[1]
        probabilities = softmax(counts.scores("maeda", keys))
        ranked = best(probabilities, top)
        return np.array([self._tree.numbers[id] for id in counts.nodes])[ranked], picked(
            probabilities, ranked
        )

    def _sure(self, subtrees: sparse.csr_array) -> dict[int, tuple[int, float]]:
        """Return the deepest sure node of each row that has one. A node above all others says nothing."""
        sure = np.flatnonzero((subtrees.data >= SURE) & (subtrees.indices != self._tree.sole_root))
        rows, nodes, shares = row_numbers(subtrees)[sure], subtrees.indices[sure], subtrees.data[sure]
        order = np.lexsort((nodes, shares, self._tree.depths[nodes]))
        found = zip(nodes[order].tolist(), rounded(shares[order]), strict=True)
        return dict(zip(rows[order].tolist(), found, strict=True))

    def _placements(
        self, nodes: Ints, probabilities: Floats, subtrees: sparse.csr_array, belongs: Floats | None, top: int
    ) -> list[Placement]:
        ids, labels, sure = self._tree.ids, self._tree.labels, self._sure(subtrees)
        order = np.lexsort((nodes, -probabilities))[:, :top]
        ranked = zip(picked(nodes, order).tolist(), rounded(picked(probabilities, order)), strict=True)
        belonging = [None] * len(nodes) if belongs is None else rounded(belongs)
        placements = []
        for row, ((numbers, shares), belong) in enumerate(zip(ranked, belonging, strict=True)):
            placement: Placement = {"status": "unsure", "node": None, "label": None, "probability": shares[0]}
            if belong is not None and belong < OUTSIDE:
                placement["status"] = "outside"
            elif row in sure and (belong is None or belong >= INSIDE):
                node, share = sure[row]
                placement = {
                    "status": "placed",
                    "node": ids[node],
                    "label": labels[node],
                    "probability": share,
                }
            if belong is not None:
                placement["belongs"] = belong
            placement["candidates"] = [
                {"node": ids[node], "label": labels[node], "probability": share}
                for node, share in zip(numbers, shares, strict=True)
            ]
            placements.append(placement)
        return placements


def _nodes(entries: Sequence[Term]) -> list[str]:
    """Return their nodes, first the one that most spellings agree on."""
    if len(entries) == 1:
        return [entries[0].node]
    return [node for node, _ in Counter(entry.node for entry in entries).most_common()]
