import csv
import io
import json

import pytest
from typer.testing import CliRunner

from spacy_thesaurus import Model
from spacy_thesaurus.cli import app
from spacy_thesaurus.errors import InputError
from spacy_thesaurus.thesaurus.decisions import Decision

HEADER = "id,parent_id,label,terms\n"
OLD = HEADER + "1,,疾患,\n007,1,循環器,心不全|狭心症\n8,1,呼吸器,肺炎|喘息\n9,1,消化器,胃炎|腸炎\n"
NEW = HEADER + "10,1,感染症,肺炎|敗血症\n8,10,気道,喘息\n007,1,循環器,狭心症|心不全\n1,,疾患,\n"


def run(*arguments):
    done = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.stdout


def results(*arguments):
    return [json.loads(line) for line in run(*arguments).splitlines()]


@pytest.fixture
def model(write, tmp_path):
    run("init", tmp_path / "model", "--thesaurus", write("old.csv", OLD), "--empty")
    run(
        "learn",
        write("notes.csv", "id,本文\n1,胃炎と胃潰瘍を認める。\n2,心不全を治療した。\n"),
        "--model",
        tmp_path / "model",
    )
    with Model(tmp_path / "model") as opened:
        opened.curation.decide(
            [Decision.accept("心筋症", "007"), Decision.accept("十二指腸炎", "9")], "tester"
        )
    return tmp_path / "model"


def test_a_new_version_reports_what_changed(model, write):
    assert {
        tuple(change.values()) for change in results("set-thesaurus", write("new.csv", NEW), "--model", model)
    } == {
        ("node", "added", "10", "", "感染症"),
        ("node", "moved", "8", "1", "10"),
        ("node", "renamed", "8", "呼吸器", "気道"),
        ("node", "dropped", "9", "消化器", ""),
        ("term", "added", "敗血症", "", "10"),
        ("term", "moved", "肺炎", "8", "10"),
        ("term", "dropped", "胃炎", "9", ""),
        ("term", "dropped", "腸炎", "9", ""),
        ("decision", "lapsed", "十二指腸炎", "9", ""),
    }


def test_counts_and_decisions_carry_over_and_a_dropped_node_is_never_proposed(model, write):
    [before] = results("info", "--model", model)
    run("set-thesaurus", write("new.csv", NEW), "--model", model)
    [after] = results("info", "--model", model)
    assert (after["digest"], after["documents"]) == (before["digest"], 2)
    assert after["model"] != before["model"]
    kept, *others = results("place", "心筋症", "胃炎", "胃潰瘍", "十二指腸炎", "--model", model, "--top", 10)
    assert (kept["status"], kept["node"]) == ("known", "007")
    assert all(entry["status"] != "known" for entry in others)
    assert "9" not in {candidate["node"] for entry in others for candidate in entry["candidates"]}


def test_a_lapsed_decision_holds_again_when_its_node_returns(model, write):
    run("set-thesaurus", write("new.csv", NEW), "--model", model)
    assert "Decisions restored: 1" in run(
        "set-thesaurus", write("old.csv", OLD), "--model", model, "--format", "text"
    )
    assert results("place", "十二指腸炎", "--model", model)[0]["status"] == "known"


def test_a_dry_run_or_a_bad_version_leaves_the_model_unchanged(model, write, command):
    [before] = results("info", "--model", model)
    assert len(results("set-thesaurus", write("new.csv", NEW), "--model", model, "--dry-run")) == 9
    done = command("set-thesaurus", write("bad.csv", NEW + "1,8,疾患,\n"), "--model", model, check=False)
    assert done.returncode == 1
    [message] = done.stderr.splitlines()
    assert "bad.csv, line" in message
    assert "cycle" in message
    assert results("info", "--model", model)[0]["model"] == before["model"]


def test_a_users_list_expands_until_it_is_cleared(model, write):
    run("set-abbreviations", write("list.csv", "略語,正式名称\nQZX,架空試験\n"), "--model", model)
    assert results("expand", "QZX", "--model", model)[0]["expansion"] == "架空試験"
    run("set-abbreviations", "--clear", "--model", model)
    assert results("expand", "QZX", "--model", model)[0]["expansion"] is None


def test_two_files_that_number_their_notes_alike_clash_until_one_is_prefixed(model, write):
    other = write("other.csv", "id,本文\n1,喘息あり。\n")
    with pytest.raises(InputError, match=r"other.csv, line 2: .*--amend.*--id-prefix"):
        run("learn", other, "--model", model)
    run("learn", other, "--model", model, "--id-prefix", "b-")
    assert results("info", "--model", model)[0]["documents"] == 3


def test_a_known_brand_comes_back_with_its_ingredient_in_a_table_of_mentions(write, tmp_path):
    prices = "YJコード,成分名,品名\n2179999F1010,アムロジピン,アムロジン錠５ｍｇ\n1149999F1010,甲酸,甲酸末\n"
    run(
        "init",
        tmp_path / "model",
        "--thesaurus",
        write("prices.csv", prices),
        "--code-lengths",
        "2,3",
        "--empty",
    )
    notes = write("notes.csv", "no,病棟,memo\n01,3東,アムロジン錠5mg 1T分1\n")
    table = run(
        "annotate",
        notes,
        "--model",
        tmp_path / "model",
        "--text-column",
        "memo",
        "--id-column",
        "no",
        "--format",
        "csv",
    )
    row = next(csv.DictReader(io.StringIO(table.lstrip("\ufeff"))))
    assert [row[name] for name in ("id", "text", "node", "preferred", "病棟")] == [
        "01",
        "アムロジン",
        "217",
        "アムロジピン",
        "3東",
    ]
