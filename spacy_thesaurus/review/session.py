"""One reviewer's sitting: it answers the page at once, and keeps the queue current in between."""

import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from ..errors import ModelError
from ..model import Model
from ..thesaurus.decisions import Decision
from .examples import Examples
from .proposals import Proposer
from .queue import Basis, Queue

_POLL_SECONDS = 0.25
# A learner may add notes all day, and a new queue costs seconds. Forgotten notes do not wait.
_RECOUNT_SECONDS = 30.0
_REFIT = "import sys; from spacy_thesaurus import Model; Model(sys.argv[1]).refit()"


class Session:
    def __init__(self, model: Model, reviewer: str, examples: Examples) -> None:
        model.require_writable()
        self.reviewer, self.examples = reviewer, examples
        #: The decisions of each step taken here, for undo.
        self.steps: list[list[Decision]] = []
        self._model = model
        self._queue = Queue(Model(model.path))
        self._built = time.monotonic()
        self._lock = threading.Lock()
        self._turnstile = threading.Lock()
        self._stopping = threading.Event()
        self._refit: subprocess.Popen[bytes] | None = None
        self._refit_tried = ""

    @contextmanager
    def queue(self) -> Iterator[Queue]:
        """Hold the queue, up to date with every decision and with the thesaurus."""
        with self._turn():
            if self._queue.basis.thesaurus != self._queue.model.curation.versions()["thesaurus"]:
                self._queue = Queue(self._queue.model)
            self._queue.follow_decisions()
            yield self._queue

    @contextmanager
    def _turn(self) -> Iterator[None]:
        # Whoever waits holds the turnstile, so the background cannot take the lock twice in a row.
        with self._turnstile:
            self._lock.acquire()
        try:
            yield
        finally:
            self._lock.release()

    def propose_step(self) -> bool:
        """Make proposals for a moment, and return whether any are left to make."""
        with self.queue() as queue:
            return queue.propose_next()

    def renew(self) -> None:
        """Build a new queue beside the present one if its basis has changed, or the proposer it needs."""
        now, old = Basis.of(self._model), self._queue.basis
        if time.monotonic() - self._built < _RECOUNT_SECONDS:
            now = now._replace(counts=old.counts)
        if now != old:
            queue = Queue(Model(self._model.path))
            queue.inherit(self._queue)
            with self._turn():
                self._queue, self._built = queue, time.monotonic()
        elif (queue := self._queue).needs_proposer:
            proposer = Proposer(Model(self._model.path))
            with self._turn():
                queue.take_proposer(proposer)

    def _refit_when_due(self) -> None:
        """Refit in a process of its own, where it cannot hold up the page."""
        if self._refit is not None:
            if (status := self._refit.poll()) is None:
                return
            self._refit = None
            if status:
                raise ModelError(f"The refit failed. Run `spacy-thesaurus refit --model {self._model.path}`.")
        version = self._model.curation.fit_version()
        if version != self._refit_tried:
            self._refit_tried = version
            if self._model.refit_due():
                self._refit = subprocess.Popen(
                    [sys.executable, "-P", "-c", _REFIT, str(self._model.path)],
                    stderr=subprocess.DEVNULL,  # a traceback may quote a term
                    env=os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"},
                )

    @contextmanager
    def kept_current(self, report: Callable[[Exception], None]) -> Iterator[None]:
        """Propose, renew and refit in the background for as long as the block runs."""
        thread = threading.Thread(target=self._keep_current, args=(report,), daemon=True)
        thread.start()
        try:
            yield
        finally:
            self._stopping.set()
            thread.join()
            if self._refit is not None:  # it stays due, and the fit is replaced whole or not at all
                self._refit.terminate()
                self._refit.wait()

    def _keep_current(self, report: Callable[[Exception], None]) -> None:
        pause = 0.0
        while not self._stopping.wait(pause):
            try:
                self._refit_when_due()
                self.renew()
                until, pause = time.monotonic() + _POLL_SECONDS, 0.0
                while not pause and time.monotonic() < until:
                    pause = 0.0 if self.propose_step() else _POLL_SECONDS
            except Exception as error:
                report(error)
                pause = _RECOUNT_SECONDS
