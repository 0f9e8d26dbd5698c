import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import sparse

from spacy_thesaurus.placement.paper import RULES


def scores(rule, nodes, noun):
    return RULES[rule](sparse.csr_array(np.array(nodes, float)), sparse.csr_array(np.array([noun], float)))[0]


def literally(nodes, verbs, x):
    """Equations 12 to 14, one observation at a time."""
    product = Fraction(sum(nodes[x]) + 1, sum(sum(row) + 1 for row in nodes))
    for i, y in enumerate(verbs):
        terms = [co + verbs[:i].count(verb) + 1 for verb, co in enumerate(nodes[x])]
        product *= Fraction(terms[y], sum(terms))
    return product


def test_the_rule_gives_what_arithmetic_by_hand_does():
    # A noun seen twice with the first verb: (4+1)/8 * 4/6 * 5/7, and (2+1)/8 * 1/4 * 2/5.
    assert np.exp(scores("maeda", [[3, 1], [0, 2]], [2, 0])) == pytest.approx([25 / 84, 3 / 80])


@settings(derandomize=True, max_examples=60, deadline=None)
@given(arrays(int, (4, 5), elements=st.integers(0, 9)), st.lists(st.integers(0, 4), max_size=12))
def test_the_rule_equals_the_literal_equations(nodes, verbs):
    expected = [math.log(literally(nodes.tolist(), verbs, x)) for x in range(4)]
    assert scores("maeda", nodes, np.bincount(verbs, minlength=5)) == pytest.approx(expected)


def test_cosine_is_the_angle_between_counts():
    assert scores("cosine", [[3, 4], [0, 2], [0, 0]], [1, 0]) == pytest.approx([0.6, 0, 0])


def test_tfidf_ignores_a_verb_that_every_node_has():
    assert scores("tfidf", [[9, 1, 0], [9, 0, 1]], [50, 1, 0]) == pytest.approx([1, 0])


def test_naive_bayes_is_kl_with_the_nodes_own_probability():
    assert np.exp(scores("kl", [[3, 1], [0, 2]], [2, 0])) == pytest.approx([16 / 36, 1 / 16])
    assert np.exp(scores("naive-bayes", [[3, 1], [0, 2]], [2, 0])) == pytest.approx([5 / 18, 3 / 128])
