"""The quick array code against slow, obvious versions."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from spacy_thesaurus.placement.calibration import calibrated, fit_correction
from spacy_thesaurus.placement.contexts import PRIOR, Contexts
from spacy_thesaurus.placement.matrices import Postings, best
from spacy_thesaurus.placement.network import Network, _slopes, softmax

seeds = st.integers(0, 2**16)


@settings(max_examples=30)
@given(seeds, st.integers(1, 5000), st.integers(1, 40))
def test_best_finds_what_a_full_sort_does(seed, width, k):
    scores = np.random.default_rng(seed).integers(0, 500, (3, width)).astype("f")
    columns = best(scores, k)
    assert all(len(set(row)) == min(k, width) for row in columns.tolist())
    assert np.array_equal(np.sort(np.take_along_axis(scores, columns, 1)), np.sort(scores)[:, -k:])


@settings(max_examples=20)
@given(seeds)
def test_postings_multiply_as_matrices_do(seed):
    rng = np.random.default_rng(seed)
    table = (rng.integers(1, 9, (90, 300)) * (rng.random((90, 300)) < rng.random((90, 1)) ** 4)).astype("f")
    rows = (rng.integers(1, 9, (4, 90)) * (rng.random((4, 90)) < 0.3)).astype("f")
    left, right = rng.integers(-9, 9, (4, 3)).astype("f"), rng.integers(-9, 9, (3, 300)).astype("f")
    product = Postings(sparse.csr_array(table), right).times(sparse.csr_array(rows), left)
    assert np.array_equal(product, rows @ table + left @ right)


def test_the_context_score_is_the_dirichlet_multinomial_predictive():
    members = np.repeat(np.array([[1, 1, 0, 0], [1, 0, 0, 0], [0, 1, 1, 0]], "f"), 1000, axis=0)
    groups = np.repeat(np.array([[1, 1, 0], [0, 0, 1]], "f"), 1000, axis=1)
    betas, expected = PRIOR * members.sum(axis=0) / members.sum(), []
    for counts in groups @ members:
        # The fourth context, which no member has, is left out.
        own = math.prod((counts[y] + betas[y]) / (counts.sum() + PRIOR + i) for i, y in enumerate([0, 1]))
        empty = math.prod(betas[y] / (PRIOR + i) for i, y in enumerate([0, 1]))
        expected.append(math.log(own / empty) / math.sqrt(2 + 1))
    contexts = Contexts(sparse.csr_array(members), sparse.csr_array(groups))
    scores, sizes = contexts.scores(sparse.csr_array(np.array([[3, 1, 0, 1]], "f")))
    assert sizes.tolist() == [2]
    assert scores[0] == pytest.approx(expected, abs=3e-3)


def test_the_gradient_is_the_slope_of_the_loss():
    rng = np.random.default_rng(0)
    features, right = rng.normal(size=(6, 4, 5)), rng.random((6, 4)) < 0.3
    right[:, 0] = True
    network = Network(*(part.astype(float) for part in Network.random(5)))

    def loss():
        return -np.log((softmax(network.scores(features)) * right).sum(axis=1)).mean()

    for part, slope in zip(network, _slopes(network, features, right), strict=True):
        before, at = loss(), np.unravel_index(3, part.shape)
        part[at] += 1e-6
        assert (loss() - before) / 1e-6 == pytest.approx(slope[at], abs=1e-4)


def test_calibration_finds_that_scores_are_twice_too_sharp():
    rng = np.random.default_rng(0)
    scores = rng.normal(0, 2, (5000, 6))
    right = np.eye(6, dtype=bool)[(scores + rng.gumbel(size=scores.shape)).argmax(axis=1)]
    assert np.abs(calibrated(2 * scores, fit_correction(2 * scores, right)) - softmax(scores)).mean() < 0.01
