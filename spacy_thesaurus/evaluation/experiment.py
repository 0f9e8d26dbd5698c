"""Places held-out terms by each method."""

from collections.abc import Collection, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from ..analysis import spell
from ..counts import CountStore
from ..errors import InputError
from ..parallel import chunks
from ..placement.description import KINDS
from ..placement.evidence import BATCH
from ..placement.fitting import fit_placement
from ..placement.network import softmax
from ..placement.paper import RULES, PaperCounts
from ..placement.placer import Placer
from ..placement.verdicts import Placement
from ..thesaurus import Thesaurus
from .drawing import without
from .measures import RANKS, measure

#: The posterior, the paper's five rules, and the posterior fitted on one kind of evidence alone.
METHODS = ("posterior", *RULES, *KINDS)
_SETS = {"paper": tuple(RULES), "all": METHODS}
# Cosines are no probabilities, and KL divergence has no prior.
_PROBABLE = ("maeda", "naive-bayes")


def methods_named(names: Sequence[str]) -> list[str]:
    """Return the posterior, and then the methods and sets of methods in these comma-separated lists."""
    methods = ["posterior"]
    for name in (part.strip() for each in names for part in each.split(",")):
        if name not in METHODS and name not in _SETS:
            raise InputError(f"There is no method {name!r}. Choose from {', '.join([*METHODS, *_SETS])}.")
        methods += _SETS.get(name, [name])
    return list(dict.fromkeys(methods))


class Experiment:
    """It changes no file: the smaller thesaurus and its fits live in memory."""

    def __init__(
        self,
        thesaurus: Thesaurus,
        counts: CountStore,
        held_out: Sequence[str],
        *,
        keep_variants: bool = False,
    ) -> None:
        self.full, self.counts, self.held_out = thesaurus, counts, held_out
        self.thesaurus = without(thesaurus, held_out, keep_variants=keep_variants)
        if not held_out or not self.thesaurus.terms:
            raise InputError("There are too few terms to hold any out. Add terms, or draw from all of them.")
        self._keys = [spell(text).key for text in held_out]
        #: Each held-out term's own nodes, any of which is right.
        self.truths = [{term.node for term in thesaurus.lookup(text)} for text in held_out]

    def placer(self, kinds: Sequence[str] = KINDS, unseen: Collection[str] = ()) -> Placer:
        """Return a placer in whose fit neither the held-out terms nor the `unseen` ones took part."""
        keys = {*self._keys, *(spell(text).key for text in unseen)}
        fit = fit_placement(self.thesaurus, self.counts, kinds=kinds, unseen=keys)
        return Placer(fit, self.thesaurus, self.counts)

    @cached_property
    def _paper(self) -> PaperCounts:
        return PaperCounts(self.thesaurus, self.counts)

    def placements(self, method: str) -> list[Placement]:
        """Return one for each held-out term. Those of the paper's rules have only candidates."""
        if method not in RULES:
            return self.placer([method] if method in KINDS else KINDS).place(self.held_out, top=RANKS)
        placements = []
        for keys in chunks(self._keys, BATCH):
            scores = self._paper.scores(method, keys)
            for row, shares in zip(
                np.argsort(-scores, kind="stable")[:, :RANKS], softmax(scores), strict=True
            ):
                candidates = [
                    {
                        "node": self._paper.nodes[at],
                        "probability": shares[at] if method in _PROBABLE else None,
                    }
                    for at in row
                ]
                placements.append({"candidates": candidates})
        return placements

    def measured(self, placements: Sequence[Placement]) -> dict[str, Any]:
        return measure(self.full, placements, self.truths, self.counts.lookup("t", self._keys))
