"""Long forms without a list."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_thesaurus import Annotator, Document
from spacy_thesaurus.abbreviations.background import load_background
from spacy_thesaurus.abbreviations.clipping import Clipping, covers
from spacy_thesaurus.abbreviations.entries import Expansion, entry
from spacy_thesaurus.abbreviations.fitting import fit_compounds, fit_expansion
from spacy_thesaurus.abbreviations.lattice import MAX_SHORT, Lattice
from spacy_thesaurus.abbreviations.lexicon import Lexicon, pack_entries


@pytest.fixture(scope="module")
def listless(with_lists):
    return with_lists()


@pytest.fixture(scope="module")
def lattice(starter_parts):
    return Lattice(starter_parts[0], load_background())


def texts(entry):
    return [candidate["text"] for candidate in entry["candidates"]]


@pytest.mark.parametrize(
    ("short", "long"),
    [("心カテ", "心臓カテーテル"), ("モヒ", "モルヒネ"), ("血算", "血球計算"), ("眠剤", "睡眠導入剤")],
)
def test_each_kind_of_clipping_is_undone(listless, short, long):
    assert long in texts(listless.expand(short))[:3]


def test_a_long_form_that_no_source_holds_whole_is_composed(listless, lattice):
    assert not load_background().about("胆管洗浄").known
    assert lattice.compounds.texts.find("胆管洗浄") < 0
    assert "胆管洗浄" in texts(listless.expand("胆洗"))


def test_only_compounds_have_a_validity(listless):
    single, compound = (listless.expand(short)["candidates"][0] for short in ("モヒ", "心カテ"))
    assert (single["validity"], single["source"]) == (None, "generated")
    assert compound["validity"] > 0


def test_a_compound_that_fails_validation_is_never_the_expansion():
    results = [
        entry([Expansion("心配カテーテル", 0.99, distance, "generated")], 5) for distance in (-0.01, 0.01)
    ]
    assert [result["expansion"] for result in results] == [None, "心配カテーテル"]


@pytest.mark.parametrize("short", ["発熱", "ヌポ鬱", "", "ゐゑ", "漢字" * 1000])
def test_the_expansion_is_null_when_nothing_fits(listless, short):
    assert listless.expand(short)["expansion"] is None


def test_the_sentence_chooses_among_generated_forms(listless):
    assert (
        listless.expand("アデノ", "咽頭炎と結膜炎の流行でアデノの感染を疑う")["expansion"] == "アデノウイルス"
    )
    assert (
        listless.expand("アデノ", "頻拍の不整脈にアデノを急速静注し心電図を見る")["expansion"] == "アデノシン"
    )


def test_a_long_form_elsewhere_in_the_note_gains(listless):
    shares = [
        {c["text"]: c["probability"] for c in listless.expand("血算", note)["candidates"]}["全血球計算"]
        for note in ("検査を説明した。明日血算。", "全血球計算を説明した。明日血算。")
    ]
    assert shares[1] > 3 * shares[0]


def test_learned_notes_supply_long_forms_and_forgotten_ones_leave_no_trace(small_model):
    model = small_model()
    annotator, thesaurus = Annotator(model), model.curation.curated().thesaurus
    model.learn([Document("頭痛あり。血液検査を施行。", "stays")])
    before = fit_expansion(thesaurus, model.counts, None)
    model.learn([Document(f"{day}日目。ゾルバキシン洗浄を施行。", f"n{day}") for day in range(5)])
    assert texts(annotator.expand("ゾル洗"))[0] == "ゾルバキシン洗浄"
    model.forget([f"n{day}" for day in range(5)])
    assert "ゾルバキシン" not in "".join(texts(annotator.expand("ゾル洗")))
    after = model.load_fit().parts["abbreviations"]
    assert {name: array.tobytes() for name, array in after.items()} == {
        name: array.tobytes() for name, array in before.items()
    }


def test_a_fit_does_not_depend_on_the_order_of_the_counts():
    counted = {"心臓 超音波": 3, "腹部 超音波": 3, "超音波": 1}
    one, other = (
        fit_compounds(dict(order), set(), load_background())
        for order in (counted.items(), reversed(counted.items()))
    )
    assert all(np.array_equal(one[name], other[name]) for name in one)


@given(st.text("心血性的症カテールン一\U00020b9f\nA", max_size=MAX_SHORT + 3))
def test_the_search_is_bounded_and_its_candidates_cover_the_form(lattice, short):
    candidates = lattice.candidates([short])[short]
    assert len(candidates) <= (34 if len(short) <= MAX_SHORT else 0)
    for text, words in candidates.items():
        assert covers(short, text)
        assert "".join(words) == text != short


WORDS = st.text("心血管内", min_size=1, max_size=3)


@given(
    st.lists(st.lists(WORDS, min_size=1, max_size=3), unique_by="".join),
    st.text("心血管内肺", min_size=1, max_size=3),
)
def test_the_index_finds_what_a_scan_finds(compounds, short):
    compounds = sorted(compounds, key="".join)
    lexicon = Lexicon(pack_entries([" ".join(words) for words in compounds]))
    found, _ = lexicon.covering([short, "心", short[::-1]], np.zeros(len(compounds), np.float32), 10_000)[
        short
    ]
    assert set(found) == {i for i, words in enumerate(compounds) if covers(short, "".join(words))}
    assert [list(lexicon.words(i)) for i in range(len(compounds))] == compounds


def test_the_clipping_model_learns_which_end_of_a_word_is_kept():
    longs = [("血液", "培養"), ("局所", "麻酔"), ("筋肉", "注射"), ("気管", "切開")]
    heads, tails = (Clipping.fit((a[i] + b[i], (a, b), 1.0) for a, b in longs) for i in (0, 1))
    words = ("陰部", "洗浄")
    assert heads.align("陰洗", words).pieces == ("陰", "洗")
    assert heads.align("陰洗", words).shape > heads.align("部浄", words).shape
    assert tails.align("陰洗", words).shape < tails.align("部浄", words).shape
    assert heads.align("洗陰", words) is None
