"""A sorted set of words and compounds, indexed to find those that cover a short form's characters."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..fit import Arrays
from .graph import Floats
from .sorted_texts import SortedTexts

Words = tuple[str, ...]
#: Offsets into all entries, end to end.
Places = NDArray[np.int32]

#: What may be an entry: Japanese, perhaps with a Latin letter as in `胸部X線`.
ENTRY = re.compile("(?=.*[ぁ-鿿])[A-Za-zぁ-ゖァ-ヺー一-鿿々]{1,20}").fullmatch
_STARTS_WORD = 1 << 31
_SPACE, _NEWLINE = ord(" "), ord("\n")

# Rough log odds against a cover, which only decide what is worth aligning properly. They are set by hand,
# and judged by the top-5 figures of `python benchmarks/abbreviations/measure.py clipped`.
_INSIDE_WORD, _LATE_START, _SILENT_WORD, _CHARACTER = 1.5, 1.0, 1.3, 0.1


class Covers(NamedTuple):
    entries: list[int]
    #: Rough log odds, best first.
    scores: list[float]


def is_katakana(character: str) -> bool:
    return "ァ" <= character <= "ー"


def pack_entries(entries: Sequence[str]) -> Arrays:
    """Return the arrays of a `Lexicon`. Entries have spaces between words, and are sorted without them."""
    codes = np.frombuffer("".join([f"{entry}\n" for entry in entries]).encode("utf-16-le"), "<u2")
    breaks = (codes == _SPACE) | (codes == _NEWLINE)
    kept = codes != _SPACE
    return {"codes": codes[kept], "word_starts": np.packbits(np.append(True, breaks)[:-1][kept])}


def _signature(codes: Any) -> Any:
    """Return one bit of 31 for each character. The last bit of 32 is `_STARTS_WORD`."""
    return 1 << codes % 31


class Lexicon:
    def __init__(self, arrays: Arrays) -> None:
        codes = self._codes = arrays["codes"]
        self._word_starts = np.unpackbits(arrays["word_starts"], count=len(codes)).view(np.bool_)
        # Only differences within an entry are read, so this may wrap around.
        self._word_of = np.cumsum(self._word_starts, dtype=np.uint8)
        self._ends = np.flatnonzero(codes == _NEWLINE).astype(np.int32)
        self._starts = np.append(np.int32(0), self._ends + 1)[:-1]
        self.texts = SortedTexts(codes.tobytes().decode("utf-16-le"), self._ends)
        #: The number of words in each entry.
        self.sizes = self._word_of[self._ends] - self._word_of[self._starts] + 1
        self._bulk = (_SILENT_WORD * self.sizes + _CHARACTER * (self._ends - self._starts)).astype(np.float32)

    @cached_property
    def _index(self) -> tuple[memoryview, Places, NDArray[np.uint32]]:
        """Where each character's places start, those places, and a signature of the entry around each."""
        codes = self._codes
        bounds = np.append(0, np.cumsum(np.bincount(codes, minlength=1 << 16)))
        places = np.argsort(codes, kind="stable").astype(np.int32)
        bits = _signature(np.arange(1 << 16, dtype=np.uint32))
        bits[_NEWLINE] = 0
        signatures = np.repeat(
            np.bitwise_or.reduceat(bits[codes], self._starts), self._ends - self._starts + 1
        )
        signatures |= self._word_starts * np.uint32(_STARTS_WORD)
        return bounds.data, places, signatures[places]

    def words(self, index: int) -> Words:
        text = self.texts[index]
        if self.sizes[index] == 1:
            return (text,)
        start = self._starts[index]
        cuts = [*self._word_starts[start : start + len(text)].nonzero()[0].tolist(), None]
        return tuple([text[cuts[i] : cuts[i + 1]] for i in range(len(cuts) - 1)])

    def affix_counts(self) -> NDArray[np.int64]:
        """Return, by code point, how often a character is a word that begins a compound, and a later word."""
        codes = self._codes
        alone = np.flatnonzero(self._word_starts[:-1] & (self._word_starts[1:] | (codes[1:] == _NEWLINE)))
        first = codes[alone - 1] == _NEWLINE
        return np.array([np.bincount(codes[at], minlength=1 << 16) for at in (alone[first], alone[~first])])

    def covering(self, shorts: Iterable[str], prior: NDArray[np.float32], limit: int) -> dict[str, Covers]:
        """Return, for each form, the likeliest entries that hold its characters in order."""
        found = dict.fromkeys(shorts, Covers([], []))
        by_length: dict[int, dict[str, list[Places]]] = {}
        for short in found:
            if path := self._paths(short):
                by_length.setdefault(len(short), {})[short] = path
        for paths in by_length.values():
            steps = np.array([np.concatenate(step) for step in zip(*paths.values(), strict=True)])
            owners = np.repeat(np.arange(len(paths)), [len(path[0]) for path in paths.values()])
            entries = self._ends.searchsorted(steps[0])
            inside = (steps[1:] > steps[:-1]).all(0) & (steps[-1] < self._ends[entries])
            steps, owners, entries = steps[:, inside], owners[inside], entries[inside]
            scores = self._scores(steps, entries, prior)
            best = np.lexsort((-scores, owners))[np.arange(len(owners)) - owners.searchsorted(owners) < limit]
            bounds = owners[best].searchsorted(np.arange(len(paths) + 1)).tolist()
            kept = entries[best].tolist(), scores[best].tolist()
            for short, (start, end) in zip(paths, pairwise(bounds), strict=True):
                found[short] = Covers(kept[0][start:end], kept[1][start:end])
        return found

    def _paths(self, short: str) -> list[Places]:
        """Return places of the first character that may start a cover, and the next place of each other."""
        (bounds, places, signatures), codes = self._index, list(map(ord, short))
        if max(codes) >= 1 << 16 or any(bounds[code] == bounds[code + 1] for code in codes):
            return []
        first = slice(bounds[codes[0]], bounds[codes[0] + 1])
        # No one drops the first sound of a loanword.
        wanted = sum(set(map(_signature, codes))) + _STARTS_WORD * is_katakana(short[0])
        path = [places[first][signatures[first] & wanted == wanted]]
        if not len(path[0]):
            return []
        for code in codes[1:]:
            later = places[bounds[code] : bounds[code + 1]]
            path.append(later.take(later.searchsorted(path[-1], "right"), mode="clip"))
        return path

    def _scores(self, steps: Places, entries: NDArray[np.intp], prior: NDArray[np.float32]) -> Floats:
        inner = ~self._word_starts[steps]
        inner[1:] &= steps[1:] != steps[:-1] + 1
        words = self._word_of[steps]
        return np.asarray(
            prior[entries]
            - self._bulk[entries]
            + _SILENT_WORD * (1 + (words[1:] != words[:-1]).sum(0))
            - _INSIDE_WORD * inner.sum(0)
            - _LATE_START * (steps[0] != self._starts[entries])
        )
