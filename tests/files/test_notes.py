import csv
import datetime
import gzip
import io
import json
import os
from collections.abc import Iterator

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_thesaurus.errors import InputError
from spacy_thesaurus.files.note_fields import patient_of
from spacy_thesaurus.files.notes import read_notes
from spacy_thesaurus.files.options import NoteOptions

NOTES = [
    ("007", "発熱あり。\n咳嗽, 喀痰なし。", "0012", {"患者ID": "0012"}),
    ("8", "心カテ", None, {"患者ID": ""}),
]
CSV = 'id,患者ID,本文\n007,0012,"発熱あり。\n咳嗽, 喀痰なし。"\n8,,心カテ\n'
RECORDS = [{"id": "007", "患者ID": "0012", "text": NOTES[0][1]}, {"id": 8, "患者ID": "", "text": "心カテ"}]
JSONL = "".join(json.dumps(record) + "\n" for record in RECORDS)
FORMS = {
    "plain.csv": CSV,
    "titled.csv": f"看護記録,,\n2025年3月\n,,\n{CSV}\n,,\n",
    "semicolons.csv": 'ＩＤ;患者ID;本文\n007;0012;"発熱あり。\n咳嗽, 喀痰なし。"\n8;;心カテ\n',
    "spaced.csv": 'id, 患者ID, 本文\n007, 0012, "発熱あり。\n咳嗽, 喀痰なし。"\n8,,心カテ\n',
    "joined.csv": CSV.replace("8,,", "\ufeffid,患者ID,本文\n8,,"),
    "windows.csv": CSV.encode("cp932"),
    "packed.CSV.gz": gzip.compress(CSV.encode()),
    "unicode.txt": 'id\t患者ID\t本文\r\n007\t0012\t"発熱あり。\n咳嗽, 喀痰なし。"\r\n8\t\t心カテ'.encode(
        "utf-16"
    ),
    "lines.jsonl": f"\ufeff{JSONL}\n",
    "array.json": json.dumps(RECORDS, indent=2),
    "indented.json": "\n".join(json.dumps(record, indent=2) for record in RECORDS),
}


def notes(path, **options):
    return [(d.id, d.text, d.patient, d.fields) for d in read_notes([path], NoteOptions(**options))]


@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_same_notes_from_a_file_and_from_standard_input(write, stdin, name):
    path = write(name, FORMS[name])
    stdin(path.read_bytes())
    assert notes(path) == NOTES
    assert notes("-") == NOTES


def test_a_workbook_gives_cells_as_they_show_from_every_sheet_of_notes(workbook, caplog):
    header = ["文書ID", "日付", "記事"]
    path = workbook(
        "notes.xlsx",
        cover=[["3東病棟"]],
        march=[["看護記録"], [], header, [(7, "000"), datetime.datetime(2025, 3, 24), "発熱_x000D_\nあり"]],
        april=[header, [12.0, None, "咳嗽"]],
    )
    assert notes(path) == [
        ("007", "発熱\r\nあり", None, {"日付": "2025-03-24"}),
        ("12", "咳嗽", None, {"日付": ""}),
    ]
    assert "sheet cover" in caplog.text
    assert [id for id, *_ in notes(path, sheet="april")] == ["12"]
    with pytest.raises(InputError, match="cover, march, april"):
        notes(path, sheet="may")


def test_a_formula_that_was_never_computed_is_pointed_out(workbook, caplog):
    notes(workbook("notes.xlsx", notes=[["id", "text"], [1, "発熱"], [2, "=== 秘密"]]))
    assert "B3" in caplog.text
    assert "秘密" not in caplog.text


def test_a_text_file_is_one_note_with_its_line_ends(write):
    text = "主訴：頭痛\r\n\r\nid,text\r現病歴：なし\n"
    assert [note[1] for note in notes(write("note.txt", text.encode("cp932")))] == [text]


def test_a_text_file_has_one_id_however_it_is_named_and_shares_it_with_no_other(write, monkeypatch):
    first, second = write("a/note.txt", "発熱"), write("b/note.txt", "咳嗽")
    monkeypatch.chdir(first.parent)
    assert len({d.id for d in read_notes([first, "note.txt", "../a/note.txt", "."])}) == 1
    assert len({d.id for d in read_notes([first, second])}) == 2


