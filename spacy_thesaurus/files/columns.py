"""Which column holds what, from the headers that people give them."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

_SEPARATORS = re.compile(r"[\s_\-.\ufeff\u200b]+|^[#*\"]+|[*:\"]+$")


@lru_cache(maxsize=4096)
def header_key(header: str) -> str:
    """Return what `Patient ID`, `patient_id` and `ＰａｔｉｅｎｔＩＤ` share."""
    return _SEPARATORS.sub("", unicodedata.normalize("NFKC", header).casefold().strip())


class Column(NamedTuple):
    #: Its usual headers, the surest first.
    headers: Sequence[str]
    #: The header or number that the user gave, which replaces those.
    named: str | None = None


def find_columns(header: Sequence[str], columns: Mapping[str, Column]) -> dict[str, int]:
    """Return the position of each column that is there. One that the user named has no other role."""
    positions: dict[str, int] = {}
    for position, name in enumerate(header):
        if len(name) < 200:
            positions.setdefault(header_key(name), position)
    found = {}
    for role, (_, named) in columns.items():
        if named is None:
            continue
        if named in header:
            found[role] = header.index(named)
        elif header_key(named) in positions:
            found[role] = positions[header_key(named)]
        elif named.isdecimal() and 1 <= int(named) <= len(header):
            found[role] = int(named) - 1
    for role, (headers, named) in columns.items():
        for key in map(header_key, headers if named is None else ()):
            if key in positions and positions[key] not in found.values():
                found[role] = positions[key]
                break
    return found
