"""The paper's twelve features, and the SVM over them."""

from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_thesaurus import Model
from spacy_thesaurus.abbreviations.background import load_background
from spacy_thesaurus.abbreviations.fitting import fit_compounds
from spacy_thesaurus.abbreviations.graph import PairGraph, padded
from spacy_thesaurus.abbreviations.lattice import Lattice
from spacy_thesaurus.abbreviations.validator import compound_features, fit_validator, validity

WORDS = 6


def flat(counted):
    return (
        np.array([word for words in counted for word in words]),
        np.array([len(words) for words in counted]),
        np.array(list(counted.values())),
    )


def literal_features(counted, words):
    adjacent, together = np.zeros((2, WORDS, WORDS))
    for compound, n in counted.items():
        for i, j in combinations(range(len(compound)), 2):
            adjacent[compound[i], compound[j]] += n * (j - i == 1)
            together[compound[i], compound[j]] += n * (j - i <= 2)
            together[compound[j], compound[i]] += n * (j - i <= 2)
    others = [word for word in range(WORDS) if word not in words]

    def cosine(one, other):
        return one @ other / (np.linalg.norm(one) * np.linalg.norm(other) or 1)

    pairs = list(combinations(words, 2))
    inner = [[np.log1p(matrix[pair]) for pair in pairs] for matrix in (adjacent, together)]
    outer = [[cosine(m[a, others], m[b, others]) for a, b in pairs] for m in (adjacent, together)]
    return [summary(values) for values in inner + outer for summary in (max, min, np.mean)]


def test_the_features_match_arithmetic_by_hand():
    # 0 is followed by 1 three times and by 2 four times, and 1 by 2 twice.
    graph = PairGraph.of(*flat({(0, 1): 3, (0, 2): 4, (1, 2): 2}), 3)
    assert graph.features(padded([(0, 1)]))[0] == pytest.approx([np.log(4)] * 6 + [1] * 6)
    assert graph.features(padded([(1, 0)]))[0] == pytest.approx([0] * 3 + [np.log(4)] * 3 + [1] * 6)


COMPOUNDS = st.lists(st.integers(0, WORDS - 1), min_size=2, max_size=4).map(tuple)
COUNTS = st.dictionaries(COMPOUNDS, st.integers(1, 9), min_size=1, max_size=10)


@given(COUNTS, st.lists(COMPOUNDS, min_size=1, max_size=4))
def test_the_features_match_a_literal_version(counted, compounds):
    features = PairGraph.of(*flat(counted), WORDS).features(padded(compounds))
    assert features == pytest.approx(np.array([literal_features(counted, words) for words in compounds]))


@given(COUNTS, COMPOUNDS.filter(lambda words: len(set(words)) == len(words)), st.integers(1, 9))
def test_taking_out_a_compounds_own_occurrences_is_never_having_counted_them(counted, words, n):
    graph = PairGraph.of(*flat(counted | {words: counted.get(words, 0) + n}), WORDS)
    assert graph.features(padded([words]), np.array([n]))[0] == pytest.approx(
        literal_features(counted, words)
    )


def test_the_plane_is_learned_from_counts_alone_and_passes_unseen_compounds():
    """In this language, words join only within their own group of twelve."""
    random = np.random.default_rng(1)

    def compounds(size, stray):
        groups = random.integers(40, size=(size, 3 if stray else 1))
        return list(map(tuple, (12 * groups + random.integers(12, size=(size, 3))).tolist()))

    counted = dict.fromkeys(compounds(2500, stray=False), 2)
    graph = PairGraph.of(*flat(counted), 480)
    plane = fit_validator(graph, *flat(counted))

    def passed(some):
        return np.mean(validity(plane, compound_features(graph, some, np.zeros(len(some), np.int64))) >= 0)

    assert np.linalg.norm(plane[:-1]) == pytest.approx(1, abs=1e-3)
    assert 0.8 < passed([words for words in compounds(500, stray=False) if words not in counted]) < 0.97
    assert passed(compounds(500, stray=True)) < 0.05


def test_the_weights_stand_until_the_counts_have_grown_fivefold():
    starter = dict(Model().counts.scan("n"))

    def fitted(factor, previous):
        counted = {compound: n * factor for compound, n in starter.items()}
        return fit_compounds(counted, set(), load_background(), previous)

    first = fitted(1, None)
    kept, trained = (fitted(factor, first)["graph.plane"] for factor in (3, 9))
    assert np.array_equal(kept[:-1], first["graph.plane"][:-1])
    assert np.array_equal(trained, fitted(9, None)["graph.plane"]) and not np.array_equal(
        trained[:-1], kept[:-1]
    )


def test_the_starter_passes_real_compounds_of_any_length_and_fails_strangers(starter_parts):
    lattice = Lattice(starter_parts[0], load_background())

    def distance(compound):
        ids = [lattice.word(word).id for word in compound.split()]
        return validity(lattice.plane, compound_features(lattice.graph, [ids], np.zeros(1, np.int64)))[0]

    assert distance("心臓 カテーテル") > 0
    assert distance("慢性 閉塞 性 肺 疾患") > 0
    assert distance("心配 カテゴリー") < 0
    assert distance("ヌポ ゾルバ") < 0
