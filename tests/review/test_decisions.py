from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_thesaurus import Annotator, Document, Model
from spacy_thesaurus.errors import InputError, LimitError
from spacy_thesaurus.thesaurus import Node, Thesaurus, store
from spacy_thesaurus.thesaurus.decisions import Decision, Growth


def terms(annotator, text):
    return [(term["text"], term["status"], term["node"]) for term in annotator.annotate(text)["terms"]]


def nodes_of(model, text):
    return [term.node for term in model.curation.curated().thesaurus.lookup(text)]


def test_a_running_annotator_follows_a_decision_and_its_undoing(model):
    worker = Annotator(Model(model.path), outside=True)
    before = worker.annotate("過敏性肺炎を認めた。")
    (made,) = model.curation.decide([Decision.accept("過敏性肺炎", "1.1000")], "aoki")
    assert terms(worker, "過敏性肺炎を認めた。") == [("過敏性肺炎", "known", "1.1000")]
    assert worker.annotate("")["model"] != before["model"]
    model.curation.undo([made.subject])
    assert worker.annotate("過敏性肺炎を認めた。")["terms"] == before["terms"]


def test_a_decision_records_who_and_when(model):
    start = datetime.now(UTC).replace(microsecond=0)
    model.curation.decide([Decision.reject("過敏性肺炎")], "aoki")
    (stored,) = Model(model.path).curation.decisions()
    assert stored.reviewer == "aoki"
    assert start <= datetime.fromisoformat(stored.at) <= datetime.now(UTC)


def test_a_synonym_takes_the_node_id_and_preferred_term_of_the_known_term(model):
    model.curation.decide(
        [Decision.synonym("ｸﾗﾘｼｯﾄﾞ", "クラリス"), Decision.synonym("バンコ", "バンコマイシン")], "aoki"
    )
    brand, clipped = Annotator(model).place(["クラリシッド", "バンコ"])
    assert (brand["node"], brand["term_id"], brand["preferred"]) == (
        "antibiotic",
        "0042",
        "クラリスロマイシン",
    )
    assert (clipped["status"], clipped["preferred"]) == ("known", "バンコマイシン")


def test_a_term_in_a_new_node_is_known_before_and_after_the_refit(model):
    node = Decision.new_node("抗ウイルス薬", "drug")
    model.curation.decide([node, Decision.accept("ゾルバキシン", node.node)], "aoki")
    annotator = Annotator(model)
    assert terms(annotator, "ゾルバキシンを投与。") == [("ゾルバキシン", "known", node.node)]
    assert model.refit()
    assert terms(annotator, "ゾルバキシンを投与。") == [("ゾルバキシン", "known", node.node)]
    assert [step.label for step in model.curation.curated().thesaurus.path(node.node)] == [
        "医薬品",
        "抗ウイルス薬",
    ]


def test_a_new_node_goes_with_its_last_term_and_is_then_never_proposed(model):
    node = Decision.new_node("抗ウイルス薬", "drug")
    first, second = Decision.accept("ゾルバキシン", node.node), Decision.accept("メルバキシン", node.node)
    model.curation.decide([node, first, second], "aoki")
    model.refit()
    model.curation.undo([first.subject])
    assert nodes_of(model, "メルバキシン") == [node.node]
    model.curation.undo([second.subject])
    assert model.curation.decisions() == []
    assert node.node not in [
        each["node"] for each in Annotator(model).place(["テルバキシン"])[0]["candidates"]
    ]


def test_a_rejected_term_is_not_annotated_in_any_width(model):
    model.curation.decide([Decision.reject("トブラマイシン")], "aoki")
    assert terms(Annotator(model, outside=True), "ﾄﾌﾞﾗﾏｲｼﾝを投与。肺炎あり。") == [("肺炎", "known", "007")]


@pytest.mark.parametrize(
    ("wrong", "right", "text"),
    [
        ("トブラマイシン吸入液剤", "トブラマイシン", "トブラマイシン吸入液剤を使う。"),
        ("ゾルバキシン", "ゾルバキシンの素", "ゾルバキシンの素を使う。"),
    ],
)
def test_a_corrected_boundary_trims_or_extends_the_annotation(model, wrong, right, text):
    annotator = Annotator(model, outside=True)
    assert terms(annotator, text)[0][0] == wrong
    model.curation.decide([Decision.boundary(wrong, right, "antibiotic")], "aoki")
    assert terms(annotator, text) == [(right, "known", "antibiotic")]


