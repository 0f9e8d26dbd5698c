"""The parts of a run of kanji and katakana that could be clipped forms, and what the word set says of them.

Nothing here asks how often the model's own notes hold a form, since a ward's favourite abbreviation is as
frequent as any word.
"""

import math
import re
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ..analysis import spell
from ..analysis.sudachi import dictionary
from .background import CHART, CLIPPED, COMMON, NAMED, SHORT, TERM, Background
from .lexicon import Words, is_katakana

RUN = re.compile("[ァ-ヺ一-鿿][ァ-ヺー一-鿿々]{1,39}")
_MAX_FORM, _MAX_UNITS = 10, 3
# A dictionary word in this many medical texts is no clipping, unless it has a longer synonym.
_EVERYDAY = math.log(100)
_ENDINGS = frozenset("的性型位病症炎科菌酸")
_SETTLED = COMMON | TERM | CHART

Features = tuple[float, ...]
_BLANK: Features = (0.0,) * 12


class Stretch(NamedTuple):
    start: int
    end: int
    form: str
    units: Words
    #: The words on either side of it in its run.
    before: str
    after: str


def _units(run: str) -> list[str]:
    """Return a run's words, with neighbouring katakana as one, since Sudachi shreds what it does not know."""
    units: list[str] = []
    for word in spell(run).words:
        if units and is_katakana(word[0]) and is_katakana(units[-1][-1]):
            units[-1] += word
        else:
            units.append(word)
    return units


class Stretches:
    def __init__(self, background: Background) -> None:
        self._background, self._about = background, background.about
        self._affixes = np.log1p(background.lexicon.affix_counts())
        flags, documents = background.arrays["flags"], background.arrays["documents"] / 2
        everyday = (documents >= _EVERYDAY) & (flags & (COMMON | CLIPPED | SHORT) == COMMON)
        self._plain = background.texts_where(everyday | (flags & CHART > 0))
        self._marked = background.texts_where(flags & SHORT > 0)
        self._unit = lru_cache(maxsize=1 << 13)(self._unit_features)

    def of(self, run: str) -> list[Stretch]:
        """Return a word, words with a stub among them, or a form that the word set marks as short."""
        if run in self._plain:
            return []
        units = ["", *_units(run), ""]
        found, start = [], 0
        for first in range(1, len(units) - 1):
            form, stub = "", False
            for last in range(first, min(first + _MAX_UNITS, len(units) - 1)):
                form += (unit := units[last])
                if len(form) > _MAX_FORM:
                    break
                stub = stub or len(unit) == 1 or unit[0] <= "ー"
                if (
                    len(form) > 1
                    and (stub or first == last or form in self._marked)
                    and form not in self._plain
                ):
                    inside = tuple(units[first : last + 1])
                    found.append(
                        Stretch(start, start + len(form), form, inside, units[first - 1], units[last + 1])
                    )
            start += len(units[first])
        return found

    def is_marked(self, stretch: Stretch) -> bool:
        """Return whether the word set marks the form as short, and it is not here a part of a longer word."""
        if stretch.form not in self._marked:
            return False
        *_, units, before, after = stretch
        ties = [before + units[0]] * bool(before) + [units[-1] + after] * bool(after)
        return after not in _ENDINGS and not any(self._about(tie).flags & COMMON for tie in ties)

    def _unit_features(self, unit: str) -> Features:
        _, clinical, fame, documents, alone, flags = self._about(unit)
        begins, follows = self._affixes[:, ord(unit)].tolist() if len(unit) == 1 else (0, 0)
        kana = is_katakana(unit[0])
        return (
            *(len(unit) == 1, kana, begins, follows, documents, alone, fame, clinical),
            *(flags & TERM > 0, flags & CLIPPED > 0, kana and documents, kana and len(unit)),
        )

    def _word_features(self, form: str) -> Features:
        known, clinical, fame, documents, alone, flags = self._about(form)
        return (
            *(known, clinical, fame, fame > 0, documents, alone, is_katakana(form[0])),
            *(flags & COMMON > 0, flags & NAMED > 0, flags & TERM > 0, flags & CLIPPED > 0),
            self._background.lexicon.texts.begins_another(form),
        )

    def form_features(self, units: Words) -> Features:
        """Return what is known of a form of one word, or else of its first and last words."""
        size = sum(map(len, units))
        shape = (size == 2, size == 3, size, len(units) > 1, len(units) == 3, units[-1][-1] in "ーン")
        if len(units) == 1:
            return shape + self._word_features(units[0]) + _BLANK * 2
        return shape + _BLANK + self._unit(units[0]) + self._unit(units[-1])

    def _side_features(self, neighbour: str, joined: str) -> Features:
        """Return how strongly the word beside a stretch holds on to its edge."""
        if not neighbour:
            return (0.0,) * 8
        known, unit = self._about(joined), self._unit(neighbour)
        return (1, known.known, known.documents, known.flags & _SETTLED > 0, unit[0], *unit[2:5])

    def features(self, run: str, stretch: Stretch) -> Features:
        """Return the form's features, its parts of speech, and its ties to the rest of the run."""
        _, _, form, units, before, after = stretch
        tags = [entry.part_of_speech() for entry in dictionary().lookup(form)]
        return (
            *self.form_features(units),
            *(self._word_features(form) if len(units) > 1 else _BLANK),
            bool(tags),
            any(tag[2] == "サ変可能" for tag in tags),
            any(tag[2] in ("人名", "地名") for tag in tags),
            any(tag[0] != "名詞" for tag in tags),
            *self._side_features(before, before + units[0]),
            *self._side_features(after, units[-1] + after),
            form != run and self._about(run).flags > 0,
        )
