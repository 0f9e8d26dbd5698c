"""What a fit holds, and the posterior over nodes that follows from it."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Self

import numpy as np

from ..fit import Arrays, pack_strings, unpack_strings
from .belonging import belonging_features
from .description import describe
from .embedding import Embedded
from .evidence import Evidence, Weighed
from .hierarchy import Hierarchy
from .matrices import Floats
from .members import Members
from .network import Network, softmax
from .spaces import Space


class Weights(NamedTuple):
    #: These score a term's choices of node, and whether it belongs.
    ranking: Network
    belonging: Network

    def arrays(self) -> Arrays:
        return {f"{name}.{i}": part for name, net in self._asdict().items() for i, part in enumerate(net)}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Floats]) -> Self:
        return cls(*(Network(*(arrays[f"{name}.{i}"] for i in range(3))) for name in cls._fields))


class Fitted(NamedTuple):
    """It knows members by their text and not their node, so it serves a thesaurus that has changed."""

    kinds: Sequence[str]
    texts: Sequence[str]
    #: One row a text.
    embedded: Embedded
    meaning: Space
    usage: Space
    weights: Weights
    inwards: Floats

    def arrays(self) -> Arrays:
        return {
            "kinds": pack_strings(self.kinds),
            "texts": pack_strings(self.texts),
            **self.embedded.arrays(),
            "meaning.space": self.meaning.array(),
            "usage.space": self.usage.array(),
            **self.weights.arrays(),
            "inwards": self.inwards,
        }

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        return cls(
            unpack_strings(arrays["kinds"]),
            unpack_strings(arrays["texts"]),
            Embedded.from_arrays(arrays),
            Space.from_array(arrays["meaning.space"]),
            Space.from_array(arrays["usage.space"]),
            Weights.from_arrays(arrays),
            arrays["inwards"],
        )

    def embedded_as(self, texts: Sequence[str]) -> Embedded:
        """Return a row for each text. One that is new since the fit has its spelling and meaning."""
        rows = {text: row for row, text in enumerate(self.texts)}
        embedded = self.embedded
        if new := [text for text in dict.fromkeys(texts) if text not in rows]:
            described = describe(new, [{}] * len(new)).only(self.kinds)
            embedded = Embedded.joined([embedded, Embedded.of(described, self.meaning, self.usage)])
            rows |= {text: row for row, text in enumerate(new, len(rows))}
        return embedded.rows(np.array([rows[text] for text in texts], int))


class Judged(NamedTuple):
    weighed: Weighed
    #: Of each shortlisted node, given that the term belongs. The rest is on nodes off the shortlist.
    probabilities: Floats
    belongs: Floats


class Posterior:
    def __init__(self, fitted: Fitted, hierarchy: Hierarchy, members: Members) -> None:
        self._fitted, self.members = fitted, members
        self.evidence = Evidence(hierarchy, members, fitted.embedded_as(list(members.texts)))

    def judge(self, texts: Sequence[str], contexts: Sequence[Mapping[str, int]]) -> Judged:
        fitted = self._fitted
        described = describe(texts, contexts).only(fitted.kinds)
        weighed = self.evidence.weigh(Embedded.of(described, fitted.meaning, fitted.usage))
        ranked = softmax(fitted.weights.ranking.scores(weighed.features))
        features = belonging_features(weighed, described.meaning, fitted.inwards)
        return Judged(weighed, ranked[:, :-1], softmax(fitted.weights.belonging.scores(features))[:, 0])
