"""Commands that make and change a model."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from ..errors import InputError
from .inputs import NoteFiles, NoteOptions, ThesaurusOptions, with_input_options
from .options import FormatOption, Jobs, ModelToRead, ModelToWrite, is_readable, print_json, say

commands = typer.Typer()
NewFolder = Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder.")]
Amend = Annotated[bool, typer.Option("--amend", help="Let a known id take a new text.")]


class PairSource(StrEnum):
    PARTICLES = "particles"
    DEPENDENCY = "dependency"


@commands.command()
@with_input_options
def init(
    folder: NewFolder,
    shape: ThesaurusOptions,
    thesaurus: Annotated[Path | None, typer.Option(metavar="PATH", help="Use this thesaurus.")] = None,
    empty: Annotated[
        bool, typer.Option("--empty", help="Leave out the starter's counts and abbreviation list.")
    ] = False,
    pairs: Annotated[
        PairSource, typer.Option(help="Take noun-predicate pairs from particles, or from GiNZA's parse.")
    ] = PairSource.PARTICLES,
) -> None:
    """Make a model from the starter."""
    from ..model import Model
    from ..thesaurus.readers import read_thesaurus

    tree = None if thesaurus is None else read_thesaurus(thesaurus, shape)
    model = Model.create(folder, thesaurus=tree, empty=empty, pairs=pairs.value)
    sizes = model.info()
    model.close()
    say(f"Made {folder}, with {sizes['terms']:,} terms in {sizes['nodes']:,} nodes.")


@contextmanager
def _progress_bar() -> Iterator[Callable[[int, int | None], None]]:
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    console = Console(stderr=True)
    with Progress(
        *Progress.get_default_columns(),
        MofNCompleteColumn(),
        console=console,
        auto_refresh=False,
        disable=not console.is_terminal,
    ) as bar:
        task = bar.add_task("Learning", total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total, refresh=True)


@commands.command()
@with_input_options
def learn(
    files: NoteFiles, model: ModelToWrite, notes: NoteOptions, amend: Amend = False, jobs: Jobs = 1
) -> None:
    """Add notes to a model's counts. Learning a note again changes nothing."""
    from ..files.notes import read_notes
    from ..model import Model

    with Model(model) as opened, _progress_bar() as progress:
        changed = opened.learn(read_notes(files, notes), amend=amend, jobs=jobs, progress=progress)
        total = opened.counts.totals().documents
    say(f"Learned {changed:,} new or changed notes. The model holds {total:,}.")


@commands.command()
def forget(
    model: ModelToWrite,
    ids: Annotated[
        list[str] | None, typer.Argument(metavar="ID...", help="As `annotate` shows them.")
    ] = None,
    patient: Annotated[
        list[str] | None,
        typer.Option(metavar="ID", help="Forget all notes of this patient. May be repeated."),
    ] = None,
    missing_ok: Annotated[
        bool, typer.Option("--missing-ok", help="Pass over ids that are not there.")
    ] = False,
) -> None:
    """Take notes out of a model, leaving no trace of them in its files."""
    from ..model import Model

    if not ids and not patient:
        raise InputError("Name what to forget: note ids, or --patient ID.")
    with Model(model) as opened:
        forgotten = opened.forget(ids or (), patients=patient or (), missing_ok=missing_ok)
        say(f"Forgot {forgotten:,} notes. The model holds {opened.counts.totals().documents:,}.")


@commands.command()
def merge(
    sources: Annotated[list[Path], typer.Argument(metavar="DIR...", help="Models to take notes from.")],
    model: ModelToWrite,
    amend: Amend = False,
) -> None:
    """Add the notes of other models to a model, which keeps its own thesaurus and decisions."""
    from ..model import Model

    others = [Model(source) for source in sources]
    if not model.exists():
        others[0].copy_to(model, following=False)
    with Model(model) as opened:
        changed = opened.merge(others, amend=amend)
        say(f"Merged {changed:,} new or changed notes. The model holds {opened.counts.totals().documents:,}.")


@commands.command()
def refit(model: ModelToWrite) -> None:
    """Fit a model again from scratch. Writes do this by themselves when it is due."""
    from ..model import Model

    with Model(model) as opened:
        opened.refit(afresh=True)
    say(f"Fitted {model}.")


@commands.command()
def distil(
    folder: NewFolder,
    model: ModelToWrite,
    min_documents: Annotated[int, typer.Option(min=1, help="Keep what this many notes hold.")] = 5,
) -> None:
    """Write a model with only the common counts: no ledger, no rare words and no review decisions."""
    from ..model import Model

    with Model(model) as opened:
        opened.distil(folder, min_documents=min_documents)
    say(f"Made {folder}.")


@commands.command()
def info(
    model: ModelToRead = None,
    format: FormatOption = None,
    check: Annotated[bool, typer.Option("--check", help="Also read every file, to find damage.")] = False,
) -> None:
    """Show a model's sizes and versions."""
    from ..model import Model

    with Model(model) as opened:
        if check:
            opened.check()
        facts = opened.info()
    if not is_readable(format):
        print_json([facts])
        return
    for name, value in facts.items():
        if isinstance(value, dict):
            value = ", ".join(f"{part} {number:,}" for part, number in value.items()) or "none"
        print(f"{name.replace('_', ' '):<30}{f'{value:,}' if type(value) is int else value}")
