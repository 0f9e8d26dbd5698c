"""The one path from text to annotation."""

from concurrent.futures import ThreadPoolExecutor

from spacy_thesaurus import Annotator, Document, Model
from spacy_thesaurus.thesaurus import Node, Term, Thesaurus
from spacy_thesaurus.thesaurus.store import Sense


def texts_of(result):
    return [term["text"] for term in result["terms"]]


def test_annotating_changes_no_file(small_model, example_texts):
    model = small_model()
    model.learn([Document(text) for text in example_texts[:2]])
    files = [path for path in model.path.iterdir() if not path.name.endswith("-shm")]
    before = [path.read_bytes() for path in files]
    assert len(list(Annotator(model).annotate_many(map(Document, example_texts)))) == len(example_texts)
    assert [path.read_bytes() for path in files] == before


def test_the_version_covers_counts_thesaurus_lists_and_fit(small_model):
    model = small_model()
    annotator, versions = Annotator(model), []
    tree = model.curation.source_thesaurus()
    for change in (
        lambda: None,
        lambda: model.learn([Document("頭痛あり。腹痛なし。胸痛を訴える。")]),
        lambda: model.learn([Document("腰痛。")]),
        lambda: model.curation.put_list("user", [Sense("HA", "頭痛")]),
        lambda: model.curation.put_thesaurus(Thesaurus(tree.nodes.values(), tree.terms[1:])),
        model.refit,
    ):
        change()
        versions.append(annotator.annotate("")["model"])
        assert versions[-1] == model.info()["model"]
    assert len(set(versions)) == len(versions)


def test_a_running_annotator_answers_as_a_fresh_one_after_each_write(small_model, example_texts):
    model = small_model()
    model.learn([Document(text) for text in example_texts])
    running, text, seen = Annotator(model, outside=True), "ゾルバキシンを内服。ゾルバキシン錠を増量。", []
    for change in (
        lambda: None,
        lambda: model.learn([Document("ゾルバキシンを内服した。", "a")]),
        lambda: model.learn([Document("ゾルバキシンが痛む。", "a")], amend=True),
        lambda: model.forget(["a"]),
    ):
        change()
        seen.append(running.annotate(text))
        assert seen[-1] == Annotator(Model(model.path), outside=True).annotate(text)
    assert seen[0]["terms"] != seen[1]["terms"]


def test_batches_and_threads_give_the_answer_of_one_note_at_a_time(example_texts):
    alone = [Annotator().annotate(text) for text in example_texts]
    assert list(Annotator().annotate_many(map(Document, example_texts))) == alone
    shared = Annotator()
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(shared.annotate, example_texts * 20)) == alone * 20


def test_a_listed_whole_wins_over_its_core(tmp_path):
    listed = ["左大腿骨頸部骨折術後", "術後せん妄", "歯の脱臼", "もやもや病", "ホクナリン", "マイケル"]
    tree = Thesaurus([Node("x", "疾患")], [Term.of(text, "x") for text in listed])
    annotator = Annotator(Model.create(tmp_path / "model", thesaurus=tree, empty=True), outside=True)
    result = annotator.annotate(
        "左大腿骨頸部骨折術後。術後せん妄。歯の脱臼なし。もやもや病。ホクナリンテープ。マイケルを内服。スミスが来た。右大腿骨頸部骨折術後。"
    )
    assert texts_of(result) == [*listed, "大腿骨頸部骨折"]
    assert result["terms"][2]["assertion"] == "absent"
    assert result["terms"][-1]["modifiers"] == ["右", "術後"]


def test_an_abbreviation_takes_its_long_forms_node(starter_annotator):
    long, short = starter_annotator.place(["心臓カテーテル", "心カテ"])
    (term,) = starter_annotator.annotate("心カテ予定。")["terms"]
    assert long["status"] == "known"
    assert (term["status"], term["node"], term["read_as"]) == ("placed", long["node"], "心臓カテーテル")
    assert short["node"] == long["node"]


def test_an_expansions_ending_is_not_said_twice(starter_annotator):
    assert starter_annotator.place(["著しいQT間隔短縮"])[0]["read_as"] == "著しいQT間隔短縮"


def test_a_form_that_sudachi_misreads_is_one_term(starter_annotator):
    assert texts_of(starter_annotator.annotate("体交した")) == ["体交"]


def test_other_fields_pass_through_without_overwriting_the_result(starter_annotator):
    (result,) = starter_annotator.annotate_many(
        [Document("頭痛", "n", fields={"ward": "3A", "model": "X-1"})]
    )
    assert (result["ward"], result["note_model"]) == ("3A", "X-1")
    assert result["model"] != "X-1"
