import numpy as np
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.strings import hash_string

from spacy_thesaurus.vectors import load_vectors, string_ids


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.lists(st.text(max_size=30), max_size=8))
def test_string_ids_are_spacys(strings):
    assert string_ids(strings).tolist() == [hash_string(string) for string in strings]


def test_vectors_are_those_that_spacy_loads():
    vectors = load_vectors()
    vocab = spacy.vocab.Vocab().from_disk(vectors._folder, exclude=["strings"])
    words = ["腹痛", "アムロジピン", "ADL"]
    for word, row in zip(words, vectors.rows(words), strict=True):
        assert np.array_equal(vectors.table[row], vocab.vectors[hash_string(word)])
    assert vectors.rows(["どこにもない語"]).tolist() == [-1]


def test_keys_start_with_the_commonest_words():
    assert load_vectors().keys()[:3] == ["の", "、", "て"]
