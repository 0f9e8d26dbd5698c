"""Choice among a form's known senses: by their weights, the cues that signal them, and the topic."""

import math
import re
from collections.abc import Sequence
from functools import cached_property, lru_cache

import numpy as np

from ..analysis import spell
from ..thesaurus.store import Sense
from .background import load_background
from .context import Note, Stretch
from .graph import Floats

FEATURES = (
    "beside",
    "number",
    "lacks number",
    "sentence cues",
    "note cues",
    "named",
    "sentence topic",
    "note topic",
)
_NUMBER = re.compile(r"[ :=(]{0,3}[-+<>]?([0-9]{1,9}(?:\.[0-9]{1,9})?)").match
_RANGE = re.compile(r"#(?:([0-9]+(?:\.[0-9]+)?)-([0-9]+(?:\.[0-9]+)?))?").fullmatch


def _number(text: str, end: int) -> float | None:
    found = _NUMBER(text, end)
    return float(found[1]) if found else None


@lru_cache(maxsize=1 << 12)
def _whole_word(cue: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![A-Za-z]){re.escape(cue)}(?![A-Za-z])")


class Cues:
    """One sense's cues: a number after the form (`#`, `#30-200`), a neighbour (`肺~`, `~拮抗`), a word."""

    def __init__(self, sense: Sense) -> None:
        self.long = sense.long
        ranges = filter(None, map(_RANGE, sense.cues))
        self.ranges = [(float(found[1] or 0), float(found[2] or math.inf)) for found in ranges]
        self.before = tuple(cue[:-1] for cue in sense.cues if cue.endswith("~") and len(cue) > 1)
        self.after = tuple(cue[1:] for cue in sense.cues if cue.startswith("~") and len(cue) > 1)
        self.words = [
            cue
            for cue in sense.cues
            if cue and cue != sense.short and not _RANGE(cue) and "~" not in (cue[0], cue[-1])
        ]

    def takes(self, number: float | None) -> bool:
        return number is not None and any(low <= number <= high for low, high in self.ranges)

    def beside(self, text: str, start: int, end: int) -> bool:
        return text.endswith(self.before, 0, start - (text[start - 1 : start] == " ")) or text.startswith(
            self.after, end + (text[end : end + 1] == " ")
        )

    def count(self, text: str) -> int:
        found = [cue for cue in self.words if cue in text]
        return (
            sum([not cue.isascii() or _whole_word(cue).search(text) is not None for cue in found])
            if found
            else 0
        )

    def topic(self) -> Floats:
        topic = load_background().topic
        own, cued = topic(dict.fromkeys((self.long, *spell(self.long).words))), topic(self.words)
        both = own + cued
        return both / (math.sqrt((both**2).sum()) or 1.0)


class Senses:
    """The rival senses of one short form."""

    def __init__(self, senses: Sequence[Sense]) -> None:
        self.senses = senses
        self.priors = [math.log(max(sense.weight, 1e-6)) for sense in senses]
        self._cues = [Cues(sense) for sense in senses]

    @cached_property
    def _topics(self) -> Floats:
        return np.array([cues.topic() for cues in self._cues])

    def signalled(self, text: str, start: int, end: int) -> bool:
        """Return whether a number or a neighbour marks some sense here, which a lone letter needs."""
        number = _number(text, end)
        return any(cues.takes(number) or cues.beside(text, start, end) for cues in self._cues)

    def _read(self, stretch: Stretch) -> list[tuple[float, bool, float]]:
        """Return how much each sense's cues, long form and topic show in a stretch."""
        if self not in stretch.found:
            text, cosines = stretch.text, (self._topics * stretch.topic).sum(1).tolist()
            stretch.found[self] = [
                (math.log1p(cues.count(text)), cues.long in text, cosine)
                for cues, cosine in zip(self._cues, cosines, strict=True)
            ]
        found: list[tuple[float, bool, float]] = stretch.found[self]
        return found

    def features(self, note: Note, start: int, end: int) -> list[tuple[float, ...]]:
        """Return each sense's `FEATURES` for the form at this span."""
        text = note.text
        number = _number(text, end)
        near, far = self._read(note.sentence(start, end)), self._read(note.passage(start))
        return [
            (
                cues.beside(text, start, end),
                cues.takes(number),
                bool(cues.ranges) and not cues.takes(number),
                a[0],
                b[0],
                b[1],
                a[2],
                b[2],
            )
            for cues, a, b in zip(self._cues, near, far, strict=True)
        ]