def test_a_folder_gives_its_notes_in_order_and_names_what_it_leaves_out_once(write, tmp_path, caplog):
    for name in ("b.txt", "a/z.txt", ".hidden.txt", ".git/c.txt", "~$open.xlsx", "scan.pdf"):
        write(name, name)
    documents = read_notes([tmp_path])
    assert [d.text for d in documents] == [d.text for d in documents] == ["a/z.txt", "b.txt"]
    assert caplog.text.count("scan.pdf") == 1


def test_a_file_name_in_another_encoding_gives_a_printable_id(write):
    [document] = read_notes([write(os.fsdecode("記録.txt".encode("cp932")), "発熱")])
    assert document.id.encode().endswith(b".txt")


def test_only_streams_make_the_notes_an_iterator(write, tmp_path):
    path = write("notes.jsonl", JSONL)
    os.mkfifo(tmp_path / "pipe")
    assert not isinstance(read_notes([path]), Iterator)
    assert isinstance(read_notes([path, "-"]), Iterator)
    assert isinstance(read_notes([tmp_path / "pipe"]), Iterator)


def test_plain_standard_input_is_one_note_without_an_id(stdin):
    stdin("[主訴] 頭痛,発熱\n所見,なし\n".encode())
    assert notes("-") == [(None, "[主訴] 頭痛,発熱\n所見,なし\n", None, {})]


@pytest.mark.parametrize(
    "text", ['{"id": "1", "text": "発\n{"text": "咳"}\n', 'log\n{"text": "咳"}\n', "tag,question\nd,咳\n"]
)
def test_records_on_standard_input_are_never_taken_for_one_note(stdin, text):
    stdin(text.encode())
    with pytest.raises(InputError, match="standard input, line 1"):
        notes("-")


def test_columns_can_be_named_and_ids_prefixed(write):
    path = write("notes.csv", "key,who,question,text\n1,p,発熱,other\n,p,咳嗽,\n")
    assert notes(path, text_column="Question", id_column="key", patient_column="who", id_prefix="a-") == [
        ("a-1", "発熱", "p", {"who": "p", "text": "other"}),
        (None, "咳嗽", "p", {"who": "p", "text": ""}),
    ]


def test_numbered_columns_read_a_table_without_a_header_from_its_first_row(write):
    path = write("notes.csv", "1,発熱\n2,咳嗽\n")
    assert [note[:2] for note in notes(path, text_column="2", id_column="1")] == [
        ("1", "発熱"),
        ("2", "咳嗽"),
    ]


def test_columns_with_one_name_or_none_all_pass_through(write):
    [note] = notes(write("notes.csv", ",text,ward,ward,\n0,発熱,東,西,\n"))
    assert note[3] == {"column_1": "0", "ward": "東", "ward_4": "西"}


def test_a_tsv_without_quoting_keeps_its_quotes_and_rows(write):
    texts = ['"痛い"と訴え', '"閉じない', "発熱", '"眠れない"とのこと']
    path = write("notes.tsv", "id\ttext\n" + "".join(f"{n}\t{text}\n" for n, text in enumerate(texts)))
    assert [note[1] for note in notes(path)] == texts


def test_json_as_python_writes_it_is_read(write):
    path = write("notes.jsonl", json.dumps({"id": 3.0, "text": "発\ud83d熱", "age": float("nan")}))
    assert notes(path) == [("3", "発\ud83d熱", None, {"age": None})]


@pytest.mark.parametrize(
    ("record", "column", "patient"),
    [
        ({"PatientID": 12}, None, "12"),
        ({"患者番号": "007"}, None, "007"),
        ({"who": "a"}, "who", "a"),
        ({"id": "a"}, None, None),
    ],
)
def test_the_patient_is_known_by_its_usual_names(record, column, patient):
    assert patient_of(record, column) == patient


