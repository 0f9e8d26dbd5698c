"""Mends to kafka-python 3.0, for this process alone. They reach into it, which is why its version is pinned.

Each has a test against the real broker, which shows whether a later version still needs it.
"""

import gzip
import ssl
from collections.abc import Callable
from functools import cache, partial, partialmethod
from typing import Any

import google_crc32c
from kafka import errors
from kafka.consumer.fetcher import Fetcher
from kafka.net.manager import KafkaConnectionManager
from kafka.net.transport import KafkaSSLTransport, KafkaTCPTransport
from kafka.record import default_records

_REFUSALS = (
    errors.SaslAuthenticationFailedError,
    errors.UnsupportedSaslMechanismError,
    ssl.SSLCertVerificationError,
)
_get_connection = KafkaConnectionManager.get_connection
_read_record = default_records.DefaultRecordBatch._read_msg


@cache
def mend_client() -> None:
    # Its own checksum is pure Python, and its gzip level is 9: together they cost eight times as much.
    default_records.calc_crc32c = lambda data: google_crc32c.value(bytes(data))
    default_records.gzip_encode = partial(gzip.compress, compresslevel=1)
    default_records.DefaultRecordBatch._read_msg = _read_record_with_any_headers
    Fetcher.PartitionRecords._contains_abort_marker = _contains_abort_marker
    KafkaConnectionManager.get_connection = _get_connection_unless_refused
    for transport in (KafkaSSLTransport, KafkaTCPTransport):
        transport._sock_recv = partialmethod(_receive_before_hanging_up, transport._sock_recv)


def _receive_before_hanging_up(transport: object, receive: Callable[[object], Any]) -> tuple[bytes, object]:
    """Keep a broker's last words, such as a refusal. The next read meets the closed socket again."""
    data, error = receive(transport)
    return data, None if data else error


def _get_connection_unless_refused(manager: Any, *arguments: Any, **options: Any) -> Any:
    """Raise a refusal at once. The client would repeat a wrong password until it reports a timeout."""

    def remember(error: BaseException) -> None:
        for cause in (error, error.__context__):
            if isinstance(cause, _REFUSALS):
                manager.refusal = cause

    if refusal := getattr(manager, "refusal", None):
        raise refusal
    connection = _get_connection(manager, *arguments, **options)
    if not manager.bootstrapped:
        connection.init_future.add_errback(remember)
    return connection


def _contains_abort_marker(_: object, batch: Any) -> bool:
    """Pass over a transaction marker that compaction has emptied, as Java's client does."""
    marker = next(batch, None) if batch.is_control_batch else None
    return marker is not None and bool(marker.abort)


def _read_record_with_any_headers(batch: Any) -> Any:
    """Replace what is not UTF-8 in a header's name, as Java's client does. It would block its partition."""
    try:
        return _read_record(batch)
    except UnicodeDecodeError:
        batch._buffer = _LenientBytes(batch._buffer)
        return _read_record(batch)


class _LenientBytes(bytes):
    def __getitem__(self, at: Any) -> Any:
        item = super().__getitem__(at)
        return _LenientBytes(item) if isinstance(at, slice) else item

    def decode(self, encoding: str = "utf-8", errors: str = "replace") -> str:
        return super().decode(encoding, errors)
