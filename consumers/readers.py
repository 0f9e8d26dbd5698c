"""Typed consumers of committed records: one that reads given partitions, and one in a group."""

import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from kafka import ConsumerRebalanceListener, KafkaConsumer, TopicPartition, errors

from .cluster import Offsets, Topic
from .connection import Clients, TransientError

#: How long a worker may compute between two polls before its group goes on without it.
MAX_BATCH_SECONDS = 900
# The longest wait for a transaction of someone else's to end, before starting again.
_OPEN_TRANSACTION_SECONDS = 120
_POLL_RECORDS = 1000
# What a record costs besides its value, so that a batch of deletions has an end too.
_RECORD_BYTES = 100

#: Called during a long wait. It may raise to end the wait.
Waiting = Callable[[], None]


class Record(NamedTuple):
    partition: int
    offset: int
    key: bytes | None
    value: bytes | None
    headers: Sequence[tuple[str, bytes | None]] = ()

    @property
    def size(self) -> int:
        return len(self.value or b"") + _RECORD_BYTES


def has_reached(positions: Offsets, ends: Offsets) -> bool:
    return all(offset >= ends[partition] for partition, offset in positions.items())


class Reader:
    """Reads one topic from the offsets that it is told. It never commits, and never skips."""

    def __init__(self, clients: Clients, topic: Topic, **options: Any) -> None:
        self.topic = topic
        self._consumer = clients.open(
            KafkaConsumer,
            isolation_level="read_committed",
            enable_auto_commit=False,
            auto_offset_reset="none",
            allow_auto_create_topics=False,
            fetch_max_wait_ms=250,
            metrics_enabled=False,
            **options,
        )
        clients.on_close(lambda: self._consumer.close(autocommit=False, timeout_ms=1000))

    def _place(self, partition: int) -> Any:
        return TopicPartition(self.topic.name, partition)

    def start_at(self, offsets: Offsets) -> None:
        self._consumer.assign([self._place(partition) for partition in offsets])
        self._seek(offsets)

    def _seek(self, offsets: Offsets) -> None:
        for partition, offset in offsets.items():
            self._consumer.seek(self._place(partition), offset)

    def positions(self) -> Offsets:
        """Return the next offsets to read, which also move past markers and aborted records."""
        places = self._consumer.assignment()
        found = {place.partition: self._consumer.position(place, timeout_ms=5000) for place in places}
        if None in found.values():
            raise TransientError(f"The position in {self.topic.name} is lost. Check the cluster's health.")
        return found

    def poll(self, seconds: float, limit: int = _POLL_RECORDS) -> list[Record]:
        """Return the next records as soon as there are any, or none after so many seconds."""
        polled = self._consumer.poll(timeout_ms=seconds * 1000, max_records=limit)
        return [
            Record(r.partition, r.offset, r.key, r.value, r.headers) for part in polled.values() for r in part
        ]

    def read(self, starts: Offsets, ends: Offsets, waiting: Waiting = lambda: None) -> Iterator[Record]:
        """Yield the committed records between two sets of offsets, once their transactions have ended."""
        self.start_at(starts)
        reached, since = starts, time.monotonic()
        while not has_reached(reached, ends):
            waiting()
            yield from (record for record in self.poll(0.05) if record.offset < ends[record.partition])
            if (positions := self.positions()) != reached:
                reached, since = positions, time.monotonic()
            elif time.monotonic() - since > _OPEN_TRANSACTION_SECONDS:
                raise TransientError(
                    f"{self.topic.name} cannot be read to its end. If the cluster is healthy, it has a "
                    'hanging transaction: see "After a failure" in docs/kafka.md.'
                )


class Batch(NamedTuple):
    records: list[Record]
    #: The offsets to commit with these records, for the partitions that have moved.
    offsets: Offsets
    #: The group generation under which they were read. The broker refuses a commit from an earlier one.
    membership: Any


