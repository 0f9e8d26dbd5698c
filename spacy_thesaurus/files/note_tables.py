"""Notes in CSV, TSV or Excel, one a row."""

from collections.abc import Callable, Iterator

from ..document import Document
from ..errors import InputError
from .columns import find_columns, header_key, require_named
from .delimited import DELIMITERS
from .note_fields import SURE_TEXT, note_columns, rival_text_columns
from .options import NoteOptions
from .source import Source
from .tables import Table, first_rows, header_score, read_tables


def looks_like_table(source: Source, options: NoteOptions) -> bool:
    """Return whether a file whose name does not say so starts with a header. In doubt it is a note."""
    score = header_score(note_columns(options), ["text"])
    if source.suffix == ".txt":
        # Excel's "Unicode text" is a table named .txt, but a note may hold a table of its own further down.
        first_line = source.head().partition("\n")[0]
        return "\t" in first_line and score(first_line.split("\t")) > 1
    for delimiter in DELIMITERS:
        rows = first_rows(source, delimiter)
        if any(score(cells) > 1 for cells in rows):
            return True
        if len(rows) > 1 and any(header_key(cell) in SURE_TEXT for cell in rows[0]):
            return True
        # Under a header of unknown names, asking for the column is better than reading it all as one note.
        even = len(rows) > 1 and len(rows[0]) > 1 and len(set(map(len, rows))) == 1
        if even and all(name.isascii() and name.isidentifier() for name in rows[0]):
            return True
    return False


def read_table_notes(source: Source, options: NoteOptions, warn: Callable[[str], None]) -> Iterator[Document]:
    found, others = False, []
    for table in read_tables(source, header_score(note_columns(options), ["text"]), options):
        if table.header:
            found = True
            yield from _documents(table, options)
        else:
            others.append(table)
    if others and not found:
        # The first row may be a note, so the message does not list it.
        raise InputError(
            f'{others[0].header_origin}: no header has a column "{options.text_column or "text"}". '
            "Name the column of notes with --text-column, by its number if the table has no header."
        )
    for table in others:
        warn(f"{table.name} has no column of notes, and was left out.")


def _documents(table: Table, options: NoteOptions) -> Iterator[Document]:
    columns = note_columns(options)
    found = find_columns(table.header, columns)
    require_named(columns, found, table.header_origin)
    if "text" not in found:
        raise InputError(f"{table.name} has no header, so give the text's number too, with --text-column.")
    text_at, id_at, patient_at = found["text"], found.get("id"), found.get("patient")
    if not options.text_column and (rivals := rival_text_columns(table.header, text_at)):
        raise InputError(
            f"{table.header_origin}: the note could be in any of the columns {', '.join(rivals)}. "
            "Choose one with --text-column."
        )
    passed = _passed_columns(table.header, {text_at, id_at})
    # Some programs leave out empty cells at the end, but one cell alone is a note cut at a line break.
    for line, cells in table.rows(
        needed=max(2, max(found.values()) + 1), ids=set(found.values()) - {text_at}
    ):
        id = "" if id_at is None else cells[id_at].strip()
        yield Document(
            cells[text_at],
            options.id_prefix + id if id else None,
            None if patient_at is None else cells[patient_at].strip() or None,
            {name: cells[at].strip() for name, at in passed if cells[at] or table.header[at]},
            table.origin(line),
        )


def _passed_columns(header: list[str], used: set[int | None]) -> list[tuple[str, int]]:
    """Return a name of its own for each other column, even where the header repeats one or has none."""
    names: dict[str, int] = {}
    for at, name in enumerate(header):
        if at not in used:
            names[name if name and name not in names else f"{name or 'column'}_{at + 1}"] = at
    return list(names.items())
