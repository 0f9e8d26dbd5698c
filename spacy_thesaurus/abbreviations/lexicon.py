"""A sorted set of words and compounds, indexed to find those that cover a short form's characters."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ..fit import Arrays

Words = tuple[str, ...]

#: What may be an entry: Japanese, perhaps with a Latin letter as in `胸部X線`.
ENTRY = re.compile("(?=.*[ぁ-鿿])[A-Za-zぁ-ゖァ-ヺー一-鿿々]{1,20}").fullmatch
_SPACE, _NEWLINE = ord(" "), ord("\n")

# Rough log odds against a cover, which only decide what is worth aligning properly. They are set by hand,
# and judged by the top-5 figures of `python benchmarks/abbreviations/measure.py clipped`.
_INSIDE_WORD, _LATE_START, _SILENT_WORD, _CHARACTER = 1.5, 1.0, 1.3, 0.1


def is_katakana(character: str) -> bool:
    return "ァ" <= character <= "ー"


def pack_entries(entries: Sequence[str]) -> Arrays:
    """Return the arrays of a `Lexicon`. Entries have spaces between words, and are sorted without them."""
    codes = np.frombuffer("".join([f"{entry}\n" for entry in entries]).encode("utf-16-le"), "<u2")
    breaks = (codes == _SPACE) | (codes == _NEWLINE)
    kept = codes != _SPACE
    return {"codes": codes[kept], "word_starts": np.packbits(np.append(True, breaks)[:-1][kept])}


class Lexicon:
    def __init__(self, arrays: Arrays) -> None:
        codes = self._codes = arrays["codes"]
        self.texts = codes.tobytes().decode("utf-16-le").split("\n")[:-1]
        self._word_starts = np.unpackbits(arrays["word_starts"], count=len(codes)).view(np.bool_)
        self._word_of = np.cumsum(self._word_starts, dtype=np.int32)
        self._ends = np.flatnonzero(codes == _NEWLINE).astype(np.int32)
        self._starts = np.append(np.int32(0), self._ends + 1)[:-1]
        self._entry_of = np.repeat(np.arange(len(self.texts), dtype=np.int32), self._ends - self._starts + 1)
        self._positions = np.argsort(codes, kind="stable").astype(np.int32)
        self._bounds = np.append(0, np.cumsum(np.bincount(codes, minlength=1 << 16)))
        #: The number of words in each entry.
        self.sizes = self._word_of[self._ends] - self._word_of[self._starts] + 1
        self._bulk = (_SILENT_WORD * self.sizes + _CHARACTER * (self._ends - self._starts)).astype(np.float32)

    def find(self, text: str) -> int:
        """Return the entry's index, or -1."""
        index = bisect_left(self.texts, text)
        return index if index < len(self.texts) and self.texts[index] == text else -1

    def begins_another(self, text: str) -> bool:
        """Return whether a longer entry starts with this text."""
        index = bisect_right(self.texts, text)
        return index < len(self.texts) and self.texts[index].startswith(text)

    def words(self, index: int) -> Words:
        text = self.texts[index]
        start = self._starts[index]
        cuts = [*self._word_starts[start : start + len(text)].nonzero()[0].tolist(), None]
        return tuple([text[cuts[i] : cuts[i + 1]] for i in range(len(cuts) - 1)])

    def affix_counts(self) -> NDArray[np.int64]:
        """Return, by code point, how often a character is a word that begins a compound, and a later word."""
        alone = (self._word_starts[:-1] & (self._word_starts[1:] | (self._codes[1:] == _NEWLINE))).nonzero()[
            0
        ]
        first = alone == self._starts[self._entry_of[alone]]
        return np.array(
            [np.bincount(self._codes[at], minlength=1 << 16) for at in (alone[first], alone[~first])]
        )

    def _occurrences(self, character: str) -> NDArray[np.int32]:
        code = ord(character)
        return (
            self._positions[self._bounds[code] : self._bounds[code + 1]] if code < 1 << 16 else self._ends[:0]
        )

    def covering(
        self, short: str, prior: NDArray[np.float32], limit: int
    ) -> tuple[NDArray[np.int32], NDArray[np.float32]]:
        """Return the likeliest entries that hold these characters in order, and their rough scores."""
        at = self._occurrences(short[0])
        if is_katakana(short[0]):  # no one drops the first sound of a loanword
            at = at[self._word_starts[at]]
        entries = self._entry_of[at]
        ends, path = self._ends[entries], [at]
        for character in short[1:]:
            later = self._occurrences(character)
            if not len(later):
                return entries[:0], prior[:0]
            at = later.take(later.searchsorted(path[-1], "right"), mode="clip")
            inside = ((at > path[-1]) & (at < ends)).nonzero()[0]
            ends, entries, path = ends[inside], entries[inside], [step[inside] for step in (*path, at)]
            if not len(entries):
                return entries, prior[:0]
        steps = np.array(path)
        inner = ~self._word_starts[steps]
        inner[1:] &= steps[1:] != steps[:-1] + 1
        words = self._word_of[steps]
        scores = (
            prior[entries]
            - self._bulk[entries]
            + _SILENT_WORD * (1 + (words[1:] != words[:-1]).sum(0))
            - _INSIDE_WORD * inner.sum(0)
            - _LATE_START * (steps[0] != self._starts[entries])
        )
        best = np.argsort(-scores, kind="stable")[:limit]
        return entries[best], scores[best]
