"""The models that the measurements share, and how figures are printed."""

from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from labelled import Pair, corpus, pairs, studied

from spacy_thesaurus import Annotator, Model
from spacy_thesaurus.abbreviations.fitting import fit_expansion
from spacy_thesaurus.counts import CountStore


class Setting:
    def __init__(self, data: Path, counts: Path | None, errors: bool, scratch: Path) -> None:
        self.data, self._counts, self.errors, self._scratch = data, counts, errors, scratch
        self.starter = Model()
        self.annotator = Annotator(self.starter)
        self.curated = self.starter.curation.curated()
        self.without_list = self.curated._replace(lists={})
        self.starter_arrays = self.starter.load_fit().parts["abbreviations"]
        self.clinical = self.pairs("clinical-pairs.tsv", "clipped")

    def pairs(self, name: str, kind: str | None = None) -> list[Pair]:
        return pairs(self.data / "abbreviations" / name, kind)

    @cached_property
    def all_counts(self) -> CountStore:
        if self._counts:
            return CountStore(self._counts, frozen=True)
        model = Model.create(self._scratch / "model", empty=True)
        for name in "medical-open", "medical-measure", "general":
            model.learn(corpus(self.data, name))
        return model.counts

    @cached_property
    def all_arrays(self):
        return fit_expansion(self.curated.thesaurus, self.all_counts, None)


def percent(hits: Iterable[float]) -> str:
    hits = list(hits)
    return f"{100 * sum(hits) / max(1, len(hits)):.1f}"


def halves(cases: list[Pair], hits: list[bool]) -> str:
    """Return the share of hits among all cases, and in the report half."""
    reported = [hit for pair, hit in zip(cases, hits, strict=True) if not studied(pair.short)]
    half = f" (report half {percent(reported)} of {len(reported)})" if reported else ""
    return f"{percent(hits)} of {len(hits)}{half}"


def calibration(outcomes: list[tuple[float, bool]]) -> None:
    """Print the stated probability of best candidates beside the share that were right."""
    for low, high in (0, 0.35), (0.35, 0.7), (0.7, 0.9), (0.9, 1.01):
        if inside := [(stated, right) for stated, right in outcomes if low <= stated < high]:
            stated, right = map(percent, zip(*inside, strict=True))
            print(f"    stated {stated}, right {right} ({len(inside)})")
