"""What counts as an abbreviation in a note."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_thesaurus.abbreviations.background import load_background
from spacy_thesaurus.abbreviations.expander import Expander
from spacy_thesaurus.analysis import analyse


def shorts(pairs):
    return [short for short, _ in pairs]


@pytest.mark.parametrize(
    ("text", "forms"),
    [
        ("BP120/80 SpO298% HbA1c7.2", ["BP", "SpO2", "HbA1c"]),
        ("ａｄｌ向上", ["adl"]),
        ("2型糖尿病に5-FU", ["5-FU"]),
        ("TAZ/PIPC 4.5g q8h", ["TAZ/PIPC", "q8h"]),
        ("Mg 2mg", ["Mg"]),
        ("森Drに報告。", ["Dr"]),
        ("P 78", ["P"]),
        ("昨夜ステった。", ["ステった"]),
        ("体交した", ["体交"]),
        ("明日心カテ予定。血算を確認。モヒを開始。", ["心カテ", "血算", "モヒ"]),
        ("心エコーを施行。", ["心エコー"]),
        ("眠剤希望あり。", ["眠剤"]),
        ("パーキンソンで通院中。", ["パーキンソン"]),
    ],
)
def test_forms_are_found_across_tokens_and_beside_values(found, text, forms):
    assert shorts(found(text)) == forms


@pytest.mark.parametrize(
    "text",
    [
        *("S\nO\nA/P", "S)痛い\nO)発赤あり", "アムロジン錠5mg 1T分1", "500mL 120mmHg 5cmH2O", "free air"),
        *(
            "IV度熱中症。Stage IV。",
            "the patient was at home",
            "発赤あり。咳嗽なし。浮腫著明。",
            "橋本病の山田様",
        ),
        *("独歩で退室。食事は全量摂取。", "パーキンソン病。心臓カテーテル検査。", "コントロ\nール良好。", ""),
    ],
)
def test_words_units_doses_and_headings_are_not_abbreviations(found, text):
    assert found(text) == []


def test_an_unknown_latin_form_is_flagged_without_an_expansion(expander):
    ((found,),) = expander.find([analyse("XQZを投与")])
    assert found == (0, 3, {"expansion": None, "candidates": []})


def test_a_clipping_that_no_bundled_source_holds_is_found(found):
    assert not load_background().about("胆カテ").known
    assert shorts(found("胆カテを抜去した。")) == ["胆カテ"]


def test_a_note_gets_the_same_answer_alone_and_among_others(starter_parts, example_texts):
    arrays, curated, counts = starter_parts
    analyses = [analyse(text) for text in example_texts]
    together, apart = (Expander(dict(arrays), curated, counts, top=5) for _ in range(2))
    results = together.find(analyses)
    assert any(results)
    assert results == [apart.find([analysis])[0] for analysis in reversed(analyses)][::-1]


PIECES = st.sampled_from(
    [*"心血算体交カテーの。、 \n(Aq1/-\U00020b9f\ud800", "SpO2", "ｹﾓ", "ステっ", "Ca", "q8h"]
)


@given(st.lists(PIECES | st.text(max_size=2), max_size=20).map("".join))
def test_any_text_gives_ordered_spans_and_probabilities(expander, text):
    analysis, done = analyse(text), 0
    for start, end, entry in expander.find([analysis])[0]:
        assert done <= start < end <= len(analysis.text)
        done = end
        probabilities = [candidate["probability"] for candidate in entry["candidates"]]
        assert probabilities == sorted(probabilities, reverse=True)
        assert 0 <= sum(probabilities) <= 1.001
        assert entry["expansion"] in (None, *[candidate["text"] for candidate in entry["candidates"][:1]])
