"""Finds the abbreviations of a text and chooses their long forms."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from ..analysis import Analysis, analyse_many
from ..counts.store import CountStore, Totals
from ..fit import Arrays, unpack_strings
from ..thesaurus.store import Curated, Sense
from .definitions import find_definitions

Entry = dict[str, Any]


class Abbreviation(NamedTuple):
    start: int
    end: int
    entry: Entry


class Expander:
    def __init__(self, arrays: Arrays, curated: Curated, counts: CountStore, *, top: int) -> None:
        self._arrays, self._top = arrays, top
        self._senses: dict[str, list[Sense]] = {}
        for name in ("user", "starter"):
            for sense in sorted(curated.lists.get(name, []), key=lambda sense: -sense.weight):
                self._senses.setdefault(sense.short, []).append(sense)

    def counts_changed(self, totals: Totals) -> None:
        """Drop what was read from the counts."""

    def find(self, analyses: Sequence[Analysis]) -> list[list[Abbreviation]]:
        """Return each text's abbreviations, in order."""
        results = []
        for analysis in analyses:
            defined = dict(find_definitions(analysis))
            found = []
            for match in re.finditer("L", analysis.kinds):
                start, end = analysis.starts[match.start()], analysis.starts[match.end()]
                short = analysis.text[start:end]
                entry = (
                    self._entry({defined[short]: 1.0}, "defined") if short in defined else self._listed(short)
                )
                found.append(Abbreviation(start, end, entry))
            results.append(found)
        return results

    def find_in_terms(self, texts: Sequence[str]) -> list[list[Abbreviation]]:
        return self.find(analyse_many(list(texts), "particles"))

    def expand(self, short: str, context: str = "") -> Entry:
        if short in self._senses or short.isascii():
            return self._listed(short)
        covers = re.compile(".*?".join(map(re.escape, short[:8]))).match
        longs = [long for long in unpack_strings(self._arrays["compounds"]) if long != short and covers(long)]
        return self._entry({long: 1 / rank for rank, long in enumerate(longs, 1)}, "generated")

    def _listed(self, short: str) -> Entry:
        return self._entry({sense.long: sense.weight for sense in self._senses.get(short, [])}, "list")

    def _entry(self, weights: dict[str, float], source: str) -> Entry:
        total = sum(weights.values())
        candidates = [
            {"text": long, "probability": round(weight / total, 4), "validity": None, "source": source}
            for long, weight in list(weights.items())[: self._top]
        ]
        return {"expansion": candidates[0]["text"] if candidates else None, "candidates": candidates}
