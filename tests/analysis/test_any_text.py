"""Properties that hold for any text, and what is never counted."""

import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_thesaurus import Document
from spacy_thesaurus.analysis import analyse, normalise
from spacy_thesaurus.counts import contribute

PIECES = [
    *[
        "左",
        "右",
        "両側",
        "術後",
        "時",
        "後",
        "中",
        "疑い",
        "なし",
        "あり",
        "投与",
        "肺炎",
        "頭痛",
        "骨折",
        "山田",
        "様",
        "さん",
        "Dr",
        "の",
        "を",
        "と",
        "は",
        "認めず",
        "した",
        "錠",
        "アムロジン",
    ],
    *[
        "ｱｽﾋﾟﾘﾝ",
        "㍑",
        "ﷺ",
        "㎎",
        "℃",
        "①",
        "BP",
        "SpO2",
        "120",
        "/80",
        "mg",
        "2型",
        "Ж",
        "(-)",
        "S",
        "心カテ",
        "三",
        "第",
        "が",
        "é",
        "葛󠄀",
        "𠮷",
    ],
    *"\n\r\t 　、。・（）「」-+:\x00\u200b\ufeff\ud800ﾞ",
]
texts = st.lists(st.sampled_from(PIECES) | st.characters(), max_size=25).map("".join)


def facts(text):
    return contribute(Document(text), analyse(text)).facts()


@settings(max_examples=600)
@given(texts)
def test_tokens_cover_the_text_and_cuts_are_slices_of_it(text):
    analysis = analyse(text)
    assert "".join(token.surface for token in analysis.tokens) == analysis.text
    for mention in analysis.mentions:
        for cut in mention.cuts:
            assert analysis.text.startswith(cut.spelling.text, mention.start + cut.offset)


@settings(max_examples=400)
@given(texts)
def test_offsets_index_the_original_text_and_terms_never_overlap(starter_annotator, text):
    result = starter_annotator.annotate(text)
    for entries in (result["terms"], result["abbreviations"]):
        for entry in entries:
            assert entry["text"] == text[entry["start"] : entry["end"]] != ""
            assert not set(entry["text"]) & set("\n\r\t")
        edges = [edge for entry in entries for edge in (entry["start"], entry["end"])]
        assert edges == sorted(edges)


@settings(max_examples=400)
@given(texts)
def test_every_fact_has_its_own_number_of_fields(text):
    fields = {"t": 2, "n": 2, "s": 3, "c": 3, "d": 3}
    for fact in facts(text):
        assert len(fact.split("\t")) == fields[fact[0]]
        assert all(fact.split("\t"))


@given(st.text("ｱｶｻﾞﾟＡｂ１（）　㍑㎎℃頭痛か\u3099", max_size=12))
def test_normalisation_is_nfkc(text):
    assert normalise(text) == unicodedata.normalize("NFKC", text)


@pytest.mark.parametrize(
    "filler",
    ["発熱なし。" * 4000, "㍑" * 6000, "ﷺ" * 6000, "漢字" * 9000, "a" * 60000, "1." * 30000],
    ids=len,
)
def test_a_note_too_long_for_sudachi_is_annotated_whole(starter_annotator, filler):
    last = starter_annotator.annotate(f"{filler}。ｱｽﾋﾟﾘﾝ内服中")["terms"][-1]
    assert (last["text"], last["start"], last["status"]) == ("ｱｽﾋﾟﾘﾝ", len(filler) + 1, "known")


@pytest.mark.parametrize(
    ("text", "private"),
    [
        ("橋本病の山田様", ["山田"]),
        ("森Drに報告。Dr.林も同席。", ["森", "林"]),
        ("佐藤花子さんが来院。担当は鈴木です。", ["佐藤", "花子", "鈴木"]),
        ("長男の田中一郎に連絡した。", ["田中", "一郎"]),
        ("髙𣘺さんは発熱あり", ["髙", "𣘺"]),
        ("ヤマダタロウ様", ["ヤマダ", "タロウ"]),
        ("患者氏名：東 みかん\n頭痛あり", ["東", "みかん"]),
        ("ID:AB12345678 TEL 03-1234-5678 taro@example.org", ["1234", "5678", "taro", "example"]),
        ("2026年3月14日、令和8年3月、2026/03/14に入院", ["2026", "14", "令和"]),
        ("東京都文京区本郷に在住", ["文京", "本郷"]),
        ("BP120/80 SpO298% HbA1c7.2", ["120", "80", "98", "7.2"]),
    ],
)
def test_names_ids_numbers_and_dates_are_not_counted(text, private):
    counted = "\n".join(facts(text))
    assert [word for word in private if word in counted] == []


@pytest.mark.parametrize(
    "term", ["橋本病", "独歩", "保清", "洞調律", "長谷川式", "パーキンソン病", "グラム陽性桿菌", "感冒様症状"]
)
def test_clinical_words_that_look_like_names_are_terms(term):
    assert f"n\t{term}" in [fact.replace(" ", "") for fact in facts(f"{term}について")]
