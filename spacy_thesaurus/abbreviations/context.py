"""What surrounds a short form: its sentence, its part of the note, and their topics."""

import re
from bisect import bisect_left, bisect_right
from functools import cached_property
from operator import attrgetter
from typing import Any

from ..analysis import Analysis
from .background import TOPIC_KINDS, load_background
from .graph import Floats

# A sentence is read this far each way, and a note in overlapping passages, so the work stays linear.
_REACH, _PASSAGE = 60, 1000
_SENTENCE_START = re.compile(r"(?s).*[。\n]").match
_SENTENCE_END = re.compile(r"[。\n]").search


class Stretch:
    """A part of a text."""

    def __init__(self, analysis: Analysis, start: int, end: int) -> None:
        self._analysis, self._span = analysis, (start, end)
        self.text = analysis.text[start:end]
        #: For callers to keep what they found in it.
        self.found: dict[object, Any] = {}

    @cached_property
    def topic(self) -> Floats:
        first, last = (bisect_left(self._analysis.starts, offset) for offset in self._span)
        tokens = self._analysis.tokens[first:last]
        return load_background().topic([token.surface for token in tokens if token.kind in TOPIC_KINDS])


class Note:
    """An analysed text, whose stretches are each read once."""

    def __init__(self, analysis: Analysis) -> None:
        self.analysis, self.text = analysis, analysis.text
        self._stretches: dict[tuple[int, int], Stretch] = {}

    def _stretch(self, start: int, end: int) -> Stretch:
        if (start, end) not in self._stretches:
            self._stretches[start, end] = Stretch(self.analysis, start, end)
        return self._stretches[start, end]

    def sentence(self, start: int, end: int) -> Stretch:
        first, last = max(0, start - _REACH), min(len(self.text), end + _REACH)
        before, after = _SENTENCE_START(self.text, first, start), _SENTENCE_END(self.text, end, last)
        return self._stretch(before.end() if before else first, after.start() if after else last)

    def passage(self, start: int) -> Stretch:
        block = start - start % _PASSAGE
        return self._stretch(max(0, block - _PASSAGE), min(len(self.text), block + 2 * _PASSAGE))

    def contexts(self, start: int, end: int) -> list[str]:
        """Return the grammatical contexts of the term that this span ends, as the counts name them."""
        index = bisect_right(self.analysis.mentions, start, key=attrgetter("start")) - 1
        if index < 0:
            return []
        mention = self.analysis.mentions[index]
        return (
            mention.contexts
            if mention.start + mention.core.offset + len(mention.core.spelling.text) == end
            else []
        )
