"""Where terms are cut, and what is asserted of them."""

import pytest

from spacy_thesaurus.analysis import analyse, normalise, spell


def cores(text):
    return [mention.core.spelling.text for mention in analyse(text).mentions if mention.counted]


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("ｱｽﾋﾟﾘﾝ内服中", ["アスピリン"]),
        ("ａｄｌ向上", ["adl"]),
        ("抗菌薬投与。", ["抗菌薬"]),
        ("主訴：頭痛\n現病歴：なし", ["主訴", "頭痛", "現病歴"]),
        ("頭痛\r\n発熱\r腹痛", ["頭痛", "発熱", "腹痛"]),
        ("発赤あり。咳嗽なし。浮腫著明。", ["発赤", "咳嗽", "浮腫"]),
        ("意識消失。体重減少。酸素投与開始。", ["意識消失", "体重減少", "酸素"]),
        ("保清を行う。洞調律。", ["保清", "洞調律"]),
        ("左脚ブロック、右心不全", ["左脚ブロック", "右心不全"]),
        ("BP120/80 SpO298% HbA1c7.2", ["BP", "SpO2", "HbA1c"]),
        ("2型糖尿病、5-FU、ビタミンB12", ["2型糖尿病", "5-FU", "ビタミンB12"]),
        ("下痢　発熱", ["下痢", "発熱"]),
        ("発熱・咳嗽", ["発熱", "咳嗽"]),
        ("free air", ["free air"]),
        ("エンシュア・リキッド", ["エンシュア・リキッド"]),
        ("アスピリン・ワルファリン", ["アスピリン", "ワルファリン"]),
        ("頭痛．腹痛", ["頭痛", "腹痛"]),
        ("アムロジン錠5mg 1T分1", ["アムロジン"]),
        ("S 頭痛\nO) 発熱\nA/P\n【P】", ["頭痛", "発熱"]),
        ("①頭痛②発熱", ["頭痛", "発熱"]),
        ("三尖弁閉鎖不全症と後腹膜腫瘍", ["三尖弁閉鎖不全症", "後腹膜腫瘍"]),
        ("その後痙攣が出現", ["痙攣"]),
        ("抗菌薬投与後発熱あり", ["抗菌薬", "発熱"]),
        ("HR 80 /min、WBC 5800 /μL", ["HR", "WBC"]),
        ("ツムラ抑肝散とアレビアチン散", ["ツムラ抑肝散", "アレビアチン"]),
        ("Xp左肺門部に", ["Xp", "肺門部"]),
        ("息苦しさはない", ["息苦しさ"]),
        ("\ufeff頭痛", ["頭痛"]),
        ("", []),
        ("……！？※→\ud800", []),
        ("漢字" * 1000, []),
    ],
)
def test_terms_are_cut_as_a_terminologist_would(text, terms):
    assert cores(text) == terms


@pytest.mark.parametrize(
    ("text", "term", "modifiers"),
    [
        ("左大腿骨頸部骨折術後", "大腿骨頸部骨折", ("左", "術後")),
        ("肺塞栓疑い", "肺塞栓", ()),
        ("両側胸水", "胸水", ("両側",)),
        ("右肺", "肺", ("右",)),
        ("労作時呼吸困難あり", "呼吸困難", ("労作時",)),
        ("本日嘔吐あり", "嘔吐", ("本日",)),
    ],
)
def test_side_and_time_are_kept_apart(text, term, modifiers):
    (mention,) = analyse(text).mentions
    assert (mention.core.spelling.text, mention.core.modifiers) == (term, modifiers)


