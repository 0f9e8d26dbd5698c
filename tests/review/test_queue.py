"""The queue, through the requests that the page makes."""

import time

import pytest

from spacy_thesaurus import Document, Model
from spacy_thesaurus.counts import Contribution
from spacy_thesaurus.counts.store import BASE
from spacy_thesaurus.review.api import REQUESTS
from spacy_thesaurus.review.examples import Examples
from spacy_thesaurus.review.proposals import Finding
from spacy_thesaurus.review.session import Session
from spacy_thesaurus.review.sightings import sightings
from spacy_thesaurus.thesaurus.decisions import Decision

OPEN = ["過敏性肺炎", "踵骨骨折", "トブラマイシン", "XQZ", "器質化肺炎", "眼窩底骨折"]


class Reviewer:
    def __init__(self, model, notes=()):
        self.session = Session(model, "aoki", Examples(notes))
        self.catch_up()

    def catch_up(self):
        self.session.renew()
        while self.session.propose_step():
            pass

    def ask(self, name, **request):
        with self.session.queue() as queue:
            return REQUESTS[name](**request).answer(self.session, queue)

    def texts(self, **request):
        # Whether ゾルバキシン belongs in this thesaurus is the placer's business.
        return [row["text"] for row in self.ask("page", **request)["rows"] if row["text"] != "ゾルバキシン"]

    def decide(self, term, verb, **more):
        return self.ask("decide", choices=[{"term": term, "verb": verb, **more}])


@pytest.fixture
def reviewer(model):
    return Reviewer(model)


def test_unknown_terms_are_queued_once_each_by_their_number_of_documents(reviewer):
    rows = reviewer.ask("page", limit=6)["rows"]
    assert [(row["text"], row["documents"]) for row in rows] == list(
        zip(OPEN, (9, 8, 7, 6, 5, 4), strict=True)
    )
    assert [row["node"]["id"] for row in rows[:3]] == ["007", "1.1000", "antibiotic"]


def test_spellings_share_a_row_under_the_usual_one_and_the_starters_counts_are_left_out(model):
    model.learn(
        [Document(f"{text}を認めた。", f"x{n}") for n, text in enumerate(["乳がん", "乳がん", "乳癌"])]
    )
    facts = ["t\t乳癌"] * 50 + ["t\t胃癌", "s\t胃癌\t胃がん"]
    model.counts.apply({BASE: Contribution.of(facts, analyser="")})
    assert [found for found in sightings(model.counts) if "癌" in found.key] == [("乳癌", "乳がん", 3)]


def test_rows_are_filtered_by_branch_status_and_text(reviewer):
    assert reviewer.texts(branch="disease") == ["過敏性肺炎", "踵骨骨折", "器質化肺炎", "眼窩底骨折"]
    assert reviewer.texts(branch="007", text="器質") == ["器質化肺炎"]
    assert reviewer.texts(status="abbreviation") == reviewer.texts(text="ｘｑ") == ["XQZ"]
    assert reviewer.texts(status="modified") == ["右踵骨骨折"]


def test_the_next_page_skips_nothing_after_decisions_on_the_first(reviewer):
    last = reviewer.ask("page", limit=2)["rows"][-1]
    reviewer.decide("踵骨骨折", "reject")
    assert reviewer.texts(after=(last["documents"], last["key"])) == OPEN[2:]


def test_decided_rows_leave_the_queue_and_undo_brings_them_back_step_by_step(reviewer):
    both = [{"term": term, "verb": "accept", "node": "007"} for term in ("過敏性肺炎", "器質化肺炎")]
    reviewer.ask("decide", choices=both)
    reviewer.decide("XQZ", "reject", abbreviation=True)
    assert reviewer.texts(status="accepted") == reviewer.texts(status="accepted", branch="007") == OPEN[::4]
    assert reviewer.texts(status="rejected") == ["XQZ"]
    reviewer.ask("undo")
    assert reviewer.texts() == ["踵骨骨折", "トブラマイシン", "XQZ", "眼窩底骨折"]
    assert reviewer.ask("undo")["undoable"] == 0
    assert reviewer.texts() == OPEN


def test_undo_leaves_alone_what_another_reviewer_has_decided_since(reviewer, model):
    reviewer.decide("過敏性肺炎", "reject")
    model.curation.decide([Decision.accept("過敏性肺炎", "007")], "baba", replace=True)
    reviewer.ask("undo")
    assert [decision.reviewer for decision in model.curation.decisions()] == ["baba"]


def test_a_term_accepted_in_an_earlier_sitting_gets_its_proposal_back_when_undone(model):
    model.curation.decide([Decision.accept("過敏性肺炎", "antibiotic")], "baba")
    reviewer = Reviewer(model)
    (row,) = reviewer.ask("undo", term="過敏性肺炎")["rows"]
    assert (row["open"], row.get("node")) == (True, None)
    assert reviewer.texts() == OPEN
    reviewer.catch_up()
    assert reviewer.ask("page")["rows"][0]["node"]["id"] == "007"


