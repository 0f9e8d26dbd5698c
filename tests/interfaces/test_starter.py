"""The bundled model, and the examples that use it."""

import subprocess
import sys
from collections import Counter

import pytest

from spacy_thesaurus import Model
from spacy_thesaurus.analysis import analyser_version
from spacy_thesaurus.counts.store import BASE
from spacy_thesaurus.files.abbreviation_lists import read_senses
from spacy_thesaurus.model import STARTER
from spacy_thesaurus.thesaurus.readers import read_thesaurus


def test_it_was_built_from_the_present_sources():
    model, source = Model(), read_thesaurus(STARTER / "thesaurus.tsv")
    built = model.curation.source_thesaurus()
    assert (built.nodes, [term[:2] for term in built.terms]) == (
        source.nodes,
        [term[:2] for term in source.terms],
    )
    assert model.curation.source_lists() == {"starter": read_senses(STARTER / "abbreviations.tsv")}
    # All but the version of the Sudachi dictionary, which is the user's to upgrade.
    assert (
        model.counts.recorded([BASE])[BASE].analyser.split("/")[:-1]
        == analyser_version("particles").split("/")[:-1]
    )


def test_it_is_small_and_holds_a_real_tree_in_two_languages():
    tree = Model().curation.source_thesaurus()
    assert sum(path.stat().st_size for path in STARTER.iterdir() if path.is_file()) < 15_000_000
    assert len({term.text for term in tree.terms}) >= 6_000
    assert sum(size >= 10 for size in Counter(term.node for term in tree.terms).values()) >= 150
    assert all(node.label and node.label_en for node in tree.nodes.values())


@pytest.mark.parametrize(
    ("short", "longs"),
    [("心カテ", {"心臓カテーテル"}), ("血算", {"血球計算", "全血球計算"}), ("モヒ", {"モルヒネ"})],
)
def test_it_expands_clipped_forms_that_it_does_not_list(starter_annotator, short, longs):
    assert short not in {sense.short for sense in Model().curation.source_lists()["starter"]}
    assert longs & {candidate["text"] for candidate in starter_annotator.expand(short)["candidates"][:3]}


@pytest.mark.parametrize(
    ("script", "printed"),
    [
        ("pipeline.py", ["カテコールアミン心筋症 suspected", "心臓カテーテル"]),
        ("own_thesaurus.py", ["痛み", "抗菌薬", "皮膚の所見"]),
    ],
)
def test_the_examples_run(examples, script, printed):
    done = subprocess.run(
        [sys.executable, examples / script], capture_output=True, encoding="utf-8", check=True
    )
    assert [part for part in printed if part not in done.stdout] == []
