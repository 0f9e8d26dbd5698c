"""Whether a noun belongs in the thesaurus at all: is it more like its terms, or like the nouns it lacks?"""

from collections.abc import Collection, Container
from functools import cache
from heapq import nlargest

import numpy as np
from numpy.typing import NDArray

from ..analysis import spell
from ..analysis.sudachi import dictionary
from ..counts import CountStore
from ..vectors import load_vectors
from .description import MEANING_BLOCKS, SCALE, Descriptions
from .evidence import Weighed
from .matrices import Floats, unit, whole

_COMMON_RANKS, _FEW_MENTIONS = 20_000, 1_000
# As many nouns of each kind as the thesaurus has terms, within these bounds.
_FEWEST, _MOST = 600, 4_000


@cache
def common_nouns() -> list[str]:
    """Return the common nouns among GiNZA's most frequent words."""
    words = [word for word in load_vectors().keys()[:_COMMON_RANKS] if not word.isascii()]
    entries = (next(iter(dictionary().lookup(word)), None) for word in words)
    return [
        entry.surface() for entry in entries if entry and entry.part_of_speech()[:2] == ("名詞", "普通名詞")
    ]


def strangers(listed: Collection[str], counts: CountStore, unseen: Container[str]) -> tuple[list[str], float]:
    """Return common nouns and counted terms that the thesaurus lacks.

    Also return the share that it lacks, of common nouns or of the notes' terms, whichever it covers better.
    """
    lacking = [noun for noun in common_nouns() if spell(noun).key not in listed]
    counted = [(documents, key) for key, documents in counts.scan("t", at_least=2)]
    unlisted = [(documents, key) for documents, key in counted if key not in listed]
    pools = lacking, [key for _, key in nlargest(_COMMON_RANKS, unlisted)]
    size = min(max(len(listed), _FEWEST), _MOST)
    chosen = {noun for pool in pools for noun in pool[:: len(pool) // size + 1]}
    missed, met = (_FEW_MENTIONS + sum(documents for documents, _ in each) for each in (unlisted, counted))
    share = min(len(lacking) / len(common_nouns()), missed / met)
    return sorted(noun for noun in chosen if spell(noun).key not in unseen), share


def emphasis(counted: NDArray[np.bool_]) -> Floats:
    """Return weights under which the terms that notes have held count about as much as all the others.

    Most of a classification is long names that no one writes, which are too easily told from 手術 or 足.
    """
    return np.where(counted, max(1, (~counted).sum() / (counted.sum() + 50)), 1).astype(np.float32)


def directions(members: Descriptions, others: Descriptions) -> Floats:
    """Return the ways from other nouns' vectors to the members', as columns. The last row is an offset.

    There is one between the means of each block, and one by discriminant analysis of all blocks together.
    """
    meanings = [each.meaning.sum(axis=0) / max(len(each.meaning), 1) for each in (members, others)]
    usages = [unit(each.usage.sum(axis=0, dtype=float)) for each in (members, others)]
    # The difference of two unit vectors is at right angles to what all contexts share, so having more
    # contexts counts neither for nor against.
    difference = np.concatenate(
        [meanings[0] - meanings[1], (usages[0] - usages[1]) * all(map(np.any, usages)), [0]]
    )
    block = np.arange(len(difference)) // load_vectors().table.shape[1]
    block[len(meanings[0]) :] = MEANING_BLOCKS + 1
    columns = difference[:, None] * (block[:, None] == np.arange(MEANING_BLOCKS + 2))
    columns /= np.linalg.norm(columns, axis=0) + 1e-9
    return whole(np.column_stack([columns, _discriminant(members, others)]), SCALE)


def _discriminant(members: Descriptions, others: Descriptions) -> Floats:
    """Return Fisher's direction and an offset, which put the two means `SCALE` apart and around zero."""
    from scipy.linalg import solve

    width = members.meaning.shape[1] + members.usage.shape[1]
    if not len(members.meaning) or not len(others.meaning):
        return np.zeros(width + 1)
    counted = members.counted()
    kinds = np.flatnonzero(counted), np.flatnonzero(~counted)
    sample = np.concatenate([rows[:: len(rows) // _MOST + 1] for rows in kinds])
    classes = (members.rows(sample), emphasis(counted[sample])), (others, np.ones(len(others.meaning), "f"))
    means, scatter = [], np.zeros((width, width), np.float32)
    for described, weights in classes:
        vectors, shares = np.hstack([described.meaning, described.usage], dtype="f"), weights / weights.sum()
        means.append(shares @ vectors)
        vectors -= means[-1]
        vectors *= np.sqrt(shares)[:, None]
        scatter += vectors.T @ vectors
    # With few examples the ridge leaves little more than the way between the means.
    ridge = np.trace(scatter) / width * (0.5 + width / min(len(sample), len(others.meaning)))
    scatter[np.diag_indices(width)] += ridge + 1e-3
    gap = (means[0] - means[1]).astype(float)
    direction = solve(scatter, gap.astype("f"), assume_a="pos") * np.float64(SCALE)
    direction /= gap @ direction / SCALE + 1e-9
    return np.append(direction, -direction @ (means[0] + means[1]) / 2)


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
    along = described.meaning @ inwards[:width] + described.usage @ inwards[width:-1] + inwards[-1]
    return np.column_stack([weighed.peaks, *nearest, along / SCALE**2])


def fit_belonging(
    inside: list[Floats], counted: list[NDArray[np.bool_]], outside: list[Floats], lacking: float
) -> Floats:
    """Return a logistic regression's weights and intercept. Without examples, everything belongs.

    The odds start even, and rise for a thesaurus that lists most nouns (`lacking` is the rest), since it
    has a place for most of the rest too. How steeply they rise is policy, not fitted.
    """
    from sklearn.linear_model import LogisticRegression

    if not inside or not outside:
        return np.array([10.0])
    sizes = [sum(map(len, batches)) for batches in (outside, inside)]
    labels = np.repeat([0, 1], sizes)
    # Both classes weigh as much as the smaller, so that the penalty steadies a small thesaurus.
    weights = min(sizes) / np.array(sizes)[labels]
    stress = emphasis(np.concatenate(counted))
    weights[labels == 1] *= stress / stress.mean()
    fitted = LogisticRegression(C=10, max_iter=500).fit(np.vstack(outside + inside), labels, weights)
    return np.append(fitted.coef_, fitted.intercept_ - 2 * np.log(max(lacking, 0.01)))


def belongs(features: Floats, weights: Floats) -> Floats:
    odds = (features[:, : len(weights) - 1] * weights[:-1]).sum(axis=1) + weights[-1]
    return np.asarray((1 + np.tanh(odds / 2)) / 2)
