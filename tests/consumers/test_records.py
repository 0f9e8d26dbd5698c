"""The record formats, without a broker."""

import base64
import json
import zlib

import pytest
from hypothesis import given
from hypothesis import strategies as st
from spacy_thesaurus.consumers import outcomes as outcomes_module
from spacy_thesaurus.consumers.cluster import Topic
from spacy_thesaurus.consumers.contributions import MalformedError, contribution_record, read_contribution
from spacy_thesaurus.consumers.notes import Fault, Note, note_record, read_note
from spacy_thesaurus.consumers.outcomes import outcomes
from spacy_thesaurus.consumers.readers import Record
from spacy_thesaurus.consumers.settings import Settings
from spacy_thesaurus.consumers.topics import ROLES, Topics

from spacy_thesaurus.annotator import Annotator
from spacy_thesaurus.counts import Contribution
from spacy_thesaurus.document import Document
from spacy_thesaurus.errors import SetupError
from spacy_thesaurus.placement.placer import Placer

TOPICS = Topics(*(Topic(role, "id", 2) for role in ROLES))
LIMITS = dict.fromkeys(ROLES, 10**6)
KEY = "ab" * 16


def note(key, value, **settings):
    return read_note(
        Record(0, 0, key, value.encode() if isinstance(value, str) else value), Settings(**settings)
    )


@pytest.mark.parametrize(
    ("key", "value", "expected"),
    [
        (b"n1", "発熱あり", Document("発熱あり", "n1")),
        (None, "発熱あり", Document("発熱あり")),
        (b"", "発熱あり", Document("発熱あり")),
        (b"n1", '\ufeff {"text": "発熱", "ward": 3}', Document("発熱", "n1", fields={"ward": 3})),
        (b"7", '{"id": 7, "本文": "発熱", "患者ID": 12}', Document("発熱", "7", "12", {"患者ID": 12})),
        (b"n1", '{"text": "", "deleted": true}', Document("", "n1", fields={"note_deleted": True})),
        (b"n1", "[S] 頭が痛い", Document("[S] 頭が痛い", "n1")),
    ],
)
def test_a_value_is_json_or_plain_text_and_the_key_is_its_id(key, value, expected):
    assert note(key, value) == Note(expected)


def test_only_a_null_value_deletes():
    assert note(b"n1", None) == Note(Document("", "n1"), deleted=True)
    assert note(b"n1", b"") == Fault.NO_TEXT
    assert note(None, None) == Fault.BAD_KEY


def test_the_format_and_the_fields_can_be_stated():
    assert note(b"n1", "{発熱}", note_format="text").document.text == "{発熱}"
    assert note(b"n1", "発熱", note_format="json") == Fault.NOT_JSON
    assert note(b"n1", "[1]", note_format="json") == Fault.NO_TEXT
    named = note(b"n1", '{"id": "row 5", "key": "n1", "memo": "発熱"}', text_field="memo", id_field="key")
    assert named == Note(Document("発熱", "n1", fields={"id": "row 5"}))


@pytest.mark.parametrize("depth", [300, 900, 100_000])
def test_deep_nesting_does_not_stop_the_stream(starter_annotator, depth):
    value = b'{"text": "a", "deep": ' + b"[" * depth + b"]" * depth + b"}"
    assert len(outcomes([Record(0, 0, b"n", value)], starter_annotator, Settings(), TOPICS, LIMITS)) == 1


def test_headers_pass_through_beside_the_format_and_the_source(starter_annotator):
    record = Record(1, 41, b"n", b"text", [("trace", b"\xff"), ("flag", None), ("thesaurus-source", b"old")])
    [outcome] = outcomes([record], starter_annotator, Settings(), TOPICS, LIMITS)
    assert outcome.result.headers == [
        ("trace", b"\xff"),
        ("flag", b""),
        ("thesaurus-format", b"1"),
        ("thesaurus-source", b"notes:1:41"),
    ]