@pytest.mark.parametrize(
    ("text", "assertions"),
    [
        ("急性心筋梗塞と間質性肺炎を認めず", {"急性心筋梗塞": "absent", "間質性肺炎": "absent"}),
        ("発赤あり。咳嗽なし。浮腫著明。", {"発赤": "present", "咳嗽": "absent", "浮腫": "present"}),
        ("頭痛あり、嘔気なし", {"頭痛": "present", "嘔気": "absent"}),
        ("発熱、咳嗽なし", {"発熱": "absent", "咳嗽": "absent"}),
        ("発熱（－）、咳嗽（＋）", {"発熱": "absent", "咳嗽": "present"}),
        ("発熱も咳もない", {"発熱": "absent", "咳": "absent"}),
        ("腹部に圧痛なし", {"腹部": "present", "圧痛": "absent"}),
        ("腹部は圧痛なし", {"腹部": "present", "圧痛": "absent"}),
        ("意識清明、麻痺なし", {"意識": "present", "麻痺": "absent"}),
        ("痛みの訴えなし", {"痛み": "absent"}),
        ("疼痛は改善しない", {"疼痛": "present"}),
        ("疼痛改善なし", {"疼痛": "present"}),
        ("疼痛の増強なし", {"疼痛": "present", "増強": "absent"}),
        ("嘔吐していない", {"嘔吐": "absent"}),
        ("心房細動（AF）はない", {"心房細動": "absent", "AF": "absent"}),
        ("肺炎を疑う所見なし", {"肺炎": "absent"}),
        ("特記すべき身体所見なし\n", {"身体所見": "absent"}),
        ("皮疹が出たことはない", {"皮疹": "absent"}),
        ("転倒したことはない", {"転倒": "absent"}),
        ("出血した可能性がある", {"出血": "suspected"}),
        ("肺炎は否定的", {"肺炎": "absent"}),
        ("肺炎ではない", {"肺炎": "absent"}),
        ("肺炎は否定できない", {"肺炎": "suspected"}),
        ("肺塞栓疑い", {"肺塞栓": "suspected"}),
        ("肺炎の疑いで入院", {"肺炎": "suspected", "入院": "present"}),
        ("肺炎の可能性がある", {"肺炎": "suspected"}),
        ("肺炎が疑われる", {"肺炎": "suspected"}),
        ("肺炎かもしれない", {"肺炎": "suspected"}),
        ("肺炎 s/o", {"肺炎": "suspected"}),
        ("r/o 肺炎", {"肺炎": "suspected"}),
        ("頭痛。発熱なし", {"頭痛": "present", "発熱": "absent"}),
    ],
)
def test_a_cue_governs_its_own_terms_only(text, assertions):
    found = {mention.core.spelling.text: mention.assertion for mention in analyse(text).mentions}
    assert {term: found.get(term) for term in assertions} == assertions


@pytest.mark.parametrize(
    ("text", "term", "contexts"),
    [
        ("急性心筋梗塞と間質性肺炎を認めず", "急性心筋梗塞", {"v:認める", "c:を認める", "&:間質性肺炎"}),
        ("抗菌薬投与。", "抗菌薬", {"v:投与"}),
        ("抗菌薬を投与。", "抗菌薬", {"v:投与", "c:を投与"}),
        ("抗菌薬500mgを投与した", "抗菌薬", {"v:投与", "p:#mg"}),
        ("咳嗽なし", "咳嗽", {"v:無い"}),
        ("肝臓の強い腫大", "肝臓", {"p:の"}),
        ("強い腹痛がある", "腹痛", {"m:強い", "v:有る"}),
        ("肝臓の腫大", "腫大", {"<:肝臓"}),
    ],
)
def test_a_term_takes_the_contexts_around_it(text, term, contexts):
    (mention,) = [mention for mention in analyse(text).mentions if mention.core.spelling.text == term]
    assert contexts <= set(mention.contexts)


def test_a_word_is_read_by_its_own_sentence_and_not_by_an_earlier_one():
    texts = ["申し送りあり", "夜勤者へ申し送り", "申し送りあり"]
    found = [[mention.core.spelling.text for mention in analyse(text).mentions] for text in texts]
    assert found == [["申し送り"], ["夜勤者"], ["申し送り"]]


def test_a_pair_skips_a_verb_that_only_modifies_a_noun():
    text = "患者は処方された薬を飲んだ。"
    pairs = {(text[end - 1], text[verb]) for end, verb in analyse(text).noun_verb_pairs()}
    assert pairs == {("者", "飲"), ("薬", "飲")}


def test_dependency_pairs_come_from_the_parse():
    analysis = analyse("医師が患者に抗菌薬を投与した。咳嗽なし。", "dependency")
    contexts = {mention.core.spelling.text: set(mention.contexts) for mention in analysis.mentions}
    assert {"v:投与", "c:を投与"} <= contexts["抗菌薬"]
    assert "v:無い" not in contexts["咳嗽"]
    assert analysis.analyser != analyse("").analyser


@pytest.mark.parametrize(
    "variants",
    [
        ("乳がん", "乳ガン", "乳癌"),
        ("頚椎症", "頸椎症"),
        ("ｱｽﾋﾟﾘﾝ", "アスピリン"),
        ("ＡＤＬ", "adl"),
        ("たんぱく尿", "蛋白尿"),
    ],
)
def test_width_and_spelling_variants_share_a_key(variants):
    assert len({spell(normalise(variant)).key for variant in variants}) == 1


def test_a_bundle_branch_is_not_a_foot():
    assert spell("左脚ブロック").key != spell("左足ブロック").key
