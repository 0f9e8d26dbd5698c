"""Whether a noun belongs in the thesaurus at all: is it more like its terms, or like the nouns it lacks?"""

from collections.abc import Container
from functools import cache
from heapq import nlargest

import numpy as np

from ..analysis import spell
from ..analysis.sudachi import dictionary
from ..counts import CountStore
from ..vectors import load_vectors
from .description import MEANING_BLOCKS, SCALE
from .evidence import Weighed
from .matrices import Floats, whole

_COMMON_RANKS, _STRANGERS = 20_000, 1_200


@cache
def common_nouns() -> list[str]:
    """Return the common nouns among GiNZA's most frequent words."""
    words = [word for word in load_vectors().keys()[:_COMMON_RANKS] if not word.isascii()]
    entries = (next(iter(dictionary().lookup(word)), None) for word in words)
    return [
        entry.surface() for entry in entries if entry and entry.part_of_speech()[:2] == ("名詞", "普通名詞")
    ]


def strangers(listed: Container[str], counts: CountStore, unseen: Container[str]) -> tuple[list[str], float]:
    """Return common nouns and counted terms that the thesaurus lacks, and the share of the first it lacks."""
    lacking = [noun for noun in common_nouns() if spell(noun).key not in listed]
    counted = ((documents, key) for key, documents in counts.scan("t", at_least=2) if key not in listed)
    pools = lacking, [key for _, key in nlargest(_COMMON_RANKS, counted)]
    chosen = {noun for pool in pools for noun in pool[:: len(pool) // _STRANGERS + 1]}
    return sorted(noun for noun in chosen if spell(noun).key not in unseen), len(lacking) / len(
        common_nouns()
    )


def direction(members: Floats, others: Floats) -> Floats:
    """Return the way from the others' mean vector to the members', with one column a block of vectors."""
    difference = members.sum(axis=0) / max(len(members), 1) - others.sum(axis=0) / max(len(others), 1)
    block = np.arange(len(difference)) // load_vectors().table.shape[1]
    columns = difference[:, None] * (block[:, None] == np.arange(MEANING_BLOCKS))
    return whole(columns / (np.linalg.norm(columns, axis=0) + 1e-9), SCALE)


def belonging_features(weighed: Weighed, meaning: Floats, inwards: Floats) -> Floats:
    """Return terms by two choices by features: it belongs, or it does not and has no features.

    Length and frequency are left out. The nouns that a thesaurus lacks are chosen for being common, and a
    term such as 腹痛 must not be held to be one of them for that.
    """
    similarity = np.sort(weighed.near.similarity, axis=1)
    columns = [
        weighed.peaks,
        similarity[:, -1],
        similarity[:, -5:].mean(axis=1),
        meaning @ inwards / SCALE**2,
    ]
    features = np.column_stack([4 * np.column_stack(columns) - 1.5, np.ones(len(meaning))]).astype(np.float32)
    return np.stack([features, np.zeros_like(features)], axis=1)
