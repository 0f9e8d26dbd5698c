import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_thesaurus.errors import InputError
from spacy_thesaurus.files.lines import read_lines

NOTE = "発熱あり。咳嗽なし。本日より抗菌薬を開始し、経過を観察する。"


@pytest.mark.parametrize("packed", [False, True])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp932", "euc_jp", "iso2022_jp", "utf-16"])
def test_encoding_line_end_and_gzip_do_not_change_the_lines(write, encoding, end, packed):
    data = f"{NOTE}{end}{end}BP120/80{end}".encode(encoding)
    assert list(read_lines(write("list", gzip.compress(data) if packed else data))) == [NOTE, "", "BP120/80"]


@pytest.mark.parametrize(
    "text", ["痛", "表", "ｱｽﾋﾟﾘﾝ", "ﾗｼｯｸｽ錠", "髙血圧①", "咳嗽", "褥瘡(-)", "37℃", "嘔気"]
)
@pytest.mark.parametrize("encoding", ["cp932", "utf-8"])
def test_a_file_of_one_short_word_is_read_right(write, text, encoding):
    assert list(read_lines(write("list", text.encode(encoding)))) == [text]


@pytest.mark.parametrize("encoding", ["utf-8", "cp932", "euc_jp", "utf-16"])
@pytest.mark.parametrize("offset", [-1, 0, 1])
def test_japanese_that_starts_late_or_across_a_block_is_read_right(write, encoding, offset):
    lines = ["x" * (3 * 65536 - 2 + offset), *[NOTE] * 9000]
    assert list(read_lines(write("list", "\n".join(lines).encode(encoding)))) == lines


@pytest.mark.parametrize("lead", ["", "a", "ab"])
def test_a_long_line_without_a_space_is_not_cut_inside_a_character(write, lead):
    line = lead + "あい" * 250_000
    assert list(read_lines(write("list", line))) == [line]


def test_crlf_across_two_blocks_is_one_line_end(write):
    assert list(read_lines(write("list", "x" * 65535 + "\r\ny"))) == ["x" * 65535, "y"]


def test_a_late_line_in_another_encoding_is_reported_by_number(write):
    data = f"{NOTE}\n".encode() * 5000 + NOTE.encode("cp932")
    with pytest.raises(InputError, match=r"list, line 5001: .*--encoding"):
        list(read_lines(write("list", data)))


def test_a_damaged_byte_does_not_turn_the_file_into_another_encoding(write):
    with pytest.raises(InputError, match="line 3"):
        list(read_lines(write("list", f"{NOTE}\n{NOTE}\n".encode() + NOTE.encode()[:-1] + b"\n")))


def test_a_named_encoding_is_used(write):
    path = write("list", "BP 120\n発熱".encode("utf-16-le"))
    with pytest.raises(InputError, match="--encoding"):
        list(read_lines(path))
    assert list(read_lines(path, "utf-16-le")) == ["BP 120", "発熱"]


@pytest.mark.parametrize("encoding", ["klingon", "zlib", "utf-16"])
def test_an_unusable_encoding_is_refused(write, encoding):
    with pytest.raises(InputError, match="--encoding"):
        list(read_lines(write("list", "abcd"), encoding))


def test_a_cut_off_gzip_file_is_refused(write):
    with pytest.raises(InputError, match="incomplete gzip"):
        list(read_lines(write("list.gz", gzip.compress(NOTE.encode() * 100)[:-12])))


@given(st.lists(st.text(st.characters(codec="utf-8", exclude_characters="\r\n\0\x1b\ufeff"), min_size=1)))
def test_any_utf8_lines_come_back_as_written(tmp_path, lines):
    (tmp_path / "list").write_bytes("\n".join(lines).encode())
    assert list(read_lines(tmp_path / "list")) == lines
