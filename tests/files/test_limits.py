import gzip
import io
import re
import tracemalloc
import zipfile

import pytest

from spacy_thesaurus.errors import LimitError
from spacy_thesaurus.files.notes import read_notes
from spacy_thesaurus.files.tables import write_table


@pytest.fixture
def peak():
    """Return a function that gives the most memory allocated since it was last called, in MB."""

    def measure():
        highest = tracemalloc.get_traced_memory()[1] / 1e6
        tracemalloc.reset_peak()
        return highest

    tracemalloc.start()
    yield measure
    tracemalloc.stop()


def edited(path, change):
    """Rewrite the first sheet's XML."""
    original = zipfile.ZipFile(io.BytesIO(path.read_bytes()))
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in original.namelist():
            data = original.read(name)
            archive.writestr(name, change(data) if name.endswith("sheet1.xml") else data)
    return path


@pytest.mark.parametrize("name", ["n.jsonl", "n.csv", "n.txt"])
def test_an_endless_line_is_refused_without_being_read_whole(tmp_path, peak, name):
    with (tmp_path / name).open("wb") as file:
        file.write(b"x" * 100)
        file.truncate(10**10)
    with pytest.raises(LimitError, match="line 1 is longer than the limit of 16,000,000"):
        list(read_notes([tmp_path / name]))
    assert peak() < 40


def test_an_unclosed_quote_does_not_swallow_a_large_file(write):
    with pytest.raises(LimitError, match=r"line 2 is longer .* unclosed quote"):
        list(read_notes([write("n.csv", 'id,text\n1,"a\n' + ("2," + "b" * 1000 + "\n") * 17_000)]))


def test_a_text_file_past_the_limit_of_a_note_is_refused(write):
    with pytest.raises(LimitError, match="read as one note"):
        list(read_notes([write("n.txt", "a line\n" * 300_000)]))


def test_a_gzip_bomb_is_refused_in_little_memory(write, peak):
    path = write("n.jsonl.gz", gzip.compress((b" " * 100_000 + b"\n") * 100) * 1000)
    peak()
    with pytest.raises(LimitError, match="expands more than 300 times"):
        list(read_notes([path]))
    assert peak() < 30


def test_a_workbook_bomb_is_refused_unopened(workbook, peak):
    path = edited(workbook("n.xlsx", notes=[["text"]]), lambda xml: xml + b" " * 30_000_000)
    peak()
    with pytest.raises(LimitError, match="expands more than"):
        list(read_notes([path]))
    assert peak() < 5


@pytest.mark.parametrize(("old", "new"), [(b'<row r="2"', b'<row r="2000000000"'), (b'r="A2"', b'r="XFD2"')])
def test_a_cell_far_outside_the_table_is_refused(workbook, old, new):
    path = edited(workbook("n.xlsx", notes=[["text"], ["発熱"]]), lambda xml: xml.replace(old, new))
    with pytest.raises(LimitError):
        list(read_notes([path]))


def test_a_sheet_that_understates_its_size_loses_no_row(workbook):
    path = workbook("n.xlsx", notes=[["text"], ["発熱"], ["咳嗽"]])
    edited(path, lambda xml: re.sub(b'<dimension ref="[^"]*"', b'<dimension ref="A1:A2"', xml))
    assert [document.text for document in read_notes([path])] == ["発熱", "咳嗽"]


@pytest.mark.parametrize(
    ("name", "header", "row"), [("n.csv", "id,text\n", '1,"{}"\n'), ("n.jsonl", "", '{{"text": "{}"}}\n')]
)
def test_a_large_file_streams_in_level_memory(write, peak, name, header, row):
    path = write(name, header + row.format("発熱あり。" * 400) * 5000)
    list(read_notes([write("first.txt", "発熱")]))  # late imports are not the file's cost
    peak()
    assert sum(1 for _ in read_notes([path])) == 5000
    assert peak() < 8


def test_a_tree_may_have_a_hundred_levels_and_no_more(load):
    def chain(levels):
        return "id,parent,label\n" + "".join(f"{n},{n - 1 or ''},語\n" for n in range(1, levels + 1))

    assert len(load("t.csv", chain(100)).path("100")) == 100
    with pytest.raises(LimitError, match='line 102: node "101" lies deeper'):
        load("t.csv", chain(20_000))


@pytest.mark.parametrize(
    "content",
    [
        "path,term\n" + "a/" * 100_000 + ",語",
        "code,term\n" + "1." * 200 + "1,語",
        "category,term\na," + "語" * 1001,
        "category,term\n" + "a," * 3000,
    ],
    ids=["path", "code", "term", "columns"],
)
def test_a_row_past_a_limit_is_refused_by_line(load, content):
    with pytest.raises(LimitError, match="line 2"):
        load("t.csv", content)


def test_entities_that_multiply_are_refused(load):
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    with pytest.raises(LimitError, match="entity expands"):
        load("t.rdf", f'<!DOCTYPE r [<!ENTITY e0 "lol">{entities}]><r>&e9;</r>')


def test_a_cell_too_long_for_excel_is_refused_and_no_file_appears(tmp_path):
    with pytest.raises(LimitError, match="CSV"):
        write_table(tmp_path / "out.xlsx", ["text"], [["a" * 40_000]])
    assert not list(tmp_path.iterdir())
