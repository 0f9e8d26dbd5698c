"""Whether a noun belongs in the thesaurus at all: is it more like its terms, or like the nouns it lacks?"""

from collections.abc import Container
from functools import cache
from heapq import nlargest

import numpy as np

from ..analysis import spell
from ..analysis.sudachi import dictionary
from ..counts import CountStore
from ..vectors import load_vectors
from .description import MEANING_BLOCKS, SCALE, Descriptions
from .evidence import Weighed
from .matrices import Floats, unit, whole

_COMMON_RANKS, _STRANGERS, _FEW_MENTIONS = 20_000, 1_200, 1_000


@cache
def common_nouns() -> list[str]:
    """Return the common nouns among GiNZA's most frequent words."""
    words = [word for word in load_vectors().keys()[:_COMMON_RANKS] if not word.isascii()]
    entries = (next(iter(dictionary().lookup(word)), None) for word in words)
    return [
        entry.surface() for entry in entries if entry and entry.part_of_speech()[:2] == ("名詞", "普通名詞")
    ]


def strangers(listed: Container[str], counts: CountStore, unseen: Container[str]) -> tuple[list[str], float]:
    """Return common nouns and counted terms that the thesaurus lacks.

    Also return the share that it lacks, of common nouns or of the notes' terms, whichever it covers better.
    """
    lacking = [noun for noun in common_nouns() if spell(noun).key not in listed]
    counted = [(documents, key) for key, documents in counts.scan("t", at_least=2)]
    unlisted = [(documents, key) for documents, key in counted if key not in listed]
    pools = lacking, [key for _, key in nlargest(_COMMON_RANKS, unlisted)]
    chosen = {noun for pool in pools for noun in pool[:: len(pool) // _STRANGERS + 1]}
    missed, met = (_FEW_MENTIONS + sum(documents for documents, _ in each) for each in (unlisted, counted))
    share = min(len(lacking) / len(common_nouns()), missed / met)
    return sorted(noun for noun in chosen if spell(noun).key not in unseen), share


def direction(members: Descriptions, others: Descriptions) -> Floats:
    """Return the way from the others' mean vectors to the members', with one column a block."""
    meanings = [each.meaning.sum(axis=0) / max(len(each.meaning), 1) for each in (members, others)]
    usages = [unit(each.usage.sum(axis=0, dtype=float)) for each in (members, others)]
    # The difference of two unit vectors is at right angles to what all contexts share, so having more
    # contexts counts neither for nor against.
    difference = np.concatenate(
        [meanings[0] - meanings[1], (usages[0] - usages[1]) * all(map(np.any, usages))]
    )
    block = np.arange(len(difference)) // load_vectors().table.shape[1]
    block[len(meanings[0]) :] = MEANING_BLOCKS + 1
    columns = difference[:, None] * (block[:, None] == np.arange(MEANING_BLOCKS + 2))
    return whole(columns / (np.linalg.norm(columns, axis=0) + 1e-9), SCALE)


def belonging_features(weighed: Weighed, described: Descriptions, inwards: Floats) -> Floats:
    """Return how near each term comes to the thesaurus, by several measures.

    Length and frequency are left out. The nouns that a thesaurus lacks are chosen for being common, and a
    term such as 腹痛 must not be held to be one of them for that. Labels are kept apart from terms, since
    糖尿病 is near the label 糖尿病用剤 and is no drug.
    """
    similarity, is_label = weighed.near.similarity, weighed.near_labels
    to_terms = np.sort(similarity * ~is_label, axis=1)
    nearest = to_terms[:, -1], to_terms[:, -5:].mean(axis=1), (similarity * is_label).max(axis=1)
    width = described.meaning.shape[1]
    along = described.meaning @ inwards[:width] + described.usage @ inwards[width:]
    return np.column_stack([weighed.peaks, *nearest, along / SCALE**2])


def fit_belonging(inside: list[Floats], outside: list[Floats], lacking: float) -> Floats:
    """Return a logistic regression's weights and intercept. Without examples, everything belongs.

    The odds start even, and rise for a thesaurus that lists most nouns (`lacking` is the rest).
    """
    from sklearn.linear_model import LogisticRegression

    if not inside or not outside:
        return np.array([10.0])
    sizes = [sum(map(len, batches)) for batches in (outside, inside)]
    labels = np.repeat([0, 1], sizes)
    # Both classes weigh as much as the smaller, so that the penalty steadies a small thesaurus.
    weights = min(sizes) / np.array(sizes)[labels]
    fitted = LogisticRegression(C=10, max_iter=500).fit(np.vstack(outside + inside), labels, weights)
    return np.append(fitted.coef_, fitted.intercept_ - np.log(max(lacking, 0.01)))


def belongs(features: Floats, weights: Floats) -> Floats:
    odds = (features[:, : len(weights) - 1] * weights[:-1]).sum(axis=1) + weights[-1]
    return np.asarray((1 + np.tanh(odds / 2)) / 2)
