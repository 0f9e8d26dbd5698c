"""Records of the notes topic as documents, and the annotation or dead letter that each one yields."""

import codecs
from copy import copy
from dataclasses import replace
from enum import StrEnum
from typing import Any, NamedTuple

import orjson

from spacy_thesaurus.cli.options import json_line
from spacy_thesaurus.document import Document
from spacy_thesaurus.errors import InputError, LimitError
from spacy_thesaurus.files.columns import find_columns
from spacy_thesaurus.files.note_fields import document_of, note_columns, parse_json, patient_of
from spacy_thesaurus.files.options import NoteOptions

from .cluster import Topic
from .readers import Record
from .settings import Settings
from .topics import Topics
from .writers import Outgoing

#: The version of annotations and dead letters.
FORMAT = 1
FORMAT_HEADER, SOURCE_HEADER = "thesaurus-format", "thesaurus-source"


class Fault(StrEnum):
    """Why a record is a dead letter."""

    NOT_UTF8 = "not_utf8"
    NOT_JSON = "not_json"
    NO_TEXT = "no_text"
    TOO_LONG = "too_long"
    BAD_KEY = "bad_key"
    BAD_FIELD = "bad_field"
    ID_WITHOUT_KEY = "id_without_key"
    ID_IS_NOT_KEY = "id_is_not_key"
    RESULT_TOO_LARGE = "result_too_large"
    ANALYSIS_FAILED = "analysis_failed"


class Note(NamedTuple):
    document: Document
    #: A deletion's document has an id and no text.
    deleted: bool = False


def read_note(record: Record, settings: Settings) -> Note | Fault:
    """Return the note in a record, read as a row of a file is, or why there is none."""
    try:
        id = (record.key or b"").decode().strip() or None
    except UnicodeDecodeError:
        return Fault.BAD_KEY
    if record.value is None:
        return Fault.BAD_KEY if id is None else Note(Document("", id), deleted=True)
    try:
        value = record.value.removeprefix(codecs.BOM_UTF8).decode()
    except UnicodeDecodeError:
        return Fault.NOT_UTF8
    if not value:  # some producers send this for null, and it must not pass for an amendment
        return Fault.NO_TEXT
    is_json = settings.note_format == "json" or (settings.note_format == "auto" and value.lstrip()[:1] == "{")
    try:
        document = _from_json(value, id, settings) if is_json else Document(value, id)
    except LimitError:
        return Fault.TOO_LONG
    if isinstance(document, Fault):
        return document
    return Fault.TOO_LONG if len(document.text) > settings.max_note_characters else Note(document)


def _from_json(value: str, id: str | None, settings: Settings) -> Document | Fault:
    try:
        fields = parse_json(value)
    except (ValueError, RecursionError):
        return Fault.NOT_JSON
    options = NoteOptions(
        text_column=settings.text_field, id_column=settings.id_field, patient_column=settings.patient_field
    )
    try:
        document = document_of(copy(fields), "", options)
    except LimitError:
        raise
    except InputError:
        return Fault.BAD_FIELD if _has_text(fields, options) else Fault.NO_TEXT
    if document.id is not None and document.id != id:
        # Without a key, amendments have no order. Under another key, such as the patient's, each
        # note would replace the one before.
        return Fault.ID_WITHOUT_KEY if id is None else Fault.ID_IS_NOT_KEY
    # Only a deletion's annotation has `deleted`, whatever the note's own fields are called.
    name = "deleted"
    while name in document.fields:
        name = f"note_{name}"
    passed = {name if field == "deleted" else field: held for field, held in document.fields.items()}
    return replace(document, id=id, fields=passed)


def _has_text(fields: object, options: NoteOptions) -> bool:
    if not isinstance(fields, dict):
        return False
    at = find_columns(list(fields), note_columns(options)).get("text")
    return at is not None and isinstance(list(fields.values())[at], str)


def note_record(topic: Topic, document: Document) -> Outgoing:
    """Return a record that `read_note` reads as this document."""
    own = {"id": document.id, "text": document.text}
    if document.patient is not None and patient_of(document.fields) != document.patient:
        own["patient"] = document.patient
    fields = dict(own)
    for name, value in document.fields.items():
        while name in fields:
            name = f"note_{name}"
        fields[name] = value
    key = None if document.id is None else document.id.encode("utf-8", "replace")
    return Outgoing(topic.name, key, _json(fields))


def annotation_record(topics: Topics, source: Record, result: dict[str, Any]) -> Outgoing:
    """Return a result as `annotate` prints it, under the note's key and headers."""
    # The client cannot write a null header value.
    headers = [
        (name, value or b"") for name, value in source.headers if name not in (FORMAT_HEADER, SOURCE_HEADER)
    ]
    headers += [
        (FORMAT_HEADER, b"%d" % FORMAT),
        (SOURCE_HEADER, f"{topics.notes.name}:{source.partition}:{source.offset}".encode()),
    ]
    partition = source.partition % topics.annotations.partitions
    return Outgoing(
        topics.annotations.name, source.key or result["id"].encode(), _json(result), headers, partition
    )


def dead_letter_record(topics: Topics, source: Record, fault: Fault) -> Outgoing:
    """Return where the bad record is. Its key and headers stay behind, since they may hold anything."""
    place = {"topic": topics.notes.name, "partition": source.partition, "offset": source.offset}
    value = orjson.dumps({"format": FORMAT, **place, "error": fault})
    return Outgoing(
        topics.dead_letters.name, None, value, (), source.partition % topics.dead_letters.partitions
    )


def _json(value: object) -> bytes:
    return json_line(value).removesuffix(b"\n")
