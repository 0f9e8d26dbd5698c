"""How far the workers and a model are behind their topics."""

from typing import NamedTuple

from spacy_thesaurus.model import Model

from .cluster import Cluster, Offsets
from .follower import stored_offsets
from .settings import Settings
from .snapshots import Snapshots
from .topics import Topics, group_name
from .upkeep import version_of


class Status(NamedTuple):
    #: Offsets that the group has yet to commit, in each partition.
    notes_lag: Offsets
    #: Offsets that the model has yet to apply. This and the rest are empty without a model.
    contributions_lag: Offsets
    model: str | None = None
    documents: int | None = None
    digest: str | None = None


def read_status(cluster: Cluster, settings: Settings, topics: Topics) -> Status:
    """Return the lags. The notes come first, so when both are zero the model holds every note read."""
    ends = cluster.stable_ends(topics.notes)
    done = cluster.starts(topics.notes) | cluster.committed(group_name(settings), topics.notes)
    notes_lag = _lag(done, ends)
    if settings.model is None and settings.snapshots is None:
        return Status(notes_lag, {})
    ends = cluster.ends(topics.contributions)
    path = settings.model or Snapshots.of(settings).require_newest()
    with Model(path, frozen=settings.model is None) as model, model.counts.reading():
        totals, lag = model.counts.totals(), _lag(stored_offsets(model, cluster, topics), ends)
        return Status(notes_lag, lag, version_of(model), totals.documents, totals.digest)


def _lag(done: Offsets, ends: Offsets) -> Offsets:
    return {partition: max(0, end - done[partition]) for partition, end in sorted(ends.items())}
