"""Records of the contributions topic. What is read from it is checked before it reaches a model."""

import base64
import re
import zlib
from typing import Annotated

import orjson
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from spacy_thesaurus.counts import Contribution
from spacy_thesaurus.errors import SetupError

from .cluster import Topic
from .readers import Record
from .writers import Outgoing

FORMAT = 1
# Several times the facts of the longest note that a model takes.
_MAX_FACT_BYTES = 128 * 2**20
_PSEUDONYM = "[0-9a-f]{32}"
_BAD_FACT = re.compile(rb"^(?![a-z]\t)|^[scd]\t[^\t\n]*$", re.MULTILINE)

Pseudonym = Annotated[str, Field(pattern=f"^{_PSEUDONYM}$")]


class _Counts(BaseModel):
    model_config = ConfigDict(strict=True)

    analyser: str = Field(max_length=200)
    text_hash: Pseudonym
    patient: Pseudonym | None
    facts: str


class _Value(BaseModel):
    model_config = ConfigDict(strict=True)

    format: int
    pairs: str = Field(pattern="^[a-z]{1,20}$")
    counts: _Counts | None


class MalformedError(Exception):
    """A record that no worker wrote."""


def contribution_record(
    topic: Topic, source: Record, key: str, contribution: Contribution | None, pairs: str
) -> Outgoing:
    """Return a note's whole counts. A deletion has `counts` null: compaction would drop a null value."""
    counts = contribution and {
        "analyser": contribution.analyser,
        "text_hash": contribution.text_hash,
        "patient": contribution.patient,
        "facts": base64.b64encode(contribution.packed).decode(),
    }
    place = {"partition": source.partition, "offset": source.offset}
    value = orjson.dumps({"format": FORMAT, **place, "pairs": pairs, "counts": counts})
    return Outgoing(topic.name, key.encode(), value, (), int(key[:8], 16) % topic.partitions)


def ledger_key(record: Record) -> str | None:
    """Return the record's key if it is a pseudonym, so never that of the starter's counts."""
    key = (record.key or b"").decode("latin-1")
    return key if re.fullmatch(_PSEUDONYM, key) else None


def read_contribution(topic: Topic, record: Record, pairs: str) -> Contribution | None:
    """Return the counts in a record, or None for a deletion."""
    if record.value is None:
        return None
    try:
        fields = orjson.loads(record.value)
        require_known_format(fields, FORMAT, topic)
        value = _Value.model_validate(fields)
        require_same_pairs(value.pairs, pairs, topic)
        if value.counts is None:
            return None
        packed = base64.b64decode(value.counts.facts, validate=True)
        _check_facts(packed)
    except (ValueError, ValidationError, zlib.error):
        raise MalformedError from None
    return Contribution(value.counts.analyser, value.counts.text_hash, value.counts.patient, packed)


def _check_facts(packed: bytes) -> None:
    inflater = zlib.decompressobj()
    facts = inflater.decompress(packed, _MAX_FACT_BYTES)
    facts.decode()
    if not inflater.eof or b"\0" in facts or (facts and _BAD_FACT.search(facts)):
        raise MalformedError


def require_known_format(fields: object, known: int, topic: Topic) -> None:
    found = fields.get("format") if isinstance(fields, dict) else None
    if isinstance(found, int) and found > known:
        raise SetupError(
            f"{topic.name} has a record in format {found}, and this release reads up to {known}. "
            "Upgrade spacy-thesaurus."
        )


def require_same_pairs(theirs: str, ours: str, topic: Topic) -> None:
    if theirs != ours:
        raise SetupError(
            f"{topic.name} holds pairs from {theirs}, and this model takes them from {ours}. The two do not "
            f"mix: use a model made by `spacy-thesaurus init DIR --pairs {theirs}`, or another prefix."
        )
