"""Results as a person reads them in a terminal."""

import re
from collections.abc import Iterable
from typing import Any

from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from ..document import Document

Entry = dict[str, Any]
_STYLES = {"known": "green", "placed": "cyan", "unsure": "yellow", "outside": "dim"}
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def _plain(value: object, style: str = "") -> Text:
    """Return text that can neither steer the terminal nor be read as markup. Its length is kept."""
    return Text(_CONTROL.sub(" ", str(value)), style=style)


def _print_rows(console: Console, rows: Iterable[Iterable[Text]]) -> None:
    table = Table.grid(padding=(0, 2))
    for row in rows:
        table.add_row(*row)
    for column in table.columns:
        column.overflow = "fold"
    if table.rows:
        console.print(Padding(table, (0, 0, 0, 2), expand=False))


def _verdict(term: Entry) -> str:
    if term["status"] == "known":
        preferred = term.get("preferred")
        return str(term["label"]) + (f" → {preferred}" if preferred and preferred != term["text"] else "")
    if term["status"] == "placed":
        return f"{term['label']} {term['probability']:.0%}"
    best = term["candidates"][:1] if term["status"] == "unsure" else []
    return "".join(f"{candidate['label']}? {candidate['probability']:.0%}" for candidate in best)


def _expansion(abbreviation: Entry) -> str:
    if abbreviation["expansion"] is None:
        return "?"
    return f"{abbreviation['expansion']} {abbreviation['candidates'][0]['probability']:.0%}"


def show_notes(annotated: Iterable[tuple[Document, Entry]]) -> None:
    console = Console()
    for document, result in annotated:
        text, rows = _plain(document.text), []
        for term in result["terms"]:
            style = _STYLES[term["status"]]
            text.stylize(style, term["start"], term["end"])
            notes = [*([] if term["assertion"] == "present" else [term["assertion"]]), *term["modifiers"]]
            cells = [_plain(term["text"], style), _plain(term["status"]), _plain(_verdict(term))]
            rows.append((term["start"], [*cells, _plain(" ".join(notes), "bold")]))
        for short in result["abbreviations"]:
            text.stylize("underline", short["start"], short["end"])
            cells = [_plain(short["text"], "underline"), _plain("short for"), _plain(_expansion(short))]
            rows.append((short["start"] - 0.5, cells))
        console.rule(_plain(result["id"]), align="left")
        console.print(text, soft_wrap=True, end="\n\n")
        _print_rows(console, [cells for _, cells in sorted(rows, key=lambda row: row[0])])
        console.print()


def show_placements(entries: Iterable[Entry]) -> None:
    console = Console()
    for term in entries:
        read_as = f" ({term['read_as']})" if "read_as" in term else ""
        console.print(
            _plain(f"{term['text']}{read_as}  {term['status']}  {_verdict(term)}", _STYLES[term["status"]])
        )
        rows = [[f"{c['probability']:.0%}", c["label"], c["node"]] for c in term["candidates"]]
        _print_rows(console, [map(_plain, row) for row in rows])
        if why := term.get("explanation"):
            lines = {
                "path": " > ".join(f"{step['label']} {step['probability']:.0%}" for step in why["path"]),
                "contexts": ", ".join(f"{seen['context']} ×{seen['count']}" for seen in why["contexts"]),
                "nearest": ", ".join(f"{near['text']} ({near['label']})" for near in why["neighbours"]),
            }
            _print_rows(
                console, [[_plain(name, "dim"), _plain(line)] for name, line in lines.items() if line]
            )


def show_expansions(entries: Iterable[Entry]) -> None:
    console = Console()
    for short in entries:
        console.print(_plain(f"{short['text']}  {_expansion(short)}", "bold"))
        rows = [[f"{c['probability']:.0%}", c["text"], c["source"]] for c in short["candidates"]]
        _print_rows(console, [map(_plain, row) for row in rows])


def show_tables(tables: Iterable[tuple[str, list[str], list[list[str]]]]) -> None:
    console = Console()
    for title, header, rows in tables:
        console.print(_plain(title, "bold"))
        _print_rows(console, [[_plain(cell, "dim") for cell in header], *(map(_plain, row) for row in rows)])
        console.print()
