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


def start_logging() -> None:
    logging.basicConfig(format="%(asctime)s %(levelname)s %(processName)s: %(message)s")
    logging.getLogger(__package__).setLevel(logging.INFO)


class Child:
    def __init__(
        self, name: str, job: Callable[[Pulse], None], patience: float, *, essential: bool = True
    ) -> None:
        """A child that is not `essential` has no batch to finish, and no part in the health check."""
        self.name, self.essential = name, essential
        self.pulse = Pulse(patience)
        self.process: BaseProcess | None = None
        self._job = job
        self._faults, self._report = _SPAWN.Pipe(duplex=False)
        self._started_at = -float("inf")

    def tend(self) -> None:
        """Start, replace or reap the process as needed, and raise the fault that made it give up."""
        if self.process is not None:
            if self.process.is_alive():
                if self.pulse.overdue:
                    log.error("%s has hung for longer than watchdog_timeout, and is ended.", self.name)
                    self.kill()
                return
            code, self.process = self.process.exitcode, None
            self.pulse["ready"] = False
            if self._faults.poll():
                raise SetupError(self._faults.recv_bytes().decode())
            if code and not self.pulse["stop"]:
                log.error("%s ended with status %s, and is started again.", self.name, code)
                self.pulse.add("restarts")
            return
        if time.monotonic() - self._started_at >= _RESTART_SECONDS:
            self._started_at = time.monotonic()
            self.pulse["stop"] = False
            self.pulse.beat(_START_SECONDS)
            self.process = _SPAWN.Process(
                target=_main, args=(self._job, self.pulse, self._report), name=self.name
            )
            self.process.start()
            log.log(
                logging.INFO if self.essential else logging.DEBUG,
                "Started %s, pid %s.",
                self.name,
                self.process.pid,
            )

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
    # A terminal or systemd signals every process of the daemon, and each then finishes its batch.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: pulse.__setitem__("stop", True))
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
