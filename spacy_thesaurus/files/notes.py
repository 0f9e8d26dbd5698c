"""Notes from text files, folders, JSON Lines and tables, as a stream of documents."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from ..document import Document
from ..errors import InputError
from .columns import find_columns
from .note_fields import document_of, note_columns, parse_json
from .options import NoteOptions
from .source import Source, StrPath, is_stream, missing, printable
from .tables import header_score, read_tables


class _Notes:
    def __init__(self, files: list[StrPath], options: NoteOptions) -> None:
        self._files, self._options = files, options

    def __iter__(self) -> Iterator[Document]:
        for path in self._files:
            yield from _read(path, self._options)


def read_notes(paths: Iterable[StrPath], options: NoteOptions | None = None) -> Iterable[Document]:
    """Return the documents in order. They can be read again, unless a stream makes this an Iterator."""
    files: list[StrPath] = []
    for path in paths:
        if str(path) != "-" and not os.path.exists(path):
            raise missing(path)
        files += sorted(p for p in Path(path).rglob("*") if p.is_file()) if os.path.isdir(path) else [path]
    notes = _Notes(files, options or NoteOptions())
    return iter(notes) if any(map(is_stream, files)) else notes


def _read(path: StrPath, options: NoteOptions) -> Iterator[Document]:
    source = Source(path, options.encoding)
    if source.is_workbook or source.suffix in (".csv", ".tsv"):
        columns = note_columns(options)
        for table in read_tables(source, header_score(columns, ["text"]), options):
            if "text" not in find_columns(table.header, columns):
                raise InputError(f"{table.origin(1)}: no column of text. Name it with --text-column.")
            for line, cells in table.rows():
                yield document_of(dict(zip(table.header, cells, strict=True)), table.origin(line), options)
    elif source.suffix != ".txt" and (source.suffix == ".jsonl" or source.head().lstrip().startswith("{")):
        for number, text in enumerate(source.lines(), 1):
            if not text.isspace():
                try:
                    record = parse_json(text)
                except (ValueError, RecursionError):
                    raise InputError(
                        f"{source.origin(number)} is not valid JSON. Mend or remove it."
                    ) from None
                yield document_of(record, source.origin(number), options)
    else:
        id = None if is_stream(path) else options.id_prefix + printable(Path(path).resolve())
        yield Document(source.whole_text(), id, origin=source.name)
