"""NFKC, with the way back to the original offsets."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from functools import lru_cache

# A character that NFKC may change, or any character with combining marks. The common ones pass unread.
_MARKS = "\u0300-\u036f\u3099\u309a\uff9e\uff9f\ufe00-\ufe0f\U000e0100-\U000e01ef"
_CHANGEABLE = re.compile(
    rf"[^\t\n\r -~\u3001-\u3015\u3041-\u3096\u30a1-\u30fc\u4e00-\u9fff][{_MARKS}]{{0,8}}"
)
_IS_MARK = re.compile(f"[{_MARKS}]").match
_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u2060\ufeff\ufe00-\ufe0f\U000e0100-\U000e01ef]")
_FIXES = {
    **dict.fromkeys(range(0xD800, 0xE000), "\ufffd"),  # Sudachi cannot take a lone surrogate
    **dict.fromkeys(range(0x2460, 0x249C), "•"),  # ① numbers a list, and must not join the next word
    **dict.fromkeys([*range(0x20), *range(0x7F, 0xA0)], " "),
    **dict.fromkeys(map(ord, "\v\f\x85\u2028\u2029"), "\n"),
    **dict.fromkeys(map(ord, "‐‑‒–−"), "-"),
    **dict.fromkeys(map(ord, "〜∼"), "~"),
}


@lru_cache(maxsize=1 << 14)
def _fold(cluster: str) -> str:
    return unicodedata.normalize("NFKC", _INVISIBLE.sub("", cluster).translate(_FIXES))


class NormalisedText:
    """A text in its usual widths. `original` turns its spans into spans of the text as given."""

    __slots__ = ("_ends", "_originals", "_starts", "text")

    def __init__(self, given: str) -> None:
        # For each cluster whose length changed: its new start and end, and its old span.
        self._starts: list[int] = []
        self._ends: list[int] = []
        self._originals: list[tuple[int, int]] = []
        parts: list[str] = []
        done = shift = 0
        for match in _CHANGEABLE.finditer(given):
            start, end = match.span()
            if start > done and _IS_MARK(given, start):
                start -= 1
            folded = _fold(given[start:end])
            parts += (given[done:start], folded)
            done = end
            if len(folded) != end - start:
                self._starts.append(start + shift)
                shift += len(folded) - (end - start)
                self._ends.append(end + shift)
                self._originals.append((start, end))
        parts.append(given[done:])
        self.text = "".join(parts)

    def original(self, start: int, end: int) -> tuple[int, int]:
        """Return the smallest span of the given text that covers this one."""
        if not self._starts:
            return start, end
        if (i := bisect_right(self._starts, start) - 1) >= 0:
            old_start, old_end = self._originals[i]
            start = old_start if start < self._ends[i] else old_end + start - self._ends[i]
        if (i := bisect_left(self._starts, end) - 1) >= 0:
            end = self._originals[i][1] + max(0, end - self._ends[i])
        return start, end


def normalise(text: str) -> str:
    """Return the text in its usual widths, without invisible characters."""
    return NormalisedText(text).text
