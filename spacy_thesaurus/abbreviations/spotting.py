"""Finds clipped forms that no list holds, across token boundaries.

A gate judges every stretch of a run of kanji and katakana by the bundled word set, and turns most away. Only
the rest are expanded, and judged again with their best long form. Neither asks how often the model's own
notes hold the form, since a ward's favourite abbreviation is as frequent as any word.
"""

import math
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from ..analysis import Analysis, spell
from ..analysis.sudachi import dictionary
from .background import CLIPPED, COMMON, NAMED, TERM, load_background
from .generation import Generator, Ranked
from .graph import Floats
from .lexicon import is_katakana
from .ranking import CHEAP, DEAR
from .weights import Weights

RUN = re.compile("[ァ-ヺ一-鿿][ァ-ヺー一-鿿々]{1,39}")
_MAX_FORM, _MAX_UNITS = 7, 3
_OF_LONG_FORM = [
    (*CHEAP, *DEAR).index(name)
    for name in (
        *("shape", "habit", "silent first", "silent middle", "silent last", "added characters", "added one"),
        *("initials", "kana head", "swallows", "settled term", "common", "documents", "clinical", "composed"),
        *("synonym", "vector cosine", "same vector"),
    )
]
_HONORIFIC = re.compile("さん|さま|様|氏|ちゃん|くん|君|先生|医師|Dr|Ns").search


class Stretch(NamedTuple):
    start: int
    end: int
    features: list[float]


class Network:
    """A perceptron with one hidden layer, which gives log odds."""

    def __init__(self, weights: Weights) -> None:
        self._hidden, self._bias, self._output = (
            np.array(weights[name]) for name in ("hidden", "bias", "output")
        )
        self.threshold: float = weights["threshold"]
        self._offset: float = weights["offset"]

    def odds(self, features: list[list[float]]) -> Floats:
        # einsum keeps clear of BLAS, whose sums may depend on its threads and on the batch.
        hidden = np.einsum("nf,fh->nh", np.array(features, float), self._hidden) + self._bias
        return np.asarray(np.einsum("nh,h->n", np.maximum(hidden, 0), self._output) + self._offset)


@cache
def _affixes() -> Floats:
    return np.log1p(load_background().lexicon.affix_counts())


@lru_cache(maxsize=1 << 15)
def _unit_features(unit: str) -> tuple[float, ...]:
    known = load_background().about(unit)
    begins, follows = _affixes()[:, ord(unit)].tolist() if len(unit) == 1 else (0, 0)
    kana = is_katakana(unit[0])
    return (
        *(len(unit) == 1, kana, begins, follows, known.documents, known.fame, known.clinical),
        *(known.flags & TERM > 0, known.flags & CLIPPED > 0, kana and known.documents),
    )


@lru_cache(maxsize=1 << 15)
def _form_features(units: tuple[str, ...]) -> tuple[float, ...]:
    form = "".join(units)
    known = load_background().about(form)
    tags = [entry.part_of_speech() for entry in dictionary().lookup(form)]
    kana = sum(map(is_katakana, form))
    several = len(units) > 1
    return (
        *(
            len(form) == 2,
            len(form) == 3,
            len(form),
            several,
            len(units) == 3,
            kana == len(form),
            0 < kana < len(form),
        ),
        *(known.known, known.fame, known.fame > 0, known.documents, known.clinical),
        *[known.flags & flag > 0 for flag in (COMMON, NAMED, TERM, CLIPPED)],
        *(
            bool(tags),
            any([tag[2] == "サ変可能" for tag in tags]),
            any([tag[2] in ("人名", "地名") for tag in tags]),
        ),
        *(any([tag[0] != "名詞" for tag in tags]), form[-1] in "ーン"),
        *[value * several for unit in (units[0], units[-1]) for value in _unit_features(unit)],
    )


def _units(run: str) -> list[str]:
    """Return a run's words, with neighbouring katakana as one, since Sudachi shreds what it does not know."""
    units: list[str] = []
    for word in spell(run).words:
        if units and is_katakana(word[0]) and is_katakana(units[-1][-1]):
            units[-1] += word
        else:
            units.append(word)
    return units


