"""Placements kept between calls, for as long as the counts behind them stand."""

from collections.abc import Collection

from ..analysis import spell
from ..counts import CountStore
from .placer import Placer
from .verdicts import Placement

_MAX_VERDICTS, _MAX_CURRENT = 60_000, 6_000


class PlacementCache:
    """Gives exactly what the placer would, since a posterior reads only its own term's live counts."""

    def __init__(self, placer: Placer, counts: CountStore, *, top: int, method: str) -> None:
        self._placer, self._counts, self._top, self._method = placer, counts, top, method
        #: Each term's verdict, after the fingerprint of the contexts that it had then.
        self._verdicts: dict[str, bytes] = {}
        #: Recent placements that were checked against the counts since those last changed.
        self._current: dict[str, Placement] = {}

    def counts_changed(self) -> None:
        self._current.clear()
        if self._method != "posterior":
            self._verdicts.clear()

    def get(self, terms: Collection[str]) -> dict[str, Placement]:
        current, verdicts, placer = self._current, self._verdicts, self._placer
        for cache, limit in ((current, _MAX_CURRENT), (verdicts, _MAX_VERDICTS)):
            if len(cache) > limit:
                cache.clear()
        new = {term: placer.known(term) for term in terms if term not in current}
        current.update({term: known for term, known in new.items() if known})
        if unlisted := [term for term, known in new.items() if not known]:
            keys = [spell(term).key for term in unlisted]
            prints = dict(zip(unlisted, self._counts.fingerprints("c", keys), strict=True))
            stale = [term for term in unlisted if not verdicts.get(term, b"").startswith(prints[term])]
            for term, verdict in zip(stale, placer.verdicts(stale, self._top, self._method), strict=True):
                verdicts[term] = prints[term] + verdict
            current.update(
                {term: placer.shown(verdicts[term].removeprefix(prints[term])) for term in unlisted}
            )
        return {term: current[term] for term in terms}
