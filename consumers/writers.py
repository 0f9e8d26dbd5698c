"""Typed producers: one that sends, and one that commits a batch's results with its offsets."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from kafka import KafkaProducer, OffsetAndMetadata, TopicPartition

from .connection import Clients, TransientError

#: The largest record that `setup` lets the topics take, before compression.
MAX_RECORD_BYTES = 32 * 2**20
_BATCH_BYTES = 500_000
# Room for the framing of a record and its batch, which the broker counts against the limit.
_FRAMING_BYTES = 200
_HEADER_FRAMING_BYTES = 10


class Outgoing(NamedTuple):
    topic: str
    key: bytes | None
    value: bytes | None
    headers: Sequence[tuple[str, bytes]] = ()
    #: None leaves the choice to the hash of the key that Java's producer uses too.
    partition: int | None = None

    @property
    def size(self) -> int:
        """An upper bound on the bytes that the broker counts."""
        headers = sum(len(name.encode()) + len(value) + _HEADER_FRAMING_BYTES for name, value in self.headers)
        return len(self.key or b"") + len(self.value or b"") + headers + _FRAMING_BYTES


class Writer:
    def __init__(self, clients: Clients, limit: int, **options: Any) -> None:
        """`limit` is the largest record, and so batch of records, that the topics take."""
        compression = clients.settings.compression
        self._producer = clients.open(
            KafkaProducer,
            enable_idempotence=True,
            allow_auto_create_topics=False,
            compression_type=None if compression == "none" else compression,
            max_request_size=MAX_RECORD_BYTES,
            batch_size=min(limit, _BATCH_BYTES),
            # Every write ends in a flush, so lingering only lets a partition's records share one batch.
            linger_ms=1000,
            metrics_enabled=False,
            **options,
        )
        clients.on_close(self._drop)

    def _drop(self) -> None:
        # `close` first flushes, and leaves the sending thread running when that times out.
        sender = self._producer._sender
        sender.force_close()
        sender.join(5)
        self._producer.close(timeout=0)

    def write(self, records: Iterable[Outgoing], seconds: float | None = None) -> None:
        """Return once the broker has every record, and raise if it lacks any."""
        sent = [self._producer.send(r.topic, r.value, r.key, list(r.headers), r.partition) for r in records]
        self._producer.flush(seconds)
        for future in sent:
            future.get(seconds)


class TransactionalWriter(Writer):
    def __init__(self, clients: Clients, limit: int, *, slot: str, timeout_seconds: float) -> None:
        """Fence the slot's earlier producer, and end whatever transaction it left open."""
        timeout_ms = int(timeout_seconds * 1000)
        super().__init__(
            clients,
            limit,
            transactional_id=slot,
            transaction_timeout_ms=timeout_ms,
            # A send must not expire while its transaction can still commit.
            delivery_timeout_ms=timeout_ms + 35_000,
        )
        self._timeout_seconds = timeout_seconds
        self._producer.init_transactions()

    def commit(
        self, records: Iterable[Outgoing], topic: str, offsets: dict[int, int], membership: Any
    ) -> None:
        """Write the records and move the group's offsets in `topic`, all or nothing."""
        self._producer.begin_transaction()
        # The client would commit a transaction with a failed send in it, so `write` checks each first.
        self.write(records, self._timeout_seconds)
        moved = {TopicPartition(topic, p): OffsetAndMetadata(offset) for p, offset in offsets.items()}
        transaction = self._producer._transaction_manager
        self._await(transaction.send_offsets_to_transaction(moved, membership))
        self._await(transaction.begin_commit())

    def _await(self, request: Any) -> None:
        # The client's public calls wait for ever, and it loses a request whose coordinator is restarting.
        self._producer._sender.wakeup()
        if not request.wait(self._timeout_seconds * 1000):
            raise TransientError("The broker did not answer a commit within transaction_timeout.")
