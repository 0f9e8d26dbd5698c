import csv

import openpyxl
import pytest
from typer.testing import CliRunner

from spacy_thesaurus import Annotator, Document, Model
from spacy_thesaurus.cli import app
from spacy_thesaurus.errors import InputError
from spacy_thesaurus.thesaurus import Node, Term, Thesaurus
from spacy_thesaurus.thesaurus.decisions import Decision
from spacy_thesaurus.thesaurus.readers import read_thesaurus


@pytest.fixture
def run(model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def command(*arguments):
        result = CliRunner().invoke(app, [*arguments, "--model", str(model.path)], catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stderr

    return command


def rows(name, delimiter=","):
    with open(name, encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file, delimiter=delimiter))


def write(*lines, encoding="utf-8"):
    with open("filled.csv", "w", encoding=encoding) as file:
        file.write("\n".join(["term,decision,node,text", *lines]))
    return "filled.csv"


def test_the_queue_leaves_out_terms_of_fewer_than_five_patients(run):
    assert "Left out by --min-patients 5: 2." in run("export", "queue", "queue.csv", "--all")
    assert [(row["term"], row["patients"]) for row in rows("queue.csv")] == [
        *(("過敏性肺炎", "9"), ("右踵骨骨折", "8"), ("踵骨骨折", "8")),
        *(("トブラマイシン", "7"), ("XQZ", "6"), ("器質化肺炎", "5")),
    ]
    run("export", "queue", "all.csv", "--all", "--min-patients", "1")
    assert [row["term"] for row in rows("all.csv")][-2:] == ["眼窩底骨折", "ゾルバキシン"]


def test_many_notes_of_one_patient_count_once_and_notes_without_one_each(run, model):
    model.learn([Document("ヌポポキシンを使う。", f"a{n}", "same") for n in range(8)])
    model.learn([Document("ヘモモリンを使う。", f"b{n}") for n in range(5)])
    run("export", "queue", "queue.csv", "--all")
    assert {"ヌポポキシン", "ヘモモリン"} & {row["term"] for row in rows("queue.csv")} == {"ヘモモリン"}


def test_a_long_form_from_one_patient_does_not_leave_with_a_common_short_form(run, model, tmp_path):
    model.learn([Document("ヌポポ症候群（以下XQZ）と診断した。", "rare", "one")])
    run("export", "queue", "all.csv", "--all", "--min-patients", "1")
    assert {row["term"]: row["proposal"] for row in rows("all.csv")}["XQZ"] == "ヌポポ症候群"
    run("export", "queue", "queue.csv", "--all")
    assert "ヌポポ" not in (tmp_path / "queue.csv").read_text("utf-8")


def test_no_exported_cell_is_a_formula_and_a_guarded_one_comes_back(run, model):
    terms = [Term.of(text, "=A1") for text in ("肺炎", "=間質性肺炎", "細菌性肺炎")]
    model.curation.put_thesaurus(Thesaurus([Node("=A1", "=1+1")], terms))
    model.refit()
    model.curation.decide([Decision.expand("+QQ", ["@long"])], "=who")
    for what in ("queue", "thesaurus", "abbreviations", "decisions"):
        for name in (f"{what}.xlsx", f"{what}.csv"):
            run("export", what, name, *["--all"] * (what == "queue"))
        cells = [cell for row in openpyxl.load_workbook(f"{what}.xlsx").active for cell in row]
        assert {cell.data_type for cell in cells if str(cell.value)[0] in "=+@"} == {"s"}
        assert not [
            cell for row in rows(f"{what}.csv") for cell in row.values() if cell.startswith(tuple("=+@"))
        ]
    exported = rows("queue.csv")[0]
    run("decide", write(f"{exported['term']},accept,{exported['proposal']},"))
    assert Annotator(model).place(["過敏性肺炎"])[0]["node"] == "=A1"


def test_a_workbook_goes_out_and_comes_back_with_every_kind_of_decision(run, model):
    run("export", "queue", "queue.xlsx", "--all", "--min-patients", "1")
    book = openpyxl.load_workbook("queue.xlsx")
    filled = {
        "過敏性肺炎": ("accept",),
        "器質化肺炎": ("採用", "disease", None, "baba"),
        "トブラマイシン": ("Synonym", None, "クラリス"),
        "ゾルバキシン": ("new node", "drug", "抗ウイルス薬"),
        "右踵骨骨折": ("boundary", None, "骨折"),
        "XQZ": ("accept", None, "試験指標"),
        "眼窩底骨折": ("却下",),
    }
    for row in book.active.iter_rows(min_row=2):
        for cell, value in zip(row[1:], filled.get(row[0].value, ()), strict=False):
            cell.value = value
    book.save("queue.xlsx")
    assert "stored: 8." in run("decide", "queue.xlsx", "--reviewer", "aoki")
    assert "stored: 0." in run("decide", "queue.xlsx")

    placed = Annotator(model).place(["過敏性肺炎", "器質化肺炎", "トブラマイシン", "ゾルバキシン"])
    assert {entry["status"] for entry in placed} == {"known"}
    assert [entry["label"] for entry in placed] == ["肺炎", "疾患", "抗菌薬", "抗ウイルス薬"]
    run("export", "queue", "rest.csv", "--all", "--min-patients", "1")
    assert [row["term"] for row in rows("rest.csv")] == ["踵骨骨折"]
    run("export", "abbreviations", "list.tsv")
    assert [(row["short"], row["long"]) for row in rows("list.tsv", "\t")] == [("XQZ", "試験指標")]
    run("export", "decisions", "log.csv")
    log = {row["text"]: row["reviewer"] for row in rows("log.csv")}
    assert (log["過敏性肺炎"], log["器質化肺炎"], "眼窩底骨折" in log) == ("aoki", "baba", False)


def test_proposals_whose_zeros_excel_dropped_still_mean_their_nodes(run, model, make_thesaurus, tmp_path):
    source = make_thesaurus()
    model.curation.put_thesaurus(Thesaurus([*source.nodes.values(), Node("1.1", "骨折")], source.terms))
    lines = ["term,decision,proposal,path", "過敏性肺炎,ok,7,疾患 > 肺炎", "踵骨骨折,ok,1.1,疾患 > 骨折"]
    (tmp_path / "saved.csv").write_text("\n".join([*lines, "眼窩底骨折,ok,1.1,骨折"]), "utf-8")
    run("decide", "saved.csv")
    assert [decision.node for decision in model.curation.decisions()] == ["007", "1.1000", "1.1"]


def test_a_sheet_saved_as_cp932_is_read(run, model):
    run("decide", write("過敏性肺炎,採用,007,", "器質化肺炎,×,,", encoding="cp932"))
    assert [decision.action for decision in model.curation.decisions()] == ["accept", "reject"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("器質化肺炎,accept,7,", 'no node "7"'),
        ("器質化肺炎,maybe,,", "none of: accept"),
        ("器質化肺炎,,007,", "no decision"),
        ("器質化肺炎,accept,007,肺炎", "takes no text"),
        ("器質化肺炎,synonym,,未知語", "does not list"),
        ("器質化肺炎,synonym,007,肺炎", "takes no node"),
        ("器?化肺炎,accept,007,", "--new-terms"),
        ("過敏性肺炎,reject,,", "two different decisions"),
    ],
)
def test_a_bad_row_is_named_by_line_and_nothing_is_stored(run, model, line, message):
    with pytest.raises(InputError, match=f"filled.csv, line 3: .*{message}"):
        run("decide", write("過敏性肺炎,accept,007,", line))
    assert model.curation.decisions() == []


