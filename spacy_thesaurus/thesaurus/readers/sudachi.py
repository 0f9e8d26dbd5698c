"""Sudachi's synonym file: each group of nouns is a node, under its subject fields."""

from collections.abc import Iterator

from ...errors import InputError
from ...files.options import ThesaurusOptions
from ...files.source import Source
from ...files.tables import no_header, read_tables
from .draft import Draft

_COLUMNS = 11
_NO_FIELD = "分野なし"
_PREDICATE = _WITHDRAWN = "2"


def _rows(source: Source, options: ThesaurusOptions) -> Iterator[tuple[str, list[str]]]:
    for table in read_tables(source, no_header, options):
        table.skip_titles()
        table.name_columns([""] * _COLUMNS)
        yield from ((table.origin(line), cells) for line, cells in table.rows())


def read_sudachi(source: Source, options: ThesaurusOptions) -> Draft:
    draft = Draft(source.name)
    # A lexeme's first word is its standard form. Other lexemes of the group are only near in meaning.
    preferred: dict[tuple[str, str], str] = {}
    for origin, cells in _rows(source, options):
        if not cells[0].strip().isdecimal() or not cells[8].strip():
            raise InputError(f"{origin} needs a group number first and a word ninth. Mend or remove it.")
        group, kind, use, lexeme, _, _, _, fields, word = map(str.strip, cells[:9])
        if kind == _PREDICATE or use == _WITHDRAWN:
            continue
        draft.add_node(group, origin, label=word)
        for field in filter(None, fields.strip("()").split("/")):
            draft.add_node(field, origin, label=field)
            draft.add_node(group, origin, parent=field)
        draft.add_term(word, group, origin, id=group, preferred=preferred.setdefault((group, lexeme), word))
    for id, entry in list(draft.nodes.items()):
        if id.isdecimal() and not entry.parents:
            draft.add_node(_NO_FIELD, entry.origin, label=_NO_FIELD)
            draft.add_node(id, entry.origin, parent=_NO_FIELD)
    return draft
