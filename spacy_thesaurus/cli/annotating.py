"""Commands that read a model: annotate, place and expand."""

import sys
from collections.abc import Iterable
from enum import StrEnum
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

import typer

from ..errors import InputError
from .inputs import NoteFiles, NoteOptions, with_input_options
from .options import FormatOption, Jobs, ModelToRead, Top, is_readable, json_line, print_json

if TYPE_CHECKING:
    from ..annotator import Annotator
    from ..document import Document

commands = typer.Typer()
Method = Annotated[
    str, typer.Option(metavar="NAME", help="posterior, or maeda for the paper's rule exactly.")
]
InputFile = Annotated[str | None, typer.Option("--input", metavar="FILE", help="One a line; - for input.")]
_TERMS_A_BATCH = 2_000


class ResultFormat(StrEnum):
    JSONL = "jsonl"
    TEXT = "text"
    HTML = "html"
    CSV = "csv"
    TSV = "tsv"
    XLSX = "xlsx"


class _Settings(NamedTuple):
    model: Path | None
    top: int
    outside: bool = False
    method: str = "posterior"


@cache
def _annotator(settings: _Settings) -> "Annotator":
    """Return this process's annotator, so that a job loads the model once."""
    from ..annotator import Annotator
    from ..model import Model

    return Annotator(
        Model(settings.model), top=settings.top, outside=settings.outside, method=settings.method
    )


def _annotated(settings: _Settings, batch: list["Document"]) -> list[tuple["Document", dict[str, Any]]]:
    return list(zip(batch, _annotator(settings).annotate_batch(batch), strict=True))


def _json_lines(settings: _Settings, batch: list["Document"]) -> bytes:
    return b"".join(map(json_line, _annotator(settings).annotate_batch(batch)))


@commands.command()
@with_input_options
def annotate(
    files: NoteFiles,
    notes: NoteOptions,
    model: ModelToRead = None,
    format: Annotated[
        ResultFormat | None,
        typer.Option(help="Tables have one row a mention. Default: text on a terminal, else jsonl."),
    ] = None,
    top: Top = 5,
    outside: Annotated[
        bool, typer.Option("--outside", help="Also show nouns that do not belong in the thesaurus.")
    ] = False,
    method: Method = "posterior",
    jobs: Jobs = 1,
) -> None:
    """Find the terms and abbreviations in notes: one result a note, in order."""
    from ..annotator import BATCH_CHARACTERS
    from ..files.mention_table import write_mentions
    from ..files.notes import read_notes
    from ..parallel import batches, ordered_map

    settings = _Settings(model, top, outside, method)
    documents = batches(read_notes(files, notes), BATCH_CHARACTERS)
    _annotator(settings).catch_up()  # a bad model is refused before any output, and forked jobs share it
    if format in (None, ResultFormat.JSONL) and not is_readable(format):
        for lines in ordered_map(partial(_json_lines, settings), documents, jobs):
            sys.stdout.buffer.write(lines)
        return
    annotated = (
        pair for batch in ordered_map(partial(_annotated, settings), documents, jobs) for pair in batch
    )
    if format is None or format == ResultFormat.TEXT:
        from .terminal_view import show_notes

        show_notes(annotated)
    elif format == ResultFormat.HTML:
        from ..html_view import render_page

        sys.stdout.buffer.writelines(part.encode(errors="replace") for part in render_page(annotated))
    else:
        write_mentions("-", annotated, format=format.value)


def _lines(arguments: list[str] | None, file: str | None, what: str) -> Iterable[str]:
    from ..files.lines import read_lines

    if bool(arguments) == (file is not None):
        raise InputError(f"Give either {what} or --input FILE.")
    return arguments or read_lines(file or "")


@commands.command()
def place(
    terms: Annotated[list[str] | None, typer.Argument(metavar="TERM...")] = None,
    input: InputFile = None,
    model: ModelToRead = None,
    format: FormatOption = None,
    top: Top = 5,
    method: Method = "posterior",
    explain: Annotated[
        bool, typer.Option("--explain", help="Add the path, the contexts and the nearest known terms.")
    ] = False,
) -> None:
    """Place terms in the thesaurus: one result for each term or line."""
    from ..parallel import chunks

    batches = chunks(_lines(terms, input, "terms"), _TERMS_A_BATCH)
    annotator = _annotator(_Settings(model, top, method=method))
    entries = (entry for batch in batches for entry in annotator.place(batch, explain=explain))
    if is_readable(format):
        from .terminal_view import show_placements

        show_placements(entries)
    else:
        print_json(entries)


@commands.command()
def expand(
    shorts: Annotated[list[str] | None, typer.Argument(metavar="SHORT...")] = None,
    context: Annotated[str, typer.Option(metavar="TEXT", help="The sentence that holds it.")] = "",
    input: InputFile = None,
    model: ModelToRead = None,
    format: FormatOption = None,
    top: Top = 5,
) -> None:
    """Expand abbreviations. A line of input is a short form, then optionally a tab and its sentence."""
    lines = (line.partition("\t") for line in _lines(shorts, input, "short forms"))
    annotator = _annotator(_Settings(model, top))
    entries = (annotator.expand(short, sentence or context) for short, _, sentence in lines)
    if is_readable(format):
        from .terminal_view import show_expansions

        show_expansions(entries)
    else:
        print_json(entries)
