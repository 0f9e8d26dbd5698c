"""One reader for each format that a thesaurus comes in, and the choice among them."""

import os
import re
from pathlib import Path

from ...errors import InputError
from ...files.options import ThesaurusOptions
from ...files.source import Source, StrPath, printable, suffix_of
from ...files.tables import TABLE_SUFFIXES
from ..tree import Thesaurus
from .draft import Draft, quoted
from .obo import read_obo
from .pruning import branch, fold
from .rdf import read_rdf
from .sudachi import read_sudachi
from .tables import read_table_thesaurus
from .wordnet import read_wordnet

_READERS = {"rdf": read_rdf, "obo": read_obo, "wordnet": read_wordnet, "sudachi": read_sudachi}
_RDF_SUFFIXES = (".ttl", ".nt", ".n3", ".rdf", ".rdfs", ".owl", ".xml", ".skos", ".jsonld")
# A line that only this format has.
_SIGNS = {
    "obo": r"format-version:|\[Term\]",
    "wordnet": r"\d{8} \d\d n [0-9a-f]{2} ",
    "sudachi": r'"?\d{1,6}"?([,;\t] ?)(?:"?[\d/]*"?\1){6}"?(?:\(.*\))?"?\1[^,;\t]',
    "rdf": r'\s*(?:@prefix|@base|(?i:prefix) \S*: |<\?xml|<rdf:RDF|<\w+:\S+> <|.{0,9}"@(?:context|id)")',
}


def read_thesaurus(path: StrPath, options: ThesaurusOptions | None = None) -> Thesaurus:
    """Return the thesaurus in a file or folder, checked, and cut down as the options say."""
    options = options or ThesaurusOptions()
    files = _files_in(Path(path)) if os.path.isdir(path) else [path]
    sources = [Source(file, options.encoding) for file in files]
    format = options.thesaurus_format or _format_of(sources[0])
    if format != "table" and format not in _READERS:
        raise InputError(
            f"There is no thesaurus format {quoted(format)}. Choose table, {', '.join(_READERS)}."
        )
    if options.translations and format in ("table", "sudachi"):
        raise InputError(
            f"{sources[0].name} takes no --translations, which are for OBO, RDF and WordNet. Leave them out."
        )
    draft = (
        read_table_thesaurus(sources, options) if format == "table" else _READERS[format](sources[0], options)
    )
    thesaurus = draft.finish()
    if options.root:
        thesaurus = branch(thesaurus, _root(draft, options.root))
        if not thesaurus.terms:
            raise InputError(f"{draft.name} has no term under {quoted(options.root)}. Choose another --root.")
    return fold(thesaurus, options.fold) if options.fold > 0 else thesaurus


def _files_in(folder: Path) -> list[StrPath]:
    """Return a folder's nodes and terms, or WordNet's nouns."""
    if (folder / "data.noun").is_file():
        return [folder / "data.noun"]
    tables = sorted(file for file in folder.iterdir() if suffix_of(file) in TABLE_SUFFIXES)
    files: list[StrPath] = []
    for part in ("nodes", "terms"):
        found = [file for file in tables if file.name.lower().removesuffix(".gz") == part + suffix_of(file)]
        if not found:
            raise InputError(
                f"{printable(folder / part)}.tsv does not exist. A thesaurus folder needs nodes.tsv and "
                "terms.tsv; for a thesaurus in one file, name that file."
            )
        if len(found) > 1:
            raise InputError(f"{printable(folder)} has both {found[0].name} and {found[1].name}. Keep one.")
        files += found
    return files


def _format_of(source: Source) -> str:
    if source.is_workbook:
        return "table"
    if source.suffix in (".obo", *_RDF_SUFFIXES):
        return "obo" if source.suffix == ".obo" else "rdf"
    lines = [line[:500] for line in source.head().splitlines()[:100]]
    return next(
        (name for name, sign in _SIGNS.items() if any(re.match(sign, line) for line in lines)), "table"
    )


def _root(draft: Draft, given: str) -> str:
    """Return the node with this id or, failing that, the only one with this label or this end to its IRI."""
    if given not in draft.nodes:
        found = [
            id
            for id, node in draft.nodes.items()
            if node.label == given or id.endswith((f"/{given}", f"#{given}"))
        ]
        if len(found) == 1:
            return found[0]
        raise InputError(
            f"--root {quoted(given)} names {len(found)} nodes in {draft.name}. Give one node's id."
        )
    return given
