"""Terms to placements: from the thesaurus if it lists them, else by the posterior or the paper's rule."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

import numpy as np

from ..analysis import spell
from ..counts import CountStore
from ..fit import Arrays
from ..parallel import chunks
from ..thesaurus import Term, Thesaurus
from . import explanation
from .evidence import BATCH, SHORTLIST
from .hierarchy import Hierarchy
from .matrices import Floats, Ints, best, picked, rounded
from .members import Members
from .network import softmax
from .paper import PaperCounts
from .posterior import Fitted, Judged, Posterior
from .verdicts import Placement, shown, subtree_probabilities, verdicts

METHODS = ("posterior", "maeda")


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
        if explain:
            return [each for batch in chunks(terms, BATCH) for each in self._explained(batch, top, method)]
        known = {term: self.known(term) for term in terms}
        unknown = [term for term, placement in known.items() if not placement]
        found = dict(zip(unknown, self.verdicts(unknown, top, method), strict=True))
        return [known[term] or self.shown(found[term]) for term in terms]

    def verdicts(self, terms: Iterable[str], top: int, method: str) -> Iterator[bytes]:
        """Yield each unlisted term's placement, in the small form that `shown` reads."""
        for batch in chunks(terms, BATCH):
            nodes, probabilities, judged = self._weighed(batch, method, top)
            yield from verdicts(self._tree, nodes, probabilities, judged.belongs if judged else None, top)

    def shown(self, verdict: bytes) -> Placement:
        return shown(self._tree, verdict)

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

    def _weighed(self, terms: Sequence[str], method: str, top: int) -> tuple[Ints, Floats, Judged | None]:
        """Return each term's likeliest nodes and their probabilities, and all that the posterior found."""
        keys = [spell(term).key for term in terms]
        if method == "maeda":
            return *self._by_paper(keys, max(top, SHORTLIST)), None
        judged = self._posterior.judge(terms, self._counts.rows("c", keys))
        return judged.weighed.nodes, judged.probabilities, judged

    def _explained(self, terms: Sequence[str], top: int, method: str) -> Iterator[Placement]:
        tree, keys = self._tree, [spell(term).key for term in terms]
        nodes, probabilities, judged = self._weighed(terms, method, top)
        found = verdicts(tree, nodes, probabilities, judged.belongs if judged else None, top)
        subtrees = subtree_probabilities(tree, nodes, probabilities)
        for row, term in enumerate(terms):
            known = self.known(term)
            placement = known or self.shown(found[row])
            node, own = placement["candidates"][0]["node"], subtrees[[row]]
            shares = dict(zip([tree.ids[each] for each in own.indices], rounded(own.data), strict=True))
            why = placement["explanation"] = {"contexts": [], "neighbours": []}
            why["path"] = explanation.path(self._thesaurus, node, None if known else shares)
            if judged:
                seen, near = judged.contexts[row], judged.weighed.near
                why["contexts"] = explanation.contexts(self._posterior, tree.numbers[node], seen)
                why["neighbours"] = explanation.neighbours(self._posterior, tree, near, row, keys[row])
            yield placement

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


def _nodes(entries: Sequence[Term]) -> list[str]:
    """Return their nodes, first the one that most spellings agree on."""
    if len(entries) == 1:
        return [entries[0].node]
    return [node for node, _ in Counter(entry.node for entry in entries).most_common()]
