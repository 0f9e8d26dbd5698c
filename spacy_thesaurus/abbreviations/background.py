"""What is known of Japanese before any note is learned: a wide word set, and the topics of medical words.

`python benchmarks/abbreviations/build_background.py` builds the file.
"""

import math
from collections.abc import Iterable, Sequence
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..analysis import Analysis
from ..fit import Arrays, unpack_strings
from .lexicon import Lexicon

PATH = Path(__file__).with_name("background.npz")
FORMAT = 1
#: Flags: a common noun of Sudachi's, a proper noun of Sudachi's, a term of the starter thesaurus.
COMMON, NAMED, TERM = 1, 2, 4
#: Sudachi gives it a longer synonym that holds its characters.
CLIPPED = 8
#: Of the model-written chart vocabulary: a word or compound in full, and one that is only ever a clipping.
CHART, SHORT = 16, 32
#: The clinical log odds of a word that the set lacks.
UNKNOWN_ODDS = -4.0
TOPIC_KINDS = frozenset("NVAL")


class Knowledge(NamedTuple):
    """What the word set says of one word or compound."""

    known: bool = False
    #: The log odds that medical text holds it, its general frequency aside.
    clinical: float = UNKNOWN_ODDS
    #: Its log frequency in general text, or 0 if GiNZA lacks it.
    fame: float = 0.0
    #: The log of the number of published medical texts that hold it.
    documents: float = 0.0
    #: The same for those in which it is a whole term.
    alone: float = 0.0
    flags: int = 0


_NOTHING = Knowledge()


def topic_words(analysis: Analysis) -> list[str]:
    return [token.surface for token in analysis.tokens if token.kind in TOPIC_KINDS]


class Background:
    def __init__(self, arrays: Arrays) -> None:
        self.arrays, self.lexicon = arrays, Lexicon(arrays)
        columns = [arrays[name] for name in ("clinical", "fame", "documents", "alone", "flags")]
        self._columns = [column.data for column in columns]
        self.clinical, fame, documents = (column.astype(np.float32) / 2 for column in columns[:3])
        vouched = np.minimum(arrays["flags"] & (TERM | CHART), 1)
        #: How likely each entry is as a long form, roughly, in log odds.
        self.prior = (0.6 * self.clinical + 0.4 * fame + 0.3 * documents + 2 * vouched).astype(np.float32)
        self.about = lru_cache(maxsize=1 << 13)(self._about)
        self.topic_rows = {word: row for row, word in enumerate(unpack_strings(arrays["topic_words"]))}
        self.topics = arrays["topics"]

    def clinical_of(self, words: list[str]) -> NDArray[np.float32]:
        found = np.array(list(map(self.lexicon.texts.find, words)), np.int64)
        return np.where(found >= 0, self.clinical[found], np.float32(UNKNOWN_ODDS))

    def topic(self, words: Iterable[str]) -> NDArray[np.float64]:
        """Return the direction of the words' summed topics, or zeros if none is known."""
        rows = [row for row in map(self.topic_rows.get, words) if row is not None]
        total = self.topics.take(rows, axis=0).astype(float).sum(0)
        return np.asarray(total / (math.sqrt(total @ total) or 1.0))  # sums of small integers are exact

    def coherence(self, words: Sequence[str]) -> float:
        """Return the cosine between the topics of a compound's first word and of the rest."""
        return float((self.topic(words[:1]) * self.topic(words[1:])).sum())

    def is_settled(self, text: str) -> bool:
        """Return whether this is a word in its own right: a term or a dictionary word in medical use."""
        known = self.about(text)
        in_use = not known.flags & (CLIPPED | SHORT) and known.flags > 0 and known.documents >= math.log(3)
        return in_use or known.flags & CHART > 0

    def _about(self, text: str) -> Knowledge:
        if (i := self.lexicon.texts.find(text)) < 0:
            return _NOTHING
        clinical, fame, documents, alone, flags = self._columns
        return Knowledge(True, clinical[i] / 2, fame[i] / 2, documents[i] / 2, alone[i] / 2, flags[i])

    def texts_where(self, chosen: NDArray[np.bool_]) -> frozenset[str]:
        return frozenset([self.lexicon.texts[index] for index in np.flatnonzero(chosen).tolist()])

    @cached_property
    def chart_compounds(self) -> list[str]:
        """The chart vocabulary, with spaces between the words of each entry."""
        indices = np.flatnonzero(self.arrays["flags"] & CHART).tolist()
        return [" ".join(self.lexicon.words(index)) for index in indices]


@cache
def load_background() -> Background:
    with np.load(PATH, allow_pickle=False) as stored:
        return Background(dict(stored))
