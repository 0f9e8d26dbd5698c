"""Counts are a function of the set of documents, and of nothing else."""

import tempfile
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_thesaurus import Annotator, Document, Model
from spacy_thesaurus.analysis import analyse
from spacy_thesaurus.counts import CountStore, contribute
from spacy_thesaurus.errors import InputError, ModelError

TEXTS = ["頭痛あり。", "頭痛なし。鎮痛薬を内服。", "心房細動（AF）を認めた。", "左膝関節痛が強い。", ""]


def contribution(text):
    return contribute(Document(text), analyse(text))


def table(counts):
    return {f"{kind}\t{fact}": n for kind in "tscnd" for fact, n in counts.scan(kind)}


def notes(*numbers):
    return [Document(TEXTS[number], f"n{number}", f"p{number % 2}") for number in numbers]


def digest(model):
    return model.info()["digest"]


def test_a_contribution_holds_what_one_would_count_by_hand():
    assert Counter(contribution("頭痛あり。頭痛を訴える。").facts()) == {
        "t\t頭痛": 1,
        "n\t頭痛": 2,
        "c\t頭痛\tp:": 1,
        "c\t頭痛\tv:有る": 1,
        "c\t頭痛\tp:を": 1,
        "c\t頭痛\tv:訴える": 1,
        "c\t頭痛\tc:を訴える": 1,
    }


@settings(max_examples=40)
@given(st.lists(st.dictionaries(st.sampled_from("abcd"), st.none() | st.sampled_from(TEXTS)), max_size=6))
def test_any_history_leaves_the_counts_of_the_final_documents(history):
    with tempfile.TemporaryDirectory() as folder:
        lived, direct = CountStore.create(Path(folder, "lived")), CountStore.create(Path(folder, "direct"))
        final = {}
        for batch in history:
            lived.apply({key: None if text is None else contribution(text) for key, text in batch.items()})
            final |= batch
        final = {key: contribution(text) for key, text in final.items() if text is not None}
        direct.apply(final)
        assert table(lived) == Counter(fact for kept in final.values() for fact in kept.facts())
        assert lived.totals()[:3] == direct.totals()[:3]


def test_order_batches_replay_and_jobs_give_one_digest(small_model):
    once, pieces, parallel = small_model(), small_model(), small_model()
    once.learn(notes(0, 1, 2, 3))
    assert [pieces.learn(batch) for batch in (notes(3, 1), iter(notes(2, 0)), notes(1, 2))] == [2, 2, 0]
    parallel.learn(notes(2, 3, 0, 1), jobs=2)
    assert digest(once) == digest(pieces) == digest(parallel) != digest(small_model())


def test_a_contribution_does_not_depend_on_the_thesaurus_or_earlier_counts(small_model, tmp_path):
    small, starter = small_model(), Model.create(tmp_path / "starter")
    small.learn(notes(0, 1))
    for model in (small, starter):
        model.learn(notes(3))
    key = [notes(3)[0].ledger_key]
    assert small.counts.recorded(key) == starter.counts.recorded(key) != {}


def test_merged_shards_count_the_starter_and_a_shared_note_once(tmp_path):
    whole, first, second = (Model.create(tmp_path / name) for name in "abc")
    whole.learn(notes(0, 1, 2))
    first.learn(notes(0, 1))
    second.learn(notes(1, 2))
    assert first.merge([second]) == 1
    assert (digest(first), table(first.counts)) == (digest(whole), table(whole.counts))


@pytest.mark.parametrize("given_as", [list, iter])
@pytest.mark.parametrize(
    "clash", [Document("別の文。", "n0"), Document("別の文。", "n1")], ids=["ledger", "input"]
)
def test_a_known_id_with_another_text_is_refused_and_nothing_is_learned(small_model, given_as, clash):
    model = small_model()
    model.learn(notes(0))
    before = digest(model)
    with pytest.raises(InputError, match=r"--amend.*--id-prefix") as refusal:
        model.learn(given_as([*notes(1, 2), clash]))
    assert digest(model) == before
    assert "別の文" not in str(refusal.value)


def test_an_amendment_takes_the_old_text_back(small_model):
    amended, direct = small_model(), small_model()
    amended.learn([Document(TEXTS[0], "n")])
    amended.learn([Document(TEXTS[1], "n"), Document(TEXTS[2], "n")], amend=True)
    direct.learn([Document(TEXTS[2], "n")])
    assert table(amended.counts) == table(direct.counts)


def test_a_merge_with_a_clash_changes_nothing_until_amended(small_model):
    target, clean, clashing = small_model(), small_model(), small_model()
    target.learn([Document(TEXTS[0], "n")])
    clean.learn(notes(3))
    clashing.learn([Document(TEXTS[1], "n")])
    before = digest(target)
    with pytest.raises(InputError, match="--amend"):
        target.merge([clean, clashing])
    assert digest(target) == before
    target.merge([clashing], amend=True)
    assert digest(target) == digest(clashing)


def test_the_two_kinds_of_pairs_never_mix(small_model, tmp_path):
    particles = small_model()
    parsed = Model.create(
        tmp_path / "parsed", thesaurus=particles.curation.source_thesaurus(), pairs="dependency"
    )
    assert not parsed.info()["base_counts"]
    with pytest.raises(InputError, match="do not mix"):
        particles.merge([parsed])


def test_forgetting_by_id_patient_or_text_hash_undoes_learning(small_model):
    model, direct = small_model(), small_model()
    nameless = Document("腹痛あり。")
    model.learn([*notes(0, 1, 2, 3), nameless])
    direct.learn(notes(2))
    shown_id = Annotator(model).annotate(nameless.text)["id"]
    assert model.forget(["n0", shown_id], patients=["p1"]) == 4
    assert digest(model) == digest(direct)


def test_a_mistyped_id_forgets_nothing(small_model):
    model = small_model()
    model.learn(notes(0))
    with pytest.raises(InputError, match="'n9'"):
        model.forget(["n0", "n9"])
    assert model.info()["documents"] == 1
    assert model.forget(["n0", "n9"], missing_ok=True) == 1


def test_notes_of_an_older_analyser_are_counted_and_renewed_by_learning(small_model):
    model, (note,) = small_model(), notes(0)
    model.counts.apply({note.ledger_key: contribute(note, analyse("腹痛"))._replace(analyser="0/particles")})
    assert model.info()["documents_of_other_analysers"] == 1
    assert model.learn([note]) == 1
    assert model.info()["documents_of_other_analysers"] == 0
    assert model.counts.lookup("t", ["頭痛", "腹痛"]) == [1, 0]


def test_distilling_keeps_only_what_enough_notes_hold(small_model, tmp_path):
    model = small_model()
    model.learn(notes(0, 1, 2))
    model.distil(tmp_path / "common", min_documents=2)
    common = Model(tmp_path / "common")
    assert table(common.counts) == {"t\t頭痛": 2, "n\t頭痛": 2, "c\t頭痛\tp:": 2}
    assert common.info()["documents"] == 0


def test_the_starter_is_read_only():
    with pytest.raises(ModelError, match="init"):
        Model().learn(notes(0))
