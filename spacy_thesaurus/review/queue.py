"""The review queue: one row a term, with what the model proposes and what was decided.

It lives in memory alone, so it adds nothing to the model's files that `forget` would have to find.
"""

import time
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Literal, NamedTuple, Self

from ..analysis import normalise, spell
from ..model import Model
from ..thesaurus.decisions import Decision, abbreviation_subject, term_subject
from .outline import Outline, searchable
from .proposals import NEEDING_REVIEW, Finding, Proposal, Proposer, Status
from .sightings import Sighting, sightings

#: `open` is all that needs a reviewer. `lapsed` rows came back because their node was dropped.
Shown = Literal["open", "lapsed", "accepted", "rejected"] | Status
# No request waits for longer than a moment and one more batch of proposals.
_MOMENT_SECONDS = 0.02
_BATCH = 10
# Keeps a row in the queue, with nothing to accept.
_WAITING = Proposal("unsure", "", 0.0)


@dataclass(slots=True, eq=False)
class Row:
    key: str
    text: str
    documents: int
    #: The subjects of decisions on it as a term, and as a short form.
    subject: str
    short_subject: str
    #: Whether it is neither known nor decided.
    open: bool = False
    lapsed: bool = False
    proposal: Proposal | None = None
    #: False while the proposal is missing, or one that an earlier fit made.
    fresh: bool = False

    def position(self) -> tuple[int, str]:
        return -self.documents, self.key


class Filter(NamedTuple):
    status: Shown = "open"
    branch: str = ""
    text: str = ""
    #: The least probability of the proposal.
    confidence: float = 0.0


class Basis(NamedTuple):
    """What a queue was built from. When it changes, a new queue is due."""

    thesaurus: str
    lists: str
    fit: tuple[int, int]
    #: Contributions ever taken back, and the digest of those that remain.
    removals: int
    counts: str

    @classmethod
    def of(cls, model: Model) -> Self:
        versions, totals = model.curation.versions(), model.counts.totals()
        lists = versions.get("lists", "")
        return cls(versions["thesaurus"], lists, model.fit_stamp(), totals.removals, totals.digest)


