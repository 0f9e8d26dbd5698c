"""A child process of the daemon, which is replaced when it dies or hangs."""

import logging
import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess

from spacy_thesaurus.cli.running import run
from spacy_thesaurus.errors import SetupError

from .pulse import Pulse, StopRequested

log = logging.getLogger(__name__)

# kafka-python's clients have threads, which a fork would not copy.
_SPAWN = multiprocessing.get_context("spawn")
_START_SECONDS = 600
# The least time from one start to the next, so that a process that always dies does not spin.
_RESTART_SECONDS = 1
# The wait after a fit has failed, for want of memory or disk, say.
_RETRY_SECONDS = 60


def start_logging() -> None:
    logging.basicConfig(format="%(asctime)s %(levelname)s %(processName)s: %(message)s")
    logging.getLogger(__package__).setLevel(logging.INFO)


class Child:
    def __init__(
        self, name: str, job: Callable[[Pulse], None], patience: float, *, essential: bool = True
    ) -> None:
        """A child that is not `essential` has no batch to finish, and the others go on when it fails."""
        self.name, self.essential = name, essential
        self.pulse = Pulse(patience)
        self.process: BaseProcess | None = None
        self._job = job
        self._faults, self._report = _SPAWN.Pipe(duplex=False)
        self._next_start = 0.0
        self.pulse["ready"] = not essential

    def tend(self) -> None:
        """Start, end or reap the process as needed. Raise the fault of an essential one that gave up."""
        if self.process is None:
            if time.monotonic() >= self._next_start:
                self._start()
        elif not self.process.is_alive():
            self._reap(self.process.exitcode)
        elif self.pulse.overdue:
            log.error("%s has hung for longer than watchdog_timeout, and is ended.", self.name)
            self.kill()

    def _start(self) -> None:
        self._next_start = time.monotonic() + _RESTART_SECONDS
        self.pulse["stop"] = False
        self.pulse.beat(_START_SECONDS)
        self.process = _SPAWN.Process(
            target=_main, args=(self._job, self.pulse, self._report), name=self.name
        )
        self.process.start()
        if self.essential:
            log.info("Started %s, pid %s.", self.name, self.process.pid)

    def _reap(self, status: int | None) -> None:
        self.process = None
        fault = self._faults.recv_bytes().decode() if self._faults.poll() else None
        if fault and self.essential:
            raise SetupError(fault)
        if fault or status:
            log.error("%s is started again after it failed: %s", self.name, fault or f"exit status {status}.")
            self.pulse.add("restarts")
            if not self.essential:
                self._next_start = time.monotonic() + _RETRY_SECONDS
        if fault or status or self.essential:
            self.pulse["ready"] = False

    def ask_to_stop(self) -> None:
        self.pulse["stop"] = True
        if not self.essential:
            self.kill()

    def wait(self) -> None:
        """Return once it has ended, by itself or at the watchdog's hand."""
        while self.process is not None and self.process.is_alive() and not self.pulse.overdue:
            self.process.join(0.1)
        self.kill()

    def kill(self) -> None:
        if self.process is not None:
            self.process.kill()
            self.process.join()


def _main(job: Callable[[Pulse], None], pulse: Pulse, report: Connection) -> None:
    # A terminal or systemd signals every process of the daemon, and the supervisor stops them in order.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    start_logging()

    def until_stopped() -> None:
        try:
            job(pulse)
        except StopRequested:
            return

    try:
        run(until_stopped)
    except SystemExit as fault:  # the supervisor prints it, once, however many children meet it
        report.send_bytes(str(fault.code).removeprefix("Error: ").encode("utf-8", "replace"))


def _end_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)
