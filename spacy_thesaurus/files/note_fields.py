"""A record's fields as a note: which is its text, its id and its patient."""

import json
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

import orjson

from ..document import Document
from ..errors import InputError
from .columns import Column, find_columns, header_key
from .options import NoteOptions

SURE_TEXT = ("text", "本文", "テキスト")
_TEXT = (
    *SURE_TEXT,
    *("note text", "記載内容", "記事内容", "記録内容", "カルテ本文", "カルテ記載", "記事本文", "経過記録"),
    *("看護記録", "診療録", "body", "content", "記事", "記載", "記録", "文章", "内容", "所見", "note"),
    *("document", "report"),
)
# A bare `No` or `番号` numbers the rows of one export, and would clash with the next.
_ID = (
    *("id", "note id", "document id", "doc id", "record id", "文書ID", "記事ID", "記録ID", "記載ID"),
    *("文書番号", "記事番号", "記録番号"),
)
_PATIENT = (
    *("patient", "patient id", "patient no", "patient number", "subject id", "person id", "pt id", "mrn"),
    *("患者ID", "患者番号", "患者No", "患者コード", "カルテ番号", "診察券番号", "患者"),
)

#: For what Python and pandas write and orjson refuses: lone surrogates, NaN, and tabs inside a string.
LENIENT_JSON = json.JSONDecoder(strict=False, parse_constant=lambda name: None)


def note_columns(options: NoteOptions) -> dict[str, Column]:
    return {
        "text": Column(_TEXT, options.text_column),
        "id": Column(_ID, options.id_column),
        "patient": Column(_PATIENT, options.patient_column),
    }


def rival_text_columns(header: Sequence[str], chosen: int) -> list[str]:
    """Return the headers that may each be the text, if the chosen one is no surer than another."""
    key = header_key(header[chosen])
    rivals = {key} if key in SURE_TEXT else set(map(header_key, _TEXT))
    found = [name for name in header if header_key(name) in rivals]
    return found if len(found) > 1 else []


@lru_cache(maxsize=256)
def _roles(names: tuple[str, ...], text: str | None, id: str | None, patient: str | None) -> dict[str, str]:
    columns = note_columns(NoteOptions(text_column=text, id_column=id, patient_column=patient))
    return {role: names[at] for role, at in find_columns(names, columns).items()}


def patient_of(record: Mapping[str, Any], column: str | None = None) -> str | None:
    """Return the patient that a JSON note names, in `column` or under a usual name such as `患者ID`."""
    name = _roles(tuple(record), None, None, column).get("patient")
    return None if name is None else identifier(record[name], "patient", "The note")


def identifier(value: object, role: str, origin: str) -> str | None:
    """Return an id as a string, or None for an empty one."""
    if isinstance(value, str):
        return value.strip() or None
    if value is None:
        return None
    # A column of whole numbers with a gap in it leaves pandas as 1.0, 2.0.
    if isinstance(value, float) and abs(value) < 2**53:
        return str(value).removesuffix(".0")
    if isinstance(value, int) and not isinstance(value, bool):
        return str(value)
    raise InputError(f"{origin}: the {role} is neither a string nor an exact number. Put it in quotes.")


def parse_json(text: str) -> Any:
    """Return the value, or raise ValueError or RecursionError. Lone surrogates and NaN are allowed."""
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError:
        return LENIENT_JSON.decode(text)


def document_of(record: Any, origin: str, options: NoteOptions) -> Document:
    """Return the note in a JSON object, which is used up."""
    if not isinstance(record, dict):
        raise InputError(f'{origin}: a note must be a JSON object. Write it as {{"id": "…", "text": "…"}}.')
    roles = _roles(tuple(record), options.text_column, options.id_column, options.patient_column)
    text = record.pop(roles.get("text"), None)
    if not isinstance(text, str):
        raise InputError(
            f'{origin}: there is no string in "{options.text_column or "text"}". '
            "Add one, or name the field that holds the note with --text-column."
        )
    patient = identifier(record.get(roles.get("patient")), "patient", origin)
    id = identifier(record.pop(roles.get("id"), None), "id", origin)
    return Document(text, id and options.id_prefix + id, patient, record, origin)
