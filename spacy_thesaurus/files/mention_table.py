"""Annotations as a table with one row a mention."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any

from ..document import Document
from .source import StrPath
from .tables import write_table

_COLUMNS = (
    *("id", "kind", "start", "end", "text", "status", "node", "label", "probability", "assertion"),
    *("modifiers", "term_id", "preferred", "expansion", "candidates", "model"),
)
_OTHER_FIELDS = "other_fields"

Annotated = tuple[Document, Mapping[str, Any]]


def write_mentions(path: StrPath, annotated: Iterable[Annotated], *, format: str | None = None) -> None:
    """Write each document's terms and abbreviations in text order, followed by its own fields.

    The table streams, so its columns are those of the first document; others share `other_fields`.
    """
    annotated = iter(annotated)
    first = [pair for pair in [next(annotated, None)] if pair]
    fields = list(first[0][0].fields) if first else []
    header = [*_COLUMNS, *(f"note_{name}" if name in (*_COLUMNS, _OTHER_FIELDS) else name for name in fields)]
    rows = (row for pair in chain(first, annotated) for row in _rows(*pair, fields))
    write_table(path, [*header, _OTHER_FIELDS], rows, format=format)


def _rows(document: Document, result: Mapping[str, Any], fields: Sequence[str]) -> Iterator[list[object]]:
    others = {name: value for name, value in document.fields.items() if name not in fields}
    passed = [*(_cell(document.fields.get(name)) for name in fields), _cell(others or None)]
    mentions = [*map(_term, result["terms"]), *map(_abbreviation, result["abbreviations"])]
    for mention in sorted(mentions, key=lambda mention: mention["start"]):
        mention |= {"id": result.get("id", document.id), "model": result.get("model")}
        yield [*map(mention.get, _COLUMNS), *passed]


def _term(term: Mapping[str, Any]) -> dict[str, Any]:
    candidates = "|".join(f"{c['node']} {c['label']} ({c['probability']:.2f})" for c in term["candidates"])
    return {
        **term,
        "kind": "term",
        "modifiers": "|".join(term.get("modifiers", ())),
        "candidates": candidates,
    }


def _abbreviation(abbreviation: Mapping[str, Any]) -> dict[str, Any]:
    candidates = abbreviation["candidates"]
    return {
        **abbreviation,
        "kind": "abbreviation",
        "probability": candidates[0]["probability"] if abbreviation["expansion"] else None,
        "candidates": "|".join(f"{c['text']} ({c['probability']:.2f})" for c in candidates),
    }


def _cell(value: object) -> object:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, dict | list) else value
