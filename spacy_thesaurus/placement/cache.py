"""Placements kept between calls, for as long as the counts behind them stand."""

from collections.abc import Collection

import orjson

from ..analysis import spell
from ..counts import CountStore
from .placer import Placement, Placer

_MAX_PACKED, _MAX_CURRENT = 60_000, 12_000


class PlacementCache:
    """Gives exactly what the placer would, since a posterior reads only its own term's live counts."""

    def __init__(self, placer: Placer, counts: CountStore, *, top: int, method: str) -> None:
        self._placer, self._counts, self._top, self._method = placer, counts, top, method
        #: Each term's placement as JSON, which is a third the size, and the fingerprint of its contexts then.
        self._packed: dict[str, tuple[bytes, int]] = {}
        #: Recent placements that were checked against the counts since those last changed.
        self._current: dict[str, Placement] = {}

    def counts_changed(self) -> None:
        self._current.clear()
        if self._method != "posterior":
            self._packed.clear()

    def get(self, terms: Collection[str]) -> dict[str, Placement]:
        current, packed = self._current, self._packed
        for cache, limit in ((current, _MAX_CURRENT), (packed, _MAX_PACKED)):
            if len(cache) > limit:
                cache.clear()
        new = {term: self._placer.known(term) for term in terms if term not in current}
        current.update({term: known for term, known in new.items() if known})
        if unchecked := [term for term, known in new.items() if not known]:
            prints = self._counts.fingerprints("c", [spell(term).key for term in unchecked])
            stale = {}
            for term, now in zip(unchecked, prints, strict=True):
                if term in packed and packed[term][1] == now:
                    current[term] = orjson.loads(packed[term][0])
                else:
                    stale[term] = now
            placements = self._placer.place(list(stale), top=self._top, method=self._method)
            for (term, now), placement in zip(stale.items(), placements, strict=True):
                # orjson's own bytes keep their whole buffer, of a kilobyte or more.
                current[term], packed[term] = placement, (bytes(memoryview(orjson.dumps(placement))), now)
        return {term: current[term] for term in terms}