def test_a_chosen_expansion_is_used_and_a_rejected_short_form_is_not(model):
    annotator = Annotator(model)
    (chosen,) = model.curation.decide([Decision.expand("ＸＱＺ", ["試験指標"])], "aoki")
    assert [each["expansion"] for each in annotator.annotate("XQZを測定。")["abbreviations"]] == ["試験指標"]
    model.curation.decide([Decision.not_abbreviation("XQZ")], "aoki", replace=True)
    assert annotator.annotate("XQZを測定。")["abbreviations"] == []
    assert [decision.subject for decision in model.curation.decisions()] == [chosen.subject]


def test_decisions_survive_forgetting_and_relearning(model, review_notes):
    model.curation.decide([Decision.accept("過敏性肺炎", "007"), Decision.reject("器質化肺炎")], "aoki")
    model.forget([note.id for note in review_notes])
    model.learn(review_notes)
    assert terms(Annotator(model, outside=True), "過敏性肺炎と器質化肺炎。") == [
        ("過敏性肺炎", "known", "007")
    ]


def test_a_decision_on_a_dropped_node_lapses_until_the_node_is_back(model, make_thesaurus):
    kept, dropped = Decision.accept("過敏性肺炎", "007"), Decision.accept("踵骨骨折", "1.1000")
    model.curation.decide([kept, dropped], "aoki")
    smaller = make_thesaurus(without=["1.1000"])
    model.curation.put_thesaurus(
        Thesaurus([Node("new", "新"), *reversed(smaller.nodes.values())], smaller.terms)
    )
    assert (nodes_of(model, "過敏性肺炎"), nodes_of(model, "踵骨骨折")) == (["007"], [])
    assert list(model.curation.growth().lapsed) == [dropped.subject]
    model.curation.put_thesaurus(make_thesaurus())
    assert nodes_of(model, "踵骨骨折") == ["1.1000"]


def test_loading_the_grown_thesaurus_as_the_next_version_doubles_nothing(model):
    node = Decision.new_node("抗ウイルス薬", "drug")
    made = [node, Decision.accept("ゾルバキシン", node.node), Decision.synonym("バンコ", "バンコマイシン")]
    model.curation.decide(made, "aoki")
    grown = model.curation.curated().thesaurus
    model.curation.put_thesaurus(grown)
    again = model.curation.curated().thesaurus
    assert (again.nodes, again.terms) == (grown.nodes, grown.terms)


def test_accepted_terms_are_keyed_again_when_the_spelling_rules_change(model, monkeypatch):
    old = Decision.accept("乳がん", "disease")._replace(key="stale", subject="stale")
    with monkeypatch.context() as patch:
        patch.setattr(store, "spelling_version", lambda: "older")
        model.curation.decide([old], "aoki")
    reopened = Model(model.path)
    assert nodes_of(reopened, "乳癌") == ["disease"]
    reopened.curation.undo([Decision.reject("乳癌").subject])
    assert reopened.curation.decisions() == []


def test_a_refit_is_due_only_when_enough_terms_have_gathered(model):
    words = [Decision.accept(f"drug{n}", "antibiotic") for n in range(store.REFIT_DECISIONS)]
    model.curation.decide([*words[1:], Decision.reject("過敏性肺炎")], "aoki")
    assert not model.refit_due()
    model.curation.decide(words[:1], "aoki")
    assert model.refit_due()


def test_a_second_reviewer_cannot_overwrite_a_decision_unawares(model):
    model.curation.decide([Decision.accept("過敏性肺炎", "007")], "aoki")
    other = Model(model.path).curation
    assert other.decide([Decision.accept("過敏性肺炎", "007")], "baba") == []
    with pytest.raises(InputError, match="aoki decided this otherwise"):
        other.decide([Decision.accept("踵骨骨折", "1.1000"), Decision.reject("過敏性肺炎")], "baba")
    assert [(each.text, each.reviewer) for each in other.decisions()] == [("過敏性肺炎", "aoki")]


def test_a_term_that_a_synonym_rests_on_is_not_undone_alone(model):
    term, synonym = (
        Decision.accept("トブラマイシン", "antibiotic"),
        Decision.synonym("トブラ", "トブラマイシン"),
    )
    model.curation.decide([synonym, term], "aoki")
    with pytest.raises(InputError, match='"トブラ" rests on this'):
        model.curation.undo([term.subject])
    assert len(model.curation.undo([term.subject, synonym.subject])) == 2


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Decision.accept("過敏性肺炎", "7"), 'no node "7"'),
        (lambda: Decision.accept("過敏性肺炎", ""), "Choose a node"),
        (lambda: Decision.accept(" \u200b", "007"), "term is empty"),
        (lambda: Decision.synonym("過敏性肺炎", "未知語"), "does not list"),
        (lambda: Decision.synonym("過敏性肺炎", "過敏性肺炎"), "does not list"),
        (lambda: Decision.boundary("過敏性肺炎", "骨折"), "part of the term"),
        (lambda: Decision.boundary("過敏性肺炎", "過敏性"), "Choose a node"),
        (lambda: Decision.new_node("新", "missing"), 'no node "missing"'),
        (lambda: Decision.expand("XQZ", ["XQZ"]), "must differ"),
    ],
)
def test_a_decision_that_does_not_fit_is_refused_and_changes_nothing(model, make, message):
    versions = model.curation.versions()
    with pytest.raises(InputError, match=message):
        model.curation.decide([make()], "aoki")
    assert model.curation.versions() == versions


