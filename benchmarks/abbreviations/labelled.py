"""The data that the abbreviation benchmarks share, and how it is split."""

import csv
import re
import zlib
from collections.abc import Callable
from copy import copy
from pathlib import Path
from typing import NamedTuple

import numpy as np

from spacy_thesaurus.abbreviations.lattice import Lattice
from spacy_thesaurus.abbreviations.lexicon import Lexicon
from spacy_thesaurus.analysis import normalise, spell
from spacy_thesaurus.document import Document
from spacy_thesaurus.files.notes import read_notes


def corpus(data: Path, name: str) -> list[Document]:
    return list(read_notes(sorted((data / "corpora" / name).glob("*.jsonl.gz"))))


def table(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def fold(name: str, folds: int) -> int:
    return zlib.crc32(name.encode()) % folds


def studied(name: str) -> bool:
    """Return whether a document or form is in the half whose errors shaped the rules."""
    return fold(name, 2) == 0


class Pair(NamedTuple):
    short: str
    #: The accepted long forms. None of them means that the form is an ordinary word.
    longs: list[str]
    sentence: str = ""

    def accepts(self, long: str | None) -> bool:
        """Return whether this is an accepted long form, or a spelling variant of one."""
        return long is not None and spell(long).key in {spell(normalise(own)).key for own in self.longs}


def pairs(path: Path, kind: str | None = None) -> list[Pair]:
    return [
        Pair(
            normalise(row["short"]),
            [*filter(None, row["long"].split("|"))],
            normalise(row.get("sentence", "")),
        )
        for row in table(path)
        if kind is None or row["kind"] == kind
    ]


def held_out(pair: Pair) -> bool:
    """Return whether a general pair is one of the tenth that the clipping model never sees."""
    return fold(pair.short, 10) == 0


def hide(lattice: Lattice, longs: list[str]) -> None:
    """Take every compound that holds one of these long forms out of both word sets, but not their pairs."""
    holds = re.compile("|".join(map(re.escape, longs))).search
    background = lattice.background = copy(lattice.background)
    background.lexicon, lattice.compounds = (
        _Hiding(x, holds) for x in (background.lexicon, lattice.compounds)
    )


class _Hiding(Lexicon):
    def __init__(self, lexicon: Lexicon, holds: Callable[[str], object]) -> None:
        vars(self).update(vars(lexicon))
        self._hidden = np.array([holds(text) is not None for text in self.texts]) & (self.sizes > 1)
        self._bulk = np.where(self._hidden, np.float32(np.inf), self._bulk)

    def find(self, text):
        index = super().find(text)
        return -1 if self._hidden[index] else index

    def covering(self, short, prior, limit):
        entries, scores = super().covering(short, prior, limit)
        return entries[np.isfinite(scores)], scores[np.isfinite(scores)]
