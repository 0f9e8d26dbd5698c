"""Notes from files, folders and standard input, as one stream of documents."""

import os
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from pathlib import Path

from ..document import MAX_NOTE_CHARACTERS, Document
from ..errors import InputError, LimitError
from .note_json import looks_like_json, read_json_notes
from .note_tables import looks_like_table, read_table_notes
from .options import NoteOptions
from .source import Source, StrPath, is_stream, missing, printable, suffix_of, warn
from .tables import TABLE_SUFFIXES

_JSON = (".jsonl", ".ndjson", ".json")
_SUFFIXES = (".txt", *_JSON, *TABLE_SUFFIXES)


class _Notes:
    def __init__(self, files: list[StrPath], options: NoteOptions) -> None:
        self._files, self._options = files, options
        self._warn = cache(warn)  # once, however often the files are read

    def __iter__(self) -> Iterator[Document]:
        for path in self._files:
            source, has_text = Source(path, self._options.encoding), False
            for document in _read(path, source, self._options, self._warn):
                has_text = has_text or bool(document.text)
                yield document
            if not has_text:
                self._warn(f"{source.name} holds no text.")


def read_notes(paths: Iterable[StrPath] | StrPath, options: NoteOptions | None = None) -> Iterable[Document]:
    """Return the documents in order. They can be read again, unless a stream makes this an Iterator."""
    files: list[StrPath] = []
    for path in [paths] if isinstance(paths, str | os.PathLike) else paths:
        if str(path) != "-" and not os.path.exists(path):
            raise missing(path)
        files += _files_in(path) if str(path) != "-" and os.path.isdir(path) else [path]
    notes = _Notes(files, options or NoteOptions())
    return iter(notes) if any(map(is_stream, files)) else notes


def _files_in(folder: StrPath) -> list[Path]:
    """Return the note files at any depth, sorted. Hidden files and Excel's lock files are not notes."""

    def refuse(error: OSError) -> None:
        raise InputError(f"{printable(error.filename)} cannot be listed ({error.strerror}). Check its owner.")

    found: list[Path] = []
    others: list[Path] = []
    for parent, folders, names in os.walk(folder, onerror=refuse):
        folders[:] = [name for name in folders if not name.startswith((".", "__MACOSX"))]
        others += [path for name in folders if (path := Path(parent, name)).is_symlink()]
        for path in (Path(parent, name) for name in names if not name.startswith((".", "~$"))):
            (found if suffix_of(path) in _SUFFIXES and not is_stream(path) else others).append(path)
    if not found:
        raise InputError(
            f"{printable(folder)} holds no notes. Their names must end in {', '.join(_SUFFIXES)}."
        )
    if others:
        warn(f"Left out {len(others):,} that are not note files, such as {printable(min(others))}.")
    return sorted(found)


def _read(
    path: StrPath, source: Source, options: NoteOptions, warn: Callable[[str], None]
) -> Iterable[Document]:
    if source.is_workbook or source.suffix in TABLE_SUFFIXES:
        return read_table_notes(source, options, warn)
    if source.suffix in _JSON or (source.suffix != ".txt" and looks_like_json(source.head())):
        return read_json_notes(source, options)
    if (options.text_column and source.suffix != ".txt") or looks_like_table(source, options):
        return read_table_notes(source, options, warn)
    text = _one_note(source)
    if is_stream(path):
        return [Document(text, origin=source.name)] if text else []
    # The real path is the same from any working folder, and differs for two files of one name.
    return [Document(text, options.id_prefix + printable(Path(path).resolve()), origin=source.name)]


def _one_note(source: Source) -> str:
    text = ""
    for block in source.texts():
        if len(text := text + block) > MAX_NOTE_CHARACTERS:
            raise LimitError(
                f"{source.name} is read as one note, and is longer than the limit of {MAX_NOTE_CHARACTERS:,} "
                "characters. Split it or, if it holds a note a line or row, name it .jsonl, .csv or .tsv."
            )
    return text
