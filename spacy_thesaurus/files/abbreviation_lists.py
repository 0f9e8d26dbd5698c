"""An abbreviation list: one row a sense."""

import math
import re

from ..analysis import normalise
from ..errors import InputError
from ..thesaurus.store import Sense
from .options import FileOptions
from .source import StrPath, printable
from .tables import read_records

_COLUMNS = {
    "short": ("short form", "abbreviation", "abbr", "略語", "略称", "略号", "略記", "省略形", "短縮形"),
    "long": (
        *("long form", "expansion", "正式名称", "正式名", "展開形", "展開", "原語", "日本語", "日本語訳"),
        *("和訳", "和名", "意味", "名称", "full form", "meaning", "フルスペル"),
    ),
    "weight": ("重み", "頻度", "frequency"),
    "cues": ("cue", "手がかり", "手掛かり", "文脈語"),
}


def read_senses(path: StrPath, options: FileOptions | None = None) -> list[Sense]:
    """Return the list's senses in order. `|` or a line break separates long forms, or cues, in a cell."""
    senses: dict[tuple[str, str], Sense] = {}
    for origin, row in read_records(path, _COLUMNS, required=("short", "long"), options=options):
        short, longs = " ".join(normalise(row["short"]).split()), _parts(row["long"])
        if not short or not longs:
            raise InputError(
                f"{origin}: the {'long' if short else 'short'} form is empty. Fill it in, or remove the row."
            )
        weight, cues = _weight(row["weight"], origin), _parts(row["cues"])
        for long in longs:
            earlier = senses.get((short, long), Sense(short, long, weight))
            senses[short, long] = Sense(
                short, long, max(weight, earlier.weight), (*dict.fromkeys([*earlier.cues, *cues]),)
            )
    if not senses:
        raise InputError(f"{printable(path)} has a header and no abbreviation. Add one row for each sense.")
    return list(senses.values())


def _parts(cell: str) -> list[str]:
    return [" ".join(words) for part in re.split("[|\r\n]", normalise(cell)) if (words := part.split())]


def _weight(cell: str, origin: str) -> float:
    try:
        weight = float(normalise(cell) or 1)
    except ValueError:
        weight = math.nan
    if not 0 < weight < math.inf:
        raise InputError(
            f"{origin}: the weight is not a number above 0. Write one such as 3 or 0.5, or leave it empty."
        )
    return weight
