import csv
import io
import json

import openpyxl
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from spacy_thesaurus.document import Document
from spacy_thesaurus.errors import InputError
from spacy_thesaurus.files.mention_table import write_mentions
from spacy_thesaurus.files.tables import read_records, write_table

FORMULAS = ["=1+1", "+1", "-1+2", "@SUM(A1)", "＝1", " =1", "\t=1", "\r=1"]


def rows_of(path, **options):
    return list(csv.DictReader(io.StringIO(path.read_bytes().decode("utf-8-sig"), newline=""), **options))


def test_no_csv_cell_starts_as_a_formula_and_numbers_stay_numbers(tmp_path):
    write_table(tmp_path / "out.csv", ["text", "number"], [[formula, -1.5] for formula in FORMULAS])
    assert rows_of(tmp_path / "out.csv") == [
        {"text": f"'{formula}", "number": "-1.5"} for formula in FORMULAS
    ]
    assert (tmp_path / "out.csv").stat().st_mode & 0o777 == 0o600


def test_workbook_cells_are_typed_as_text(tmp_path):
    write_table(tmp_path / "out.xlsx", ["text", "blank"], [[text, ""] for text in [*FORMULAS, "007", "#N/A"]])
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx").active
    assert {cell.data_type for cell in sheet["A"]} == {"s"}
    assert {cell.number_format for cell in sheet["A"] + sheet["B"]} == {"@"}
    assert (sheet.freeze_panes, sheet.auto_filter.ref) == ("A2", "A1:B11")


@pytest.mark.parametrize("suffix", ["csv", "tsv", "xlsx"])
@given(
    st.lists(
        st.lists(st.sampled_from([*"'=-あ ,\"\t\r\n\x01", "007", "_x000D_"])).map("".join).map(str.strip),
        max_size=4,
    )
)
@example(texts=["=a", "'=a", "''=a", "'a"])
def test_what_is_written_is_read_back(tmp_path, suffix, texts):
    path = tmp_path / f"out.{suffix}"
    write_table(path, ["n", "text"], enumerate(texts))
    assert [row["text"] for _, row in read_records(path, {"n": (), "text": ()}, required=["text"])] == texts


def test_a_failed_write_leaves_the_old_file(write):
    def rows():
        yield ["a"]
        raise InputError("stop")

    path = write("out.csv", "old")
    with pytest.raises(InputError):
        write_table(path, ["text"], rows())
    assert [file.read_text() for file in path.parent.iterdir()] == ["old"]


def test_mentions_are_rows_in_text_order_with_their_notes_fields(tmp_path):
    term = {
        "start": 4,
        "end": 6,
        "text": "肺炎",
        "status": "known",
        "node": "007",
        "modifiers": ["右", "術後"],
    }
    term["candidates"] = [{"node": "007", "label": "肺炎", "probability": 1.0}]
    short = {"start": 0, "end": 3, "text": "心カテ", "expansion": "心臓カテーテル"}
    short["candidates"] = [{"text": "心臓カテーテル", "probability": 0.9}]
    annotated = [
        (
            Document("", "a", fields={"ward": "東", "status": "draft"}),
            {"terms": [term], "abbreviations": [short]},
        ),
        (Document("", "b", fields={"tags": ["x"]}), {"terms": [term], "abbreviations": []}),
    ]
    write_mentions(tmp_path / "out.csv", annotated)
    rows = rows_of(tmp_path / "out.csv")
    assert [[row[name] for name in ("id", "text", "status", "note_status", "ward")] for row in rows] == [
        ["a", "心カテ", "", "draft", "東"],
        ["a", "肺炎", "known", "draft", "東"],
        ["b", "肺炎", "known", "", ""],
    ]
    assert (rows[0]["expansion"], rows[0]["probability"], rows[1]["modifiers"]) == (
        "心臓カテーテル",
        "0.9",
        "右|術後",
    )
    assert json.loads(rows[2]["other_fields"]) == {"tags": ["x"]}
