"""Table 1 of Shinohara and others: noun trigrams that are Wikipedia titles against bigram samples."""

import gzip
from collections import Counter

import numpy as np
from setting import Setting
from sklearn.metrics import precision_recall_fscore_support
from sklearn.model_selection import StratifiedKFold

from spacy_thesaurus.abbreviations.graph import MATRICES, PairGraph, padded
from spacy_thesaurus.abbreviations.validator import EXAMPLES, bigram_samples, fit_plane, validity

SUBSETS = [(0,), (1,), (0, 1), (2,), (3,), (2, 3), (0, 2), (1, 3), (0, 1, 2, 3)]


def table1(setting: Setting) -> None:
    data, counted = setting.data, dict(setting.all_counts.scan("n"))
    compounds = {tuple(compound.split()): n for compound, n in counted.items() if " " in compound}
    id_of = {word: id for id, word in enumerate(sorted({word for words in compounds for word in words}))}
    ids = np.array([id_of[word] for words in compounds for word in words])
    sizes, counts = np.array(list(map(len, compounds))), np.array(list(compounds.values()))
    graph = PairGraph.of(ids, sizes, counts, len(id_of))
    trigrams = Counter()
    for words, n in compounds.items():
        for start in range(len(words) - 2):
            trigrams[words[start : start + 3]] += n
    with gzip.open(data / "abbreviations" / "wikipedia-titles.txt.gz", "rt", encoding="utf-8") as file:
        titles = set(file.read().splitlines())

    random = np.random.default_rng(0)
    titled = [words for words in sorted(trigrams) if "".join(words) in titles]
    titled = [titled[index] for index in random.permutation(len(titled))[:EXAMPLES]]
    positives = padded([[id_of[word] for word in words] for words in titled])
    own = np.array([trigrams[words] for words in titled])
    # The paper draws from the co-occurrence matrix, and its examples start with rare words.
    drawn = padded(bigram_samples(graph, np.ones(len(id_of)), [3] * EXAMPLES, 0.0, random, matrix=1))
    frequencies = np.bincount(ids, np.repeat(counts, sizes))
    linked = padded(bigram_samples(graph, frequencies, [3] * 2 * EXAMPLES, 0.0, random))
    linked = linked[(graph.counts(linked[:, :-1], linked[:, 1:])[0] > 0).all(1)]  # none that met a dead end
    for name, positive, negative in (
        ("As in the paper", graph.features(positives), graph.features(drawn)),
        ("The positives' own occurrences taken out", graph.features(positives, own), graph.features(drawn)),
        ("Negatives drawn by adjacency", graph.features(positives), graph.features(linked[:EXAMPLES])),
    ):
        print(f"\n{name} ({len(positive)} and {len(negative)})\n")
        print(
            "| Features | Precision | Recall | F | Score of positives | Score of negatives |\n"
            + "|---" * 6
            + "|"
        )
        for subset in SUBSETS:
            columns = [3 * matrix + summary for matrix in subset for summary in range(3)]
            cells = _cross_validated(positive[:, columns], negative[:, columns])
            print(f"| {', '.join(MATRICES[matrix] for matrix in subset)} | {' | '.join(cells)} |")


def _cross_validated(positive: np.ndarray, negative: np.ndarray) -> list[str]:
    features, labels = (
        np.vstack([positive, negative]),
        np.repeat([True, False], [len(positive), len(negative)]),
    )
    scores = np.zeros(len(labels))
    for train, test in StratifiedKFold(2, shuffle=True, random_state=0).split(features, labels):
        plane = fit_plane(features[train][labels[train]], features[train][~labels[train]])
        scores[test] = validity(plane, features[test])
    quality = precision_recall_fscore_support(labels, scores >= 0, average="binary")[:3]
    means = [f"{side.mean():.2f} ± {side.std():.2f}" for side in (scores[labels], scores[~labels])]
    return [f"{value:.3f}" for value in quality] + means
