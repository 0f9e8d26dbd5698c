"""The component in real spaCy pipelines."""

import json
import shutil
import subprocess
import sys

import pytest
import spacy
from spacy.tokens import DocBin

from spacy_thesaurus import Model, ThesaurusError, process_long_text


def pipeline(**config):
    nlp = spacy.blank("ja")
    nlp.add_pipe("thesaurus_placer", config=config)
    return nlp


def seen_in(doc):
    spans = {name: [(s.start, s.end, s.label_, s.kb_id_) for s in group] for name, group in doc.spans.items()}
    return doc._.thesaurus, spans, [(token._.thesaurus_nodes, token._.expansions) for token in doc]


def run_python(code, *arguments):
    done = subprocess.run([sys.executable, "-c", code, *arguments], capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def nlp():
    return pipeline()


@pytest.fixture(scope="module")
def ginza():
    nlp = spacy.load("ja_ginza")
    nlp.add_pipe("thesaurus_placer")
    return nlp


def test_blank_ginza_and_the_command_line_give_one_answer(nlp, ginza, command, example_texts):
    texts = [*example_texts, " ｱｽﾋﾟﾘﾝ内服中　\r\n\n左脚ブロック  ", ""]
    lines = "".join(json.dumps({"text": text}) + "\n" for text in texts)
    printed = list(map(json.loads, command("annotate", "-", input=lines).stdout.splitlines()))
    assert [nlp(text)._.thesaurus for text in texts] == printed
    assert [doc._.thesaurus for doc in ginza.pipe(texts)] == printed


def test_spans_and_tokens_show_the_result(nlp):
    doc = nlp("間質性肺炎あり。心カテ予定。")
    term, short = doc.spans["thesaurus"][0], doc.spans["abbreviations"][0]
    entry = doc._.thesaurus["terms"][0]
    assert (term.text, term.label_, term.kb_id_) == ("間質性肺炎", "known", entry["node"])
    assert term._.thesaurus_nodes == term[0]._.thesaurus_nodes == entry["candidates"]
    assert short._.expansions == short[-1]._.expansions == doc._.thesaurus["abbreviations"][0]["candidates"]
    assert doc[-1]._.thesaurus_nodes == doc[-1]._.expansions == []


def test_entities_are_untouched(ginza):
    text = "東京の病院で間質性肺炎と診断された。"
    without = [(entity.text, entity.label_) for entity in ginza(text, disable=["thesaurus_placer"]).ents]
    assert [(entity.text, entity.label_) for entity in ginza(text).ents] == without != []


def test_the_entry_point_works_offline_and_costs_other_pipelines_nothing():
    code = """
import socket, sys
socket.socket.connect = None
import spacy
spacy.blank("en")
print([name for name in ("scipy.sparse", "spacy_thesaurus.model") if name in sys.modules])
nlp = spacy.blank("ja")
nlp.add_pipe("thesaurus_placer")
doc = nlp("頭痛あり")
print(doc.spans["thesaurus"][0].label_)
"""
    assert run_python(code).split() == ["[]", "known"]


@pytest.mark.parametrize("start", ["fork", "spawn"])
def test_two_processes_give_the_answers_of_one(start, example_texts):
    code = """
import multiprocessing, sys, spacy
multiprocessing.set_start_method(sys.argv[1])
nlp = spacy.blank("ja")
nlp.add_pipe("thesaurus_placer")
def seen(docs):
    return [(d._.thesaurus, [s.kb_id_ for s in d.spans["thesaurus"]], d[0]._.thesaurus_nodes) for d in docs]
alone = seen(nlp.pipe(sys.argv[2:]))
print(alone == seen(nlp.pipe(sys.argv[2:], n_process=2, batch_size=2)), len(alone))
"""
    assert run_python(code, start, *example_texts).split() == ["True", str(len(example_texts))]


def test_every_annotation_survives_a_docbin(nlp, example_texts):
    docs = list(nlp.pipe(example_texts))
    stored = DocBin(docs=docs, store_user_data=True).to_bytes()
    restored = DocBin().from_bytes(stored).get_docs(spacy.blank("ja").vocab)
    assert list(map(seen_in, restored)) == list(map(seen_in, docs))


def test_a_saved_pipeline_needs_no_model_folder(small_model, example_texts, tmp_path):
    folder = small_model().path
    nlp = pipeline(model=str(folder))
    nlp.get_pipe("thesaurus_placer").learn(example_texts)
    expected, saved = seen_in(nlp(example_texts[2])), nlp.to_bytes()
    nlp.to_disk(tmp_path)
    nlp.to_disk(tmp_path)
    shutil.rmtree(folder)
    loaded = spacy.load(tmp_path)
    loaded.to_disk(tmp_path)
    assert seen_in(loaded(example_texts[2])) == expected
    assert seen_in(pipeline().from_bytes(saved)(example_texts[2])) == expected


def test_spacy_never_opens_the_model_while_it_looks_for_a_neural_one(tmp_path):
    nlp = pipeline(model=str(tmp_path / "gone"))
    placer = nlp.get_pipe("thesaurus_placer")
    assert not any(hasattr(placer, name) for name in ("model", "listeners", "listener_map"))
    nlp.add_pipe("sentencizer")
    nlp.resume_training()
    with pytest.raises(ThesaurusError, match="gone is not a model"):
        nlp("頭痛あり")


def test_learning_on_the_starter_goes_to_a_copy_that_is_saved_with_the_pipeline(tmp_path):
    nlp = pipeline()
    assert nlp.get_pipe("thesaurus_placer").learn(["頭痛あり。", nlp.make_doc("腹痛なし。")]) == 2
    nlp.to_disk(tmp_path)
    assert spacy.load(tmp_path).get_pipe("thesaurus_placer").annotator.model.info()["documents"] == 2
    assert Model().info()["documents"] == 0


def test_two_placers_keep_separate_results(small_model):
    nlp = pipeline()
    nlp.add_pipe("thesaurus_placer", name="ward", config={"model": str(small_model().path)})
    doc = nlp("頭痛あり")
    assert (
        doc.spans["ward"][0].kb_id_
        == doc._.ward["terms"][0]["node"]
        == doc[0]._.ward_nodes[0]["node"]
        == "pain"
    )
    assert doc.spans["thesaurus"][0].kb_id_ == doc._.thesaurus["terms"][0]["node"] != "pain"


def test_the_vocabulary_gains_only_labels_and_node_ids(example_texts):
    nlp = pipeline()
    docs = [nlp.make_doc(text) for text in example_texts]
    before = set(nlp.vocab.strings)
    assert all(doc.spans["thesaurus"] for doc in nlp.pipe(docs))
    allowed = {*Model().curation.source_thesaurus().nodes, "known", "placed", "unsure", "abbreviation"}
    assert set(nlp.vocab.strings) - before <= allowed


@pytest.mark.parametrize("filler", ["発熱なし。\n" * 3500, "㍑" * 6000], ids=["long", "expanding"])
def test_a_text_too_long_for_the_hosts_tokenizer_is_split_and_rejoined(nlp, filler):
    text = f"ゾルバ心筋症（ZCM）あり。{filler}。ZCMは改善。"
    doc = process_long_text(nlp, text)
    last = doc._.thesaurus["abbreviations"][-1]
    assert doc.text == text
    assert (last["start"], last["expansion"]) == (text.rindex("ZCM"), "ゾルバ心筋症")
    assert doc.spans["abbreviations"][-1].text == "ZCM"
