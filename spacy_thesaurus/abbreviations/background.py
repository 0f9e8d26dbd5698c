"""What is known of Japanese before any note is learned: a wide word set, and the topics of medical words.

`python benchmarks/abbreviations/build_background.py` builds the file.
"""

import math
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..analysis import Analysis
from ..fit import unpack_strings
from .lexicon import Lexicon

PATH = Path(__file__).with_name("background.npz")
FORMAT = 1
#: Flags: a common noun of Sudachi's, a proper noun of Sudachi's, a term of the starter thesaurus.
COMMON, NAMED, TERM = 1, 2, 4
#: Sudachi gives it a longer synonym that holds its characters.
CLIPPED = 8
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
    flags: int = 0


_NOTHING = Knowledge()


def topic_words(analysis: Analysis) -> list[str]:
    return [token.surface for token in analysis.tokens if token.kind in TOPIC_KINDS]


class Background:
    def __init__(self) -> None:
        with np.load(PATH, allow_pickle=False) as stored:
            arrays = dict(stored)
        self.lexicon = Lexicon(arrays)
        columns = [arrays[name] for name in ("clinical", "fame", "documents", "flags")]
        self._columns = [column.data for column in columns]
        self.clinical, fame, documents = (column.astype(np.float32) / 2 for column in columns[:3])
        #: How likely each entry is as a long form, roughly, in log odds.
        self.prior = 0.6 * self.clinical + 0.4 * fame + 0.3 * documents + (arrays["flags"] & TERM > 0)
        self.topic_rows = {word: row for row, word in enumerate(unpack_strings(arrays["topic_words"]))}
        self.topics = arrays["topics"]

    def clinical_of(self, words: list[str]) -> NDArray[np.float32]:
        found = np.array(list(map(self.lexicon.find, words)), np.int64)
        return np.where(found >= 0, self.clinical[found], np.float32(UNKNOWN_ODDS))

    def topic(self, words: Iterable[str]) -> NDArray[np.float64]:
        """Return the direction of the words' summed topics, or zeros if none is known."""
        rows = [row for row in map(self.topic_rows.get, words) if row is not None]
        total = self.topics[rows].sum(0, dtype=float)
        return total / (math.sqrt(total @ total) or 1.0)  # sums of small integers are exact

    def coherence(self, words: Sequence[str]) -> float:
        """Return the cosine between the topics of a compound's first word and of the rest."""
        return float((self.topic(words[:1]) * self.topic(words[1:])).sum())

    def is_settled(self, text: str) -> bool:
        """Return whether this is a word in its own right: a term or a dictionary word in medical use."""
        known = self.about(text)
        return not known.flags & CLIPPED and known.flags > 0 and known.documents >= math.log(3)

    def about(self, text: str) -> Knowledge:
        if (index := self.lexicon.find(text)) < 0:
            return _NOTHING
        clinical, fame, documents, flags = self._columns
        return Knowledge(True, clinical[index] / 2, fame[index] / 2, documents[index] / 2, flags[index])


@cache
def load_background() -> Background:
    return Background()
