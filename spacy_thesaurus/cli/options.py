"""Options and output habits that several commands share."""

import json
import sys
from collections.abc import Iterable
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import orjson
import typer

ModelToRead = Annotated[
    Path | None, typer.Option("--model", metavar="DIR", help="Model folder. Default: the bundled starter.")
]
ModelToWrite = Annotated[Path, typer.Option("--model", metavar="DIR", help="Model folder, made by `init`.")]
Top = Annotated[int, typer.Option(min=1, help="Number of candidates.")]
Jobs = Annotated[int, typer.Option(min=1, help="Number of processes.")]


class Format(StrEnum):
    JSONL = "jsonl"
    JSON = "json"
    TEXT = "text"


FormatOption = Annotated[
    Format | None, typer.Option("--format", help="Default: text on a terminal, else jsonl.")
]


def is_readable(format: str | None) -> bool:
    """Return whether the output is for a person."""
    return format == "text" or (format is None and sys.stdout.isatty())


def json_line(value: Any) -> bytes:
    try:
        return orjson.dumps(value, option=orjson.OPT_APPEND_NEWLINE)
    except orjson.JSONEncodeError:  # a field that passes through may hold a lone surrogate or a huge integer
        return json.dumps(value, default=str).encode() + b"\n"


def print_json(values: Iterable[Any]) -> None:
    sys.stdout.buffer.writelines(map(json_line, values))


def say(message: str) -> None:
    """Print progress or a message, which goes to standard error."""
    print(message, file=sys.stderr)
