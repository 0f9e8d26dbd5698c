"""How well the analysis finds noun-verb pairs and term boundaries.

    python benchmarks/analysis.py --data DIR [--split dev] [--ginza]

The rules were written while reading the `dev` split: the treebank's dev file, and the 50 case reports that
are also in `corpora/medical-open`. Report `test`.
"""

import argparse
import ast
import csv
from collections.abc import Iterator
from pathlib import Path

from spacy_thesaurus import Annotator
from spacy_thesaurus.analysis import analyse, normalise
from spacy_thesaurus.analysis.dependency import parsed_arguments
from spacy_thesaurus.files.notes import read_notes

Pair = tuple[int, int]


def treebank(path: Path) -> Iterator[tuple[str, list[int], set[Pair]]]:
    """Yield each sentence's text, the token at each of its characters, and its gold pairs of tokens."""
    for block in path.read_text(encoding="utf-8").strip().split("\n\n"):
        rows = [line.split("\t") for line in block.split("\n") if not line.startswith("#")]
        words = [normalise(row[1]) + ("" if "SpaceAfter=No" in row[9] else " ") for row in rows]
        gold = {
            (index, int(row[6]) - 1)
            for index, row in enumerate(rows)
            if row[3] in ("NOUN", "PROPN")
            and row[7].split(":")[0] in ("nsubj", "obj", "iobj", "obl")
            and rows[int(row[6]) - 1][3] == "VERB"
        }
        yield "".join(words), [index for index, word in enumerate(words) for _ in word], gold


def score_pairs(path: Path, *, ginza: bool) -> str:
    right = found = wanted = 0
    for text, token_at, gold in treebank(path):
        if ginza:
            offsets = [(end, verb) for _, end, verb, _, _ in parsed_arguments(text)]
        else:
            offsets = analyse(text).noun_verb_pairs()
        pairs = {(token_at[end - 1], token_at[verb]) for end, verb in offsets}
        right, found, wanted = right + len(pairs & gold), found + len(pairs), wanted + len(gold)
    f = 2 * right / (found + wanted)
    return f"P {right / found:.3f}  R {right / wanted:.3f}  F {f:.3f}  ({wanted} pairs)"


def case_reports(data: Path, split: str) -> Iterator[tuple[str, list[str]]]:
    learned = "".join(note.text for note in read_notes([data / "corpora/medical-open/case_reports.jsonl.gz"]))
    with (data / "formats/case-reports-multiline.csv").open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            text = row["question"].split("\n", 1)[1][1:-1]
            if (max(text.split("\n"), key=len) in learned) == (split == "dev"):
                yield text, ast.literal_eval(row["answer"])


def score_terms(data: Path, split: str) -> str:
    annotator = Annotator(outside=True)
    right = wanted = reports = 0
    for text, mentions in case_reports(data, split):
        terms = {term["text"] for term in annotator.annotate(text)["terms"]}
        right, wanted, reports = (
            right + sum(m in terms for m in mentions),
            wanted + len(mentions),
            reports + 1,
        )
    return f"{right / wanted:.1%} of {wanted} labelled mentions in {reports} reports"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    parser.add_argument("--ginza", action="store_true", help="also score the pairs of GiNZA's parse")
    options = parser.parse_args()
    sentences = options.data / f"treebank/ja_gsd-ud-{options.split}.conllu"
    print("pairs from particles:", score_pairs(sentences, ginza=False))
    if options.ginza:
        print("pairs from GiNZA:    ", score_pairs(sentences, ginza=True))
    print("terms cut exactly:   ", score_terms(options.data, options.split))


if __name__ == "__main__":
    main()
