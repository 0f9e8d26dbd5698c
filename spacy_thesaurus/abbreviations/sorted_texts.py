"""A sorted list of words, held as one string. A string for each would take several times the memory."""

from bisect import bisect_right
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

_BLOCK = 32


class SortedTexts:
    def __init__(self, lines: str, ends: NDArray[np.int32]) -> None:
        """Each of the `lines` ends in a line break, at its offset in `ends`."""
        self._lines = f"\n{lines}"
        #: The offset of the line break before each text, and of the one after the last.
        self._breaks = np.append(np.int32(0), ends + 1).data
        self._heads = [self[index] for index in range(_BLOCK, len(ends), _BLOCK)]
        self._blocks = [*self._breaks[:-1:_BLOCK].tolist(), len(lines), len(lines)]

    def __len__(self) -> int:
        return len(self._breaks) - 1

    def __getitem__(self, index: int) -> str:
        return self._lines[self._breaks[index] + 1 : self._breaks[index + 1]]

    def __iter__(self) -> Iterator[str]:
        return iter(self._lines.split("\n")[1:-1])

    def find(self, text: str) -> int:
        """Return the text's index, or -1."""
        block = bisect_right(self._heads, text)
        start = self._blocks[block]
        at = self._lines.find(f"\n{text}\n", start, self._blocks[block + 1] + 1)
        return -1 if at < 0 or "\n" in text else block * _BLOCK + self._lines.count("\n", start, at)

    def begins_another(self, text: str) -> bool:
        """Return whether a longer text starts with this one."""
        block, start = bisect_right(self._heads, text), f"\n{text}"
        at = self._lines.rfind(start, self._blocks[block], self._blocks[block + 1] + len(start))
        return at >= 0 and self._lines[at + len(start)] != "\n"
