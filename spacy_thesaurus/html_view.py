"""Annotated notes as one self-contained page, without scripts."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Any

from jinja2 import Environment, PackageLoader

from .document import Document

Entry = dict[str, Any]


def render_page(annotated: Iterable[tuple[Document, Entry]]) -> Iterator[str]:
    """Yield the page in parts, so that any number of notes streams through."""
    templates = Environment(loader=PackageLoader(__package__, "."), autoescape=True)
    notes = ((result["id"], _stretches(document.text, result)) for document, result in annotated)
    return templates.get_template("html_view.html").generate(notes=notes)


def _stretches(text: str, result: Entry) -> Iterator[tuple[str, Entry | None, Entry | None]]:
    """Yield the text in stretches, each with the term and the abbreviation that cover it."""
    terms, abbreviations = (
        {offset: entry for entry in result[kind] for offset in range(entry["start"], entry["end"])}
        for kind in ("terms", "abbreviations")
    )
    edges = {
        entry[edge] for entry in (*result["terms"], *result["abbreviations"]) for edge in ("start", "end")
    }
    for start, end in pairwise(sorted({0, len(text), *edges})):
        yield text[start:end], terms.get(start), abbreviations.get(start)
