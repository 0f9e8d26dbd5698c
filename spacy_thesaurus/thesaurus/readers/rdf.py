"""SKOS concept schemes and OWL class trees."""

from collections import defaultdict

from ...errors import InputError
from ...files.options import ThesaurusOptions
from ...files.source import Source
from ..writers import VOCABULARY
from .concepts import Concept, Name, draft_of, in_language
from .draft import Draft, quoted
from .triples import Triple, read_triples

_NAMESPACES = {
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "owl": "http://www.w3.org/2002/07/owl#",
    "skos": "http://www.w3.org/2004/02/skos/core#",
    "xl": "http://www.w3.org/2008/05/skos-xl#",
    "obo": "http://www.geneontology.org/formats/oboInOwl#",
    "dcterms": "http://purl.org/dc/terms/",
    "own": VOCABULARY,
}


def _iris(names: str) -> tuple[str, ...]:
    return tuple(_NAMESPACES[prefix] + local for prefix, local in (name.split(":") for name in names.split()))


_TYPE, _SUBCLASS, _DEPRECATED, _IMPORTS, _FORM = _iris(
    "rdf:type rdfs:subClassOf owl:deprecated owl:imports xl:literalForm"
)
_CONCEPT, _BROADER, _NARROWER = _iris("skos:Concept skos:broader skos:narrower")
_CLASSES = _iris("owl:Class rdfs:Class")
_LABELS = _iris("skos:prefLabel xl:prefLabel rdfs:label")
_SYNONYMS = _iris("skos:altLabel xl:altLabel skos:hiddenLabel xl:hiddenLabel obo:hasExactSynonym")
_NARROW_SYNONYMS = _iris("obo:hasNarrowSynonym")
_CODES = _iris("dcterms:identifier obo:id skos:notation")
_OWN = _iris("own:id own:labelIsTerm own:firstParent own:term own:text own:termId own:preferred")
_ID, _LABEL_IS_TERM, _FIRST_PARENT, _TERM, _TEXT, _TERM_ID, _PREFERRED = _OWN
_PREDICATES = frozenset((_TYPE, _SUBCLASS, _DEPRECATED, _IMPORTS, _FORM, _BROADER, _NARROWER)).union(
    _LABELS, _SYNONYMS, _NARROW_SYNONYMS, _CODES, _OWN
)


class _Statements:
    def __init__(self, triples: list[Triple]) -> None:
        self.triples = triples
        self._about: defaultdict[tuple[str, str], list[Triple]] = defaultdict(list)
        for triple in triples:
            self._about[triple.subject, triple.predicate].append(triple)

    def about(self, subject: str, *predicates: str) -> list[Triple]:
        return [triple for predicate in predicates for triple in self._about.get((subject, predicate), ())]

    def value(self, subject: str, *predicates: str) -> str:
        return next((triple.value.strip() for triple in self.about(subject, *predicates)), "")

    def names(self, subject: str, *predicates: str) -> list[Name]:
        """Return the literals, looking through SKOS-XL's label resources."""
        found = self.about(subject, *predicates)
        literals = (
            t for each in found for t in (self.about(each.value, _FORM) if each.language is None else [each])
        )
        return [(text, triple.language or "") for triple in literals if (text := triple.value.strip())]


def read_rdf(source: Source, options: ThesaurusOptions) -> Draft:
    statements = _Statements(read_triples(source, _PREDICATES))
    is_skos = any(t.predicate in (_BROADER, _NARROWER) or t.value == _CONCEPT for t in statements.triples)
    concepts = _concepts(statements, is_skos)
    if any(triple.predicate == _ID for triple in statements.triples):
        return _exported(concepts, statements, source.name)
    imports = not is_skos or any(triple.predicate == _IMPORTS for triple in statements.triples)
    return draft_of(concepts, source.name, options, imports=imports)


def _concepts(statements: _Statements, is_skos: bool) -> dict[str, Concept]:
    """Return the SKOS concepts or, in a file without any, the named classes."""
    kinds, links = ((_CONCEPT,), (_BROADER, _NARROWER)) if is_skos else (_CLASSES, (_SUBCLASS,))
    # Schemes and collections have labels too, so a label makes a concept only of what a link leads to.
    linked = {triple.value for triple in statements.triples if triple.predicate in links}
    concepts: dict[str, Concept] = {}
    for id, predicate, value, _, origin in statements.triples:
        declared = (
            value in kinds
            if predicate == _TYPE
            else predicate in links or (predicate in _LABELS and id in linked)
        )
        if declared and id not in concepts and _is_named(id):
            concepts[id] = Concept(
                origin,
                code=statements.value(id, *_CODES),
                labels=statements.names(id, *_LABELS),
                synonyms=statements.names(id, *_SYNONYMS),
                narrower=statements.names(id, *_NARROW_SYNONYMS),
                obsolete=statements.value(id, _DEPRECATED).lower() in ("true", "1"),
            )
    for id, predicate, value, _, origin in statements.triples:
        if id not in concepts or not _is_named(value):
            continue
        if predicate == _BROADER or (predicate == _SUBCLASS and not is_skos and value != id):
            concepts[id].parents.setdefault(value, origin)
        elif predicate == _NARROWER:
            if value not in concepts:
                raise InputError(
                    f"{origin}: narrower concept {quoted(value)} is not described. Add it, or drop the link."
                )
            concepts[value].parents.setdefault(id, origin)
    return concepts


def _is_named(id: str) -> bool:
    """Return whether it can be a node: a restriction has no name, and owl:Thing is above every class."""
    return not id.startswith(("_:", "http://www.w3.org/"))


def _exported(concepts: dict[str, Concept], statements: _Statements, name: str) -> Draft:
    """Return exactly the thesaurus that `writers` wrote, with any concepts that an editor added since."""
    ids = {iri: statements.value(iri, _ID) or iri for iri in concepts}
    draft = Draft(name)
    for iri, concept in concepts.items():
        id, origin = ids[iri], concept.origin
        label = next(iter(in_language(concept.labels, "ja") + in_language(concept.labels, "")), "")
        draft.add_node(id, origin, label=label, label_en=next(iter(in_language(concept.labels, "en")), ""))
        for parent in sorted(concept.parents, key=statements.value(iri, _FIRST_PARENT).__ne__):
            draft.add_node(id, concept.parents[parent], parent=ids.get(parent, parent))
        for entry in (triple.value for triple in statements.about(iri, _TERM)):
            text, term_id, preferred = (
                statements.value(entry, part) for part in (_TEXT, _TERM_ID, _PREFERRED)
            )
            draft.add_term(text, id, origin, id=term_id, preferred=preferred)
        if statements.value(iri, _LABEL_IS_TERM) != "false":
            draft.add_term(label, id, origin)
        for text in in_language(concept.synonyms, "ja") + in_language(concept.synonyms, ""):
            draft.add_term(text, id, origin)
    return draft
