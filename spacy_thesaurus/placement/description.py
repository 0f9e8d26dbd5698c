"""What is known of a term before any thesaurus is consulted: its spelling, meaning and contexts."""

import re
from collections.abc import Collection, Mapping, Sequence
from functools import cache, lru_cache
from heapq import nlargest
from itertools import chain
from typing import NamedTuple, Self
from zlib import crc32

import numpy as np
from scipy import sparse

from ..analysis import spell
from ..analysis.sudachi import dictionary
from ..vectors import load_vectors
from .matrices import Floats, Ints, ragged, unit, whole

#: Spelling features and contexts are hashed into this many columns, so a fit holds no word of a note.
COLUMNS = 1 << 20
#: A spelling feature's kind is its column modulo 8.
CHARACTER, PAIR, WORD, SYNONYMS, ENDING = range(5)
MEANING_BLOCKS, USAGE_BLOCKS = 4, 2
KINDS = ("spelling", "vectors", "contexts")
_KIND_OF_PART = {
    "spelling": "spelling",
    "traits": "spelling",
    "meaning": "vectors",
    "contexts": "contexts",
    "usage": "contexts",
}
#: The length of a block of a vector, before it is rounded to whole numbers.
SCALE = 256
_CLASSES = 48
# Past these, more words or contexts change little, and cost time.
_MAX_CHARACTERS, _MAX_CONTEXTS = 60, 400
_KANJI = re.compile("[\u4e00-\u9fff]")


class Descriptions(NamedTuple):
    """One row a term."""

    #: Its hashed spelling features.
    spelling: sparse.csr_array
    #: Its length, its number of words, and whether it has a vector at all and one of its own.
    traits: Floats
    #: Side by side, in whole numbers: the vectors of the whole term, its last word, its other words and
    #: its kanji, and its hashed part of speech.
    meaning: Ints
    #: Its counts with each hashed context.
    contexts: sparse.csr_array
    #: The vectors of the words coordinated with it, and of the words in its other contexts.
    usage: Ints

    def rows(self, which: Ints | slice) -> Self:
        return type(self)(*(part[which] for part in self))

    def only(self, kinds: Collection[str]) -> Self:
        """Return them with the other `KINDS` of evidence blank, to measure what each kind adds."""
        blank = {
            name: sparse.csr_array(part.shape, dtype="f") if sparse.issparse(part) else np.zeros_like(part)
            for name, part in self._asdict().items()
            if _KIND_OF_PART[name] not in kinds
        }
        return self._replace(**blank)


@cache
def _table() -> Floats:
    table = np.array(load_vectors().table)
    table -= table.mean(axis=0)
    table /= np.sqrt(np.einsum("ij,ij->i", table, table))[:, None] + np.float32(1e-9)
    return table


def _sums(ranks: Ints, weights: Floats, block: Ints, starts: Ints, blocks: int) -> Floats:
    """Return terms by blocks by dimensions: the weighted sums of the vectors of these ranks."""
    table, terms, known = _table(), len(starts) - 1, ranks >= 0
    rows = np.repeat(np.arange(terms) * blocks, np.diff(starts)) + block
    cells = rows[known], load_vectors().row_of_rank[ranks[known]]
    sums: Floats = sparse.csr_array((weights[known], cells), (terms * blocks, len(table))) @ table
    return sums.reshape(terms, blocks, table.shape[1])


def _side_by_side(*blocks: Floats) -> Ints:
    return whole(np.hstack(blocks), SCALE).clip(-127, 127).astype(np.int8)


def _column(kind: int, text: str) -> int:
    return crc32(text.encode(errors="replace")) << 3 & COLUMNS - 1 | kind


class _Word(NamedTuple):
    #: The spelling under which GiNZA would have its vector.
    form: str
    key: str
    synonyms: tuple[int, ...]
    part_of_speech: int


@lru_cache(maxsize=1 << 15)
def _word(text: str) -> _Word:
    entries = list(dictionary().lookup(text.lower()))
    groups = {group for entry in entries for group in entry.synonym_group_ids()}
    synonyms = tuple(_column(SYNONYMS, str(group)) for group in sorted(groups))
    if not entries:
        return _Word("", spell(text).key, synonyms, 0)
    entry = min(entries, key=lambda entry: entry.part_of_speech()[:2] != ("名詞", "普通名詞"))
    tags = "".join(entry.part_of_speech()[:3])
    return _Word(entry.normalized_form(), spell(text).key, synonyms, crc32(tags.encode()) % _CLASSES)


