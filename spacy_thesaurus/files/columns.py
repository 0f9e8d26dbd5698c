"""Which column holds what, from the headers that people give them."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from ..errors import InputError

_SEPARATORS = re.compile(r"[\s_\-‐−.\ufeff\u200b]+|^[#*\"]+|[*:\"]+$")
_LONGEST_HEADER = 200


def header_key(header: str) -> str:
    """Return what `Patient ID` and `patient_id` share in any width, or "" for a cell too long to be one."""
    return _key(header) if len(header) <= _LONGEST_HEADER else ""


@lru_cache(maxsize=4096)
def _key(header: str) -> str:
    return _SEPARATORS.sub("", unicodedata.normalize("NFKC", header).casefold().strip())


class Column(NamedTuple):
    #: Its usual headers, the surest first.
    headers: Sequence[str]
    #: The header that the user gave, which replaces those.
    named: str | None = None


def find_columns(header: Sequence[str], columns: Mapping[str, Column]) -> dict[str, int]:
    """Return the position of each column that is there. One that the user named has no other role."""
    positions: dict[str, int] = {}
    for position, name in enumerate(header):
        if key := header_key(name):
            positions.setdefault(key, position)
    found = {}
    for role, (_, named) in columns.items():
        if named is None:
            continue
        if named in header:
            found[role] = header.index(named)
        elif header_key(named) in positions:
            found[role] = positions[header_key(named)]
    for role, (headers, named) in columns.items():
        for key in map(header_key, headers if named is None else ()):
            if key in positions and positions[key] not in found.values():
                found[role] = positions[key]
                break
    return found


def require_named(columns: Mapping[str, Column], found: Mapping[str, int], origin: str) -> None:
    """Refuse a column that the user named and the file lacks, which would otherwise be silently empty."""
    for role, (_, named) in columns.items():
        if named is not None and role not in found:
            raise InputError(
                f'{origin}: there is no column "{named}". Check its spelling against the header.'
            )