class Queue:
    """The queue under one fit and one state of the counts. It follows decisions as they are made.

    Proposals are made on demand, or ahead of it by `propose_next`. One thread at a time may use it.
    """

    def __init__(self, model: Model) -> None:
        self.model = model
        self.basis = Basis.of(model)
        self.growth = model.curation.growth()
        self.outline = Outline(self.growth)
        self._proposer = Proposer(model)
        #: Whether some term waits for a proposer that has loaded the latest decisions.
        self.needs_proposer = False
        self._listed = {sense.short for sense in model.curation.source_lists().get("user", [])}
        self._by_key: dict[str, Row] = {}
        self._by_subject: dict[str, Row] = {}
        #: The rows before this one have had their turn for a proposal.
        self._next = 0
        self.rows = [self._new_row(sighting) for sighting in sightings(model.counts)]
        self._add_unseen([*self.growth.standing.values(), *self.growth.lapsed.values()])

    def _new_row(self, sighting: Sighting, subject: str = "") -> Row:
        row = Row(*sighting, subject or term_subject(sighting.key), abbreviation_subject(sighting.text))
        self._by_key[row.key] = self._by_subject[row.short_subject] = row
        self._by_subject.setdefault(row.subject, row)
        self._settle(row)
        return row

    def _settle(self, row: Row) -> None:
        growth = self.growth
        known = row.key in growth.source.by_key or row.key in growth.terms or row.text in self._listed
        undecided = not known and self.decision(row) is None
        row.lapsed = undecided and row.subject in growth.lapsed
        row.open = row.lapsed or (undecided and row.documents > 0)

    def _add_unseen(self, decisions: Iterable[Decision]) -> None:
        """Give a row to each accepted word that no note holds, so that its decision can be undone."""
        size = len(self.rows)
        for action, subject, text, key, *_ in decisions:
            if key and key not in self._by_key and subject not in self._by_subject:
                self.rows.append(self._new_row(Sighting(key, text, 0), subject * (action == "boundary")))
        if len(self.rows) > size:
            unseen = bisect_left(self.rows, 0, key=lambda row: -row.documents)
            self.rows[unseen:] = sorted(self.rows[unseen:], key=Row.position)
            self._next = min(self._next, unseen)

    def row_of(self, term: str) -> Row | None:
        return self._by_key.get(spell(normalise(term).strip()).key)

    def rows_about(self, decisions: Iterable[Decision]) -> list[Row]:
        """Return, in order, the rows that these decisions settle."""
        found = [row for d in decisions for row in (self._by_subject.get(d.subject), self._by_key.get(d.key))]
        return sorted({row for row in found if row}, key=Row.position)

    def follow_decisions(self) -> None:
        before, self.growth = self.growth, self.model.curation.growth()
        if before is self.growth:
            return
        self.outline.follow(self.growth)
        made, undone = self.growth.decisions_not_in(before), before.decisions_not_in(self.growth)
        self._add_unseen(made)
        for row in self.rows_about(made + undone):
            self._settle(row)
            if row.open:
                row.fresh = False
                self._next = min(self._next, bisect_left(self.rows, row.position(), key=Row.position))

    def inherit(self, earlier: "Queue") -> None:
        """Take an earlier queue's proposals, so that filters keep working while new ones are made."""
        only_grown = earlier.basis._replace(counts="") == self.basis._replace(counts="")
        for row in self.rows if earlier.basis.thesaurus == self.basis.thesaurus else ():
            if old := earlier._by_key.get(row.key):
                row.proposal = old.proposal
                row.fresh = old.fresh and only_grown and old.documents == row.documents

    def decision(self, row: Row) -> Decision | None:
        """Return what settled a row. A short form found not to be one is still an unknown term."""
        standing = self.growth.standing
        as_short = standing.get(row.short_subject)
        return standing.get(row.subject) or (as_short if as_short and as_short.action == "expand" else None)

    def select(self, wanted: Filter) -> list[Row]:
        """Return the rows that pass, in order. An open row without a proposal yet passes no status."""
        status, rows = wanted.status, self.rows
        under = self.outline.subtree(wanted.branch) if wanted.branch else None
        if typed := searchable(wanted.text):
            key = spell(typed).key or typed
            rows = [row for row in rows if key in row.key or typed in row.text]
        if status in ("accepted", "rejected"):
            decided = {self._by_subject.get(subject) for subject in self.growth.standing}
            return [row for row in rows if row in decided and self._was(row, status, under)]
        if under is not None:
            rows = [row for row in rows if row.proposal and row.proposal.best in under]
        if wanted.confidence:
            rows = [row for row in rows if row.proposal and row.proposal.reaches(wanted.confidence)]
        # Whoever searches for a word wants it found, whatever the model makes of it.
        if status == "open" and typed:
            rows = [row for row in rows if row.open]
        else:
            statuses = NEEDING_REVIEW if status == "open" else (status,)
            with_lapsed = status in ("open", "lapsed")
            rows = [
                row
                for row in rows
                if row.open
                and ((row.proposal and row.proposal[0] in statuses) or (row.lapsed and with_lapsed))
            ]
        return rows

    def _was(self, row: Row, outcome: str, under: set[str] | None) -> bool:
        decision = self.decision(row) or self.growth.standing[row.short_subject]
        if (outcome == "rejected") != (decision.action in ("reject", "not_abbreviation")):
            return False
        return under is None or any(term.node in under for term in self.growth.entries(decision.key))

    def must_wait(self, text: str) -> bool:
        """Return whether the term cannot be judged before `take_proposer`, and if so ask for that."""
        waits = self._proposer.would_mislead(text, self.growth)
        self.needs_proposer |= waits
        return waits

    def take_proposer(self, proposer: Proposer) -> None:
        self._proposer, self.needs_proposer, self._next = proposer, False, 0

    def explain(self, texts: Sequence[str]) -> list[Finding]:
        return self._proposer.find(texts, self.growth, evidence=True)

    def propose_briefly(self, rows: Iterable[Row]) -> None:
        """Bring the proposals of these rows up to date, as far as a moment allows."""
        due, deadline = self._due(rows), time.thread_time() + _MOMENT_SECONDS
        while time.thread_time() < deadline and (batch := list(islice(due, _BATCH))):
            findings = self._proposer.find([row.text for row in batch], self.growth)
            for row, finding in zip(batch, findings, strict=True):
                row.proposal, row.fresh = finding.proposal(), True

    def _due(self, rows: Iterable[Row]) -> Iterator[Row]:
        for row in rows:
            if row.open and not row.fresh:
                if self.must_wait(row.text):
                    row.proposal = _WAITING
                else:
                    yield row

    def propose_next(self) -> bool:
        """Spend a moment on the next proposals, and return whether any may be left."""
        self.propose_briefly(self._taking_turns())
        return self._next < len(self.rows)

    def _taking_turns(self) -> Iterator[Row]:
        while self._next < len(self.rows):
            self._next += 1
            yield self.rows[self._next - 1]

    def progress(self) -> float:
        return self._next / len(self.rows) if self.rows else 1.0