def describe(texts: Sequence[str], contexts: Sequence[Mapping[str, int]]) -> Descriptions:
    """Describe normalised terms, each with its counted contexts."""
    features, forms, blocks, weights = [], [], [], []
    classes = np.zeros((len(texts), _CLASSES), np.float32)
    traits = []
    for row, text in enumerate(texts):
        text = text[-_MAX_CHARACTERS:]
        _, key, surfaces = spell(text)
        words, term = [_word(surface) for surface in surfaces or ("",)], _word(text)
        features.append(_spelling(key, words, term))
        parts = [word.form or surface for word, surface in zip(words, surfaces or ("",), strict=True)]
        kanji = _KANJI.findall(key)
        forms.append([term.form or "".join(parts), parts[-1], *parts[:-1], *kanji])
        blocks.append([0, 1] + [2] * (len(parts) - 1) + [3] * len(kanji))
        weights += [1.0] * (len(forms[-1]) - bool(kanji)) + [1.5] * bool(kanji)
        classes[row, term.part_of_speech or words[-1].part_of_speech] = 1
        traits.append((len(key), len(words)))
    vectors = load_vectors()
    ranks = vectors.ranks(list(chain.from_iterable(forms)))
    block, starts = ragged(blocks)
    own = ranks[starts[:-1]]
    columns, feature_starts = ragged(features)
    sums = unit(_sums(ranks, np.array(weights, np.float32), block, starts, MEANING_BLOCKS))
    sums[own < 0, 0] = unit(sums[own < 0, 1] + sums[own < 0, 2])
    return Descriptions(
        sparse.csr_array((np.ones(len(columns), np.float32), columns, feature_starts), (len(texts), COLUMNS)),
        np.column_stack(
            [np.log1p(traits).reshape(-1, 2) / 2, own >= 0, (own >= 0) & (own < len(_table()))]
        ).astype(np.float32),
        _side_by_side(*sums.transpose(1, 0, 2), classes / 2),
        *describe_contexts(contexts),
    )


def _spelling(key: str, words: list[_Word], term: _Word) -> list[int]:
    marked = f"^{key}$"
    found = {_column(CHARACTER, character) for character in key}
    found.update([_column(PAIR, marked[at : at + 2]) for at in range(len(key) + 1)], term.synonyms)
    ending = ""
    for word in reversed(words):
        found.update(word.synonyms, [_column(WORD, word.key)])
    for word in words[:-3:-1]:
        found.add(_column(ENDING, ending := word.key + ending))
    return sorted(found)


def context_column(context: str) -> int:
    return crc32(context.encode(errors="replace")) & COLUMNS - 1


def describe_contexts(contexts: Sequence[Mapping[str, int]]) -> tuple[sparse.csr_array, Ints]:
    """Return the last two parts of `Descriptions`."""
    numbers: dict[str, int] = {}
    rows: list[list[int]] = []
    times: list[int] = []
    for seen in contexts:
        kept = seen if len(seen) <= _MAX_CONTEXTS else nlargest(_MAX_CONTEXTS, seen, key=seen.__getitem__)
        rows.append([numbers.setdefault(context, len(numbers)) for context in kept])
        times += map(seen.__getitem__, kept)
    which, starts = ragged(rows)
    columns = np.fromiter(map(context_column, numbers), np.int32, len(numbers))
    counts = sparse.csr_array((np.array(times, np.float32), columns[which], starts), (len(rows), COLUMNS))
    ranks = load_vectors().ranks([context[2:] if context[0] not in "cp" else "" for context in numbers])[
        which
    ]
    block = np.array([context[0] != "&" for context in numbers], np.int32)[which]
    # The keys are in order of frequency, so a word's rank tells how much it says.
    weights = (1 + np.log(counts.data)) * np.log1p(np.minimum(ranks + 1, 5000) / 30) / 5
    # The slack keeps the vector of a few contexts short.
    sums = unit(_sums(ranks, weights.astype(np.float32), block, starts, USAGE_BLOCKS), slack=1.5)
    return counts, _side_by_side(*sums.transpose(1, 0, 2))
