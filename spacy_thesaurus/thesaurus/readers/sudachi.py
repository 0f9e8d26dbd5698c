"""Sudachi's synonym file: each group of nouns is a node, under its subject fields."""

from ...errors import InputError
from ...files.delimited import delimited_rows
from ...files.options import ThesaurusOptions
from ...files.source import Source
from .draft import Draft

_NO_FIELD = "分野なし"
_PREDICATE = _WITHDRAWN = "2"


def read_sudachi(source: Source, options: ThesaurusOptions) -> Draft:
    draft = Draft(source.name)
    # A lexeme's first word is its standard form. Other lexemes of the group are only near in meaning.
    preferred: dict[tuple[str, str], str] = {}
    for number, cells in delimited_rows(source.lines(), ",", source.name):
        origin = source.origin(number)
        if len(cells) < 9 or not cells[0].strip().isdecimal() or not cells[8].strip():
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
