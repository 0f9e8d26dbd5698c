"""The slow work on a live model, in a process of its own: refits, erasure and snapshots."""

import logging
import math
import os
import time
from pathlib import Path

from spacy_thesaurus.errors import ModelError
from spacy_thesaurus.model import FIT, Model, model_version

from .pulse import Pulse
from .settings import Settings
from .snapshots import Snapshots

log = logging.getLogger(__name__)

_CHECK_SECONDS = 1
# How long a replaced snapshot stays, at least, for a worker that has just begun to load it.
_GRACE_SECONDS = 60
_ERASED = "erased"


def keep_up(settings: Settings, pulse: Pulse) -> None:
    """Do what falls due. Return after a fit, since only ending the process gives its memory back."""
    if hasattr(os, "nice"):
        os.nice(10)
    model = Model(settings.model)
    while not do_upkeep(settings, pulse, model):
        pulse.sleep(_CHECK_SECONDS)


def do_upkeep(settings: Settings, pulse: Pulse, model: Model, *, at_once: bool = False) -> bool:
    """Do what is due, and return whether that included a fit. `at_once` fits and publishes early."""
    pulse.beat(math.inf)  # a fit grows with the counts, and never waits on Kafka
    # A young ledger is due again within seconds, and each fit empties the workers' caches.
    rested = at_once or _age(model.path / FIT) >= settings.refit_interval
    fitted = _erase_if_due(model, settings.erase_interval) or (rested and model.refit())
    if fitted:
        pulse.add("refits")
        log.info("Refitted: the model is now %s.", version_of(model))
    if settings.snapshots is not None:
        snapshots = Snapshots.of(settings)
        if _snapshot_due(snapshots, model, 0 if at_once else settings.snapshot_interval):
            log.info("Published %s.", snapshots.publish(model))
            pulse.add("snapshots")
        snapshots.prune(max(settings.snapshot_interval, _GRACE_SECONDS))
    pulse["ready"] = True
    return fitted


def _age(path: Path) -> float:
    return abs(time.time() - path.stat().st_mtime)


def version_of(model: Model) -> str:
    fit_id = model.load_fit(header_only=True).header["id"]
    return model_version(model.curation.versions(), fit_id, model.counts.totals().digest)


def _erase_if_due(model: Model, interval: float) -> bool:
    """Rid the fit and the database's free space of amended and deleted notes, once an interval at most."""
    removals, erased = model.counts.totals().removals, model.counts.get(_ERASED)
    if erased is None:
        model.counts.set(_ERASED, {"removals": 0, "at": time.time()})
        return False
    if removals == erased["removals"] or abs(time.time() - erased["at"]) < interval:
        return False
    began = time.time()
    model.refit(force=True)
    try:
        model.counts.scrub()
    except ModelError as error:
        log.warning("Erasure is put off until the next interval: %s", error)
        removals = erased["removals"]
    model.counts.set(_ERASED, {"removals": removals, "at": began})
    return True


def _snapshot_due(snapshots: Snapshots, model: Model, interval: float) -> bool:
    if (newest := snapshots.newest()) is None:
        return True
    if _age(newest) < interval:
        return False
    try:
        with Model(newest, frozen=True) as published:
            return version_of(published) != version_of(model)
    except ModelError:
        return True
