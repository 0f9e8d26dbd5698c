"""The daemon's first process: it checks everything once, then starts and tends the others."""

import logging
import multiprocessing
import os
import signal
import socket
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from hashlib import blake2b
from pathlib import Path

from filelock import FileLock, Timeout

from spacy_thesaurus.errors import SetupError
from spacy_thesaurus.model import COUNTS, Model

from .children import Child, start_logging
from .cluster import Cluster
from .connection import connect
from .follower import STREAM, follow, stored_offsets
from .monitoring import Monitor
from .settings import Settings
from .snapshots import Snapshots
from .topics import Topics, group_name
from .upkeep import do_upkeep, keep_up
from .worker import work

log = logging.getLogger(__name__)

_TEND_SECONDS = 0.1


def supervise(settings: Settings, *, workers: int, until_idle: bool = False) -> None:
    """Run until a signal or, with `until_idle`, until nothing is left to read.

    With a model, a follower keeps it up to date. With snapshots alone, the workers are frozen.
    """
    multiprocessing.current_process().name = "supervisor"
    start_logging()
    # The processes are the parallelism: a pool of threads in each would only compete for the cores.
    for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ.setdefault(variable, "1")
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: sys.exit(0))  # nothing has begun yet
    with ExitStack() as held:
        topics = _prepare(settings, held)
        if workers > topics.notes.partitions:
            log.warning(
                "%s has only %d partitions, so some workers will idle.",
                topics.notes.name,
                topics.notes.partitions,
            )
        follower, others = _children(settings, topics, workers)
        monitor = Monitor(settings, topics, [*follower, *others])
        signals: list[int] = []
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda received, _: signals.append(received))
        with monitor.serving(), _stopping(follower), _stopping(others):
            caught_up = False
            while not signals and not (
                until_idle and _is_idle(monitor, follower + others, settings, workers)
            ):
                if monitor.fault is not None:
                    raise monitor.fault
                # No note is annotated, and no snapshot published, from a model that is still far behind.
                caught_up = caught_up or all(child.pulse["ready"] for child in follower)
                for child in follower + (others if caught_up else []):
                    child.tend()
                time.sleep(_TEND_SECONDS)
        if not signals and settings.model is not None:
            signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
            signal.signal(signal.SIGINT, lambda *_: sys.exit(0))
            with Model(settings.model) as model:
                do_upkeep(settings, others[-1].pulse, model, at_once=True)
    log.info("Stopped.")


def _prepare(settings: Settings, held: ExitStack) -> Topics:
    """Return the topics, having checked them and the model, and taken the folders' locks."""
    with connect(settings) as clients:
        cluster = Cluster(clients)
        topics = Topics.find(cluster, settings)
        for warning in topics.check(cluster):
            log.warning("%s", warning)
        if settings.model is None:
            Snapshots.of(settings).require_newest()
            return topics
        if not (settings.model / COUNTS).exists():
            log.info("Making %s from the starter model and its thesaurus.", settings.model)
            Model.create(settings.model).close()
        with Model(settings.model) as model:
            model.require_writable()
            _hold(held, settings.model / "follower.lock", "To add workers, give that one --workers.")
            stored_offsets(model, cluster, topics)
            if model.counts.get(STREAM) is None and (documents := model.counts.totals().documents):
                log.warning(
                    "%s has %d documents that did not come through Kafka. They stay, but a model rebuilt "
                    "from the topic will lack them.",
                    *(settings.model, documents),
                )
    if settings.snapshots is not None:
        settings.snapshots.mkdir(mode=0o700, parents=True, exist_ok=True)
        _hold(held, settings.snapshots / "learner.lock", "One learner serves any number of workers.")
    return topics


def _hold(held: ExitStack, lock: Path, remedy: str) -> None:
    try:
        held.enter_context(FileLock(lock, mode=0o600, timeout=0))
    except Timeout:
        raise SetupError(f"Another daemon is already writing to {lock.parent}. {remedy}") from None


def _children(settings: Settings, topics: Topics, workers: int) -> tuple[list[Child], list[Child]]:
    """Return the follower, if there is one, and those that wait for it. Upkeep comes last."""
    patience, name = settings.watchdog_timeout, f"{group_name(settings)}.{_daemon_name(settings)}"
    others = [
        Child(f"worker-{n}", partial(work, settings, topics=topics, slot=f"{name}.{n}"), patience)
        for n in range(workers)
    ]
    if settings.model is None:
        return [], others
    others.append(Child("upkeep", partial(keep_up, settings), patience, essential=False))
    return [Child("follower", partial(follow, settings, topics=topics), patience)], others


def _daemon_name(settings: Settings) -> str:
    """Return a name that survives a restart, so that a new worker fences the one that it replaces."""
    if settings.name is not None:
        return settings.name
    folder = settings.model or Snapshots.of(settings).folder
    return blake2b(os.fsencode(f"{socket.gethostname()} {folder.absolute()}"), digest_size=6).hexdigest()


def _is_idle(monitor: Monitor, children: list[Child], settings: Settings, workers: int) -> bool:
    if monitor.status is None or not all(child.pulse["ready"] for child in children if child.essential):
        return False
    notes_left = workers > 0 and any(monitor.status.notes_lag.values())
    contributions_left = settings.model is not None and any(monitor.status.contributions_lag.values())
    return not notes_left and not contributions_left


@contextmanager
def _stopping(children: list[Child]) -> Iterator[None]:
    try:
        yield
    finally:
        for child in children:
            child.ask_to_stop()
        for child in children:
            child.wait()
