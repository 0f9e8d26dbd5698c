"""The follower: it applies every contribution to one model folder, with its offsets in the same write."""

import logging
import time

from spacy_thesaurus.counts import Contribution
from spacy_thesaurus.errors import ModelError, SetupError
from spacy_thesaurus.model import Model

from .cluster import Cluster, Offsets, Topic
from .connection import Clients
from .contributions import MalformedError, ledger_key, read_contribution
from .pulse import Pulse, keep_connected
from .readers import MAX_BATCH_SECONDS, Reader, Record, has_reached
from .settings import Settings
from .topics import Topics

log = logging.getLogger(__name__)

#: The name under which the counts keep how far they have followed, and the version of that value.
STREAM, FORMAT = "stream", 1
# A write to the counts touches most of their pages, so large ones are cheaper by the note.
_WRITE_BYTES = 8_000_000
# The longest that a stopping follower waits for the last contributions. The next start gets any others.
_LEAVING_SECONDS = 20


def stored_offsets(model: Model, cluster: Cluster, topics: Topics) -> Offsets:
    """Return how far a model has followed the contributions, having checked that they are the same ones."""
    topic, stream = topics.contributions, model.counts.get(STREAM)
    if stream is None:
        return dict.fromkeys(range(topic.partitions), 0)
    if stream["format"] > FORMAT:
        raise ModelError(f"{model.path} follows Kafka in a newer format. Upgrade spacy-thesaurus.")
    before = Topic(*stream["topic"])
    if stream["cluster"] != cluster.id():
        difference = "on another cluster"
    elif before.name != topic.name:
        difference = f"and not {topic.name}"
    elif before.id != topic.id:
        difference = "before it was deleted and made again"
    elif before.partitions != topic.partitions:
        difference = f"when it had {before.partitions} partitions"
    else:
        return dict(enumerate(stream["offsets"]))
    raise SetupError(
        f"{model.path} followed {before.name} {difference}. Check brokers and prefix, or see "
        '"After a failure" in docs/kafka.md.'
    )


def follow(settings: Settings, pulse: Pulse, topics: Topics) -> None:
    """Follow until told to stop. The pulse is ready once the model has caught up."""
    model = Model(settings.model)
    keep_connected(settings, pulse, lambda clients: _follow(clients, settings, pulse, topics, model))


def _follow(clients: Clients, settings: Settings, pulse: Pulse, topics: Topics, model: Model) -> None:
    cluster, topic = Cluster(clients), topics.contributions
    topics.require_unchanged(cluster)
    stream = {"format": FORMAT, "cluster": cluster.id(), "topic": list(topic)}
    stored = stored_offsets(model, cluster, topics)
    _require_readable(cluster, topic, stored)

    def store(records: list[Record], offsets: Offsets) -> None:
        topics.require_unchanged(cluster)
        pulse.beat(MAX_BATCH_SECONDS)
        changes = _changes(records, topic, model.pairs, pulse)
        with model.counts.writing():
            model.counts.apply(changes)
            model.counts.set(STREAM, stream | {"offsets": [offsets[p] for p in range(topic.partitions)]})
        pulse.add("contributions", len(records))

    store([], stored)  # from here on, the folder refuses `learn`, `forget` and `merge`
    backlog_ends = cluster.stable_ends(topic)
    reader = Reader(clients, topic, max_partition_fetch_bytes=_WRITE_BYTES)
    reader.start_at(stored)
    records: list[Record] = []
    size, written_at = 0, time.monotonic()
    while not pulse["stop"]:
        pulse.beat()
        polled = reader.poll(0.1)
        records += polled
        size += sum(record.size for record in polled)
        reached = reader.positions()
        caught_up = has_reached(reached, backlog_ends)
        due = not pulse["ready"] or time.monotonic() - written_at >= settings.follow_interval
        if reached != stored and (size >= _WRITE_BYTES or (caught_up and due)):
            store(records, reached)
            stored, records, size, written_at = reached, [], 0, time.monotonic()
        if caught_up and not pulse["ready"]:
            log.info("Caught up with %s: %s documents.", topic.name, f"{model.counts.totals().documents:,}")
            pulse["ready"] = True
    if pulse["ready"]:  # its workers have stopped, and the model is left with all that they annotated
        pulse.beat(2 * _LEAVING_SECONDS)
        ends, leave_at = cluster.ends(topic), time.monotonic() + _LEAVING_SECONDS
        while not has_reached(reader.positions(), ends) and time.monotonic() < leave_at:
            records += reader.poll(0.1)
        store(records, reader.positions())


def _require_readable(cluster: Cluster, topic: Topic, offsets: Offsets) -> None:
    starts, ends = cluster.starts(topic), cluster.ends(topic)
    for partition, offset in offsets.items():
        where = f"{topic.name}, partition {partition}"
        if offset < starts[partition]:
            raise SetupError(
                f"{where}: offsets {offset} to {starts[partition] - 1} were deleted before this model read "
                "them. Start from a copy of a model or snapshot that has read them."
            )
        if offset > ends[partition]:
            raise SetupError(
                f"{where} ends at offset {ends[partition]}, and this model has read to {offset}: the broker "
                'has lost records. See "After a failure" in docs/kafka.md.'
            )


def _changes(records: list[Record], topic: Topic, pairs: str, pulse: Pulse) -> dict[str, Contribution | None]:
    changes: dict[str, Contribution | None] = {}
    malformed = []
    for record in records:
        if (key := ledger_key(record)) is None:
            malformed.append(record)
            continue
        try:
            changes[key] = read_contribution(topic, record, pairs)
        except MalformedError:
            # Compaction will drop the key's earlier record, so only this keeps all followers alike.
            changes[key] = None
            malformed.append(record)
    if malformed:
        pulse.add("malformed_contributions", len(malformed))
        log.error(
            "%d record(s) in %s are not contributions and count as empty, the first at partition %d, "
            "offset %d. Let only workers write to it.",
            *(len(malformed), topic.name, malformed[0].partition, malformed[0].offset),
        )
    return changes
