"""The review queue: one row a term, with what the model proposes and what was decided.

It lives in memory alone, so it adds nothing to the model's files that `forget` would have to find.
"""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from ..analysis import Analysis, analyse_many, spell
from ..annotator import Annotator, Entry
from ..model import Model
from ..thesaurus.decisions import Decision, Growth, abbreviation_subject, term_subject
from .outline import Outline, searchable
from .sightings import Sighting, sightings

#: `listed` is an abbreviation that the starter's list explains.
Status = Literal["placed", "unsure", "outside", "abbreviation", "listed", "modified"]
#: `open` is all that needs a reviewer. `lapsed` rows came back because their node was dropped.
Shown = Literal["open", "lapsed", "accepted", "rejected"] | Status
NEEDING_REVIEW = ("placed", "unsure", "abbreviation")


class Proposal(NamedTuple):
    status: Status
    #: The most probable node, or long form. Empty if there is none.
    best: str
    probability: float

    @property
    def is_expansion(self) -> bool:
        return self.status in ("abbreviation", "listed")


class Finding(NamedTuple):
    """All that the model says of a term."""

    placement: Entry
    #: None unless the whole term is an abbreviation.
    expansion: Entry | None
    #: Whether annotation would trim it to another term: 右胸水 is counted, but annotated as 胸水.
    modified: bool

    def proposal(self) -> Proposal:
        if self.expansion is not None:
            for best in self.expansion["candidates"]:
                listed = best["source"] == "list"
                return Proposal("listed" if listed else "abbreviation", best["text"], best["probability"])
            return Proposal("abbreviation", "", 0.0)
        status: Status = "modified" if self.modified else self.placement["status"].replace("known", "placed")
        for best in self.placement["candidates"]:
            return Proposal(status, best["node"], best["probability"])
        return Proposal(status, "", 0.0)


@dataclass(slots=True)
class Row:
    key: str
    text: str
    documents: int
    #: The subjects of decisions on it as a term, and as a short form.
    subject: str
    short_subject: str
    #: Whether the source thesaurus or the user's own list already has it.
    known: bool
    proposal: Proposal | None = None
    #: False while the proposal is one that an earlier fit made.
    fresh: bool = False

    def position(self) -> tuple[int, str]:
        return -self.documents, self.key


class Filter(NamedTuple):
    status: Shown = "open"
    branch: str = ""
    text: str = ""
    #: The least probability of the proposal.
    confidence: float = 0.0


