"""Commands that put a user's thesaurus or abbreviation list into a model."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..errors import InputError
from .inputs import FileOptions, ThesaurusOptions, with_input_options
from .options import FormatOption, ModelToWrite, is_readable, print_json, say

if TYPE_CHECKING:
    from ..thesaurus.changes import Change

commands = typer.Typer()
_EXAMPLES = 10


@commands.command()
@with_input_options
def set_thesaurus(
    path: Annotated[Path, typer.Argument(metavar="PATH", help="The new version: a file or folder.")],
    model: ModelToWrite,
    shape: ThesaurusOptions,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only report what would change.")] = False,
    format: FormatOption = None,
) -> None:
    """Load a new version of the thesaurus, keeping counts and decisions, and report what changed."""
    from ..model import Model
    from ..thesaurus.changes import changes, decision_changes
    from ..thesaurus.decisions import Growth
    from ..thesaurus.readers import read_thesaurus

    with Model(model) as opened:
        if not dry_run:
            opened.require_writable()
        thesaurus, curation = read_thesaurus(path, shape), opened.curation
        with curation.reading() if dry_run else curation.writing():
            before, after = curation.growth(), Growth(thesaurus, curation.decisions())
            if not dry_run:
                curation.put_thesaurus(thesaurus)
        if not dry_run:
            opened.refit()
    found = changes(before.source, thesaurus) + decision_changes(before, after)
    if is_readable(format):
        _show(found)
    else:
        print_json(change._asdict() for change in found)
    terms = len({term.text for term in thesaurus.terms})
    say(
        f"{model} {'would have' if dry_run else 'now has'} {terms:,} terms in {len(thesaurus.nodes):,} nodes."
        f" Changes: {len(found):,}. Decisions that stand: {len(after.standing):,}."
    )
    if after.lapsed:
        say(
            f"{len(after.lapsed):,} decisions rest on a node or term that this version lacks. They are kept, "
            "and hold again if it returns; until then their terms are unreviewed."
        )


def _show(found: list["Change"]) -> None:
    for (what, how), count in sorted(Counter(change[:2] for change in found).items()):
        print(f"{what.capitalize()}s {how}: {count:,}")
        for change in [change for change in found if change[:2] == (what, how)][:_EXAMPLES]:
            sides = [side or "none" for side in change[3:] if side or how in ("moved", "renamed", "revised")]
            line = f"  {change.name}  {' → '.join(sides)}"
            print("".join(character if character.isprintable() else " " for character in line))
        if count > _EXAMPLES:
            print(f"  and {count - _EXAMPLES:,} more, which --format jsonl lists")


@commands.command()
@with_input_options
def set_abbreviations(
    model: ModelToWrite,
    shape: FileOptions,
    file: Annotated[
        Path | None, typer.Argument(metavar="FILE", help="A table with the columns short and long.")
    ] = None,
    clear: Annotated[bool, typer.Option("--clear", help="Remove your list instead.")] = False,
    name: Annotated[str, typer.Option(hidden=True, help="The list to replace: user or starter.")] = "user",
) -> None:
    """Set your own abbreviation list, which replaces your last one and outranks the starter's."""
    from ..files.abbreviation_lists import read_senses
    from ..model import Model

    if clear == (file is not None):
        raise InputError("Give either a FILE or --clear.")
    if name not in ("user", "starter"):
        raise InputError("There is no such list. Give --name user or --name starter.")
    with Model(model) as opened:
        opened.require_writable()
        senses = [] if file is None else read_senses(file, shape)
        opened.curation.put_list(name, senses)
        opened.refit()
    shorts = len({sense.short for sense in senses})
    say(f"The {name} list of {model} now has {shorts:,} abbreviations with {len(senses):,} senses.")
