"""The commands that review a model's queue and export what it has grown into."""

import getpass
from pathlib import Path
from typing import Annotated

import typer

from ..errors import InputError, ThesaurusError
from .inputs import FileOptions, NoteOptions, with_input_options
from .options import ModelToRead, ModelToWrite, say
from .running import describe_crash

commands = typer.Typer()
export = typer.Typer(
    help="Write out the thesaurus, its changes, the queue or the decisions.", no_args_is_help=True
)
commands.add_typer(export, name="export")

# The smallest group that statistical disclosure control usually lets out.
MIN_PATIENTS = 5

Reviewer = Annotated[
    str | None, typer.Option(metavar="NAME", help="Stored with each decision. Default: your login name.")
]
TableOut = Annotated[
    Path, typer.Argument(metavar="FILE", help="A .xlsx, .csv or .tsv file, or - for output.")
]
ThesaurusOut = Annotated[
    Path,
    typer.Argument(metavar="PATH", help="A .tsv, .csv or .xlsx table, SKOS as .ttl or .rdf, or a folder."),
]
BaseIri = Annotated[
    str | None, typer.Option(metavar="IRI", help="For SKOS: what goes before each id that is not an IRI.")
]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace what is already there.")]


def _name(reviewer: str | None) -> str:
    try:
        return (reviewer or "").strip() or getpass.getuser()
    except (KeyError, OSError):
        raise InputError("This account has no login name. Say who decides with --reviewer NAME.") from None


def _require_free(path: Path, overwrite: bool) -> None:
    # What is there may be the source thesaurus, or a queue with an afternoon of decisions in it.
    taken = [path / "nodes.tsv", path / "terms.tsv"] if path.is_dir() else [path]
    if not overwrite and any(file.is_file() for file in taken):
        raise InputError(f"{path} already exists. Choose another name, or use --overwrite.")


def _report(error: Exception) -> None:
    say(f"Error: {error if isinstance(error, ThesaurusError) else describe_crash(error)}")


@commands.command()
@with_input_options
def review(
    model: ModelToWrite,
    options: NoteOptions,
    notes: Annotated[
        list[str] | None, typer.Argument(metavar="[FILE]...", help="Notes to take example sentences from.")
    ] = None,
    reviewer: Reviewer = None,
    port: Annotated[int, typer.Option(min=0, max=65535, show_default=False, help="Default: a free one.")] = 0,
) -> None:
    """Serve a local page on which to decide on unknown terms and abbreviations."""
    from ..files.notes import read_notes
    from ..model import Model
    from ..review.examples import MAX_CHARACTERS, Examples
    from ..review.server import serve
    from ..review.session import Session

    opened = Model(model)
    examples = Examples(read_notes(notes, options) if notes else ())
    if examples.truncated:
        say(f"Examples come from the first {MAX_CHARACTERS:,} characters of these notes.")

    def announce(url: str) -> None:
        say("Open this address in your browser. Each decision is saved at once; Ctrl+C stops the page.")
        print(url, flush=True)

    serve(Session(opened, _name(reviewer), examples), port, announce, _report)


@commands.command()
@with_input_options
def decide(
    file: Annotated[str, typer.Argument(metavar="FILE", help="An exported queue, with decisions filled in.")],
    model: ModelToWrite,
    options: FileOptions,
    reviewer: Reviewer = None,
    replace: Annotated[bool, typer.Option("--replace", help="Overrule earlier decisions on a term.")] = False,
    new_terms: Annotated[bool, typer.Option("--new-terms", help="Allow terms that no note holds.")] = False,
) -> None:
    """Store the decisions of a spreadsheet, all or none."""
    from ..model import Model
    from ..review.sheet import read_decisions

    opened = Model(model)
    made = read_decisions(
        opened, file, _name(reviewer), replace=replace, new_terms=new_terms, options=options
    )
    say(f"New decisions stored: {len(made):,}.")
    opened.refit()


def _export_thesaurus(path: Path, model: Path | None, base_iri: str | None, *, changes: bool) -> None:
    from ..model import Model
    from ..thesaurus.writers import NODE_PREFIX, write_thesaurus

    growth = Model(model).curation.growth()
    thesaurus = growth.changes() if changes else growth.thesaurus()
    if not thesaurus.terms:
        raise InputError("No decision has added a term to this thesaurus, so there is nothing to export.")
    write_thesaurus(thesaurus, path, base_iri=base_iri or NODE_PREFIX)
    terms = len({term.text for term in thesaurus.terms})
    say(
        f"Wrote {path}. Nodes: {len(thesaurus.nodes):,}. Terms: {terms:,}, {len(growth.terms):,} from review."
    )
    if growth.lapsed:
        say(f"Decisions left out, because the thesaurus no longer has their node: {len(growth.lapsed):,}.")


@export.command()
def thesaurus(
    path: ThesaurusOut, model: ModelToRead = None, base_iri: BaseIri = None, overwrite: Overwrite = False
) -> None:
    """The thesaurus with every accepted term and new node."""
    _require_free(path, overwrite)
    _export_thesaurus(path, model, base_iri, changes=False)


@export.command()
def changes(
    path: ThesaurusOut, model: ModelToWrite, base_iri: BaseIri = None, overwrite: Overwrite = False
) -> None:
    """Only the accepted terms and new nodes, with the nodes above them."""
    _require_free(path, overwrite)
    _export_thesaurus(path, model, base_iri, changes=True)


@export.command()
def abbreviations(path: TableOut, model: ModelToWrite, overwrite: Overwrite = False) -> None:
    """Your own abbreviation list, with the expansions chosen in review."""
    from ..files.tables import write_table
    from ..model import Model

    _require_free(path, overwrite)
    senses = Model(model).curation.curated().lists.get("user", [])
    rows = ((sense.short, sense.long, sense.weight, "|".join(sense.cues)) for sense in senses)
    write_table(path, ("short", "long", "weight", "cues"), rows)
    say(f"Wrote {path}. Senses: {len(senses):,}.")


@export.command()
def queue(
    path: TableOut,
    model: ModelToWrite,
    min_patients: Annotated[
        int, typer.Option(min=1, help="Leave out terms seen in fewer patients (or notes that name none).")
    ] = MIN_PATIENTS,
    everything: Annotated[
        bool, typer.Option("--all", help="Also the outside, listed and modified terms.")
    ] = False,
    overwrite: Overwrite = False,
) -> None:
    """The unreviewed terms with their proposals, to fill in and bring back with `decide`."""
    from ..model import Model
    from ..review.sheet import write_queue

    _require_free(path, overwrite)
    written = write_queue(Model(model), path, min_patients=min_patients, everything=everything)
    say(f"Wrote {path}. Terms: {written.rows:,}.")
    if written.withheld:
        say(f"Left out by --min-patients {min_patients}: {written.withheld:,}.")


@export.command()
def decisions(path: TableOut, model: ModelToWrite, overwrite: Overwrite = False) -> None:
    """Who decided what, and when."""
    from ..model import Model
    from ..review.sheet import write_decisions

    _require_free(path, overwrite)
    say(f"Wrote {path}. Decisions: {write_decisions(Model(model), path):,}.")
