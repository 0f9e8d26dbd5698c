import random
import subprocess
import sys
import time

import pytest

from spacy_thesaurus import Annotator, Model
from spacy_thesaurus.errors import ModelError
from spacy_thesaurus.thesaurus.decisions import Decision

# Each step makes a node and puts two terms in it, and is reported once it has been stored.
WRITER = """
import sys
from pathlib import Path
from spacy_thesaurus.thesaurus import ThesaurusStore
from spacy_thesaurus.thesaurus.decisions import Decision
from spacy_thesaurus.thesaurus.store import DecisionError

store, name, steps = ThesaurusStore(Path(sys.argv[1])), sys.argv[2], int(sys.argv[3])
for n in range(steps):
    node = Decision.new_node(f"{name}{n}", "drug")
    store.decide([node, *(Decision.accept(f"{name}{n}{x}", node.node) for x in "ab")], name)
    try:
        won = bool(store.decide([Decision.expand(f"shared{n}", [name])], name))
    except DecisionError:
        won = False
    print(n, won, flush=True)
"""


def writer(model, name, steps):
    command = [sys.executable, "-c", WRITER, model.curation.path, name, str(steps)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, text=True)


def test_sigkill_leaves_every_reported_step_and_no_half_of_one(model):
    delays = random.Random(0)
    for name in ("p", "q", "r", "s", "t", "u"):
        with writer(model, name, 100_000) as process:
            lines = [process.stdout.readline()]
            time.sleep(delays.uniform(0, 0.08))
            process.kill()
            lines += process.stdout.readlines()
        with Model(model.path) as reopened, reopened.curation.reading() as db:
            assert db.execute("PRAGMA integrity_check").fetchone() == ("ok",)
            decisions = reopened.curation.decisions()
        stored = [each.text for each in decisions if each.reviewer == name and each.action != "expand"]
        assert stored in [
            [f"{name}{n}{ending}" for n in range(steps) for ending in ("", "a", "b")]
            for steps in (len(lines), len(lines) + 1)
        ]
    assert Annotator(model).place(["u0a"])[0]["status"] == "known"


def test_two_writers_beside_a_reader_lose_nothing_and_one_wins_each_clash(model):
    with writer(model, "aoki", 40) as first, writer(model, "baba", 40) as second:
        while first.poll() is None or second.poll() is None:
            growth = model.curation.growth()
            assert len(growth.terms) == 2 * len(growth.nodes)
            time.sleep(0.01)
        reports = {"aoki": first.stdout.read(), "baba": second.stdout.read()}
    assert (first.returncode, second.returncode) == (0, 0)
    growth = model.curation.growth()
    assert set(growth.terms) == {f"{name}{n}{x}" for name in reports for n in range(40) for x in "ab"}
    wins = [
        (f"shared{n}", name)
        for name in reports
        for n in range(40)
        if f"{n} True" in reports[name].splitlines()
    ]
    assert len(wins) == 40
    assert sorted(growth.expansions()) == sorted(wins)


def test_a_full_disk_refuses_the_step_whole_and_keeps_earlier_ones(model):
    model.curation.decide([Decision.accept("過敏性肺炎", "007")], "aoki")
    many = [Decision.accept(f"drug{n}", "antibiotic") for n in range(500)]
    with model.curation.reading() as db:
        db.execute("PRAGMA max_page_count=1")  # SQLite takes this as the present size
    with pytest.raises(ModelError, match="disk is full"):
        model.curation.decide(many, "aoki")
    assert list(model.curation.growth().terms) == ["過敏性肺炎"]
    assert len(Model(model.path).curation.decide(many, "aoki")) == 500
