"""Prometheus metrics and the health check, served by the supervisor for all of its processes."""

import logging
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, InfoMetricFamily, Metric

from spacy_thesaurus.errors import ModelError, SetupError

from .children import Child
from .cluster import Cluster
from .connection import Clients
from .notes import Fault
from .pulse import Pulse, StopRequested, keep_connected
from .settings import Settings
from .status import Status, read_status
from .topics import Topics

log = logging.getLogger(__name__)

_STATUS_SECONDS = 1
# A status this old means that the broker has stopped answering.
_STALE_SECONDS = 30
_COUNTERS = {
    "annotations": "Notes annotated.",
    "deletions": "Deletions passed on.",
    "characters": "Characters of notes annotated.",
    "transactions": "Batches committed.",
    "batch_seconds": "Seconds spent on batches.",
    "contributions": "Contributions applied to the model.",
    "malformed_contributions": "Records in the contributions topic that no worker wrote.",
    "refits": "Fits of the model.",
    "snapshots": "Snapshots published.",
    "reconnections": "Times that a process dropped its clients after a fault.",
    "restarts": "Processes replaced after a crash or a hang.",
}


class Monitor:
    """Asks the broker for the lags in a thread of its own, so that a silent broker holds nothing up."""

    def __init__(self, settings: Settings, topics: Topics, children: Sequence[Child]) -> None:
        self._settings, self._topics, self._children = settings, topics, children
        self._pulse = Pulse(settings.watchdog_timeout)
        self._measured_at = -float("inf")
        self.status: Status | None = None
        #: What ended the thread, for the supervisor to raise.
        self.fault: Exception | None = None

    def _watch(self) -> None:
        try:
            keep_connected(self._settings, self._pulse, self._measure)
        except StopRequested:
            return
        except Exception as fault:
            self.fault = fault

    def _measure(self, clients: Clients) -> None:
        cluster = Cluster(clients)
        while True:
            self._topics.require_unchanged(cluster)
            with suppress(ModelError):  # the children judge the model: a worker can outlive a bad snapshot
                self.status = read_status(cluster, self._settings, self._topics)
            self._measured_at, self._pulse["ready"] = time.monotonic(), True
            self._pulse.sleep(_STATUS_SECONDS)

    def problems(self) -> list[str]:
        """Return what keeps the daemon from being healthy."""
        problems = [
            f"{child.name} is not ready"
            for child in self._children
            if not child.pulse["ready"] or (child.process is not None and child.pulse.overdue)
        ]
        if not self._pulse["ready"] or time.monotonic() - self._measured_at > _STALE_SECONDS:
            problems.append("the broker does not answer")
        return problems

    def collect(self) -> Iterator[Metric]:
        def total(counter: str) -> float:
            return sum(child.pulse[counter] for child in self._children)

        for counter, meaning in _COUNTERS.items():
            yield CounterMetricFamily(f"thesaurus_{counter}", meaning, total(counter))
        dead = CounterMetricFamily("thesaurus_dead_letters", "Dead letters written.", labels=["error"])
        for fault in Fault:
            dead.add_metric([fault], total(fault))
        yield dead
        yield GaugeMetricFamily("thesaurus_healthy", "1 while /health answers 200.", not self.problems())
        if (status := self.status) is None:
            return
        for topic, lags in (("notes", status.notes_lag), ("contributions", status.contributions_lag)):
            lag = GaugeMetricFamily(
                f"thesaurus_{topic}_lag", f"Offsets of {topic} to go.", labels=["partition"]
            )
            for partition, offsets in lags.items():
                lag.add_metric([str(partition)], offsets)
            yield lag
        yield GaugeMetricFamily("thesaurus_documents", "Documents in the model.", status.documents)
        yield InfoMetricFamily("thesaurus_model", "The model's version.", {"version": status.model or ""})

    @contextmanager
    def serving(self) -> Iterator[None]:
        host, port = self._settings.metrics_host, self._settings.metrics_port
        try:
            server = _Server((host, port), _Handler)
        except OSError as error:
            raise SetupError(
                f"Metrics cannot be served on {host}:{port} ({error.strerror}). "
                "Choose another --metrics-port."
            ) from None
        server.monitor = self
        log.info("Serving http://%s:%d/metrics and /health.", host, server.server_port)
        for job in (self._watch, server.serve_forever):
            threading.Thread(target=job, daemon=True).start()
        with server:
            try:
                yield
            finally:
                self._pulse["stop"] = True
                server.shutdown()


class _Server(ThreadingHTTPServer):
    monitor: Monitor

    def handle_error(self, request: object, client_address: object) -> None:
        """A client that hangs up is not worth a traceback."""


class _Handler(BaseHTTPRequestHandler):
    server: _Server
    timeout = 10

    def do_GET(self) -> None:
        path, content_type = self.path.partition("?")[0], "text/plain; charset=utf-8"
        if path == "/metrics":
            code, body, content_type = 200, generate_latest(self.server.monitor), CONTENT_TYPE_LATEST
        elif path == "/health":
            problems = self.server.monitor.problems()
            code, body = (
                503 if problems else 200,
                "".join(f"{line}\n" for line in problems or ["ok"]).encode(),
            )
        else:
            code, body = 404, b"Try /metrics or /health.\n"
        self.send_response(code)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        """Scrapes are not logged."""