def test_a_row_that_another_writer_reopens_returns_to_the_queue(model):
    (made,) = model.curation.decide([Decision.reject("過敏性肺炎")], "baba")
    reviewer = Reviewer(model)
    model.curation.undo([made.subject])
    reviewer.session.propose_step()
    assert reviewer.texts() == OPEN


def test_a_short_form_that_is_no_abbreviation_stays_as_a_term(reviewer):
    (row,) = reviewer.decide("XQZ", "not_abbreviation")["rows"]
    assert row["open"]
    assert row["status"] != "abbreviation"
    assert reviewer.ask("detail", term="XQZ")["waiting"]
    reviewer.catch_up()
    detail = reviewer.ask("detail", term="XQZ")
    assert detail["nodes"]
    assert detail["expansions"] is None


def test_a_term_that_is_sure_only_of_a_broad_node_is_unsure_in_the_queue():
    candidates = [{"node": "007", "probability": 0.5}, {"node": "1.1000", "probability": 0.4}]
    placement = {"status": "placed", "node": "disease", "probability": 0.9, "candidates": candidates}
    assert Finding(placement, None, modified=False, listed=False).proposal()[:3] == ("unsure", "007", 0.5)


def test_a_term_that_may_not_belong_is_never_confident(reviewer):
    with reviewer.session.queue() as queue:
        row = queue.row_of("過敏性肺炎")
    assert "過敏性肺炎" in reviewer.texts(confidence=0.5)
    row.proposal = row.proposal._replace(belongs=False)
    assert "過敏性肺炎" not in reviewer.texts(confidence=0.5)


def test_a_decision_on_a_dropped_node_returns_to_the_queue_of_a_running_page(reviewer, model, make_thesaurus):
    reviewer.decide("踵骨骨折", "accept", node="1.1000")
    model.curation.put_thesaurus(make_thesaurus(without=["1.1000"]))
    model.refit()
    (row,) = reviewer.ask("page", status="lapsed")["rows"]
    assert (row["text"], row["lapsed"]["node"]["id"]) == ("踵骨骨折", "1.1000")
    assert "1.1000" not in [node["id"] for node in reviewer.ask("detail", term="踵骨骨折")["nodes"]]
    reviewer.decide("踵骨骨折", "accept", node="disease")
    assert reviewer.texts(status="lapsed") == []


def test_an_accepted_term_can_be_undone_after_its_notes_are_forgotten(model):
    model.curation.decide([Decision.accept("ゾルバキシン", "antibiotic")], "baba")
    model.forget(["n0"])
    reviewer = Reviewer(model)
    assert [row["documents"] for row in reviewer.ask("page", status="accepted")["rows"]] == [0]
    reviewer.ask("undo", term="ゾルバキシン")
    assert model.curation.decisions() == []


def test_a_running_page_drops_forgotten_terms_and_refits_for_a_new_node(reviewer, model):
    errors = []
    with reviewer.session.kept_current(errors.append):
        Model(model.path).forget(["n0", "n1", "n2", "n3"])
        reviewer.decide("過敏性肺炎", "new_node", node="007", text="アレルギー性")
        assert model.refit_due()
        deadline = time.monotonic() + 120
        while model.refit_due() or reviewer.texts() != OPEN[1:5]:
            assert time.monotonic() < deadline
            time.sleep(0.1)
    assert errors == []


def test_the_tree_is_searched_by_label_id_english_and_term(reviewer):
    for text in ("骨折", "1.10", "FRACT", "肋骨"):
        first = reviewer.ask("nodes", text=text)["nodes"][0]
        assert (first["id"], [step["label"] for step in first["path"]]) == ("1.1000", ["疾患"])
    reviewer.decide("トブラマイシン", "new_node", node="drug", text="吸入薬")
    assert [node["label"] for node in reviewer.ask("children", parent="drug")["nodes"]] == [
        "吸入薬",
        "抗菌薬",
    ]
    assert [term["node"]["label"] for term in reviewer.ask("terms", text="ﾄﾌﾞﾗ")["terms"]] == ["吸入薬"]


def test_a_detail_holds_paths_and_the_nearest_terms(reviewer):
    detail = reviewer.ask("detail", term="過敏性肺炎")
    assert [step["label"] for step in (*detail["nodes"][0]["path"], detail["nodes"][0])] == ["疾患", "肺炎"]
    assert detail["neighbours"][0]["text"].endswith("肺炎")


def test_examples_come_only_from_named_notes_and_whole_terms_come_first(reviewer, model):
    assert reviewer.ask("detail", term="踵骨骨折")["examples"] is None
    notes = [
        Document("踵骨骨折線あり。\n転倒した。昨日、踵骨骨折を認めた。入院。", "a"),
        Document("昨日、踵骨骨折を認めた。", "b"),
    ]
    examples = Reviewer(model, notes).ask("detail", term="踵骨骨折")["examples"]
    assert [(each["before"], each["after"]) for each in examples] == [("昨日、", "を認めた"), ("", "線あり")]
