"""The packed word list, against a plain one."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from spacy_thesaurus.abbreviations.sorted_texts import SortedTexts


@given(st.sets(st.text("アイ心", min_size=1, max_size=4), max_size=70), st.text("アイ心\n", max_size=5))
def test_it_answers_as_a_plain_list_does(words, other):
    plain = sorted(words)
    ends = np.cumsum([len(word) + 1 for word in plain], dtype=np.int32) - 1
    packed = SortedTexts("".join(f"{word}\n" for word in plain), ends)
    assert list(packed) == [packed[index] for index in range(len(packed))] == plain
    for text in [*plain, *(word[:-1] for word in plain), other]:
        assert packed.find(text) == (plain.index(text) if text in words else -1)
        if text and "\n" not in text:
            assert packed.begins_another(text) == any(word.startswith(text) for word in words - {text})