@pytest.mark.parametrize(
    ("name", "content", "options", "message"),
    [
        ("n.jsonl", '{"text": "a"}\n\n{"text": "秘密\n', {}, "line 3 is not valid JSON"),
        ("n.jsonl", '{"text": "a"}\n{"id": 1, "memo": "秘密"}\n', {}, "line 2: .*--text-column"),
        ("n.jsonl", '{"text": ["秘密"]}', {}, "line 1: there is no string"),
        ("n.jsonl", '"秘密"', {}, "line 1: a note must be a JSON object"),
        ("n.jsonl", '{"text": "秘密", "id": [1]}', {}, "line 1: the id"),
        ("n.jsonl", '{"text": "秘密", "id": 123456789012345678901234}', {}, "line 1: the id .* quotes"),
        ("n.jsonl", '{"text": "秘密"}', {"patient_column": "who"}, 'no column "who"'),
        ("n.jsonl", '{"text": "秘密", "x": ' + "[" * 5000, {}, "line 1 is not valid JSON"),
        ("n.json", '[\n{"text": "a"},\n{"text": 秘密}]', {}, "line 3 is not valid JSON"),
        ("n.json", '[\n{"text": "秘密"},\n', {}, "ends inside its array"),
        ("n.csv", 'id,text\n1,"a\nb"\n2,"秘密\n3,c\n', {}, "line 4: a quoted cell"),
        ("n.csv", "id,text\n1,秘密,です\n", {}, "line 2 has 3 cells"),
        ("n.csv", "id,text\n1,発熱\n秘密\n", {}, "line 3 has 1 cells"),
        ("n.csv", "1,秘密\n2,発熱\n", {}, "line 1: .*--text-column"),
        ("n.csv", "id,text\n1,秘密\n", {"id_column": "key"}, 'line 1: there is no column "key"'),
        ("n.csv", "所見,記録\n秘密,秘密\n", {}, "any of the columns 所見, 記録"),
        ("n.csv", "id,text\n1,秘密".encode() + b"\xe3\x81\n", {}, "line 2: these bytes"),
        ("n.xls", b"\xd0\xcf\x11\xe0", {}, "Save it as .xlsx"),
        ("n.xlsx", b"PK\x03\x04", {}, "not an Excel workbook"),
        ("n.txt", bytes(range(128)) + bytes(200), {}, "not text"),
    ],
)
def test_a_bad_record_is_reported_by_file_and_line_without_its_text(write, name, content, options, message):
    with pytest.raises(InputError, match=message) as error:
        notes(write(name, content), **options)
    assert name in str(error.value)
    assert "秘密" not in str(error.value)


@pytest.mark.parametrize(
    ("name", "header", "row"),
    [("n.csv", "id,text\n", '1,"発熱\r\nあり"\n'), ("n.jsonl", "\n", '{"text": "発熱"}\r\n\n')],
)
def test_a_bad_record_deep_in_a_large_file_has_its_true_line(write, name, header, row):
    with pytest.raises(InputError, match="line 40002"):
        notes(write(name, header + row * 20_000 + '"broken\n'))


def test_a_missing_file_is_refused_before_any_is_read(write, tmp_path):
    with pytest.raises(InputError, match=r"absent\.txt does not exist"):
        read_notes([write("note.txt", "発熱"), tmp_path / "absent.txt"])


def test_an_empty_export_is_pointed_out(write, caplog):
    assert notes(write("notes.csv", "id,text\n")) == []
    assert "holds no text" in caplog.text


@given(st.lists(st.text('あ ,"\t\r\n;a'), max_size=5), st.sampled_from(["excel", "excel-tab"]))
def test_any_text_that_the_csv_module_writes_comes_back(tmp_path, texts, dialect):
    written = io.StringIO()
    csv.writer(written, dialect).writerows(
        [("id", "text", "memo"), *((n, t, t) for n, t in enumerate(texts))]
    )
    (tmp_path / "notes.csv").write_bytes(written.getvalue().encode())
    assert [document.text for document in read_notes([tmp_path / "notes.csv"])] == texts


def test_a_patient_id_that_excel_rounded_is_refused_and_a_passed_number_is_not(write):
    path = write("notes.csv", "白血球,患者ID,本文\n1.2E+04,12,発熱\n1.2E+04,1.23457E+11,咳嗽\n")
    with pytest.raises(InputError, match="line 3: a spreadsheet has rounded the id in column 2"):
        list(read_notes([path]))