class Queue:
    """The queue under one fit and one state of the counts. It follows decisions as they are made.

    Proposals are made on demand, or ahead of it by `propose_next`. One thread at a time may use it.
    """

    def __init__(self, model: Model) -> None:
        self.model = model
        self.basis = basis_of(model)
        self.growth = self._annotators_growth = model.curation.growth()
        self.outline = Outline(self.growth)
        self.annotator = Annotator(model, follow=False)
        self.annotator.catch_up()
        self._listed = {sense.short for sense in model.curation.source_lists().get("user", [])}
        self.rows = [self._row(sighting) for sighting in sightings(model.counts)]
        self.by_key = {row.key: row for row in self.rows}
        self._add_unseen(self.growth)
        self._next = 0

    def _row(self, sighting: Sighting) -> Row:
        key, text, documents = sighting
        known = key in self.growth.source.by_key or text in self._listed
        return Row(key, text, documents, term_subject(key), abbreviation_subject(text), known)

    def _add_unseen(self, growth: Growth) -> None:
        """Give a row to each accepted word that no note holds, so that its decision can be undone."""
        for decision in (*growth.standing.values(), *growth.lapsed.values()):
            if decision.key and decision.key not in self.by_key:
                row = self.by_key[decision.key] = self._row(Sighting(decision.key, decision.text, 0))
                if decision.action == "boundary":
                    row.subject = decision.subject
                self.rows.insert(bisect_right(self.rows, row.position(), key=Row.position), row)

    def follow_decisions(self) -> None:
        growth = self.model.curation.growth()
        if growth is not self.growth:
            if not self.growth.standing.keys() <= growth.standing.keys():
                self._rewind(self.growth.standing.keys() - growth.standing.keys())
            self.growth = growth
            self.outline.follow(growth)
            self._add_unseen(growth)

    def _rewind(self, undone: set[str]) -> None:
        """Go back to the first reopened row that was passed over while it was decided."""
        for n, row in enumerate(self.rows[: self._next]):
            if not row.fresh and (row.subject in undone or row.short_subject in undone):
                self._next = n
                return

    def inherit(self, earlier: "Queue") -> None:
        """Take an earlier queue's proposals, so that filters keep working while new ones are made."""
        same_fit = earlier.basis._replace(counts="") == self.basis._replace(counts="")
        for row in self.rows if earlier.basis.thesaurus == self.basis.thesaurus else ():
            if old := earlier.by_key.get(row.key):
                row.proposal = old.proposal
                row.fresh = old.fresh and same_fit and old.documents == row.documents

    def decision(self, row: Row) -> Decision | None:
        """Return what settled a row. A short form found not to be one is still an unknown term."""
        standing = self.growth.standing
        as_short = standing.get(row.short_subject)
        return standing.get(row.subject) or (as_short if as_short and as_short.action == "expand" else None)

    def is_open(self, row: Row) -> bool:
        if row.known or row.key in self.growth.terms or self.decision(row):
            return False
        return row.documents > 0 or row.subject in self.growth.lapsed

    def select(self, wanted: Filter) -> list[Row]:
        """Return the rows that pass, in order. An open row without a proposal yet cannot."""
        rows, growth = self.rows, self.growth
        if typed := searchable(wanted.text):
            key = spell(typed).key or typed
            rows = [row for row in rows if key in row.key or typed in row.text]
        under = self.outline.subtree(wanted.branch) if wanted.branch else None
        if wanted.status in ("accepted", "rejected"):
            standing, rejected = growth.standing, wanted.status == "rejected"
            rows = [row for row in rows if row.subject in standing or row.short_subject in standing]
            return [row for row in rows if self._was_decided(row, rejected=rejected, under=under)]
        if wanted.status == "lapsed":
            return [row for row in rows if row.subject in growth.lapsed and self.is_open(row)]
        # Whoever searches for a word wants it found, whatever the model makes of it.
        any_status = wanted.status == "open" and bool(typed)
        statuses = NEEDING_REVIEW if wanted.status == "open" else (wanted.status,)
        return [
            row
            for row in rows
            if (proposal := row.proposal)
            and (any_status or proposal.status in statuses or row.subject in growth.lapsed)
            and proposal.probability >= wanted.confidence
            and (under is None or proposal.best in under)
            and self.is_open(row)
        ]

    def _was_decided(self, row: Row, *, rejected: bool, under: set[str] | None) -> bool:
        decision = self.decision(row) or self.growth.standing[row.short_subject]
        if rejected != (decision.action in ("reject", "not_abbreviation")):
            return False
        return under is None or any(term.node in under for term in self.growth.entries(decision.key))

    def explain(self, texts: Sequence[str], *, evidence: bool) -> list[Finding]:
        before, now = self._annotators_growth, self.growth
        # Loading decisions into the annotator is slow, and it can do without the latest acceptances.
        # It must not go on with one that was undone, or expand what is no abbreviation.
        if before is not now and (
            not before.standing.items() <= now.standing.items() or any(map(self._newly_unexpanded, texts))
        ):
            self.annotator.catch_up()
            self._annotators_growth = now
        placements = self.annotator.place(texts, explain=evidence)
        modified = map(self._is_modified, analyse_many(list(texts)))
        return list(map(Finding, placements, self.annotator.expand_whole(texts), modified))

    def _is_modified(self, term: Analysis) -> bool:
        if len(term.mentions) != 1 or term.mentions[0].counted[0].spelling.text != term.text:
            return False
        shorter = [cut.spelling.key for cut in term.mentions[0].cuts if cut.spelling.text != term.text]
        return len(term.mentions[0].counted) > 1 or any(map(self.growth.entries, shorter))

    def _newly_unexpanded(self, text: str) -> bool:
        before, now = self._annotators_growth, self.growth
        return text in now.rejected_abbreviations and text not in before.rejected_abbreviations

    def propose(self, rows: Iterable[Row]) -> None:
        """Bring the proposals of those rows that are open up to date."""
        if stale := [row for row in rows if not row.fresh and self.is_open(row)]:
            for row, found in zip(
                stale, self.explain([row.text for row in stale], evidence=False), strict=True
            ):
                row.proposal, row.fresh = found.proposal(), True

    def propose_next(self, count: int) -> bool:
        """Make the proposals of the next rows, and return whether any are left."""
        self.propose(self.rows[self._next : self._next + count])
        self._next = min(self._next + count, len(self.rows))
        return self._next < len(self.rows)

    def progress(self) -> float:
        return self._next / len(self.rows) if self.rows else 1.0


class Basis(NamedTuple):
    """What a queue was built from. When it changes, a new queue is due."""

    thesaurus: str
    lists: str
    fit: tuple[int, int]
    counts: str


def basis_of(model: Model) -> Basis:
    versions = model.curation.versions()
    return Basis(
        versions["thesaurus"], versions.get("lists", ""), model.fit_stamp(), model.counts.totals().digest
    )
