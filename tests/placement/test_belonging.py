"""The parts of `belongs`, against arithmetic."""

import numpy as np
import pytest

from spacy_thesaurus.placement.belonging import directions, emphasis
from spacy_thesaurus.placement.description import SCALE, describe

DISEASES = [
    "胃炎",
    "肝炎",
    "腎炎",
    "肺炎",
    "腸炎",
    "膵炎",
    "胃癌",
    "肺癌",
    "腎癌",
    "肝硬変",
    "脳梗塞",
    "心不全",
]
OTHERS = ["胃", "肝臓", "腎臓", "肺", "手術", "歩行", "面会", "冷蔵庫", "椅子", "説明", "検査", "家族"]


def described(texts):
    return describe(texts, [{}] * len(texts))


def along_discriminant(inwards, texts):
    terms = described(texts)
    return (np.hstack([terms.meaning, terms.usage]) @ inwards[:-1, -1] + inwards[-1, -1]) / SCALE**2


def test_the_discriminant_puts_the_two_means_one_apart_and_sorts_new_nouns():
    inwards = directions(described(DISEASES), described(OTHERS))
    assert along_discriminant(inwards, DISEASES).mean() == pytest.approx(0.5, abs=0.02)
    assert along_discriminant(inwards, OTHERS).mean() == pytest.approx(-0.5, abs=0.02)
    disease, other = along_discriminant(inwards, ["胆嚢炎", "散歩"])
    assert disease > 0 > other


def test_without_other_nouns_the_discriminant_says_nothing():
    assert not directions(described(DISEASES), described([]))[:, -1].any()


def test_terms_that_notes_hold_weigh_about_as_much_as_the_rest_and_never_less_than_one():
    assert emphasis(np.arange(10_950) < 950)[[0, -1]].tolist() == [10, 1]
    assert set(emphasis(np.arange(100) < 90)) == {1}
