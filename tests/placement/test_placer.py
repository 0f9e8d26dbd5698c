"""Placements, as the Python API gives them."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_thesaurus import Annotator, Document, Model
from spacy_thesaurus.thesaurus import Node, Term, Thesaurus
from spacy_thesaurus.thesaurus.decisions import Decision


def place(model, term, **options):
    return Annotator(model, top=32, **options).place([term], explain=True)[0]


def shares(placement):
    return {candidate["node"]: candidate["probability"] for candidate in placement["candidates"]}


@pytest.mark.parametrize(
    ("term", "node"),
    [("急性胃炎", "gut.inflamed"), ("進行肺癌", "airway.tumour"), ("外傷性角膜損傷", "eye.injury")],
)
def test_a_noun_never_seen_is_placed_by_its_parts(classifier, term, node):
    placement = place(classifier, term)
    assert (placement["status"], placement["node"]) == ("placed", node)


def test_a_small_thesaurus_shares_out_all_the_probability(classifier):
    assert sum(shares(place(classifier, "ゾルバキシン")).values()) == pytest.approx(1, abs=2e-3)


def test_a_doubtful_leaf_gives_way_to_the_ancestor_that_is_sure(classifier):
    placement = place(classifier, "胃肺膀胱角膜肉腫")
    assert (placement["status"], placement["node"]) == ("placed", "tumour")
    below = [share for node, share in shares(placement).items() if node.endswith("tumour")]
    assert placement["probability"] == pytest.approx(sum(below), abs=1e-3)


def test_a_node_with_two_parents_counts_once_in_the_subtree_above_both(classifier):
    placement = place(classifier, "急性胃炎")
    root = placement["explanation"]["path"][0]
    assert root["node"] == "all"
    assert root["probability"] == pytest.approx(sum(shares(placement).values()), abs=2e-3)
    assert root["probability"] <= 1


@pytest.mark.parametrize("noun", ["冷蔵庫", "面会", "新幹線", "株式会社"])
def test_an_everyday_noun_is_outside_a_classification_of_diseases(classifier, noun):
    placement = place(classifier, noun)
    assert (placement["status"], placement["node"]) == ("outside", None)
    assert Annotator(classifier).annotate(f"{noun}あり。")["terms"] == []


def test_contexts_move_a_term_at_once_and_are_given_as_the_reason(classifier, classification):
    verbs = {"gut": "を切除した", "airway": "を吸入した", "urinary": "を洗浄した", "eye": "を点眼した"}
    classifier.learn([Document(term.text + verbs[term.node.split(".")[0]]) for term in classification.terms])
    fit, before = classifier.fit_stamp(), shares(place(classifier, "ゾルバ炎"))
    classifier.learn([Document("ゾルバ炎を点眼した。")])
    after = place(classifier, "ゾルバ炎")
    assert classifier.fit_stamp() == fit
    assert shares(after)["eye.inflamed"] > before["eye.inflamed"]
    assert after["candidates"][0]["node"] == "eye.inflamed"
    assert "〜を点眼" in [each["context"] for each in after["explanation"]["contexts"]]


def test_the_nearest_terms_are_listed_terms_other_than_itself(classifier, classification):
    assert place(classifier, "急性胃炎")["explanation"]["neighbours"][0]["text"] == "胃炎"
    neighbours = [each["text"] for each in place(classifier, "胃炎")["explanation"]["neighbours"]]
    assert neighbours and set(neighbours) <= {term.text for term in classification.terms} - {"胃炎"}


def test_an_accepted_term_is_evidence_before_any_refit(classifier):
    annotator, fit = Annotator(classifier), classifier.fit_stamp()
    assert annotator.place(["重症ゾルバキシン病"])[0]["node"] != "eye.injury"
    classifier.curation.decide([Decision.accept("ゾルバキシン病", "eye.injury")], "reviewer")
    assert annotator.place(["重症ゾルバキシン病"])[0]["candidates"][0]["node"] == "eye.injury"
    assert classifier.fit_stamp() == fit


def test_a_dropped_node_is_never_proposed_and_order_changes_nothing(classifier, classification):
    before, nodes = place(classifier, "急性胃炎"), list(classification.nodes.values())
    classifier.curation.put_thesaurus(Thesaurus(nodes[::-1], classification.terms[::-1]))
    assert place(classifier, "急性胃炎") == before
    classifier.curation.put_thesaurus(
        Thesaurus(
            [node for node in nodes if node.id != "gut.inflamed"],
            [term for term in classification.terms if term.node != "gut.inflamed"],
        )
    )
    assert "gut.inflamed" not in shares(place(classifier, "急性胃炎"))


def test_labels_are_evidence_where_a_node_has_no_terms(tmp_path):
    labels = ["胃の潰瘍", "大腿骨の骨折", "気管支の喘息", "緑内障"]
    tree = Thesaurus([Node(label, label) for label in labels], [Term.of("開放隅角緑内障", "緑内障")])
    model = Model.create(tmp_path / "model", thesaurus=tree, empty=True)
    placements = Annotator(model).place(["出血性胃潰瘍", "大腿骨頸部骨折"])
    assert [each["candidates"][0]["node"] for each in placements] == labels[:2]


def test_the_papers_rule_through_the_api_is_the_arithmetic_by_hand(tmp_path):
    tree = Thesaurus([Node("a", "a"), Node("b", "b")], [Term.of("薬", "a"), Term.of("本", "b")])
    model = Model.create(tmp_path / "model", thesaurus=tree, empty=True)
    notes = ["薬を飲む。" * 3, "薬を読む。", "本を読む。" * 2, "牛乳を飲む。" * 2]
    model.learn([Document(note) for note in notes])
    a, b = 5 / 8 * 4 / 6 * 5 / 7, 3 / 8 * 1 / 4 * 2 / 5
    assert shares(place(model, "牛乳", method="maeda")) == pytest.approx(
        {"a": a / (a + b), "b": b / (a + b)}, abs=1e-4
    )


def test_a_fit_is_the_same_each_time(classifier):
    before = classifier.load_fit().header["id"]
    classifier.refit(afresh=True)
    assert classifier.load_fit().header["id"] == before


def test_weights_are_fitted_again_only_when_much_has_changed(classifier, classification):
    def weights():
        return classifier.load_fit().parts["placement"]["network.inner"]

    first, nodes = weights(), classification.nodes.values()
    classifier.curation.put_thesaurus(Thesaurus(nodes, classification.terms[5:]))
    assert classifier.refit() and np.array_equal(weights(), first)
    classifier.curation.put_thesaurus(Thesaurus(nodes, classification.terms[::2]))
    assert classifier.refit() and not np.array_equal(weights(), first)


@settings(max_examples=25)
@given(st.lists(st.text("胃肺炎癌急性アイーAb1 ・漢", max_size=80), min_size=1, max_size=5))
def test_any_term_gets_probabilities_that_do_not_depend_on_its_batch(starter_annotator, terms):
    starter_annotator.catch_up()
    placer = starter_annotator._placer
    together = placer.place(terms, top=32)
    assert together == [placer.place([term], top=32)[0] for term in terms]
    for placement in together:
        said = list(shares(placement).values())
        assert said == sorted(said, reverse=True)
        assert placement["status"] == "known" or 0 <= sum(said) <= 1.002
