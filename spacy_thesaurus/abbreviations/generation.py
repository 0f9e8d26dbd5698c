"""List-free expansion of a clipped form, and the choice among its candidates by context."""

import math
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ..analysis import spell
from ..counts import CountStore
from ..parallel import chunks
from .clipping import Clipping
from .context import Note
from .entries import Expansion, shares
from .graph import Floats
from .lattice import Lattice
from .ranking import Candidate, Shortlist, cheap_features, shortlists
from .weights import Weights

CONTEXT = ("used alike", "fits here", "sentence topic")
# The log odds for a long form that the note itself holds. Set by hand: labelled pairs have no whole notes.
_IN_NOTE = 2.0
_MAX_CACHED, _AT_ONCE = 2_000, 32


class Ranked(NamedTuple):
    """A form's candidates out of context, best first."""

    candidates: list[Candidate]
    #: Those of the best candidate, if there is any.
    features: Floats
    #: Log odds against "none of these".
    scores: list[float]


class Generator:
    """All that depends on the stored fit alone, so its cache outlives changes to the counts."""

    def __init__(self, lattice: Lattice, weights: Weights, *, synonyms: bool = True) -> None:
        self.lattice, self._synonyms = lattice, synonyms
        self.clipping = Clipping(weights["clipping"])
        self._cheap, self._full = (np.array([*weights[stage].values()]) for stage in ("shortlist", "ranking"))
        self._ranked: dict[str, Ranked] = {}

    def rank_ahead(self, shorts: Iterable[str]) -> None:
        """Rank the forms that `ranked` will be asked for. Many at once share NumPy's overhead."""
        if len(self._ranked) > _MAX_CACHED:
            self._ranked = {}
        lattice = self.lattice
        for new in chunks(dict.fromkeys(short for short in shorts if short not in self._ranked), _AT_ONCE):
            cheap = {
                short: cheap_features(short, found, lattice, self.clipping)
                for short, found in lattice.candidates(new).items()
            }
            listed = shortlists(cheap, self._cheap, lattice, synonyms=self._synonyms)
            self._ranked |= zip(new, map(self._rank, new, listed), strict=True)

    def ranked(self, short: str) -> Ranked:
        if short not in self._ranked:
            self.rank_ahead([short])
        return self._ranked[short]

    def _rank(self, short: str, shortlist: Shortlist) -> Ranked:
        candidates, features = shortlist
        scores = ((features * self._full[:-1]).sum(1) - self._full[-1]).round(6)
        # Spelling variants are one candidate, under the likeliest spelling.
        best: dict[str, int] = {}
        own = spell(short).key
        for index in np.argsort(-scores, kind="stable").tolist():
            key = spell(candidates[index].text).key
            if key in best:
                scores[best[key]] = np.logaddexp(scores[best[key]], scores[index])
            elif key != own or len(candidates[index].text) > len(short) + 1:
                best[key] = index
        kept = sorted(best.values(), key=lambda index: -scores[index])
        return Ranked([candidates[i] for i in kept], features[kept[:1]].ravel(), scores[kept].tolist())


class Usage(NamedTuple):
    #: For each candidate: how like the short form it is used, its contexts, and its topic.
    alike: list[float]
    contexts: list[frozenset[str]]
    topics: Floats


def _cosine(one: dict[str, int], other: dict[str, int]) -> float:
    """Return the cosine between the square roots of two rows of counts."""
    shared = math.fsum([math.sqrt(one[context] * other[context]) for context in one.keys() & other.keys()])
    return shared / math.sqrt(sum(one.values()) * sum(other.values())) if shared else 0.0


class Chooser:
    """Weighs a form's candidates by its sentence, its note, and the counts as they stand."""

    def __init__(self, generator: Generator, counts: CountStore, weights: Weights) -> None:
        self.generator, self._counts = generator, counts
        self._weights = [weights["context"][name] for name in CONTEXT]
        self.usage = lru_cache(maxsize=1 << 9)(self._read_usage)

    def _read_usage(self, short: str) -> Usage:
        candidates = self.generator.ranked(short).candidates
        own, *rows = self._counts.rows(
            "c", [spell(text).key for text in (short, *[c.text for c in candidates])]
        )
        topic = self.generator.lattice.background.topic
        topics = np.array([topic(dict.fromkeys((c.text, *c.words))) for c in candidates])
        return Usage([_cosine(own, row) for row in rows], [frozenset(row) for row in rows], topics)

    def features(self, short: str, note: Note, start: int, end: int) -> Floats:
        """Return each candidate's `CONTEXT` features, less those of the best candidate out of context."""
        usage = self.usage(short)
        here = note.contexts(start, end)
        fits = [len(seen.intersection(here)) / max(1, len(here)) for seen in usage.contexts]
        features = np.array([usage.alike, fits, (usage.topics * note.sentence(start, end).topic).sum(1)]).T
        return np.asarray(features - features[0])

    def expansions(self, short: str, note: Note, start: int, end: int) -> list[Expansion]:
        candidates, _, scores = self.generator.ranked(short)
        if not candidates:
            return []
        evidence = (self.features(short, note, start, end) * self._weights).sum(1).tolist()
        passage = note.passage(start).text
        totals = [
            score + more + _IN_NOTE * (candidate.text in passage and not candidate.swallows)
            for candidate, score, more in zip(candidates, scores, evidence, strict=True)
        ]
        return [
            Expansion(candidate.text, probability, candidate.validity, "generated")
            for candidate, probability in zip(candidates, shares(totals, 0.0), strict=True)
        ]
