"""What a note defines, and what that does to it and to other notes."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_thesaurus import Annotator, Document
from spacy_thesaurus.abbreviations.definitions import find_definitions
from spacy_thesaurus.analysis import analyse
from spacy_thesaurus.thesaurus.store import Sense


def defined(text):
    return [(definition.short, definition.long) for definition in find_definitions(analyse(text))]


@pytest.mark.parametrize(
    ("text", "pairs"),
    [
        ("MI（心筋梗塞）", [("MI", "心筋梗塞")]),
        ("心筋梗塞(MI)", [("MI", "心筋梗塞")]),
        ("前立腺肥大（以下ＢＰＨ）", [("BPH", "前立腺肥大")]),
        ("心房細動〈AF〉", [("AF", "心房細動")]),
        ("心房細動（AF）と心不全（HF）", [("AF", "心房細動"), ("HF", "心不全")]),
        ("肺炎は軽快。心不全（HF）", [("HF", "心不全")]),
        ("肺炎\n心不全（HF）", [("HF", "心不全")]),
        ("肺動脈楔入圧（以下、「PAWP」と略す）", [("PAWP", "肺動脈楔入圧")]),
        ("深部静脈血栓症、以下DVTと略す。", [("DVT", "深部静脈血栓症")]),
        ("心筋梗塞(myocardial infarction: MI)", [("MI", "心筋梗塞")]),
        ("左前下行枝(LAD)", [("LAD", "左前下行枝")]),
        ("右大腿骨頭壊死症(ONFH)", [("ONFH", "大腿骨頭壊死症")]),
        ("生活の質(QOL)", [("QOL", "生活の質")]),
        ("心臓カテーテル(心カテ)", [("心カテ", "心臓カテーテル")]),
        ("心カテ(心臓カテーテル)", [("心カテ", "心臓カテーテル")]),
    ],
)
def test_a_definition_is_found_in_either_order(text, pairs):
    assert defined(text) == pairs


@pytest.mark.parametrize(
    "text",
    [
        *(
            "（MI）",
            "（）",
            "肺炎（田中ら、2019）",
            "発熱（-）",
            "血清乳酸（mEq/L）",
            "既往症(ADHD)",
            "AMI(前壁中隔)",
            "訪室時(S)",
        ),
        *("98%(RA)", "CT(胸腹部)", "抗菌薬(CTRX)", "貧血(鉄欠乏性貧血)", "体重(kg)", "胃癌(IIIB)"),
        *("肺炎。(MI)", "肺炎\n(MI)", "心筋梗塞(MI", "山田様(YT)", "担当医師(以下スミス)"),
    ],
)
def test_most_brackets_define_nothing(text):
    assert defined(text) == []


@pytest.mark.parametrize(
    "text", ["PCI(前下行枝)", "SAH(前交通動脈瘤)", "ARB(アジルバ)", "CKD(糖尿病性腎症)", "間質性肺炎(NSIP)"]
)
def test_a_remark_does_not_displace_a_listed_sense(text, found):
    ((short, expansion),) = found(text)
    assert found(short) == [(short, expansion)]


def test_a_definition_holds_for_the_rest_of_its_note_alone(found):
    assert found("僧帽弁閉鎖不全（MI）あり。胸痛とトロポニン上昇。MIは軽度。")[-1] == ("MI", "僧帽弁閉鎖不全")
    assert found("MIは軽度。") == [("MI", "心筋梗塞")]


def test_a_second_definition_takes_over_where_it_stands(found):
    text = "腹膜透析(PD)を導入。PDは順調。パーキンソン病(PD)を合併。PDは進行。"
    assert [long for _, long in found(text)] == ["腹膜透析"] * 2 + ["パーキンソン病"] * 2


def test_a_definition_outranks_the_users_list(with_lists):
    entry = with_lists(user=[Sense("HF", "血液濾過")]).expand("HF", "心不全(HF)で入院。")
    assert [(c["text"], c["source"]) for c in entry["candidates"][:2]] == [
        ("心不全", "defined"),
        ("血液濾過", "list"),
    ]


def test_a_learned_definition_serves_other_notes_until_it_is_forgotten(small_model):
    model = small_model()
    annotator = Annotator(model)
    model.learn([Document("頭痛あり。", "a"), Document("腹壁瘢痕症候群（以下ZQS）と診断。", "b")])
    (entry,) = annotator.annotate("ZQSの疑い。")["abbreviations"]
    assert (entry["expansion"], entry["candidates"][0]["source"]) == ("腹壁瘢痕症候群", "defined")
    model.forget(["b"])
    (entry,) = annotator.annotate("ZQSの疑い。")["abbreviations"]
    assert (entry["expansion"], entry["candidates"]) == (None, [])


PIECES = st.sampled_from(
    [
        *"()（）〈〉[]「」、。:, \n\t-の左\ufeff\ud800",
        *(
            "以下",
            "と略す",
            "MI",
            "ａｆ",
            "心筋梗塞",
            "心カテ",
            "心臓カテーテル",
            "山田様",
            "120/80",
            "heart failure",
        ),
    ]
)
TEXTS = st.lists(PIECES | st.text(max_size=3), max_size=25).map("".join)


@given(TEXTS)
def test_any_text_gives_pairs_that_it_holds_and_that_fit_in_one_fact(text):
    analysis = analyse(text)
    definitions = find_definitions(analysis)
    assert [d.start for d in definitions] == sorted(d.start for d in definitions)
    for short, long, *_ in definitions:
        assert short in analysis.text
        assert long in analysis.text
        assert short != long
        assert not set(short + long) & set("\t\n\r()。、 ")


@given(TEXTS, TEXTS)
def test_a_definition_on_a_line_of_its_own_is_found_whatever_surrounds_it(before, after):
    assert ("COPD", "慢性閉塞性肺疾患") in defined(f"{before}。\n慢性閉塞性肺疾患（COPD）。\n{after}")


@pytest.mark.parametrize("piece", ["(", "(A", "肺炎(", "以下", "a b(", "の質"])
def test_long_runs_of_openings_define_nothing(piece):
    assert defined(piece * 5000) == []
