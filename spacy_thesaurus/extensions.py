"""Sets a result on a Doc, and reads it back through span groups and extension attributes.

The result is kept once, as JSON in `doc.user_data`, and every attribute is a view of that. So it survives
`DocBin` and worker processes unchanged, and the vocabulary gains nothing but labels and node ids.
"""

from bisect import bisect_right
from functools import lru_cache, partial
from typing import Any

import orjson
from spacy.tokens import Doc, Span, Token

DEFAULT_KEY = "thesaurus"
Entry = dict[str, Any]


def _named(key: str, name: str) -> str:
    return name if key == DEFAULT_KEY else f"{key}_{name}"


def _slot(key: str) -> str:
    return f"thesaurus_placer/{key}"


def register_extensions(key: str) -> None:
    Doc.set_extension(key, getter=partial(_result, key), force=True)
    for holder in (Span, Token):
        holder.set_extension(f"{key}_nodes", getter=partial(_candidates, key, "terms"), force=True)
        holder.set_extension(
            _named(key, "expansions"), getter=partial(_candidates, key, "abbreviations"), force=True
        )


def set_result(doc: Doc, key: str, result: Entry) -> None:
    """Store the result, and add spans that cover the host's tokens around each of its exact offsets."""
    doc.user_data[_slot(key)] = orjson.dumps(result)
    terms = [
        doc.char_span(term["start"], term["end"], term["status"], term["node"] or 0, alignment_mode="expand")
        for term in result["terms"]
    ]
    abbreviations = [
        doc.char_span(short["start"], short["end"], "abbreviation", alignment_mode="expand")
        for short in result["abbreviations"]
    ]
    doc.spans[key] = [span for span in terms if span is not None]
    doc.spans[_named(key, "abbreviations")] = [span for span in abbreviations if span is not None]


def _result(key: str, doc: Doc) -> Entry | None:
    stored = doc.user_data.get(_slot(key))
    return None if stored is None else orjson.loads(stored)


@lru_cache(maxsize=4)
def _entries(stored: bytes, kind: str) -> list[Entry]:
    entries: list[Entry] = orjson.loads(stored)[kind]
    return entries


def _candidates(key: str, kind: str, holder: Span | Token) -> list[Entry]:
    """Return the candidates of the entry that shares most characters with a token or span."""
    stored = holder.doc.user_data.get(_slot(key))
    entries = _entries(stored, kind) if stored else []
    start, end = (
        (holder.idx, holder.idx + len(holder))
        if isinstance(holder, Token)
        else (holder.start_char, holder.end_char)
    )
    first = bisect_right(entries, start, key=lambda entry: entry["end"])
    last = bisect_right(entries, end - 1, key=lambda entry: entry["start"])
    if first >= last:
        return []
    best = max(entries[first:last], key=lambda entry: min(end, entry["end"]) - max(start, entry["start"]))
    return [dict(candidate) for candidate in best["candidates"]]
