"""Every reader, given a damaged file, either reads it soundly or raises one of our errors."""

import gzip
import io
import zipfile

import orjson
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_thesaurus.errors import InputError
from spacy_thesaurus.files.abbreviation_lists import read_senses
from spacy_thesaurus.files.notes import read_notes
from spacy_thesaurus.files.options import ThesaurusOptions
from spacy_thesaurus.thesaurus.readers import read_thesaurus

SKOS = "http://www.w3.org/2004/02/skos/core#"
THESAURI = {
    "links.csv": 'id,parent,label,synonyms\n1,,疾患,"病, 病気"\n2,1,肺炎,\n',
    "levels.tsv": "大分類\t中分類\t用語\n疾患\t肺\t肺炎\n\t\t喘息\n",
    "paths.csv": "path,term\n疾患>肺,肺炎\n",
    "codes.csv": "病名,コード,名称\n肺炎,J18.9,肺\n咳,R05,\n熱,R50.9,\n",
    "prices.csv": "薬価基準収載医薬品コード,成分名,品名\n2179999F1010,甲酸,テスト錠５ｍｇ\n",
    "medis.txt": "0,90000001,肺炎,カナ,1,ZZ01,J189\n0,90000002,肺臓炎,カナ,3,ZZ01,J189\n",
    "sudachi.txt": "000001,1,0,1,0,0,0,(医療/人),看護師,,\n000002,,,,,,,,机,,\n",
    "t.obo": '[Term]\nid: X:1\nname: a\n[Term]\nid: X:2\nsynonym: "b\\"" EXACT []\nis_a: X:1 {a="b"} ! a\n',
    "data.noun": "00000001 03 n 01 a 0 000 | x\n00000002 03 n 01 b 0 001 @ 00000001 n 0000 | y\n",
    "t.ttl": f'@prefix : <{SKOS}> .\n<a> a :Concept; :prefLabel "a"@en.\n<b> :broader <a> ; :altLabel "b" .',
    "t.rdf": (
        f'<!DOCTYPE r [<!ENTITY e "b">]><r:RDF xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#" '
        f'xmlns="{SKOS}"><Concept r:about="a"><prefLabel>&e;</prefLabel></Concept></r:RDF>'
    ),
    "t.jsonld": f'{{"@context": {{"@vocab": "{SKOS}"}}, "@id": "a", "@type": "Concept", "prefLabel": "b"}}',
}
NOTES = {
    "n.jsonl": '{"id": 1, "text": "発熱", "patient": "7"}\n{"text": "咳\\n"}\n',
    "n.json": '[\n{"id": 1, "text": "発熱"},\n{"text": "咳"}]',
    "n.csv": 'id,患者ID,本文\n1,7,"発熱\nあり"\n2,,咳\n',
    "n.tsv": 'id\ttext\n1\t"発熱"あり\n',
    "unnamed": "id,text\n1,発熱\n",
    "n.txt": "発熱あり。\n",
}
PIECES = [
    *'",\t\r\n;|{}[]<>\\:!&#@ 0.-/\0\x1b\ufeff²',
    "",
    '""',
    "null",
    "1e999",
    "\\ud800",
    "id",
    "term",
    "親",
    "採択区分",
]
BYTES = st.sampled_from([piece.encode() for piece in PIECES] + [b"\xff\xfe", b"\x81", b"\x1f\x8b"])
EDITS = st.lists(
    st.tuples(st.integers(0, 10_000), st.sampled_from([0, 0, 1, 2, 5, 20]), BYTES), min_size=1, max_size=4
)


def damaged(data, edits):
    for at, length, piece in edits:
        at %= len(data) + 1
        data = data[:at] + piece + data[at + length :]
    return data


def check_thesaurus(path):
    thesaurus = read_thesaurus(path, ThesaurusOptions(language="en"))
    assert thesaurus.terms
    assert all(term.text and thesaurus.path(term.node) for term in thesaurus.terms)
    assert orjson.dumps([tuple(each) for each in [*thesaurus.nodes.values(), *thesaurus.terms]])


def check_notes(path):
    notes = list(read_notes([path]))
    assert all(isinstance(note.text, str) and note.ledger_key for note in notes)
    if path.suffix == ".jsonl":
        assert len(notes) >= path.read_bytes().count(b'"text"'), "a record was dropped"


def check_senses(path):
    assert all(sense.short and sense.long and sense.weight > 0 for sense in read_senses(path))


SAMPLES = [
    *((name, text.encode(), check_thesaurus) for name, text in THESAURI.items()),
    *((name, text.encode(), check_notes) for name, text in NOTES.items()),
    ("n.csv.gz", gzip.compress(NOTES["n.csv"].encode(), mtime=0), check_notes),
    ("cp932.csv", NOTES["n.csv"].encode("cp932"), check_notes),
    ("utf16.csv", NOTES["n.csv"].encode("utf-16"), check_notes),
    ("list.csv", "short,long,weight,cues\nCa,癌,2,肺~|胃~\n".encode(), check_senses),
]


def read_or_refuse(check, path):
    try:
        check(path)
    except InputError as error:
        assert path.name in str(error)
        assert len(str(error).encode().splitlines()) == 1


@pytest.mark.parametrize(("name", "data", "check"), SAMPLES, ids=[sample[0] for sample in SAMPLES])
def test_a_damaged_file_is_read_or_refused(write, name, data, check):
    check(write(name, data))

    @settings(max_examples=60)
    @given(EDITS)
    def fuzz(edits):
        read_or_refuse(check, write(name, damaged(data, edits)))

    fuzz()


def test_a_damaged_workbook_is_read_or_refused(workbook, write):
    data = workbook("n.xlsx", notes=[["id", "text"], [(7, "000"), "発熱"], [1.5, True]]).read_bytes()
    original = zipfile.ZipFile(io.BytesIO(data))

    @settings(max_examples=60)
    @given(st.sampled_from(original.namelist()), EDITS)
    def fuzz(part, edits):
        read_or_refuse(check_notes, write("n.xlsx", damaged(data, edits)))
        with zipfile.ZipFile(path := write("n.xlsx", b""), "w") as archive:
            for name in original.namelist():
                archive.writestr(name, damaged(original.read(name), edits if name == part else []))
        read_or_refuse(check_notes, path)

    fuzz()
