"""What is known of a term before any thesaurus is consulted: its spelling, meaning and contexts."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cache, lru_cache
from heapq import nlargest
from itertools import chain
from operator import add
from typing import NamedTuple, Self
from zlib import crc32

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ..analysis import spell
from ..analysis.sudachi import dictionary
from ..vectors import load_vectors
from .matrices import Floats, Ints, ragged, spans, unit, whole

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
# The last kanji names the kind of thing, as in 炎 and 剤, so it counts more than the others.
_LAST_KANJI = 1.5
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

    def counted(self) -> NDArray[np.bool_]:
        """Return which terms the counts have seen in some context."""
        return np.asarray(np.diff(self.contexts.indptr) > 0)

    def only(self, kinds: Collection[str]) -> Self:
        """Return them with the other `KINDS` of evidence blank, to measure what each kind adds."""
        blank = {
            name: sparse.csr_array(part.shape, dtype="f") if sparse.issparse(part) else np.zeros_like(part)
            for name, part in self._asdict().items()
            if _KIND_OF_PART[name] not in kinds
        }
        return self._replace(**blank)


@cache
def _centring() -> tuple[Floats, Floats]:
    """Return the mean of GiNZA's vectors, and each one's distance from it."""
    table = load_vectors().table
    mean = table.mean(axis=0)
    return mean, np.concatenate([np.linalg.norm(table[span] - mean, axis=1) for span in spans(len(table))])


def _sums(ranks: Ints, weights: Floats, block: Ints, starts: Ints, blocks: int) -> Floats:
    """Return terms by blocks by dimensions: the weighted sums of these ranks' centred unit vectors."""
    vectors, (mean, lengths), terms, known = load_vectors(), _centring(), len(starts) - 1, ranks >= 0
    rows = (np.repeat(np.arange(terms) * blocks, np.diff(starts)) + block)[known]
    columns = vectors.row_of_rank[ranks[known]]
    # The sums are centred, not the table, which stays mapped and shared between processes.
    shares = sparse.csr_array(
        (weights[known] / lengths[columns], (rows, columns)), (terms * blocks, len(lengths))
    )
    sums: Floats = shares @ vectors.table
    sums -= shares.sum(axis=1)[:, None] * mean
    return sums.reshape(terms, blocks, len(mean))


def _side_by_side(*blocks: Floats) -> Ints:
    return whole(np.hstack(blocks), SCALE).clip(-127, 127).astype(np.int8)


class _Word(NamedTuple):
    #: The spelling under which GiNZA would have its vector, or "" if Sudachi lacks it.
    form: str
    key: str
    synonyms: tuple[str, ...] = ()
    part_of_speech: int = 0


def _looked_up(text: str) -> _Word:
    if not (entries := list(dictionary().lookup(text.lower()))):
        return _Word("", spell(text).key)
    groups = {str(group) for entry in entries for group in entry.synonym_group_ids()}
    entry = min(entries, key=lambda entry: entry.part_of_speech()[:2] != ("名詞", "普通名詞"))
    tags = "".join(entry.part_of_speech()[:3])
    return _Word(entry.normalized_form(), spell(text).key, tuple(groups), crc32(tags.encode()) % _CLASSES)


_word = lru_cache(maxsize=1 << 13)(_looked_up)


def describe(texts: Sequence[str], contexts: Sequence[Mapping[str, int]]) -> Descriptions:
    """Describe normalised terms, each with its counted contexts."""
    spellings = [spell(text[-_MAX_CHARACTERS:]) for text in texts]
    terms = [(_looked_up if len(each.words) > 1 else _word)(each.text) for each in spellings]
    surfaces = [each.words or ("",) for each in spellings]
    words = [list(map(_word, each)) for each in surfaces]
    forms: list[str] = []
    sizes = []
    for term, own, written in zip(terms, words, surfaces, strict=True):
        parts = [word.form or surface for word, surface in zip(own, written, strict=True)]
        kanji = _KANJI.findall(term.key)
        forms += (term.form or "".join(parts), parts[-1], *parts[:-1], *kanji)
        sizes.append((1, 1, len(parts) - 1, len(kanji)))
    ranks, lengths = load_vectors().ranks(forms), np.array(sizes, int).reshape(-1, MEANING_BLOCKS)
    block = np.repeat(np.tile(np.arange(MEANING_BLOCKS), len(texts)), lengths.ravel())
    starts = np.append(0, np.cumsum(lengths.sum(axis=1)))
    weights = np.ones(len(forms), np.float32)
    weights[starts[1:][lengths[:, -1] > 0] - 1] = _LAST_KANJI
    own_rank = ranks[starts[:-1]]
    sums = unit(_sums(ranks, weights, block, starts, MEANING_BLOCKS))
    sums[own_rank < 0, 0] = unit(sums[own_rank < 0, 1] + sums[own_rank < 0, 2])
    classes = [term.part_of_speech or own[-1].part_of_speech for term, own in zip(terms, words, strict=True)]
    traits = np.log1p([[len(term.key) for term in terms], list(map(len, words))]) / 2
    has_vector = own_rank >= 0
    return Descriptions(
        _spelling(terms, words),
        np.column_stack([*traits, has_vector, has_vector & (own_rank < len(load_vectors().table))]).astype(
            np.float32
        ),
        _side_by_side(*sums.transpose(1, 0, 2), np.eye(_CLASSES, dtype=np.float32)[classes] / 2),
        *describe_contexts(contexts),
    )


def _spelling(terms: Sequence[_Word], words: Sequence[list[_Word]]) -> sparse.csr_array:
    features: dict[int, Sequence[Sequence[str]]] = {
        CHARACTER: [term.key for term in terms],
        PAIR: [list(map(add, f"^{term.key}", f"{term.key}$")) for term in terms],
        WORD: [[word.key for word in own] for own in words],
        SYNONYMS: [
            [group for word in (term, *own) for group in word.synonyms]
            for term, own in zip(terms, words, strict=True)
        ],
        ENDING: [
            (own[-1].key, own[-2].key + own[-1].key) if len(own) > 1 else (own[0].key,) for own in words
        ],
    }
    firsts = np.arange(len(terms) + 1) * COLUMNS
    cells = [
        np.repeat(firsts[:-1], list(map(len, rows)))
        + (_hashes(chain.from_iterable(rows)) << 3 | kind) % COLUMNS
        for kind, rows in features.items()
    ]
    found = np.unique(np.concatenate(cells))
    places = (found % COLUMNS).astype(np.int32), found.searchsorted(firsts).astype(np.int32)
    return sparse.csr_array((np.ones(len(found), np.float32), *places), (len(terms), COLUMNS))


def _hashes(features: Iterable[str]) -> Ints:
    return np.fromiter(map(crc32, map(str.encode, features)), np.int64)


def context_columns(contexts: Iterable[str]) -> Ints:
    return (_hashes(contexts) % COLUMNS).astype(np.int32)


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
    columns = context_columns(numbers)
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
