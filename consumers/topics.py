"""The stream's five topics: their names, their settings, and the checks that they are still the same."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple, Self

from spacy_thesaurus.errors import InputError, SetupError

from .cluster import Cluster, Topic
from .settings import Connection
from .writers import MAX_RECORD_BYTES

_DAY_MS = 86_400_000
_YEAR_MS = 365 * _DAY_MS
_LARGE = {"max.message.bytes": str(MAX_RECORD_BYTES)}
_COMPACTED = {
    "cleanup.policy": "compact",
    # After this long the cleaner empties old transaction markers, which stock kafka-python cannot read.
    "delete.retention.ms": str(100 * _YEAR_MS),
    "max.compaction.lag.ms": str(_DAY_MS),
}


def _kept_for(days: int) -> dict[str, str]:
    # Only a closed segment is deleted, so a quiet topic's are closed daily.
    return {"cleanup.policy": "delete", "retention.ms": str(days * _DAY_MS), "segment.ms": str(_DAY_MS)}


_CONFIGS = {
    "notes": _kept_for(7) | _LARGE,
    "annotations": _kept_for(7) | _LARGE,
    "dead_letters": _kept_for(30),
    "contributions": _COMPACTED | _LARGE,
    "progress": _COMPACTED,
}
ROLES = tuple(_CONFIGS)


def topic_names(settings: Connection) -> dict[str, str]:
    """Return the name of the topic in each role."""
    names = {role: f"{settings.prefix}.{role.replace('_', '-')}" for role in ROLES}
    names["notes"] = settings.notes_topic or names["notes"]
    if len(set(names.values())) < len(names):
        raise InputError(
            f"{names['notes']} is one of the topics that workers write. Choose another notes_topic."
        )
    return names


def group_name(settings: Connection) -> str:
    return f"{settings.prefix}.workers"


def find_topic(cluster: Cluster, settings: Connection, role: str) -> Topic:
    """Return one topic, for a client that may have no right to see the others."""
    name = topic_names(settings)[role]
    return _required(cluster.topics([name]), name)


def _required(found: Mapping[str, Topic], name: str) -> Topic:
    if name not in found:
        raise SetupError(
            f"The topic {name} does not exist. Check prefix, "
            "or make it with `spacy-thesaurus-consumer setup`."
        )
    return found[name]


class Topics(NamedTuple):
    notes: Topic
    annotations: Topic
    dead_letters: Topic
    contributions: Topic
    progress: Topic

    @classmethod
    def find(cls, cluster: Cluster, settings: Connection) -> Self:
        names = topic_names(settings).values()
        found = cluster.topics(names)
        return cls(*(_required(found, name) for name in names))

    def require_unchanged(self, cluster: Cluster) -> None:
        found = cluster.topics(topic.name for topic in self)
        for topic in self:
            if topic.name not in found:
                raise changed(topic.name, "has been deleted")
            require_same(found[topic.name], topic)

    def check(self, cluster: Cluster) -> list[str]:
        """Raise if a setting would lose counts, and return warnings about those that keep terms too long."""
        if self.progress.partitions != self.notes.partitions:
            raise changed(
                self.notes.name,
                f"has {self.notes.partitions} partitions and {self.progress.name} has "
                f"{self.progress.partitions}",
            )
        for topic in (self.contributions, self.progress):
            if cluster.config(topic)["cleanup.policy"] != "compact":
                raise SetupError(
                    f"{topic.name} would lose records as they age. Set its cleanup.policy to compact."
                )
        return list(self._warnings(cluster))

    def _warnings(self, cluster: Cluster) -> Iterator[str]:
        if int(cluster.config(self.contributions)["max.compaction.lag.ms"]) > _YEAR_MS:
            yield f"{self.contributions.name} may keep a deleted note's terms. Set its max.compaction.lag.ms."
        annotations = cluster.config(self.annotations)
        if "compact" in annotations["cleanup.policy"]:
            raise SetupError(
                f"{self.annotations.name} would lose annotations. Set its cleanup.policy to delete."
            )
        if int(annotations["retention.ms"]) < 0:
            yield f"{self.annotations.name} keeps a deleted note's terms for ever. Set its retention.ms."
        notes = cluster.config(self.notes)
        if "compact" in notes["cleanup.policy"] and int(notes["delete.retention.ms"]) < _YEAR_MS:
            yield (
                f"{self.notes.name} is compacted, so a deletion is lost if the workers are stopped for "
                f"longer than its delete.retention.ms, now {int(notes['delete.retention.ms']) / _DAY_MS:.3g} "
                "day(s). Raise that to a year."
            )


def require_same(now: Topic, before: Topic) -> None:
    if now.name != before.name:
        raise changed(now.name, f"is not {before.name}, which was read before")
    if now.id != before.id:
        raise changed(now.name, "has been deleted and made again")
    if now.partitions != before.partitions:
        raise changed(now.name, f"had {before.partitions} partitions and now has {now.partitions}")


def changed(name: str, how: str) -> SetupError:
    return SetupError(
        f"The topic {name} {how}, so going on could lose or repeat notes. "
        'See "After a failure" in docs/kafka.md.'
    )


def record_limit(cluster: Cluster, topic: Topic) -> int:
    """Return the size of the largest record that can be written to a topic."""
    return min(int(cluster.config(topic)["max.message.bytes"]), MAX_RECORD_BYTES)


def create_missing(
    cluster: Cluster, settings: Connection, partitions: int, replicas: int | None
) -> list[str]:
    """Make the topics that do not exist, and return their names. Existing notes decide `partitions`."""
    names = topic_names(settings)
    found = cluster.topics(names.values())
    if names["notes"] in found:
        partitions = found[names["notes"]].partitions
    missing = {role: name for role, name in names.items() if name not in found}
    for role, name in missing.items():
        # Every follower reads all contributions, so more partitions would only add transaction markers.
        single = role in ("contributions", "dead_letters")
        cluster.create(name, 1 if single else partitions, replicas, _CONFIGS[role])
    return list(missing.values())
