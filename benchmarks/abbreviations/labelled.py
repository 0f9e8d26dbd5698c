"""The data that the abbreviation benchmarks share, and how it is split."""

import csv
import zlib
from pathlib import Path
from typing import NamedTuple

from spacy_thesaurus.analysis import normalise, spell
from spacy_thesaurus.document import Document
from spacy_thesaurus.files.notes import read_notes

WRITTEN = Path(__file__).with_name("written")


def written_words() -> list[str]:
    return (WRITTEN / "words.txt").read_text("utf-8").split()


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


def reported_forms(data: Path) -> set[str]:
    """Return the clipped forms of the report halves. No ranker or network may see them."""
    clinical = pairs(data / "abbreviations" / "clinical-pairs.tsv", "clipped")
    notes = table(data / "abbreviations" / "note-labels.tsv")
    return {pair.short for pair in clinical if not studied(pair.short)} | {
        normalise(row["short"]) for row in notes if row["kind"] == "clipped" and not studied(row["id"])
    }
