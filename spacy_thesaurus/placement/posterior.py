"""What a fit holds, and the posterior over nodes that follows from it."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Self

import numpy as np

from ..fit import Arrays, pack_strings, unpack_strings
from .belonging import belonging_features, belongs
from .calibration import calibrated
from .description import describe
from .embedding import Embedded
from .evidence import SHORTLIST, Evidence, Weighed
from .hierarchy import Hierarchy
from .matrices import Floats, stacked
from .members import Members
from .network import Network
from .spaces import Space


class Fitted(NamedTuple):
    """It knows members by their text and not their node, so it serves a thesaurus that has changed."""

    kinds: Sequence[str]
    texts: Sequence[str]
    #: One row a text.
    embedded: Embedded
    meaning: Space
    usage: Space
    ranking: Network
    correction: Floats
    #: The weights of a logistic regression, and the directions from other nouns to the thesaurus's.
    belonging: Floats
    inwards: Floats

    def arrays(self) -> Arrays:
        return {
            "kinds": pack_strings(self.kinds),
            "texts": pack_strings(self.texts),
            **self.embedded.arrays(),
            "meaning.space": self.meaning.array(),
            "usage.space": self.usage.array(),
            **self.ranking.arrays(),
            "correction": self.correction,
            "belonging": self.belonging,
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
            Network.from_arrays(arrays),
            arrays["correction"],
            arrays["belonging"],
            arrays["inwards"],
        )

    def embedded_as(self, texts: Sequence[str]) -> Embedded:
        """Return a row for each text. One that is new since the fit has its spelling and meaning."""
        rows = {text: row for row, text in enumerate(self.texts)}
        embedded = self.embedded
        if new := [text for text in dict.fromkeys(texts) if text not in rows]:
            described = describe(new, [{}] * len(new)).only(self.kinds)
            embedded = Embedded(*stacked([embedded, Embedded.of(described, self.meaning, self.usage)]))
            rows |= {text: row for row, text in enumerate(new, len(rows))}
        return embedded.rows(np.array([rows[text] for text in texts], int))


class Judged(NamedTuple):
    weighed: Weighed
    #: Of each shortlisted node, given that the term belongs. The rest is on nodes off the shortlist.
    probabilities: Floats
    belongs: Floats
    #: The counts that each term was judged by.
    contexts: Sequence[Mapping[str, int]]


class Posterior:
    def __init__(self, fitted: Fitted, hierarchy: Hierarchy, members: Members) -> None:
        self.members = members
        self.evidence = Evidence(hierarchy, members, fitted.embedded_as(list(members.texts)))
        # The evidence has its own tables of the members.
        self._fitted = fitted._replace(texts=(), embedded=fitted.embedded.rows(np.empty(0, int)))

    def judge(self, texts: Sequence[str], contexts: Sequence[Mapping[str, int]]) -> Judged:
        fitted = self._fitted
        described = describe(texts, contexts).only(fitted.kinds)
        weighed = self.evidence.weigh(Embedded.of(described, fitted.meaning, fitted.usage), described.traits)
        ranked = calibrated(fitted.ranking.scores(weighed.features), fitted.correction)
        features = belonging_features(weighed, described, fitted.inwards)
        return Judged(weighed, ranked[:, :SHORTLIST], belongs(features, fitted.belonging), contexts)
