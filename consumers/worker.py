"""A worker: it reads a batch of notes, and commits their results with its offsets in one transaction."""

import gc
import logging
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress

from spacy_thesaurus.annotator import Annotator
from spacy_thesaurus.errors import ModelError, SetupError, ThesaurusError
from spacy_thesaurus.model import Model

from .cluster import Cluster, Offsets
from .connection import Clients, TransientError, name_taken
from .contributions import require_same_pairs
from .follower import stored_offsets
from .outcomes import SOUND_NOTE, Outcome, outcomes
from .progress import Progress, read_progress
from .pulse import Pulse, StopRequested, keep_connected
from .readers import MAX_BATCH_SECONDS, Batch, Member, Reader
from .settings import Settings
from .snapshots import Snapshots
from .topics import Topics, group_name, record_limit
from .writers import TransactionalWriter

log = logging.getLogger(__name__)

# A producer that sends nothing but bad records must not flood the log.
_WARNING_SECONDS = 60


def work(settings: Settings, pulse: Pulse, topics: Topics, slot: str) -> None:
    """Annotate until told to stop."""
    pulse.beat(MAX_BATCH_SECONDS)
    annotator = _Annotators(settings)
    annotator()  # loading is slow, and must not hold up the group
    keep_connected(
        settings, pulse, lambda clients: _Session(clients, settings, pulse, topics, slot, annotator).serve()
    )


