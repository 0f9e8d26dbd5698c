"""RDF as a list of statements in file order. Nothing outside the file is ever opened."""

import json
import logging
import re
import warnings
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple
from xml.parsers import expat

from ...errors import InputError, LimitError, SetupError, ThesaurusError
from ...files.source import Source, line_ends

#: Relative IRIs are joined to this, so that ids do not depend on where the file lies.
BASE = "file:///"
_MAX_ENTITY_CHARACTERS = 1_000
_XML = re.compile(r"\s*<(?:[?!]|[\w:.-]+\s+[\w:.-]+\s*=)")
_JSON = re.compile(r"\s*(?:\[\s*)?\{")


class Triple(NamedTuple):
    subject: str
    predicate: str
    value: str
    #: A literal's language tag in lower case, "" if it has none, and None for a resource.
    language: str | None
    origin: str


def read_triples(source: Source, predicates: Collection[str]) -> list[Triple]:
    """Return the statements with these predicates, from Turtle, N-Triples, RDF/XML or JSON-LD."""
    try:
        import rdflib
    except ImportError:
        raise SetupError("Reading SKOS and OWL needs rdflib: pip install 'spacy-thesaurus[rdf]'.") from None
    text = source.whole_text()
    syntax = _Xml if _XML.match(text) else _JsonLd if _JSON.match(text) else _Turtle
    triples = []

    def origin() -> str:
        return source.origin(line) if (line := parser.line()) else source.name

    def name(term: Any) -> str:
        text = str(term).encode("utf-8", "replace").decode()  # an escape may leave a lone surrogate
        if isinstance(term, rdflib.Literal):
            return text
        return f"_:{text}" if isinstance(term, rdflib.BNode) else text.removeprefix(BASE)

    class Sink(rdflib.store.Store):
        """Stands in for a store, which would index every statement and lose their order."""

        context_aware = graph_aware = True

        def add(self, triple: Any, context: Any, quoted: bool = False) -> None:
            subject, predicate, value = triple
            if str(predicate) in predicates:
                language = (value.language or "").lower() if isinstance(value, rdflib.Literal) else None
                triples.append(Triple(name(subject), str(predicate), name(value), language, origin()))

    parser = syntax(text, source.name)
    try:
        with _quiet():
            parser.parse(rdflib.Graph(Sink()))
    except ThesaurusError:
        raise
    except Exception as error:  # rdflib's parsers raise many kinds, with messages that quote the file
        where = (
            source.origin(error.lineno)
            if isinstance(error, json.JSONDecodeError | expat.ExpatError)
            else origin()
        )
        raise InputError(
            f"{where} is not valid {syntax.NAME}. Mend it there, or export the file again."
        ) from None
    return triples


@contextmanager
def _quiet() -> Iterator[None]:
    """rdflib logs a traceback for each ill-formed date, though no such value is used here."""
    logger = logging.getLogger("rdflib")
    level = logger.level
    logger.setLevel(logging.CRITICAL)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logger.setLevel(level)


class _Syntax:
    NAME = ""

    def __init__(self, text: str, name: str) -> None:
        self.text, self.name = text, name
        #: Returns the line that the parser has reached, or 0 if it cannot tell.
        self.line: Callable[[], int] = lambda: 0


class _Turtle(_Syntax):
    NAME = "Turtle"

    def parse(self, graph: Any) -> None:
        from rdflib.plugins.parsers.notation3 import RDFSink, SinkParser

        text = self.text if "\n" in self.text else self.text.replace("\r", "\n")
        parser = SinkParser(RDFSink(graph), baseURI=BASE, turtle=True)
        line, counted = 1, 0

        def reached() -> int:
            # The parser's own count of lines runs ahead whenever it backtracks.
            nonlocal line, counted
            if parser.startOfLine > counted:
                line, counted = line + line_ends(text[counted : parser.startOfLine]), parser.startOfLine
            return line

        self.line = reached
        parser.loadBuf(text)


class _Xml(_Syntax):
    NAME = "RDF/XML"

    def parse(self, graph: Any) -> None:
        from xml.sax.handler import feature_external_ges

        from rdflib.parser import InputSource
        from rdflib.plugins.parsers.rdfxml import create_parser

        text = self.text.lstrip()
        skipped = line_ends(self.text[: len(self.text) - len(text)])
        self._check_entities(text)
        source = InputSource(BASE)
        source.setPublicId(BASE)
        parser: Any = create_parser(source, graph)
        parser.setFeature(feature_external_ges, False)
        self.line = lambda: skipped + parser.getLineNumber()
        parser.feed(text)
        parser.close()

    def _check_entities(self, text: str) -> None:
        """Allow only the entities that ontologies use, which are short names for a namespace."""
        checker = expat.ParserCreate()
        sizes: dict[str, int] = {}

        def declared(name: str, is_parameter: bool, value: str | None, *_: object) -> None:
            where = f"{self.name}, line {checker.CurrentLineNumber}"
            if value is None or is_parameter:
                raise InputError(
                    f"{where}: an entity refers outside the file, which is never read. Remove it."
                )
            used = re.findall(r"&([^#&;]+);", value)
            sizes[name] = len(value) + sum(
                sizes.get(other, _MAX_ENTITY_CHARACTERS) for other in used if other != "amp"
            )
            if sizes[name] > _MAX_ENTITY_CHARACTERS:
                raise LimitError(
                    f"{where}: an entity expands past the limit of {_MAX_ENTITY_CHARACTERS:,} characters. "
                    "Write its text in place."
                )

        checker.EntityDeclHandler = declared
        checker.Parse(text, True)


class _JsonLd(_Syntax):
    NAME = "JSON-LD"

    def parse(self, graph: Any) -> None:
        from rdflib.plugins.parsers.jsonld import to_rdf

        to_rdf(json.loads(self.text, object_hook=self._checked), graph, BASE, version=1.1)

    def _checked(self, node: dict[str, Any]) -> dict[str, Any]:
        contexts = [node.get("@context")]
        for context in contexts:
            if isinstance(context, list):
                contexts += context
        if "@import" in node or any(isinstance(context, str) for context in contexts):
            raise InputError(
                f"{self.name} takes its @context from another address, which is never opened. "
                "Put the context itself in the file, or export it as Turtle."
            )
        if isinstance(tag := node.get("@language"), str):
            node["@language"] = tag.strip()  # rdflib silently drops a label whose tag has a space
        return node