def test_a_note_that_breaks_the_analysis_is_a_dead_letter_unless_all_do(
    starter_annotator, monkeypatch, caplog
):
    analyse_many, poison = outcomes_module.analyse_many, "毒"

    def breaking(texts, pairs):
        if any(poison in text for text in texts):
            raise IndexError(texts)
        return analyse_many(texts, pairs)

    monkeypatch.setattr(outcomes_module, "analyse_many", breaking)
    records = [Record(0, n, None, text.encode()) for n, text in enumerate(["発熱", "毒", "咳嗽"])]
    done = outcomes(records, starter_annotator, Settings(), TOPICS, LIMITS)
    assert [outcome.counter for outcome in done] == ["annotations", "analysis_failed", "annotations"]
    assert "IndexError" in caplog.text
    assert "毒" not in caplog.text
    poison = ""
    with pytest.raises(IndexError):
        outcomes(records, starter_annotator, Settings(), TOPICS, LIMITS)


def test_a_broken_placer_stops_the_worker_and_makes_no_dead_letter(monkeypatch):
    def verdicts(self, terms, *options):
        if any(term not in ("発熱", "心臓カテーテル") for term in terms):
            raise KeyError
        return sound(self, terms, *options)

    sound = Placer.verdicts
    monkeypatch.setattr(Placer, "verdicts", verdicts)
    with pytest.raises(KeyError):
        outcomes([Record(0, 0, None, "ゼルノバを投与。".encode())], Annotator(), Settings(), TOPICS, LIMITS)


@given(st.text(st.characters()), st.none() | st.sampled_from(["n1", "記録/7"]), st.none() | st.just("p1"))
def test_a_sent_note_is_read_as_the_same_document(text, id, patient):
    sent = note_record(TOPICS.notes, Document(text, id, patient, {"主治医": "A"}))
    read = note(sent.key, sent.value).document
    assert (read.id, read.patient, read.fields["主治医"]) == (id, patient, "A")
    # JSON joins two lone surrogates that form a pair.
    assert read.text == json.loads(json.dumps(text))


def test_a_sent_note_without_an_id_does_not_gain_one_from_another_field():
    sent = note_record(TOPICS.notes, Document("発熱", None, fields={"文書ID": "9"}))
    assert note(sent.key, sent.value) == Note(Document("発熱", fields={"文書ID": "9"}))


def stored(contribution, **changes):
    value = contribution_record(
        TOPICS.contributions, Record(1, 5, None, None), KEY, contribution, "particles"
    ).value
    return Record(0, 0, KEY.encode(), json.dumps(json.loads(value) | changes).encode())


def counts(facts):
    return Contribution.of(facts, analyser="a", text_hash=KEY, patient=KEY)


@pytest.mark.parametrize("contribution", [None, counts([]), counts(["t\t肺炎", "c\t肺炎\tv:認める"])])
def test_a_contribution_survives_the_topic(contribution):
    record = stored(contribution)
    assert record.value is not None
    assert read_contribution(TOPICS.contributions, record, "particles") == contribution


@pytest.mark.parametrize(
    "packed",
    [
        b"not deflated",
        zlib.compress(b"t\tcut short")[:-5],
        zlib.compress(b"t\t\xff"),
        zlib.compress(b"a whole sentence"),
        zlib.compress(b"c\tno context"),
        zlib.compress(b"t\ta\0b"),
        zlib.compress(b"t\t" + b"a" * 2**27, 1),
    ],
    ids=range(7),
)
def test_facts_that_no_analyser_makes_are_refused(packed):
    fields = {"analyser": "a", "text_hash": KEY, "patient": None, "facts": base64.b64encode(packed).decode()}
    with pytest.raises(MalformedError):
        read_contribution(TOPICS.contributions, stored(None, counts=fields), "particles")


def test_a_newer_format_or_other_pairs_stop_the_follower():
    with pytest.raises(SetupError, match="Upgrade"):
        read_contribution(TOPICS.contributions, stored(None, format=2, counts="new shape"), "particles")
    with pytest.raises(SetupError, match="--pairs particles"):
        read_contribution(TOPICS.contributions, stored(None), "dependency")
