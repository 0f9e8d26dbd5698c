"""Notes in JSON Lines, or in a JSON array."""

import json
import re
from collections.abc import Iterator
from typing import Any

from ..document import Document
from ..errors import InputError
from .columns import find_columns, require_named
from .note_fields import LENIENT_JSON, document_of, note_columns, parse_json
from .options import NoteOptions
from .source import Source, line_ends

_SPANS_LINES = re.compile(r"\s*(?:\[\s*(?:[{\]]|$)|\{[ \t]*[\r\n]\s*\"[^\"]*\"\s*:)")
_OBJECT_LINE = re.compile(r'^[ \t]*\{[ \t]*"', re.MULTILINE)
_SPACE = re.compile(r"\s*")


def looks_like_json(head: str) -> bool:
    """Return whether any line starts an object, so that a broken first line does not make it all one note."""
    return bool(_SPANS_LINES.match(head) or _OBJECT_LINE.search(head))


def read_json_notes(source: Source, options: NoteOptions) -> Iterator[Document]:
    records = _whole(source) if _SPANS_LINES.match(source.head()) else _by_line(source)
    checked = False
    for line, record in records:
        origin = f"{source.name}, line {line}"
        if not checked and isinstance(record, dict):
            columns, checked = note_columns(options), True
            require_named(columns, find_columns(list(record), columns), origin)
        yield document_of(record, origin, options)


def _by_line(source: Source) -> Iterator[tuple[int, Any]]:
    for line, text in enumerate(source.lines(), 1):
        if text.isspace():
            continue
        try:
            record = parse_json(text.lstrip("\ufeff"))  # files that were joined keep their marks
        except (ValueError, RecursionError) as error:
            raise _broken(source.origin(line), error) from None
        yield line, record


def _whole(source: Source) -> Iterator[tuple[int, Any]]:
    """Yield the items of an array, or indented objects one after another, each with its first line."""
    text = source.whole_text()

    def after_space(at: int) -> int:
        space = _SPACE.match(text, at)
        return space.end() if space else at

    at = after_space(0)
    in_array = text.startswith("[", at)
    at = after_space(at + in_array)
    line, counted = 1, 0
    while at < len(text):
        line, counted = line + line_ends(text[counted:at]), at
        if in_array and text[at] == "]":
            in_array, at = False, after_space(at + 1)
            continue
        try:
            record, at = LENIENT_JSON.raw_decode(text, at)
        except (ValueError, RecursionError) as error:
            line += line_ends(text[counted : getattr(error, "pos", counted)])
            raise _broken(source.origin(line), error) from None
        yield line, record
        at = after_space(at)
        at = after_space(at + text.startswith(",", at))
    if in_array:
        raise InputError(f"{source.origin(line)}: the file ends inside its array. Copy or export it again.")


def _broken(origin: str, error: Exception) -> InputError:
    # The decoder's own words name a kind of fault and quote nothing.
    fault = (
        f" ({error.msg.removesuffix(' at')}: column {error.colno})"
        if isinstance(error, json.JSONDecodeError)
        else ""
    )
    return InputError(f"{origin} is not valid JSON{fault}. Mend that line or remove it.")
