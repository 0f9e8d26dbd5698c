"""How words are clipped: which characters of each word a short form keeps."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import lru_cache
from typing import Any, NamedTuple, Self

from .lexicon import Words, is_katakana

_PATTERNS = ("none", "all", "head1", "head2", "head3", "head4", "head5", "tail", "ends", "gaps", "inner")
# How many sightings the general rule is worth, against those of one word or character.
_WORD_SMOOTHING, _CHARACTER_SMOOTHING = 2.0, 3.0


class Alignment(NamedTuple):
    #: log P(pieces | the words' scripts, lengths and places).
    shape: float
    #: The log odds that the habits of these very words add to that.
    habit: float
    #: The log odds that these kanji are the ones kept.
    kept: float
    #: What the short form keeps of each word, which may be nothing.
    pieces: Words


def covers(short: str, long: str) -> bool:
    """Return whether the long form holds the short one's characters in order."""
    rest = iter(long)
    return all(character in rest for character in short)


def _shape(word: str, place: str) -> str:
    if is_katakana(word[0]):
        return f"kana{min(max(len(word), 4), 7)} {place}"
    return f"kanji{min(len(word), 3)} {place}" if word[0] >= "一" else f"other {place}"


def _pattern(word: str, piece: str) -> str:
    if piece in ("", word):
        return "all" if piece else "none"
    if word.startswith(piece):
        return f"head{min(len(piece), 5)}"
    if piece[0] != word[0]:
        return "tail" if word.endswith(piece) else "inner"
    return "ends" if piece[-1] == word[-1] and word.startswith(piece[:-1]) else "gaps"


def _places(size: int) -> list[str]:
    return ["only"] if size == 1 else ["first", *["middle"] * (size - 2), "last"]


class Clipping:
    def __init__(self, tables: dict[str, Any]) -> None:
        self.tables = tables
        self._options = lru_cache(maxsize=1 << 12)(self._find_options)

    def _find_options(self, word: str, place: str, rest: str) -> list[tuple[str, float, float, float]]:
        """Return each start of `rest` that the word can give, with its three scores."""
        shapes, habits = self.tables["shapes"].get(_shape(word, place), {}), self.tables["habits"].get(word)
        options = []
        end = 0
        for size in range(len(rest) + 1):
            if size and not (end := word.find(rest[size - 1], end) + 1):
                break
            piece = rest[:size]
            pattern = _pattern(word, piece)
            shape = shapes.get(pattern, -3.0)
            if pattern in ("gaps", "inner"):  # these share their probability among many pieces
                shape -= math.log(math.comb(len(word) - 1, size - (pattern == "gaps")))
            habit = kept = 0.0
            if habits:
                seen = habits.get(piece, 0) / math.exp(shape)
                habit = math.log((seen + _WORD_SMOOTHING) / (sum(habits.values()) + _WORD_SMOOTHING))
            if 0 < size < len(word):
                odds = self.tables["kept"]
                kept = sum([odds.get(c, 0.0) * (1 if c in piece else -1) for c in word])
            options.append((piece, shape, habit, kept))
        return options

    def align(self, short: str, words: Words) -> Alignment | None:
        """Return the likeliest way to clip these words to the short form, if there is any."""
        best: dict[int, tuple[float, float, float, Words]] = {0: (0.0, 0.0, 0.0, ())}
        for word, place in zip(words, _places(len(words)), strict=True):
            reached: dict[int, tuple[float, float, float, Words]] = {}
            for done, (shape, habit, kept, pieces) in best.items():
                rest = short[done:]
                for piece, more_shape, more_habit, more_kept in self._options(
                    word, place, rest if rest and rest[0] in word else ""
                ):
                    end = done + len(piece)
                    if end not in reached or shape + more_shape > reached[end][0]:
                        reached[end] = (
                            shape + more_shape,
                            habit + more_habit,
                            kept + more_kept,
                            (*pieces, piece),
                        )
            best = reached
        return Alignment(*best[len(short)]) if len(short) in best else None

    @classmethod
    def fit(cls, pairs: Iterable[tuple[str, Words, float]]) -> Self:
        """Learn from weighted pairs of a short form and its long form's words, by Viterbi EM."""
        pairs = list(pairs)
        model = cls({"shapes": {}, "habits": {}, "kept": {}})
        for _ in range(2):
            aligned = [(short, words, model.align(short, words), weight) for short, words, weight in pairs]
            model = cls(
                _tables([(short, words, a.pieces, weight) for short, words, a, weight in aligned if a])
            )
        return model


def _tables(pairs: list[tuple[str, Words, Words, float]]) -> dict[str, Any]:
    shapes: dict[str, dict[str, float]] = defaultdict(lambda: dict.fromkeys(_PATTERNS, 0.05))
    shorts: dict[tuple[str, str], set[str]] = defaultdict(set)
    for short, words, pieces, weight in pairs:
        for word, piece, place in zip(words, pieces, _places(len(words)), strict=True):
            shapes[_shape(word, place)][_pattern(word, piece)] += weight
            shorts[word, piece].add(short)
    habits: dict[str, dict[str, int]] = defaultdict(dict)
    kept: Counter[tuple[str, bool]] = Counter()
    for (word, piece), forms in sorted(shorts.items()):
        # What one form alone does to a word is that form's answer, not a habit.
        if len(forms) > 1:
            habits[word][piece] = len(forms)
        if 0 < len(piece) < len(word):
            kept.update((c, c in piece) for c in word if c >= "一")
    return {
        "shapes": {
            shape: {pattern: round(math.log(n / sum(counts.values())), 2) for pattern, n in counts.items()}
            for shape, counts in sorted(shapes.items())
        },
        "habits": dict(habits),
        "kept": {
            c: round(
                math.log((kept[c, True] + _CHARACTER_SMOOTHING) / (kept[c, False] + _CHARACTER_SMOOTHING)), 2
            )
            for c, _ in sorted(kept)
        },
    }