def _side_features(neighbour: str, joined: str) -> tuple[float, ...]:
    """Return how strongly the word beside a stretch holds on to its edge."""
    if not neighbour:
        return (0.0,) * 7
    known, unit = load_background().about(joined), _unit_features(neighbour)
    return (1, known.known, known.documents, unit[0], unit[2], unit[3], unit[4])


def stretches(run: str) -> list[Stretch]:
    """Return the parts of a run that could be clipped forms: a word, or words with a stub among them."""
    about = load_background().about
    units = ["", *_units(run), ""]
    found, start = [], 0
    for first in range(1, len(units) - 1):
        end, stub = start, False
        for last in range(first, min(first + _MAX_UNITS, len(units) - 1)):
            unit = units[last]
            end += len(unit)
            stub = stub or len(unit) == 1 or (len(unit) <= 4 and is_katakana(unit[0]))
            if 2 <= end - start <= _MAX_FORM and (stub or first == last) and not _is_everyday(run[start:end]):
                before, after = units[first - 1], units[last + 1]
                features = [
                    *_form_features(tuple(units[first : last + 1])),
                    *_side_features(before, before + units[first]),
                    *_side_features(after, unit + after),
                    end - start < len(run) and about(run).flags > 0,
                ]
                found.append(Stretch(start, end, features))
        start += len(units[first])
    return found


@lru_cache(maxsize=1 << 15)
def _is_everyday(form: str) -> bool:
    """Return whether this is a dictionary word that medical prose uses freely, and no synonym marks as short."""
    known = load_background().about(form)
    return known.flags & (COMMON | CLIPPED) == COMMON and known.documents >= math.log(30)


def long_form_features(ranked: Ranked) -> list[float]:
    best = ranked.scores[0]
    lead = best - ranked.scores[1] if len(ranked.scores) > 1 else 5
    return [math.tanh(best / 5), min(lead, 5), *ranked.features[0, _OF_LONG_FORM].tolist()]


class Spotter:
    def __init__(self, generator: Generator, weights: Weights) -> None:
        self._generator = generator
        self._gate, self._judge = Network(weights["gate"]), Network(weights["judge"])
        self._runs: dict[str, list[tuple[int, int]]] = {}

    def _judged(self, run: str, stretch: Stretch) -> float:
        ranked = self._generator.ranked(run[stretch.start : stretch.end])
        return (
            float(self._judge.odds([stretch.features + long_form_features(ranked)])[0])
            if ranked.scores
            else -math.inf
        )

    def _spot(self, run: str) -> list[tuple[int, int]]:
        if not (found := stretches(run)):
            return []
        gated = self._gate.odds([stretch.features for stretch in found]).tolist()
        passed = [stretch for stretch, odds in zip(found, gated, strict=True) if odds >= self._gate.threshold]
        spans: list[tuple[int, int]] = []
        for odds, start, end in sorted(
            [(self._judged(run, s), s.start, s.end) for s in passed], reverse=True
        ):
            if odds >= self._judge.threshold and all(end <= a or b <= start for a, b in spans):
                spans.append((start, end))
        return spans

    def is_ordinary(self, form: str) -> bool:
        """Return whether this is plainly a word in its own right."""
        return load_background().is_settled(form) and (0, len(form)) not in self._spot(form)

    def spans(self, analysis: Analysis) -> Iterator[tuple[int, int]]:
        """Yield the spans of clipped forms."""
        text, runs = analysis.text, self._runs
        if len(runs) > 1 << 17:
            runs.clear()
        for match in RUN.finditer(text):
            if (spans := runs.get(run := match[0])) is None:
                spans = runs[run] = self._spot(run)
            for start, end in spans:
                start, end = match.start() + start, match.start() + end
                if _is_noun(analysis, start, end) and not _HONORIFIC(
                    text, end, min(end + 5, match.end() + 3)
                ):
                    yield start, end


def _is_noun(analysis: Analysis, start: int, end: int) -> bool:
    """Return whether a span is clear of values and inflected words: `体交した` is, `咳込む` is not."""
    first, last = bisect_right(analysis.starts, start) - 1, bisect_left(analysis.starts, end)
    text, kinds = analysis.text, analysis.kinds[first:last]
    if "D" in kinds or "m" in kinds or text[analysis.starts[first]] < "ァ":
        return False
    spill = text[end : analysis.starts[last]]
    return not spill or spill[0] in "しすさ" or spill[-1] >= "ァ"
