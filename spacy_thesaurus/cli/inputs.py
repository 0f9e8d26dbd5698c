"""The options that describe notes and thesauri, declared once for every command that reads them."""

import dataclasses
import functools
import inspect
import re
from collections.abc import Callable
from typing import Annotated, Any

import typer

from ..files.options import FileOptions, NoteOptions, ThesaurusOptions

__all__ = ["FileOptions", "NoteFiles", "NoteOptions", "ThesaurusOptions", "with_input_options"]

NoteFiles = Annotated[
    list[str],
    typer.Argument(
        metavar="FILE...", help="Notes: .txt, JSON Lines, CSV, TSV, Excel, a folder, or - for input."
    ),
]

# Each field of the option classes: what stands for its value, and its help.
_HELP = {
    "encoding": ("NAME", "Such as cp932. Default: found from the file."),
    "sheet": ("NAME", "Excel sheet. Default: each one with a known header."),
    "text_column": ("COLUMN", "The note's text. Default: text, 本文 or the like."),
    "id_column": ("COLUMN", "The note's id. Default: id, 文書ID or the like."),
    "patient_column": ("COLUMN", "The patient. Default: patient_id, 患者ID or the like."),
    "id_prefix": ("TEXT", "Put before each note's id, to keep sources apart."),
    "thesaurus_format": ("NAME", "table, rdf, obo, wordnet or sudachi. Default: found from the file."),
    "node_column": ("COLUMN", "A node's id."),
    "parent_column": ("COLUMN", "The id of a node's parent."),
    "label_column": ("COLUMN", "A node's label."),
    "term_column": ("COLUMN", "The term."),
    "term_id_column": ("COLUMN", "The term's own id."),
    "preferred_column": ("COLUMN", "The term's preferred term."),
    "level_columns": ("A,B,...", "One column for each level of the tree, from the top."),
    "path_column": ("COLUMN", "A path such as 疾患/循環器/不整脈."),
    "path_separator": ("TEXT", "What separates a path's steps. Default: found from the paths."),
    "code_column": ("COLUMN", "A code whose prefixes make the tree."),
    "code_lengths": ("N,N,...", "The lengths of those prefixes, such as 1,2,3."),
    "language": ("TAG", "The language of the terms in SKOS, OWL and OBO. Default: ja."),
    "translations": ("FILE", "A Babelon table, or an Open Multilingual Wordnet tab file."),
    "root": ("ID", "Keep only this node and what is under it."),
    "fold": ("N", "Fold each subtree of fewer than N terms into its parent."),
}


def with_input_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Turn each parameter typed as `NoteOptions`, `ThesaurusOptions` or `FileOptions` into its options."""
    parameters = inspect.signature(command, eval_str=True).parameters.values()
    groups = {
        p.name: p.annotation
        for p in parameters
        if p.annotation in (FileOptions, NoteOptions, ThesaurusOptions)
    }
    fields = {field.name: field for group in groups.values() for field in dataclasses.fields(group)}

    @functools.wraps(command)
    def wrapper(**arguments: Any) -> Any:
        given = {name: _parsed(name, arguments.pop(name)) for name in fields}
        for name, group in groups.items():
            arguments[name] = group(**{field.name: given[field.name] for field in dataclasses.fields(group)})
        return command(**arguments)

    shown = [p for p in parameters if p.name not in groups] + [
        _parameter(fields[n]) for n in _HELP if n in fields
    ]
    wrapper.__signature__ = inspect.Signature(shown)  # type: ignore[attr-defined]
    wrapper.__annotations__ = {parameter.name: parameter.annotation for parameter in shown}
    return wrapper


def _parameter(field: dataclasses.Field[Any]) -> inspect.Parameter:
    metavar, help = _HELP[field.name]
    option = typer.Option(f"--{field.name.replace('_', '-')}", metavar=metavar, help=help, show_default=False)
    kind, default = (str, "") if field.default == () else (field.type, field.default)
    return inspect.Parameter(
        field.name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=Annotated[kind, option]
    )


def _parsed(name: str, value: Any) -> Any:
    if name not in ("level_columns", "code_lengths"):
        return value
    parts = [part.strip() for part in re.split("[,，、]", value) if part.strip()]
    if name == "level_columns":
        return tuple(parts)
    if not all(part.isdecimal() and int(part) for part in parts):
        raise typer.BadParameter("give whole numbers above 0, such as 1,2,3.", param_hint="--code-lengths")
    return tuple(sorted(set(map(int, parts))))
