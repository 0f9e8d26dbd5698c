"""A thesaurus as tables or SKOS, in forms that its readers load again unchanged."""

import re
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote

from ..errors import InputError, SetupError
from ..files.tables import replacing, write_table
from .tree import Node, Term, Thesaurus

if TYPE_CHECKING:
    from rdflib import Graph

#: Says what SKOS cannot: a node's exact id, its first parent, and a term's own id and preferred term.
VOCABULARY = "urn:spacy-thesaurus:vocabulary:"
NODE_PREFIX = "urn:spacy-thesaurus:node:"
_RDF_FORMATS = {".ttl": "turtle", ".rdf": "xml"}
_ABSOLUTE_IRI = re.compile(r"(https?://|urn:)[^\x00-\x20<>\"{}|\\^`]+")
_NODE_COLUMNS = ("id", "parent_id", "label", "label_en")


def write_thesaurus(thesaurus: Thesaurus, path: Path, *, base_iri: str = NODE_PREFIX) -> None:
    """Write the form that the name ends in or, without an ending, a folder of two TSV files.

    In SKOS, `base_iri` goes before each id that is not an IRI itself.
    """
    suffix = path.suffix.lower()
    if path.is_dir() or (not suffix and str(path) != "-"):
        _write_folder(thesaurus, path)
    elif suffix in _RDF_FORMATS:
        graph = _skos(thesaurus, base_iri)
        with replacing(path) as file:
            graph.serialize(file, format=_RDF_FORMATS[suffix], encoding="utf-8")
    elif suffix in (".tsv", ".csv", ".xlsx", ""):
        header = (*_NODE_COLUMNS, "term", "term_id", "preferred")
        write_table(path, header, _single_table(thesaurus), format=suffix[1:] or "tsv")
    else:
        raise InputError(
            f"{path}: a thesaurus cannot be written as {suffix}. End the name in .tsv, .csv, .xlsx, .ttl or "
            ".rdf, or give a folder."
        )


def _node_rows(node: Node) -> list[tuple[str, ...]]:
    return [(node.id, parent, node.label, node.label_en) for parent in node.parents or ("",)]


def _terms_by_node(thesaurus: Thesaurus) -> dict[str, list[Term]]:
    terms: dict[str, list[Term]] = {id: [] for id in thesaurus.nodes}
    for term in thesaurus.terms:
        terms[term.node].append(term)
    return terms


def _write_folder(thesaurus: Thesaurus, folder: Path) -> None:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    nodes = (row for node in thesaurus.nodes.values() for row in _node_rows(node))
    write_table(folder / "nodes.tsv", _NODE_COLUMNS, nodes)
    terms = ((term.text, term.node, term.id, term.preferred) for term in thesaurus.terms)
    write_table(folder / "terms.tsv", ("term", "node_id", "term_id", "preferred"), terms)


def _single_table(thesaurus: Thesaurus) -> Iterator[tuple[str, ...]]:
    for id, terms in _terms_by_node(thesaurus).items():
        rows = _node_rows(thesaurus.nodes[id])
        yield from ((*row, "", "", "") for row in rows)
        yield from ((*rows[0], term.text, term.id, term.preferred) for term in terms)


def _skos(thesaurus: Thesaurus, base_iri: str) -> "Graph":
    try:
        from rdflib import RDF, SKOS, BNode, Graph, Literal, Namespace, URIRef
    except ImportError:
        raise SetupError("Writing SKOS needs rdflib. Install the `rdf` extra, or export as TSV.") from None
    if not _ABSOLUTE_IRI.fullmatch(base_iri):
        raise InputError("The base IRI is not an IRI. Give one such as https://example.org/thesaurus/.")

    def concept_of(id: str) -> URIRef:
        return URIRef(id if _ABSOLUTE_IRI.fullmatch(id) else base_iri + quote(id, safe=""))

    graph, own, scheme = Graph("SimpleMemory"), Namespace(VOCABULARY), URIRef(base_iri)
    graph.bind("st", own)
    numbers = count()
    graph.add((scheme, RDF.type, SKOS.ConceptScheme))
    for id, terms in _terms_by_node(thesaurus).items():
        node, concept = thesaurus.nodes[id], concept_of(id)
        texts = {term.text for term in terms}
        facts = [
            (RDF.type, SKOS.Concept),
            (SKOS.inScheme if node.parents else SKOS.topConceptOf, scheme),
            (SKOS.notation, Literal(id)),
            (own.id, Literal(id)),
            (SKOS.prefLabel, Literal(node.label, "ja")),
            *((SKOS.broader, concept_of(parent)) for parent in node.parents),
            *((SKOS.altLabel, Literal(text, "ja")) for text in sorted(texts - {node.label})),
        ]
        if node.label_en:
            facts.append((SKOS.prefLabel, Literal(node.label_en, "en")))
        if node.label not in texts:
            facts.append((own.labelIsTerm, Literal(False)))
        if len(node.parents) > 1:
            facts.append((own.firstParent, concept_of(node.parents[0])))
        detailed = {term.text for term in terms if term.id or term.preferred}
        for term in sorted(terms):
            if term.text in detailed:
                # Numbered, not random, so that two exports differ only where the thesaurus does.
                facts.append((own["term"], entry := BNode(f"t{next(numbers):08}")))
                for name, value in (("text", term.text), ("termId", term.id), ("preferred", term.preferred)):
                    if value:
                        graph.add((entry, own[name], Literal(value)))
        for fact in facts:
            graph.add((concept, *fact))
    return graph
