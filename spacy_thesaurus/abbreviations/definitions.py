"""Definitions in a text: `心房細動(AF)`, `MI(心筋梗塞)`, `前立腺肥大(以下BPH)`."""

import re
from typing import NamedTuple

from ..analysis import Analysis

_BRACKETS = re.compile(r"[(〈](?:以下、?)?([^()〈〉\s]{2,30})[)〉]")
_SHORT = re.compile(r"[A-Z][A-Za-z0-9-]{1,9}")
_LONG = re.compile(r"[ァ-ー一-鿿]{3,30}")


class Definition(NamedTuple):
    short: str
    long: str


def find_definitions(analysis: Analysis) -> list[Definition]:
    """Return the pairs that the text may define. They depend on the text alone."""
    found = []
    brackets = list(_BRACKETS.finditer(analysis.text))
    if brackets:
        ending = {
            m.start + m.core.offset + len(m.core.spelling.text): m.core.spelling.text
            for m in analysis.mentions
        }
        for match in brackets:
            before, inside = ending.get(match.start(), ""), ending.get(match.end(1), "")
            if _SHORT.fullmatch(match[1]) and _LONG.fullmatch(before):
                found.append(Definition(match[1], before))
            elif _SHORT.fullmatch(before) and _LONG.fullmatch(inside):
                found.append(Definition(before, inside))
    return found
