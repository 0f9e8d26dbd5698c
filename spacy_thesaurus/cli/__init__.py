"""The `spacy-thesaurus` command. Each command imports its work late, so that `--help` is quick."""

import typer

from . import annotating, evaluating, models, reviewing, thesauri
from .running import run

app = typer.Typer(
    help="Place unknown nouns in a thesaurus and expand abbreviations in Japanese clinical text.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for group in (annotating, models, thesauri, evaluating, reviewing):
    app.add_typer(group.commands)


def main() -> None:
    run(app, young_objects=2_000_000)  # more than full caches hold, since these commands make few cycles
