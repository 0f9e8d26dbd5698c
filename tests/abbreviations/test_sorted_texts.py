"""The packed word list, against a plain one."""

from itertools import product

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from spacy_thesaurus.abbreviations.sorted_texts import SortedTexts

WORDS = ["".join(letters) for size in range(1, 5) for letters in product("アイ心", repeat=size)]


@given(st.permutations(WORDS), st.integers(0, len(WORDS)), st.text("アイ心\n", max_size=5))
def test_it_answers_as_a_plain_list_does(shuffled, size, other):
    words = set(shuffled[:size])
    plain = sorted(words)
    ends = np.cumsum([len(word) + 1 for word in plain], dtype=np.int32) - 1
    packed = SortedTexts("".join(f"{word}\n" for word in plain), ends)
    assert list(packed) == [packed[index] for index in range(len(packed))] == plain
    for text in [*plain, *(word[:-1] for word in plain), other]:
        assert packed.find(text) == (plain.index(text) if text in words else -1)
        if text and "\n" not in text:
            assert packed.begins_another(text) == any(word.startswith(text) for word in words - {text})
