"""What a child process and its supervisor share: a deadline, counters, and the word to stop."""

import logging
import time
from collections.abc import Callable
from multiprocessing.sharedctypes import RawArray

from .connection import Clients, TransientError, connect
from .notes import Fault
from .settings import Settings

log = logging.getLogger(__name__)

COUNTERS = (
    *("annotations", "deletions", "characters", "transactions", "batch_seconds", *Fault),
    *("contributions", "malformed_contributions", "refits", "snapshots", "reconnections", "restarts"),
)
_CELLS = {name: cell for cell, name in enumerate(("deadline", "ready", "stop", *COUNTERS))}
_MAX_RETRY_SECONDS = 10


class StopRequested(Exception):
    """Ends a wait in a process that has been told to stop."""


class Pulse:
    """Plain shared memory. It has no lock, which a killed process would leave held."""

    def __init__(self, patience: float) -> None:
        self._patience = patience
        self._cells = RawArray("d", len(_CELLS))

    def __getitem__(self, name: str) -> float:
        return float(self._cells[_CELLS[name]])

    def __setitem__(self, name: str, value: float) -> None:
        self._cells[_CELLS[name]] = value

    def add(self, name: str, amount: float = 1) -> None:
        self[name] += amount

    def beat(self, within: float = 0) -> None:
        """Promise another beat within the watchdog's timeout, or within a longer time."""
        self["deadline"] = time.monotonic() + max(within, self._patience)

    @property
    def overdue(self) -> bool:
        return time.monotonic() > self["deadline"]

    def waiting(self) -> None:
        """Beat at a point where it is safe to stop, and stop if told to."""
        self.beat()
        if self["stop"]:
            raise StopRequested

    def sleep(self, seconds: float) -> None:
        until = time.monotonic() + seconds
        while (left := until - time.monotonic()) > 0:
            self.waiting()
            time.sleep(min(left, 0.1))


def keep_connected(settings: Settings, pulse: Pulse, serve: Callable[[Clients], None]) -> None:
    """Run `serve` until it returns. After a transient fault, drop its clients and run it with new ones."""
    delay, reported = 0.0, ""
    while True:
        pulse.waiting()
        try:
            with connect(settings) as clients:
                return serve(clients)
        except TransientError as error:
            if pulse["ready"]:
                delay, reported = 0.0, ""
            pulse["ready"] = False
            pulse.add("reconnections")
            if str(error) != reported:
                log.warning("%s Starting again from the committed state.", reported := str(error))
            delay = min(2 * delay + 0.25, _MAX_RETRY_SECONDS)
            pulse.sleep(delay)