def test_a_passage_is_refused_as_a_term():
    with pytest.raises(LimitError):
        Decision.accept("あ" * 501, "007")


def test_after_forget_only_accepted_words_of_the_note_remain(model, files_holding):
    model.learn(
        [
            Document(
                "ヌポポキシンとヘモモリンとギャララ肺炎とルペペゾールとモケケリンとQQZXWを使う。", "secret"
            )
        ]
    )
    node = Decision.new_node("ルペペゾール", "drug")
    undone = Decision.accept("ルペペゾール", node.node)
    made = [
        Decision.reject("ヘモモリン"),
        Decision.boundary("ギャララ肺炎", "肺炎"),
        Decision.not_abbreviation("QQZXW"),
    ]
    model.curation.decide([*made, node, undone, Decision.accept("ヌポポキシン", "antibiotic")], "aoki")
    model.refit(force=True)
    model.curation.undo([undone.subject])
    model.forget(["secret"])
    assert "thesaurus.sqlite" in files_holding(model, "ヌポポキシン")
    for word in ("ヘモモリン", "ギャララ", "ルペペゾール", "モケケリン", "QQZXW"):
        assert files_holding(model, word) == []


def test_undo_alone_wipes_the_word_from_the_file_and_its_journal(model, files_holding):
    (made,) = model.curation.decide([Decision.accept("ヌポポキシン", "antibiotic")], "aoki")
    assert files_holding(model, "ヌポポキシン")
    model.curation.undo([made.subject])
    assert files_holding(model, "ヌポポキシン") == []


@settings(max_examples=30)
@given(
    st.lists(
        st.tuples(st.sampled_from(["aa", "bb", "cc"]), st.sampled_from(["007", "drug", "reject", "undo"]))
    )
)
def test_any_history_of_decisions_ends_as_a_plain_dictionary_would(model, history):
    curation, expected = model.curation, {}
    curation.undo([decision.subject for decision in curation.decisions()])
    for word, step in history:
        before, versions = dict(expected), curation.versions()
        if step == "undo":
            curation.undo([Decision.reject(word).subject])
            expected.pop(word, None)
        else:
            decision = Decision.reject(word) if step == "reject" else Decision.accept(word, step)
            curation.decide([decision], "aoki", replace=True)
            expected[word] = step
        assert (curation.versions() != versions) == (expected != before)
    for curated in (curation.curated(), store.ThesaurusStore(curation.path).curated()):
        found = {word: "reject" for word in ("aa", "bb", "cc") if word in curated.rejected_terms}
        assert (
            found | {term.text: term.node for term in curated.thesaurus.terms if term.text.isascii()}
            == expected
        )


WORDS = st.sampled_from(["aa", "bb", "cc", "肺炎"])
NEW_NODE = Decision.new_node("新", "drug")
NODE_IDS = st.sampled_from(["007", "drug", "missing", NEW_NODE.node])
DECISIONS = st.one_of(
    st.just(NEW_NODE),
    st.builds(Decision.accept, WORDS, NODE_IDS),
    st.builds(Decision.synonym, WORDS, WORDS),
    st.builds(Decision.reject, WORDS),
    st.builds(lambda word, node: Decision.boundary(f"{word}x", word, node), WORDS, NODE_IDS | st.just("")),
)


@settings(max_examples=300)
@given(st.lists(DECISIONS, unique_by=lambda decision: decision.subject), st.data())
def test_revising_a_growth_gives_what_applying_every_decision_gives(make_thesaurus, decisions, data):
    source, split = make_thesaurus(), data.draw(st.integers(0, len(decisions)))
    earlier, new = decisions[:split], decisions[split:]
    removed = [decision for decision in earlier if data.draw(st.booleans())]
    before = Growth(source, earlier)
    revised = before.revised(removed, new)
    afresh = Growth(source, [decision for decision in decisions if decision not in removed])
    assert (revised.standing, revised.lapsed) == (afresh.standing, afresh.lapsed)
    assert revised.thesaurus().terms == afresh.thesaurus().terms
    assert before.thesaurus().terms == Growth(source, earlier).thesaurus().terms
