"""Lists, and the choice among senses."""

from collections import Counter

import pytest

from spacy_thesaurus.abbreviations.clipping import covers
from spacy_thesaurus.analysis import normalise
from spacy_thesaurus.thesaurus.store import Sense


@pytest.mark.parametrize(
    ("short", "sentence", "long"),
    [
        ("Ca", "Ca 8.7", "カルシウム"),
        ("Ca", "肺Ca", "癌"),
        ("RA", "98%(RA)", "室内気"),
        ("RA", "RAで手指の関節が腫れている。", "関節リウマチ"),
        ("Mg", "Mg 2mg", "マグネシウム"),
        ("MS", "心エコーでMS、弁口面積は1.0。", "僧帽弁狭窄症"),
        ("MS", "視神経炎で発症したMSの再発。", "多発性硬化症"),
        ("P", "T 36.5 P 78", "脈拍"),
        ("P", "血清P 3.4", "リン"),
        ("Ht", "Ht 172", "身長"),
        ("Ht", "Ht 41", "ヘマトクリット"),
    ],
)
def test_the_sentence_chooses_the_sense(found, short, sentence, long):
    assert dict(found(sentence))[short] == long


def test_one_note_may_use_a_form_in_two_senses(found):
    assert found("Ca 8.7。肺Caの術後。") == [("Ca", "カルシウム"), ("Ca", "癌")]


def test_the_rest_of_the_note_helps_where_the_sentence_does_not(found):
    assert found("末期腎不全。透析の排液に混濁なし。\nPDは継続。")[-1] == ("PD", "腹膜透析")
    assert found("振戦と固縮にレボドパ。\nPDは継続。")[-1] == ("PD", "パーキンソン病")


def test_width_and_case_fold_unless_the_sense_changes(starter_annotator):
    def expansion(short):
        return starter_annotator.expand(short)["expansion"]

    assert {expansion(short) for short in ("ADL", "ＡＤＬ", "adl", "Adl")} == {"日常生活動作"}
    assert [expansion(short) for short in ("Mg", "MG", "mg")] == ["マグネシウム", "重症筋無力症", None]


def test_the_users_list_outranks_the_starters_and_the_lattice(with_lists, starter_list, found):
    own = with_lists(starter=starter_list, user=[Sense("BP", "病理"), Sense("心カテ", "心臓カテ室")])
    assert found("BP 120/80。心カテ予定。", own) == [("BP", "病理"), ("心カテ", "心臓カテ室")]
    assert "血圧" in [candidate["text"] for candidate in own.expand("BP")["candidates"]]


def test_weights_give_the_odds_when_nothing_else_does(with_lists):
    entry = with_lists(user=[Sense("ZQ", "ゐゑ", 3), Sense("ZQ", "ゑゐ", 1)]).expand("ZQ")
    assert [candidate["probability"] for candidate in entry["candidates"]] == pytest.approx(
        [0.98 * 3 / 4, 0.98 / 4]
    )


@pytest.mark.parametrize(
    ("cue", "fits", "does_not"),
    [
        ("ゐゐ", "ゐゐにZQ", "ZQ"),
        ("旧~", "旧ZQ", "ZQ、旧"),
        ("~班", "ZQ班", "班のZQ"),
        ("#", "ZQ 12", "12のZQ"),
        ("#0.5-9", "ZQ:2.5", "ZQ:25"),
        ("on", "ZQ on", "ZQ only"),
    ],
)
def test_each_kind_of_cue_overturns_the_weights(with_lists, cue, fits, does_not):
    own = with_lists(user=[Sense("ZQ", "ゐゑ", 2), Sense("ZQ", "ゑゐ", 1, (cue,))])
    assert [own.expand("ZQ", text)["expansion"] for text in (fits, does_not)] == ["ゑゐ", "ゐゑ"]


def test_cues_are_plain_text(with_lists):
    own = with_lists(
        user=[Sense("Z(Q", "ゐゑ", 2, ("(", "[", "~", "#1-", "\\")), Sense("Z(Q", "ゑゐ", 1, (".*",))]
    )
    assert own.expand("Z(Q", "Z(Qを確認")["expansion"] == "ゐゑ"


def test_the_starter_list_is_wide_signals_its_rival_senses_and_holds_no_clipping(starter_list):
    senses = Counter(sense.short for sense in starter_list)
    assert sum(short.isascii() for short in senses) >= 1000
    assert [s for s in starter_list if senses[s.short] > 1 and not s.cues] == []
    assert [s for s in starter_list if not s.short.isascii() and covers(s.short, s.long)] == []
    assert [s for s in starter_list if normalise(s.short) != s.short or s.short == s.long] == []
