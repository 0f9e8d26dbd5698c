"""OBO ontologies: `[Term]` stanzas with their names, exact and narrow synonyms, and `is_a` links."""

import re
from collections.abc import Iterator

from ...errors import InputError
from ...files.options import ThesaurusOptions
from ...files.source import Source
from .concepts import Concept, draft_of
from .draft import Draft

_TAG = re.compile(r"([\w-]+)\s*:\s*(.*)", re.DOTALL)
_BEFORE_COMMENT = re.compile(r"(?:[^\\!]|\\.)*+")
_QUALIFIERS = re.compile(r"\s\{[\w:]+\s*=[^{}]*\}$")
_SYNONYM = re.compile(r'"((?:[^"\\]|\\.)*+)"\s*(\w*)')
_ESCAPE = re.compile(r"\\(.)")

#: A line's origin, tag and value.
_Clause = tuple[str, str, str]


def read_obo(source: Source, options: ThesaurusOptions) -> Draft:
    concepts: dict[str, Concept] = {}
    for origin, clauses in _term_stanzas(source):
        id = next((_plain(value) for _, tag, value in clauses if tag == "id"), "")
        if not id:
            raise InputError(f"{origin}: this [Term] has no id. Add a line such as `id: X:0001`.")
        concept = concepts.setdefault(id, Concept(origin, code=id))
        for clause in clauses:
            _apply(concept, *clause)
    return draft_of(concepts, source.name, options, imports=True)


def _term_stanzas(source: Source) -> Iterator[tuple[str, list[_Clause]]]:
    origin = ""
    clauses: list[_Clause] = []
    for number, line in enumerate(map(str.strip, source.lines()), 1):
        if line.startswith("["):
            if origin:
                yield origin, clauses
            origin, clauses = source.origin(number) if line.lower().startswith("[term]") else "", []
        elif origin and line and not line.startswith("!"):
            clause = _TAG.fullmatch(line)
            if not clause:
                raise InputError(
                    f"{source.origin(number)} is not `tag: value`. Join it to its line, or remove it."
                )
            clauses.append((source.origin(number), clause[1], clause[2]))
    if origin:
        yield origin, clauses


def _apply(concept: Concept, origin: str, tag: str, value: str) -> None:
    if tag == "name":
        concept.labels.append((_plain(value), ""))
    elif tag == "is_a":
        concept.parents.setdefault(_plain(value), origin)
    elif tag == "is_obsolete":
        concept.obsolete = _plain(value).lower() == "true"
    elif tag in ("synonym", "exact_synonym", "narrow_synonym"):
        synonym = _SYNONYM.match(value)
        if not synonym:
            raise InputError(f'{origin}: a synonym must stand in quotes. Write `synonym: "…" EXACT []`.')
        scope = synonym[2] if tag == "synonym" else tag.partition("_")[0].upper()
        if scope in ("EXACT", "NARROW"):
            (concept.synonyms if scope == "EXACT" else concept.narrower).append((_unescaped(synonym[1]), ""))


def _plain(value: str) -> str:
    """Return a value without its `! comment` and `{qualifiers}`."""
    kept = _BEFORE_COMMENT.match(value)
    return _unescaped(_QUALIFIERS.sub("", kept[0].strip() if kept else ""))


def _unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda escape: " " if escape[1] in "ntW" else escape[1], text).strip()
