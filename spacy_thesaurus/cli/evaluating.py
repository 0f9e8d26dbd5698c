"""The `evaluate` command."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from .options import FormatOption, ModelToRead, is_readable, print_json, say

commands = typer.Typer()


class Draw(StrEnum):
    NODE = "node"
    TERM = "term"


@commands.command()
def evaluate(
    model: ModelToRead = None,
    method: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME",
            help="Add maeda, cosine, tfidf, naive-bayes or kl (`paper` for the five), or spelling, vectors "
            "or contexts for one kind of evidence alone (`all` for everything). May be repeated.",
        ),
    ] = None,
    terms: Annotated[int, typer.Option(min=1, help="How many to hold out: a fifth at most.")] = 1_000,
    draw: Annotated[Draw, typer.Option(help="Draw nodes evenly, as the paper does, or terms.")] = Draw.NODE,
    seed: Annotated[int, typer.Option(min=0)] = 0,
    with_verbs: Annotated[
        bool, typer.Option("--with-verbs", help="Draw only terms seen with one of the paper's 500 verbs.")
    ] = False,
    keep_variants: Annotated[
        bool, typer.Option("--keep-variants", help="Leave a held-out term's other spellings in.")
    ] = False,
    report: Annotated[Path, typer.Option(metavar="FILE", help="The HTML report.")] = Path("evaluation.html"),
    format: FormatOption = None,
) -> None:
    """Take terms out of the thesaurus, fit without them, and measure where they are placed."""
    from ..evaluation.drawing import draw_by_node, draw_by_term
    from ..evaluation.experiment import Experiment, methods_named
    from ..evaluation.report import page, tables
    from ..model import Model
    from ..placement.paper import PaperCounts
    from .terminal_view import show_tables

    methods = methods_named(method or [])
    with Model(model) as opened, opened.counts.reading():
        thesaurus, counts = opened.curation.curated().thesaurus, opened.counts
        eligible = PaperCounts(thesaurus, counts).has_verbs if with_verbs else bool
        drawing = draw_by_node if draw == Draw.NODE else draw_by_term
        held_out = drawing(thesaurus, min(terms, len(thesaurus.by_key) // 5), seed, eligible)
        experiment = Experiment(thesaurus, counts, held_out, keep_variants=keep_variants)
        results: dict[str, Any] = {"model": opened.info()["model"], "held_out": len(held_out)}
        results |= {"draw": draw.value, "seed": seed, "methods": {}}
        for name in methods:
            say(f"Placing {len(held_out):,} held-out terms by {name}.")
            results["methods"][name] = experiment.measured(experiment.placements(name))
    if is_readable(format):
        show_tables(tables(results))
    else:
        print_json([results])
    report.write_text(page(results), "utf-8")
    say(f"Wrote {report}.")
