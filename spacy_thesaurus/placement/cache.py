"""Placements kept between calls, for as long as the counts behind them stand."""

from collections.abc import Collection
from typing import Any

from ..analysis import spell
from ..counts.store import CountStore, Totals
from .placer import Placer

_MAX_TERMS = 30_000


class PlacementCache:
    """Gives exactly what the placer would, since a posterior reads only its own term's live counts."""

    def __init__(self, placer: Placer, counts: CountStore, *, top: int, method: str) -> None:
        self._placer, self._counts, self._top, self._method = placer, counts, top, method
        self._placements: dict[str, dict[str, Any]] = {}
        #: The total of each term's contexts when it was placed.
        self._totals: dict[str, int] = {}
        #: Terms checked against the counts since those last changed.
        self._checked: set[str] = set()
        self._removals = -1

    def counts_changed(self, totals: Totals) -> None:
        # While counts only grow, a term's contexts are the same while their total is.
        if totals.removals != self._removals or self._method != "posterior":
            self._clear()
        self._removals = totals.removals
        self._checked.clear()

    def _clear(self) -> None:
        self._placements.clear()
        self._totals.clear()
        self._checked.clear()

    def get(self, terms: Collection[str]) -> dict[str, dict[str, Any]]:
        if len(self._placements) > _MAX_TERMS:
            self._clear()
        if unchecked := [term for term in terms if term not in self._checked]:
            totals = self._counts.sums("c", [spell(term).key for term in unchecked])
            stale = {
                term: n for term, n in zip(unchecked, totals, strict=True) if self._totals.get(term) != n
            }
            placed = self._placer.place(list(stale), top=self._top, method=self._method)
            self._placements.update(zip(stale, placed, strict=True))
            self._totals.update(stale)
            self._checked.update(unchecked)
        return {term: self._placements[term] for term in terms}
