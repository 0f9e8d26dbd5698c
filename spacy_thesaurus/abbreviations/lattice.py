"""The long forms that a short form may stand for: attested ones, and word sequences from a pruned lattice."""

import math
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ..fit import Arrays
from .background import Background
from .graph import Floats, Ids, PairGraph
from .lexicon import Lexicon, Words, is_katakana

#: Longer forms get no generated candidates. With the widths below, this bounds every search.
MAX_SHORT = 12
_MAX_PIECE, _MAX_PIECES = 8, 4
_ATTESTED, _COMPOSED = 12, 8
_WORDS_A_PIECE, _BEAM = 24, 12
# Rough log odds for the beam, set by hand like those of `lexicon.py`.
_NEW_WORD, _SILENT_WORD, _ADJACENT, _TOGETHER = 2.5, 3.0, 3.0, 1.0


class Beam(NamedTuple):
    paths: list[tuple[int, ...]]
    scores: Floats


class Word(NamedTuple):
    #: Its row in the pair graph.
    id: int
    occurrences: float
    clinical: float
    #: log(1 + n) of the compounds that it begins, and that it ends.
    begins: float
    ends: float


def _part(arrays: Arrays, part: str) -> Arrays:
    return {name.partition(".")[2]: array for name, array in arrays.items() if name.startswith(f"{part}.")}


class Lattice:
    def __init__(self, arrays: Arrays, background: Background) -> None:
        self.background = background
        self.compound_facts, words = _part(arrays, "compounds"), _part(arrays, "words")
        self.compounds, self.words = Lexicon(self.compound_facts), Lexicon(words)
        self.graph, self.plane = PairGraph(_part(arrays, "graph")), arrays["graph.plane"]
        self._word_facts = words
        self.word = lru_cache(maxsize=1 << 12)(self._word)
        self._word_prior = (0.5 * np.log1p(words["counts"]) + 0.6 * words["clinical"]).astype(np.float32)
        facts = self.compound_facts
        compound_prior = (
            0.3 * np.log1p(facts["whole"])
            + 0.3 * np.log1p(facts["total"])
            + 1.5 * facts["is_term"]
            + 0.6 * facts["clinical"]
        ).astype(np.float32)
        self._attested = (self.compounds, compound_prior), (background.lexicon, background.prior)
        self._words_for = lru_cache(maxsize=1 << 12)(self._find_words)

    def _word(self, text: str) -> Word:
        clinical = self.background.about(text).clinical
        if (id := self.words.texts.find(text)) < 0:
            return Word(self.graph.size - 1, 0.0, clinical, 0.0, 0.0)
        count, begins, ends = (self._word_facts[name].item(id) for name in ("counts", "begins", "ends"))
        return Word(id, count, clinical, math.log1p(begins), math.log1p(ends))

    def candidates(self, shorts: Iterable[str]) -> dict[str, dict[str, Words]]:
        """Return each form's candidate long forms, each with its words."""
        found: dict[str, dict[str, Words]] = {short: {} for short in shorts}
        searched = [short for short in found if 0 < len(short) <= MAX_SHORT and "\n" not in short]
        for lexicon, prior in self._attested:
            for short, covers in lexicon.covering(searched, prior, _ATTESTED).items():
                for index in covers.entries:
                    if (text := lexicon.texts[index]) not in found[short]:
                        found[short][text] = lexicon.words(index)
        for short in searched:
            for path in self._composed(short):
                words = tuple([self.words.texts[id] for id in path])
                found[short].setdefault("".join(words), words)
            found[short].pop(short, None)
        return found

    def _find_words(self, piece: str) -> tuple[Ids, Floats]:
        ids, scores = self.words.covering([piece], self._word_prior, _WORDS_A_PIECE)[piece]
        return np.array(ids, np.int64), np.array(scores) - _NEW_WORD

    def _composed(self, short: str) -> list[tuple[int, ...]]:
        """Return the best sequences of two or more words, each giving a piece or following one that does."""
        # Loanwords are clipped to two characters or more, and never before a small kana or a long mark.
        cuts = [
            i
            for i in range(1, len(short))
            if short[i] not in "ァィゥェォャュョッンー"
            and not (is_katakana(short[i - 1]) and is_katakana(short[i]) and not 2 <= i <= len(short) - 2)
        ]
        beams: dict[int, Beam] = {}
        for end in [*cuts, len(short)]:
            steps = [
                self._extended(beam, short[start:end])
                for start, beam in beams.items()
                if end - start <= _MAX_PIECE
            ]
            if end < len(short):
                ids, scores = self._words_for(short[:end])
                steps.append(Beam([(id,) for id in ids.tolist()], scores))
            if steps := [step for step in steps if step.paths]:
                width = _COMPOSED if end == len(short) else _WORDS_A_PIECE if not beams else _BEAM
                beams[end] = self._with_silent_words(_best(steps, width))
        return beams[len(short)].paths if len(short) in beams else []

    def _extended(self, beam: Beam, piece: str) -> Beam:
        ids, scores = self._words_for(piece)
        last = np.array([path[-1] for path in beam.paths])
        adjacent, together = self.graph.counts(last[:, None], ids[None, :])
        links = _ADJACENT * (adjacent > 0) + _TOGETHER * (together > 0) + 0.5 * np.log1p(adjacent)
        totals = (beam.scores[:, None] + scores + links).ravel()
        best = np.argsort(-totals, kind="stable")[:_BEAM]
        following = ids.tolist()
        paths = [(*beam.paths[i // len(ids)], following[i % len(ids)]) for i in best.tolist()]
        return Beam(paths, totals[best])

    def _with_silent_words(self, beam: Beam) -> Beam:
        """Return the beam and, for its best paths, the path followed by its last word's usual follower."""
        paths, scores = list(beam.paths), beam.scores.tolist()
        for path, score in zip(paths[:2], scores, strict=False):
            followers, counts = self.graph.followers(path[-1])
            if len(path) < _MAX_PIECES and counts.any():
                paths.append((*path, int(followers[counts.argmax()])))
                scores.append(score - _SILENT_WORD)
        return Beam(paths, np.array(scores))


def _best(beams: list[Beam], width: int) -> Beam:
    paths = [path for beam in beams for path in beam.paths]
    scores = np.concatenate([beam.scores for beam in beams])
    best = np.argsort(-scores, kind="stable")[:width]
    return Beam([paths[i] for i in best.tolist()], scores[best])