class _Annotators:
    """Returns the annotator to use now: that of the live model, or of the newest snapshot that loads."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._annotator: Annotator | None = None
        self._tried = settings.model
        self._fit_stamp: tuple[int, int] | None = None

    def __call__(self) -> Annotator:
        settings = self._settings
        if self._annotator is None:
            self._tried = settings.model or Snapshots.of(settings).require_newest()
            self._annotator = self._load()
        elif settings.model is None and (newest := Snapshots.of(settings).newest()) and newest != self._tried:
            self._tried, old = newest, self._annotator
            try:
                self._annotator = self._load()
            except ModelError as error:
                log.error("%s The worker keeps %s.", error, old.model.path.name)
            else:
                old.model.close()
                log.info("Took up %s.", self._annotator.model.path.name)
        if (stamp := self._annotator.model.fit_stamp()) != self._fit_stamp:
            self._fit_stamp = stamp
            self._annotator.catch_up()
            gc.collect()  # the last fit's tables are tied in cycles, and full collections are rare here
        return self._annotator

    def _load(self) -> Annotator:
        model = Model(self._tried, frozen=self._settings.model is None)
        if self._annotator is not None and model.pairs != self._annotator.model.pairs:
            raise ModelError(f"{model.path} has another kind of pairs.")
        annotator = Annotator(model, top=self._settings.top, outside=self._settings.outside)
        annotator.annotate_batch([SOUND_NOTE])
        return annotator


class _Session:
    """The life of one set of clients. Any fault ends it, and the next starts from the committed state."""

    def __init__(
        self,
        clients: Clients,
        settings: Settings,
        pulse: Pulse,
        topics: Topics,
        slot: str,
        annotator: Callable[[], Annotator],
    ) -> None:
        self._settings, self._pulse, self._topics, self._slot = settings, pulse, topics, slot
        self._annotator, self._group = annotator, group_name(settings)
        self._cluster = Cluster(clients)
        topics.require_unchanged(self._cluster)
        self._limits = {
            t.name: record_limit(self._cluster, t)
            for t in (topics.annotations, topics.contributions, topics.dead_letters)
        }
        self._writer = TransactionalWriter(
            clients, min(self._limits.values()), slot=slot, timeout_seconds=settings.transaction_timeout
        )
        self._progress_reader = Reader(clients, topics.progress)
        self._member = Member(
            clients, topics.notes, group=self._group, slot=slot, session_seconds=settings.session_timeout
        )
        self._progress: dict[int, Progress] = {}
        self._warned_at = -float("inf")

    def serve(self) -> None:
        try:
            while True:
                self._pulse.waiting()
                batch = self._member.next_batch(self._settings.batch_bytes, self._resume, self._pulse.waiting)
                if batch is not None and batch.offsets:
                    self._process(batch)
                elif batch is not None:
                    self._pulse.beat(MAX_BATCH_SECONDS)
                    self._annotator()
        except TransientError:
            raise
        except (StopRequested, ThesaurusError):
            # A named member keeps its partitions until its session times out, unless it is removed.
            with suppress(Exception):
                self._cluster.remove_member(self._group, self._slot, self._member.member_id)
            raise

    def _process(self, batch: Batch) -> None:
        began, topics = time.monotonic(), self._topics
        # 1. All slow work comes first, so that the transaction is short.
        self._pulse.beat(MAX_BATCH_SECONDS)
        done = outcomes(batch.records, self._annotator(), self._settings, topics, self._limits)
        self._pulse.beat()
        # 2. A note read again after an offset reset is annotated again, but never counted again.
        records = [outcome.result for outcome in done]
        for outcome in done:
            progress = self._progress[outcome.source.partition]
            if outcome.contributions and outcome.source.offset > progress.contributed:
                records += outcome.contributions
                progress.contributed = outcome.source.offset
        for partition, offset in batch.offsets.items():
            self._progress[partition].next = offset
            records.append(self._progress[partition].record(topics, partition))
        # 3. The client reads by topic name, and would carry its offsets over to a re-created topic.
        topics.require_unchanged(self._cluster)
        # 4. Results, counts, progress and offsets appear together, or not at all.
        try:
            self._writer.commit(records, topics.notes.name, batch.offsets, batch.membership)
        except Exception:
            self._require_own_slot(batch)
            raise
        self._count(done, time.monotonic() - began)

    def _require_own_slot(self, batch: Batch) -> None:
        """Stop if another process has this slot, since the two would fence each other for ever."""
        ours = batch.membership.member_id
        if self._cluster.members(self._group).get(self._slot, ours) != ours:
            raise name_taken()

    def _resume(self, committed: dict[int, int | None]) -> Offsets:
        """Return where to read newly assigned partitions from, having read their progress."""
        topics, cluster, model = self._topics, self._cluster, self._annotator().model
        topics.require_unchanged(cluster)
        stored_offsets(model, cluster, topics)  # refuses a snapshot of another stream
        known = read_progress(cluster, self._progress_reader, topics, committed, self._pulse.waiting)
        for progress in known.values():
            require_same_pairs(progress.pairs, model.pairs, topics.contributions)
        starts, ends = cluster.starts(topics.notes), cluster.ends(topics.notes)
        fresh = {"notes": topics.notes, "contributions": topics.contributions, "pairs": model.pairs}
        self._progress = {
            p: known.get(p) or Progress.model_validate(fresh | {"next": starts[p]}) for p in committed
        }
        offsets = {p: self._progress[p].next if offset is None else offset for p, offset in committed.items()}
        for partition, offset in offsets.items():
            where = f"{topics.notes.name}, partition {partition}"
            if offset < starts[partition]:
                raise SetupError(
                    f"{where}: offsets {offset} to {starts[partition] - 1} were deleted before they "
                    "were read. Accept the gap with `spacy-thesaurus-consumer reset --to available`, then "
                    "send those notes and deletions again."
                )
            if max(offset, self._progress[partition].contributed + 1) > ends[partition]:
                raise SetupError(
                    f"{where} ends at offset {ends[partition]}, before notes that were read: the broker has "
                    'lost records. See "After a failure" in docs/kafka.md.'
                )
        log.info("Reading partitions %s of %s.", sorted(offsets), topics.notes.name)
        self._pulse["ready"] = True
        return offsets

    def _count(self, done: list[Outcome], seconds: float) -> None:
        counted = Counter(outcome.counter for outcome in done)
        for counter, amount in counted.items():
            self._pulse.add(counter, amount)
        self._pulse.add("characters", sum(outcome.characters for outcome in done))
        self._pulse.add("transactions")
        self._pulse.add("batch_seconds", seconds)
        dead = [outcome for outcome in done if not outcome.contributions]
        if dead and time.monotonic() - self._warned_at >= _WARNING_SECONDS:
            self._warned_at = time.monotonic()
            first = dead[0].source
            log.warning(
                "Dead letter from %s, partition %d, offset %d: %s. `read dead-letters` lists them all.",
                *(self._topics.notes.name, first.partition, first.offset, dead[0].counter),
            )