class _Rebalances(ConsumerRebalanceListener):  # type: ignore[misc]
    """Runs on the client's I/O thread, so it only sets flags."""

    joined = False
    resumed = False

    def on_partitions_revoked(self, revoked: object) -> None:
        self.joined = False

    def on_partitions_assigned(self, assigned: object) -> None:
        self.joined, self.resumed = True, False


class Member(Reader):
    """A member of the group. Under its slot's name, a restart gets its partitions back at once."""

    def __init__(
        self, clients: Clients, topic: Topic, *, group: str, slot: str, session_seconds: float
    ) -> None:
        super().__init__(
            clients,
            topic,
            group_id=group,
            group_instance_id=slot,
            session_timeout_ms=int(session_seconds * 1000),
            heartbeat_interval_ms=int(min(session_seconds / 4, 1) * 1000),
            max_poll_interval_ms=MAX_BATCH_SECONDS * 1000,
        )
        self._rebalances = _Rebalances()
        self._consumer.subscribe([topic.name], listener=self._rebalances)
        self._backlog: deque[Record] = deque()
        self._handed_out: Offsets = {}

    @property
    def member_id(self) -> str:
        return str(self._consumer.group_metadata().member_id)

    def next_batch(
        self, size: int, resume: Callable[[dict[int, int | None]], Offsets], waiting: Waiting
    ) -> Batch | None:
        """Return about `size` bytes of records, or None after a rebalance. Commit each before the next.

        After a rebalance, `resume` turns the partitions' committed offsets into those to read from.
        """
        # One record is still fetched beside a full backlog, since only a poll takes part in a rebalance.
        full = sum(record.size for record in self._backlog) >= size
        polled = self._poll_group(0 if self._backlog else 0.25, 1 if full else _POLL_RECORDS)
        membership = self._consumer.group_metadata()
        if not (self._rebalances.joined and self._rebalances.resumed):
            self._rejoin(resume, waiting)
            return None
        if membership.generation_id <= 0:  # the broker would not fence a commit under this
            raise TransientError("The worker was silent for too long, and has lost its place in the group.")
        self._backlog += polled
        records = []
        while self._backlog and size > 0:
            records.append(self._backlog.popleft())
            size -= records[-1].size
        reached = self.positions() | {record.partition: record.offset for record in reversed(self._backlog)}
        moved = {p: offset for p, offset in reached.items() if offset != self._handed_out.get(p)}
        self._handed_out = reached
        return Batch(records, moved, membership)

    def _poll_group(self, seconds: float, limit: int) -> list[Record]:
        try:
            return self.poll(seconds, limit)
        except (errors.NoOffsetForPartitionError, errors.OffsetOutOfRangeError):
            if self._rebalances.resumed:
                raise
            return []  # it has just joined, and `resume` is yet to say where to read

    def _rejoin(self, resume: Callable[[dict[int, int | None]], Offsets], waiting: Waiting) -> None:
        # The client discards a join that ends between two polls, so nothing slow comes between them.
        while not self._rebalances.joined:
            waiting()
            self._poll_group(0.25, 1)
        self._backlog.clear()
        committed = {
            place.partition: self._committed(place, waiting) for place in self._consumer.assignment()
        }
        # The client's own positions survive a rebalance, though another worker may have gone on from them.
        self._seek(resume(committed))
        self._handed_out = {
            partition: offset for partition, offset in committed.items() if offset is not None
        }
        self._rebalances.resumed = True

    def _committed(self, place: Any, waiting: Waiting) -> int | None:
        """Return a committed offset. The broker holds it back while an open transaction may still move it."""
        for _ in range(_OPEN_TRANSACTION_SECONDS):
            try:
                offset: int | None = self._consumer.committed(place, timeout_ms=1000)
            except errors.KafkaTimeoutError:
                waiting()
            else:
                return offset
        raise TransientError(
            f"The group's offsets in {self.topic.name} cannot be read. Check the cluster's health."
        )
