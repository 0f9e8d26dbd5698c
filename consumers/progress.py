"""How far each partition of notes has been read and counted, kept where no offset reset reaches.

Each transaction writes one record to the same partition of the progress topic. So a worker finds it
at that partition's end, without a model and without reading any contribution.
"""

from collections.abc import Collection

import orjson
from pydantic import BaseModel

from spacy_thesaurus.errors import SetupError

from .cluster import Cluster, Topic
from .connection import connect
from .contributions import require_known_format
from .readers import Reader, Record, Waiting
from .settings import Connection
from .topics import Topics, group_name, require_same
from .writers import Outgoing

FORMAT = 1
# The records first read from a partition's end. Only a run of aborted transactions needs more.
_TAIL = 8


class Progress(BaseModel):
    format: int = FORMAT
    #: The topics whose offsets these are, and the kind of pairs counted.
    notes: Topic
    contributions: Topic
    pairs: str
    #: The next offset to read, for when Kafka has let an idle group's offsets expire.
    next: int
    #: The highest offset that has a contribution. No note at or below it is counted again.
    contributed: int = -1

    def record(self, topics: Topics, partition: int) -> Outgoing:
        return Outgoing(
            topics.progress.name, b"%d" % partition, self.model_dump_json().encode(), (), partition
        )


def read_progress(
    cluster: Cluster, reader: Reader, topics: Topics, partitions: Collection[int], waiting: Waiting
) -> dict[int, Progress]:
    """Return the progress of those partitions that have any, having checked that it is about these topics."""
    starts, ends = cluster.starts(topics.progress), cluster.ends(topics.progress)
    last: dict[int, Record] = {}
    wanted, tail = set(partitions), _TAIL
    while wanted:
        window = {partition: max(starts[partition], ends[partition] - tail) for partition in wanted}
        last |= {record.partition: record for record in reader.read(window, ends, waiting)}
        wanted = {p for p in wanted if p not in last and window[p] > starts[p]}
        tail *= 8
    return {partition: _checked(record, topics) for partition, record in last.items()}


def _checked(record: Record, topics: Topics) -> Progress:
    try:
        fields = orjson.loads(record.value or b"")
        require_known_format(fields, FORMAT, topics.progress)
        progress = Progress.model_validate(fields)
    except ValueError:
        raise SetupError(
            f"{topics.progress.name}, partition {record.partition}, "
            f"offset {record.offset} was not written by "
            "a worker. Stop whatever wrote it, delete that topic, and run `spacy-thesaurus-consumer setup`."
        ) from None
    require_same(topics.notes, progress.notes)
    require_same(topics.contributions, progress.contributions)
    return progress


def reset_offsets(settings: Connection, *, annotate_again: bool) -> None:
    """Move the group to the first notes that are kept or, to annotate none again, only past deleted ones."""
    with connect(settings) as clients:
        cluster, group = Cluster(clients), group_name(settings)
        topics = Topics.find(cluster, settings)
        offsets = cluster.starts(topics.notes)
        if not annotate_again:
            known = read_progress(cluster, Reader(clients, topics.progress), topics, offsets, lambda: None)
            read = {p: progress.next for p, progress in known.items()} | cluster.committed(
                group, topics.notes
            )
            offsets = {partition: max(start, read.get(partition, 0)) for partition, start in offsets.items()}
        cluster.move_group(group, topics.notes, offsets)
