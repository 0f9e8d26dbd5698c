"""Shinohara's validator: a linear SVM that tells compounds from word sequences, fitted without labels."""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from .graph import Floats, Ids, PairGraph, padded

#: Examples of each class, as in the paper.
EXAMPLES = 1000
#: The share of attested compounds that the threshold lets through.
RECALL = 0.9
# A sampler that never backs off only draws attested pairs. They would look better than real compounds whose
# own occurrences are gone, and the SVM would learn to prefer words that were never seen together.
_BACK_OFF = 0.5
_FEWEST_EXAMPLES = 200
_LEAST_EVIDENCE = 1e-3
#: With too few compounds to fit, a compound is valid if any of its words were seen side by side.
_UNFITTED = np.array([1.0, *[0.0] * 11, -0.5])


def bigram_samples(
    graph: PairGraph,
    frequencies: Floats,
    sizes: Sequence[int],
    back_off: float,
    random: np.random.Generator,
    matrix: int = 0,
) -> list[tuple[int, ...]]:
    """Return a sequence of each size, drawn from the bigram model of S or C. At a dead end it backs off."""
    unigrams = iter(random.choice(len(frequencies), sum(sizes), p=frequencies / frequencies.sum()).tolist())
    samples = []
    for size in sizes:
        ids = [next(unigrams)]
        while len(ids) < size:
            followers, counts = graph.followers(ids[-1], matrix)
            if random.random() < back_off or not counts.any():
                ids.append(next(unigrams))
            else:
                bounds = counts.cumsum()
                ids.append(int(followers[bounds.searchsorted(random.integers(bounds[-1]), "right")]))
        samples.append(tuple(ids))
    return samples


def fit_plane(positives: Floats, negatives: Floats) -> Floats:
    """Return the weights and then the intercept of a linear SVM, scaled to give distances from its plane."""
    from sklearn.svm import LinearSVC

    labels = np.repeat([1, 0], [len(positives), len(negatives)])
    svm = LinearSVC(C=0.3, class_weight="balanced", dual=False, random_state=0)
    svm.fit(np.concatenate([positives, negatives]), labels)
    plane: Floats = np.append(svm.coef_[0], svm.intercept_)
    return plane / (float(np.sqrt((plane[:-1] ** 2).sum())) or 1.0)


def compound_features(graph: PairGraph, compounds: Sequence[Sequence[int]], own: Ids) -> Floats:
    """Return the twelve features of each compound, with `own` of its occurrences taken out.

    Beyond three words they are the mean over its trigrams: words further apart are never counted as a pair,
    so a long compound taken whole would look false.
    """
    windows = np.array([max(1, len(ids) - 2) for ids in compounds])
    trigrams = [
        ids[at : at + 3] for ids, n in zip(compounds, windows.tolist(), strict=True) for at in range(n)
    ]
    features = graph.features(padded(trigrams), np.repeat(own, windows))
    return np.asarray(np.add.reduceat(features, np.cumsum(windows) - windows) / windows[:, None])


def validity(plane: Floats, features: Floats) -> Floats:
    """Return signed distances from the plane. A compound at zero or above is valid."""
    return np.asarray((features * plane[:-1]).sum(1) + plane[-1])


def fit_validator(
    graph: PairGraph, ids: Ids, sizes: Ids, counts: Ids, earlier: Floats | None = None
) -> Floats:
    """Return the plane between attested compounds and bigram samples, moved to pass `RECALL` of the former.

    The compounds are those that `graph` was counted from, and each is judged without its own occurrences.
    An `earlier` plane is only moved, which spares a command the second that scikit-learn takes to import.
    """
    random = np.random.default_rng(0)
    ends = np.cumsum(sizes)
    frequencies = np.bincount(ids, np.repeat(sizes >= 2, sizes)).astype(float)
    # Once its own occurrences are gone, nothing is left of a word that is in no other compound.
    lonely = np.bincount(np.repeat(np.arange(len(sizes)), sizes), frequencies[ids] < 2, len(sizes))
    chosen = random.permutation(np.flatnonzero((sizes >= 2) & (sizes <= 5) & (lonely == 0)))[:EXAMPLES]
    if len(chosen) < _FEWEST_EXAMPLES:
        return _UNFITTED
    compounds = [ids[ends[i] - sizes[i] : ends[i]].tolist() for i in chosen]
    positives = compound_features(graph, compounds, counts[chosen])
    if earlier is not None and not np.array_equal(earlier, _UNFITTED):
        return _moved(earlier, positives)
    drawn = bigram_samples(graph, frequencies, [*sizes[chosen].tolist()] * 2, _BACK_OFF, random)
    # A sample whose every link is attested is too often a real compound to stand for a false one.
    rows = padded(drawn)
    links = graph.counts(rows[:, :-1].clip(min=0), rows[:, 1:].clip(min=0))[0]
    samples = list(compress(drawn, ((links == 0) & (rows[:, 1:] >= 0)).any(1)))[:EXAMPLES]
    if len(samples) < _FEWEST_EXAMPLES:
        return _UNFITTED
    negatives = compound_features(graph, samples, np.ones(len(samples), np.int64))
    return _moved(fit_plane(positives, negatives).round(4), positives)


def _moved(plane: Floats, positives: Floats) -> Floats:
    plane = np.append(plane[:-1], 0)
    # No plane can tell a compound of which nothing is left from a false one, and words that have nothing in
    # common must never pass.
    scores = validity(plane, positives[positives.any(1)])
    lowest = np.quantile(scores, 1 - RECALL, method="lower") - 1e-4 if len(scores) else 0
    plane[-1] = -max(lowest, _LEAST_EVIDENCE)
    return plane.round(4)
