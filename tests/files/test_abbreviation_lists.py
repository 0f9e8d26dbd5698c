import pytest

from spacy_thesaurus.errors import InputError
from spacy_thesaurus.files.abbreviation_lists import read_senses


def test_only_the_two_forms_are_needed_under_japanese_headers(write):
    path = write("list.csv", "院内略語集\r\n正式名称,略語\r\n心臓カテーテル,心ｶﾃ\r\n".encode("cp932"))
    assert read_senses(path) == [("心カテ", "心臓カテーテル", 1.0, ())]


def test_a_cell_may_hold_several_forms_and_a_repeated_sense_is_merged(write):
    path = write("list.tsv", "short\tlong\tweight\tcues\nＣａ\t癌|カルシウム\t２\t\nCa\t癌\t5\t肺~|胃~\n")
    assert read_senses(path) == [("Ca", "癌", 5.0, ("肺~", "胃~")), ("Ca", "カルシウム", 2.0, ())]


def test_each_line_of_a_cell_is_a_sense(workbook):
    path = workbook("list.xlsx", 略語=[["略語", "意味"], ["RA", "関節リウマチ\r\nroom\tair\n"]])
    assert [sense.long for sense in read_senses(path)] == ["関節リウマチ", "room air"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("short,long\nCa,\n", "line 2: the long form is empty"),
        ("short,long,weight\nCa,癌,nan\n", "line 2: the weight"),
        ("short,long,weight\nCa,癌,0\n", "line 2: the weight"),
        ("Ca,癌\n", "no header .* short, long"),
        ("short,long\n", "no abbreviation"),
    ],
)
def test_a_bad_list_is_refused(write, content, message):
    with pytest.raises(InputError, match=message):
        read_senses(write("list.csv", content))
