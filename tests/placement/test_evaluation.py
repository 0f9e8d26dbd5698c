"""The paper's experiment."""

import json
from collections import Counter

import pytest
from scipy.stats import binomtest

from spacy_thesaurus.evaluation.drawing import draw_by_node, without
from spacy_thesaurus.evaluation.experiment import Experiment
from spacy_thesaurus.evaluation.measures import calibration, measure, share
from spacy_thesaurus.placement.belonging import strangers
from spacy_thesaurus.placement.posterior import Fitted
from spacy_thesaurus.thesaurus import Node, Term, Thesaurus


def test_nodes_are_drawn_evenly_whatever_their_size_and_small_ones_not_at_all():
    sizes = {"a": 300, "b": 3000, "c": 9}
    terms = [Term.of(f"{node}{i}", node) for node, size in sizes.items() for i in range(size)]
    tree = Thesaurus([Node(node, node) for node in sizes], terms)
    drawn = draw_by_node(tree, 200, 0)
    nodes = Counter(text[0] for text in drawn)
    assert len(set(drawn)) == 200 and nodes["c"] == 0 and 80 < nodes["a"] < 120
    assert drawn == draw_by_node(tree, 200, 0) != draw_by_node(tree, 200, 1)


def test_spelling_variants_go_with_a_held_out_term_unless_kept():
    tree = Thesaurus([Node("a", "a")], [Term.of(text, "a") for text in ("乳がん", "乳癌", "胃癌")])
    assert [term.text for term in without(tree, ["乳がん"]).terms] == ["胃癌"]
    assert [term.text for term in without(tree, ["乳がん"], keep_variants=True).terms] == ["乳癌", "胃癌"]


def test_held_out_terms_take_no_part_in_the_fit(classifier, classification):
    held_out = draw_by_node(classification, 40, 0)
    placer = Experiment(classification, classifier.counts, held_out).placer()
    assert not set(held_out) & set(Fitted.from_arrays(placer._arrays).texts)
    others, _ = strangers({}, classifier.counts, ())
    assert others[0] not in strangers({}, classifier.counts, others[:1])[0]


def test_the_interval_is_wilsons():
    interval, found = binomtest(7, 20).proportion_ci(method="wilson"), share([True] * 7 + [False] * 13)
    assert (found["low"], found["high"]) == pytest.approx(tuple(interval), abs=1e-4)


def test_calibration_error_by_hand():
    error = calibration([0.95, 0.95, 0.25, 1.0], [True, False, False, True])["error"]
    assert error == pytest.approx((abs(2.9 - 2) + 0.25) / 4)


def test_ranks_bands_and_levels_by_hand(classification):
    answers = [["gut.tumour"], ["gut.injury", "gut.tumour"], ["eye.injury"]]
    placements = [{"candidates": [{"node": n, "probability": None} for n in nodes]} for nodes in answers]
    found = measure(classification, placements, [{"gut.tumour"}] * 3, [0, 0, 12])
    assert [rank["accuracy"] for rank in found["ranks"][:3]] == [1 / 3, 2 / 3, 2 / 3]
    assert [band["accuracy"] for band in found["documents"].values()] == [0.5, None, None, 0, None]
    assert {level: each["accuracy"] for level, each in found["levels"].items()} == {"1": 2 / 3, "2": 1 / 3}


def test_the_command_reports_each_method_and_changes_no_model(classifier, command, tmp_path):
    before, report = classifier.info()["model"], tmp_path / "report.html"
    done = command("evaluate", "--model", classifier.path, "--method", "paper", "--report", report)
    methods = json.loads(done.stdout)["methods"]
    assert list(methods) == ["posterior", "maeda", "cosine", "tfidf", "naive-bayes", "kl"]
    # Without counts the paper's rule can only guess among twelve leaves.
    assert methods["posterior"]["ranks"][0]["accuracy"] > 0.9 > 0.3 > methods["maeda"]["ranks"][0]["accuracy"]
    assert report.read_text("utf-8").count("<svg") == 2
    assert classifier.info()["model"] == before


def test_an_unknown_method_is_refused_with_the_choices(command):
    done = command("evaluate", "--method", "bayes", check=False)
    assert done.returncode and "naive-bayes" in done.stderr and "Traceback" not in done.stderr
