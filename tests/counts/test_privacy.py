"""What a model's files hold, and what they do not."""

import stat
import zipfile
import zlib

import pytest

from spacy_thesaurus import Document, Model

MARKER = "ヌルポガ"


def everything_in(folder):
    """Return the bytes of every file, with each compressed stream in it expanded."""
    found = []
    for path in folder.iterdir():
        data = path.read_bytes()
        found.append(data)
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                found += map(archive.read, archive.namelist())
        start = -1
        while (start := data.find(b"\x78\x01", start + 1)) >= 0:
            try:
                found.append(zlib.decompressobj().decompress(data[start : start + 4000]))
            except zlib.error:
                continue
    return b"".join(found)


def test_no_sentence_id_or_patient_is_stored(small_model):
    model = small_model()
    model.learn([Document("昨夜から頭痛が続き、鎮痛薬を内服した。", "note-4711", "patient-0815")])
    stored = everything_in(model.path)
    assert "鎮痛薬".encode() in stored
    for private in ("頭痛が続き", "鎮痛薬を内服", "note-4711", "patient-0815"):
        assert private.encode() not in stored


def test_a_forgotten_patients_word_is_in_no_file_even_while_a_reader_is_open(small_model):
    model = small_model()
    others = [Document(f"頭痛あり。検体{chr(0x4E00 + i)}を提出。", f"o{i}", "stays") for i in range(300)]
    text = f"{MARKER}症候群（NPS）を認めた。{MARKER}が強い。頭痛と{MARKER}の痛み。"
    model.learn([*others, *(Document(text, f"m{i}", "opts-out") for i in range(5))])
    reader = Model(model.path)
    assert MARKER.encode() in everything_in(model.path)
    assert model.forget(patients=["opts-out"]) == 5
    stored = everything_in(model.path)
    assert [code for code in ("utf-8", "utf-16-le", "utf-32-le") if MARKER.encode(code) in stored] == []
    assert reader.info()["documents"] == 300


@pytest.mark.parametrize("empty", [False, True])
def test_model_files_are_readable_by_their_owner_alone(tmp_path, small_model, empty):
    thesaurus = small_model().curation.source_thesaurus() if empty else None
    model = Model.create(tmp_path / "model", thesaurus=thesaurus, empty=empty)
    model.learn([Document("頭痛あり。")])
    paths = [model.path, *model.path.iterdir()]
    assert [path.name for path in paths if stat.S_IMODE(path.stat().st_mode) & 0o077] == []