def test_a_sheet_overrules_the_page_and_adds_terms_only_when_told_to(run, model):
    model.curation.decide([Decision.reject("過敏性肺炎")], "aoki")
    sheet = write("過敏性肺炎,accept,007,", "放射線肺炎,accept,007,")
    with pytest.raises(InputError, match=r"line 2: aoki decided .* --replace"):
        run("decide", sheet, "--new-terms")
    run("decide", sheet, "--new-terms", "--replace")
    assert list(model.curation.growth().terms) == ["過敏性肺炎", "放射線肺炎"]


@pytest.mark.parametrize("name", ["grown", "grown.ttl"])
def test_an_accepted_term_is_known_to_a_model_made_from_the_export(run, model, name):
    model.curation.decide([Decision.accept("ゾルバキシン", "antibiotic")], "aoki")
    run("export", "thesaurus", name)
    second = Model.create("second", thesaurus=read_thesaurus(name), empty=True)
    placed = Annotator(second).place(["ゾルバキシン", "肺炎", "過敏性肺炎"])
    assert [entry["status"] == "known" for entry in placed] == [True, True, False]


def test_the_changes_hold_the_new_terms_and_only_the_nodes_above_them(run, model):
    node = Decision.new_node("抗ウイルス薬", "drug")
    model.curation.decide([node, Decision.accept("ゾルバキシン", node.node)], "aoki")
    run("export", "changes", "changes.tsv")
    changes = read_thesaurus("changes.tsv")
    assert [node.label for node in changes.nodes.values()] == ["医薬品", "抗ウイルス薬"]
    assert [term.text for term in changes.terms] == ["ゾルバキシン"]


def test_an_export_does_not_replace_a_file_unasked(run, tmp_path):
    (tmp_path / "queue.csv").write_text("an afternoon's work")
    with pytest.raises(InputError, match="--overwrite"):
        run("export", "queue", "queue.csv")
    assert (tmp_path / "queue.csv").read_text() == "an afternoon's work"
    run("export", "queue", "queue.csv", "--overwrite", "--all")
    assert rows("queue.csv")[0]["term"] == "過敏性肺炎"
