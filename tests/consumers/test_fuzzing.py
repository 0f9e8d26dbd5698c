"""Whatever bytes a record holds, decoding it ends in one of the expected ways."""

import base64
import json
import zlib
from contextlib import suppress

from hypothesis import given
from hypothesis import strategies as st
from spacy_thesaurus.consumers.contributions import MalformedError, ledger_key, read_contribution
from spacy_thesaurus.consumers.notes import Fault, read_note
from spacy_thesaurus.consumers.outcomes import outcomes
from spacy_thesaurus.consumers.readers import Record
from spacy_thesaurus.consumers.settings import Settings

from spacy_thesaurus.analysis import analyse_many
from spacy_thesaurus.counts import contribute
from spacy_thesaurus.errors import SetupError

from .test_records import KEY, LIMITS, TOPICS, counts, stored

SPLINTERS = (
    "発熱",
    "心カテ",
    "なし",
    "を投与",
    "（AF）",
    "心房細動",
    "。",
    "\n",
    "\t",
    "\0",
    "\ud800",
    " ",
    "㍑",
)
TEXTS = st.lists(st.sampled_from(SPLINTERS) | st.characters()).map("".join)
NAMES = st.sampled_from(["text", "本文", "id", "patient", "terms", "deleted", "note_deleted", ""]) | TEXTS
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | TEXTS,
    lambda inner: st.lists(inner) | st.dictionaries(NAMES, inner),
    max_leaves=6,
)
JSON_NOTES = st.builds(
    lambda text, rest: {"text": text} | rest, TEXTS, st.dictionaries(NAMES, JSON, max_size=3)
)


@st.composite
def encoded(draw, values):
    text = json.dumps(draw(values), ensure_ascii=draw(st.booleans()))
    return text.encode(draw(st.sampled_from(["utf-8", "utf-8", "utf-8-sig", "utf-16", "cp932"])), "replace")


@st.composite
def damaged(draw, values):
    value = bytearray(draw(values))
    for _ in range(draw(st.integers(0, 3))):
        at = draw(st.integers(0, len(value)))
        patch = st.binary(max_size=3) | st.sampled_from(
            [b'"', b"\\", b"{", b"1e999", b"9" * 5000, b"\\ud800"]
        )
        value[at : at + draw(st.integers(0, 4))] = draw(patch)
    return bytes(value)


PLAIN_NOTES = TEXTS.map(lambda text: text.encode("utf-8", "replace"))
RECORDS = st.builds(
    Record,
    partition=st.just(1),
    offset=st.integers(0, 2**63 - 1),
    key=st.none() | st.sampled_from([b"n", b" ", KEY.encode()]) | st.binary(max_size=3),
    value=st.none() | encoded(JSON_NOTES) | damaged(PLAIN_NOTES | encoded(JSON | JSON_NOTES)),
    headers=st.lists(st.tuples(st.text(max_size=3), st.none() | st.binary(max_size=3)), max_size=2),
)


@given(st.lists(RECORDS, min_size=1, max_size=6), st.sampled_from(["auto", "json", "text"]))
def test_any_note_yields_a_dead_letter_or_an_annotation_and_the_counts_that_learn_gives(
    starter_annotator, records, note_format
):
    settings = Settings(note_format=note_format)
    done = outcomes(records, starter_annotator, settings, TOPICS, LIMITS)
    assert [outcome.source for outcome in done] == records
    for source, result, contributions, counter, _ in done:
        value = json.loads(result.value.decode())
        if result.topic == "dead_letters":
            assert counter != Fault.ANALYSIS_FAILED
            assert value == {
                "format": 1,
                "topic": "notes",
                "partition": 1,
                "offset": source.offset,
                "error": counter,
            }
            assert not (result.key or result.headers or contributions)
            continue
        document, deleted = read_note(source, settings)
        assert ("deleted" in value) == deleted == (source.value is None)
        assert all(document.text[term["start"] : term["end"]] == term["text"] for term in value["terms"])
        record = Record(0, 0, contributions[0].key, contributions[0].value)
        learned = None if deleted else contribute(document, *analyse_many([document.text], "particles"))
        assert ledger_key(record) == document.ledger_key
        assert read_contribution(TOPICS.contributions, record, "particles") == learned


SOUND = stored(counts(["t\t肺炎", "c\t肺炎\tv:認める", "n\t肺炎"])).value


def with_facts(facts):
    value = json.loads(SOUND)
    value["counts"]["facts"] = base64.b64encode(zlib.compress(facts)).decode()
    return json.dumps(value).encode()


@given(
    damaged(st.just(SOUND))
    | damaged(st.just("c\t肺炎\tv:認める\nt\t肺炎".encode())).map(with_facts)
    | encoded(st.dictionaries(st.sampled_from(["format", "pairs", "counts"]), JSON))
)
def test_any_contribution_is_refused_or_can_be_applied_and_taken_back(small_model, value):
    with suppress(MalformedError, SetupError):
        contribution = read_contribution(TOPICS.contributions, Record(0, 0, KEY.encode(), value), "particles")
        with small_model() as model:
            model.counts.apply({KEY: contribution})
            model.counts.apply({KEY: None})
            assert (model.info()["digest"], model.info()["counted_terms"]) == ("0" * 32, 0)
