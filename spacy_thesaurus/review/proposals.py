"""What the model says of a queued term."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from ..analysis import Analysis, analyse_many, spell
from ..annotator import Annotator, Entry
from ..model import Model
from ..placement.verdicts import INSIDE, SURE
from ..thesaurus.decisions import Growth, abbreviation_subject

#: `listed` is an abbreviation that the starter's list explains.
Status = Literal["placed", "unsure", "outside", "abbreviation", "listed", "modified"]
NEEDING_REVIEW = ("placed", "unsure", "abbreviation")


class Proposal(NamedTuple):
    status: Status
    #: The most probable node, or long form. Empty if there is none.
    best: str
    probability: float
    #: False if the term is likelier to lie outside the thesaurus, however sure its best node is.
    belongs: bool = True

    def reaches(self, confidence: float) -> bool:
        return self.belongs and self.probability >= confidence

    @property
    def is_expansion(self) -> bool:
        return self.status in ("abbreviation", "listed")


class Finding(NamedTuple):
    placement: Entry
    #: None unless the whole term is an abbreviation.
    expansion: Entry | None
    #: Whether annotation would trim it to another term: 右胸水 is counted, but annotated as 胸水.
    modified: bool
    #: Whether an abbreviation list has its best expansion.
    listed: bool

    def belongs(self) -> bool:
        return bool(self.placement.get("belongs", 1.0) >= INSIDE)

    def proposal(self) -> Proposal:
        if self.expansion is not None:
            for best in self.expansion["candidates"]:
                return Proposal(
                    "listed" if self.listed else "abbreviation", best["text"], best["probability"]
                )
            return Proposal("abbreviation", "", 0.0)
        status: Status = "modified" if self.modified else self.placement["status"].replace("known", "placed")
        for best in self.placement["candidates"]:
            # Annotation may be sure of a broad node, but the proposal is the best candidate below it.
            if status == "placed" and best["probability"] < SURE:
                status = "unsure"
            return Proposal(status, best["node"], best["probability"], self.belongs())
        return Proposal(status, "", 0.0)


class Proposer:
    """An annotator that stays as it was loaded, since loading decisions takes too long for each key."""

    def __init__(self, model: Model) -> None:
        self._annotator = Annotator(model, follow=False)
        self._listed = {sense[:2] for senses in model.curation.source_lists().values() for sense in senses}
        with model.counts.reading(), model.curation.reading():
            self._annotator.catch_up()
            self._loaded = model.curation.growth()
        # The first terms build its tables, which no request should wait for.
        self.find(["試験用の語", "試用", "QZX"], self._loaded, evidence=True)

    def would_mislead(self, text: str, now: Growth) -> bool:
        """Return whether a decision on this very term has changed what the model makes of it."""
        key, short = spell(text).key, abbreviation_subject(text)
        undone = key in self._loaded.terms and key not in now.terms
        return undone or self._loaded.standing.get(short) != now.standing.get(short)

    def find(self, texts: Sequence[str], now: Growth, *, evidence: bool = False) -> list[Finding]:
        """Return what the model makes of each unknown term, among the nodes that `now` has."""
        placements = [
            placement | {"candidates": [c for c in placement["candidates"] if now.has_node(c["node"])]}
            for placement in self._annotator.place(texts, explain=evidence)
        ]
        modified = (_is_modified(term, now) for term in analyse_many(list(texts)))
        expansions = self._annotator.expand_whole(texts)
        return list(map(Finding, placements, expansions, modified, map(self._is_listed, expansions)))

    def _is_listed(self, expansion: Entry | None) -> bool:
        if expansion is None or not expansion["candidates"]:
            return False
        best = expansion["candidates"][0]
        return best["source"] == "list" or (expansion["text"], best["text"]) in self._listed


def _is_modified(term: Analysis, growth: Growth) -> bool:
    for mention in term.mentions:
        if mention.counted and mention.counted[0].spelling.text == term.text:
            shorter = [cut.spelling.key for cut in mention.cuts if cut.spelling.text != term.text]
            return len(mention.counted) > 1 or any(map(growth.entries, shorter))
    return False
