"""Placements kept between calls, for as long as the counts behind them stand."""

from collections.abc import Collection

from ..analysis import spell
from ..counts import CountStore
from .placer import Placement, Placer

_MAX_TERMS = 30_000


class PlacementCache:
    """Gives exactly what the placer would, since a posterior reads only its own term's live counts."""

    def __init__(self, placer: Placer, counts: CountStore, *, top: int, method: str) -> None:
        self._placer, self._counts, self._top, self._method = placer, counts, top, method
        #: Each term's placement, with the fingerprint of the contexts that it had then.
        self._placed: dict[str, tuple[Placement, int]] = {}
        #: The placements that were checked against the counts since those last changed.
        self._current: dict[str, Placement] = {}

    def counts_changed(self) -> None:
        self._current.clear()
        if self._method != "posterior":
            self._placed.clear()

    def get(self, terms: Collection[str]) -> dict[str, Placement]:
        if len(self._placed) > _MAX_TERMS:
            self._placed.clear()
            self._current.clear()
        unchecked = []
        for term in terms:
            if term not in self._current:
                if (known := self._placer.known(term)) is None:
                    unchecked.append(term)
                else:
                    self._current[term] = known
        if unchecked:
            prints = self._counts.fingerprints("c", [spell(term).key for term in unchecked])
            stale = {
                term: now
                for term, now in zip(unchecked, prints, strict=True)
                if term not in self._placed or self._placed[term][1] != now
            }
            placements = self._placer.place(list(stale), top=self._top, method=self._method)
            self._placed.update(zip(stale, zip(placements, stale.values(), strict=True), strict=True))
            self._current.update((term, self._placed[term][0]) for term in unchecked)
        return {term: self._current[term] for term in terms}
