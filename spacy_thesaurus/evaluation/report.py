"""An evaluation's results as tables, for the terminal and for a self-contained page with plots."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from jinja2 import Environment, FileSystemLoader


class Table(NamedTuple):
    title: str
    header: list[str]
    rows: list[list[str]]


def _percent(share: dict[str, Any]) -> str:
    if not share["terms"]:
        return "-"
    return f"{100 * share['accuracy']:.1f}±{50 * (share['high'] - share['low']):.1f}"


def tables(results: dict[str, Any]) -> Iterator[Table]:
    """Yield tables with one column a method. A cell is a percentage ± half its 95% interval."""
    methods = results["methods"]
    first = next(iter(methods.values()))
    rows = [
        [f"top-{rank + 1}", *(_percent(each["ranks"][rank]) for each in methods.values())]
        for rank in range(len(first["ranks"]))
    ]
    title = f"Cumulative accuracy on {results['held_out']:,} held-out terms, % ± half the 95% interval"
    yield Table(title, ["rank", *methods], rows)
    for part, title in (("documents", "Top-1 by documents that hold the term"), ("levels", "Top-1 by level")):
        rows = [
            [name, f"{share['terms']:,}", *(_percent(each[part][name]) for each in methods.values())]
            for name, share in first[part].items()
        ]
        yield Table(title, [part, "terms", *methods], rows)
    errors = [
        f"{each['calibration']['error']:.3f}" if "calibration" in each else "-" for each in methods.values()
    ]
    rows = [["expected calibration error", *errors]]
    for status in ("known", "placed", "unsure", "outside"):
        shares = (each.get("statuses", {}).get(status, 0) / results["held_out"] for each in methods.values())
        cells = (
            f"{100 * n:.1f}" if "statuses" in each else "-"
            for n, each in zip(shares, methods.values(), strict=True)
        )
        rows.append([f"{status}, %", *cells])
    right = (_percent(each.get("placed", {"terms": 0})) for each in methods.values())
    yield Table(
        "Probabilities and statuses", ["", *methods], [*rows, ["right, where a node is given", *right]]
    )


def page(results: dict[str, Any]) -> str:
    templates = Environment(loader=FileSystemLoader(Path(__file__).parent), autoescape=True, trim_blocks=True)
    return templates.get_template("report.html").render(results, tables=tables(results))
