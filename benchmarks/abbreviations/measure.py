"""Measures the finding and expanding of abbreviations.

    python benchmarks/abbreviations/measure.py --data DATA [--counts MODEL/counts.sqlite] [PART...]

The parts are clipped, spotted, notes, senses, speed and table1. Without `--counts`, those that need all corpora
learn them first. `--errors` lists the mistakes in the studied halves.
"""

import argparse
import statistics
import tempfile
import time
from collections import Counter, defaultdict
from functools import cached_property
from pathlib import Path

import numpy as np
from labelled import Pair, corpus, fold, held_out, hide, pairs, studied, table
from table1 import print_table1
from fit_weights import fit_context

from spacy_thesaurus import Annotator, Model
from spacy_thesaurus.abbreviations.background import load_background
from spacy_thesaurus.abbreviations.definitions import find_definitions
from spacy_thesaurus.abbreviations.expander import Expander
from spacy_thesaurus.abbreviations.fitting import fit_expansion
from spacy_thesaurus.abbreviations.generation import Generator
from spacy_thesaurus.abbreviations.lattice import Lattice
from spacy_thesaurus.abbreviations.weights import load_weights
from spacy_thesaurus.analysis import analyse, normalise, spell
from spacy_thesaurus.counts import CountStore


def percent(hits) -> str:
    hits = list(hits)
    return f"{100 * sum(hits) / max(1, len(hits)):.1f}"


def ranks(name: str, cases: list[Pair], answers: list[list[str]]) -> None:
    def row(chosen):
        hits = [
            [pair.accepts(text) for text in texts]
            for pair, texts in zip(cases, answers, strict=True)
            if chosen(pair)
        ]
        return " / ".join(percent(any(row[:k]) for row in hits) for k in (1, 5, 10))

    print(
        f"{name} ({len(cases)}), top 1 / 5 / 10: {row(bool)}; unstudied half {row(lambda p: not studied(p.short))}"
    )


def calibration(outcomes: list[tuple[float, bool]]) -> None:
    for low, high in (0, 0.35), (0.35, 0.7), (0.7, 0.9), (0.9, 1.01):
        if inside := [(p, right) for p, right in outcomes if low <= p < high]:
            print(
                f"    stated {percent(p for p, _ in inside)}, right {percent(r for _, r in inside)} ({len(inside)})"
            )


class Benchmark:
    def __init__(self, data: Path, counts: Path | None, errors: bool, scratch: Path) -> None:
        self.data, self._counts, self.errors, self._scratch = data, counts, errors, scratch
        self.starter = Model()
        self.curated = self.starter.curation.curated()
        self.starter_arrays = self.starter.load_fit().parts["abbreviations"]
        self.clinical = pairs(data / "abbreviations" / "clinical-pairs.tsv", "clipped")

    @cached_property
    def all_counts(self) -> CountStore:
        if self._counts:
            return CountStore(self._counts, frozen=True)
        model = Model.create(self._scratch / "model", empty=True)
        model.learn(
            [
                note
                for name in ("medical-open", "medical-measure", "general")
                for note in corpus(self.data, name)
            ]
        )
        return model.counts

    @cached_property
    def all_arrays(self):
        return fit_expansion(self.curated.thesaurus, self.all_counts, None)

    def cross_validated(self, arrays, curated, counts) -> list[dict]:
        """Return each clinical pair's entry, under context weights that were fitted without it."""
        generator = Generator(Lattice(self.starter_arrays, load_background()), load_weights())
        entries = {}
        for held in range(4):
            rest = [pair for pair in self.clinical if fold(pair.short, 4) != held]
            weights = load_weights() | {"context": fit_context(generator, self.starter.counts, rest)}
            expander = Expander(arrays, curated, counts, top=10, weights=weights)
            entries |= {
                i: expander.expand(p.short, p.sentence) for i, p in enumerate(self.clinical) if p not in rest
            }
        return [entries[index] for index in sorted(entries)]

    def clipped(self) -> None:
        no_list = self.curated._replace(lists={})
        for name, arrays, curated, counts in (
            ("All corpora, no list", self.all_arrays, no_list, self.all_counts),
            ("Starter", self.starter_arrays, self.curated, self.starter.counts),
            ("Starter, no list", self.starter_arrays, no_list, self.starter.counts),
        ):
            entries = self.cross_validated(arrays, curated, counts)
            ranks(name, self.clinical, [[c["text"] for c in entry["candidates"]] for entry in entries])
            scored = [
                (pair, entry)
                for pair, entry in zip(self.clinical, entries, strict=True)
                if entry["candidates"]
            ]
            given = [pair.accepts(entry["expansion"]) for pair, entry in scored if entry["expansion"]]
            print(f"  expansion given for {len(given)}, right in {percent(given)}")
            calibration(
                [
                    (e["candidates"][0]["probability"], p.accepts(e["candidates"][0]["text"]))
                    for p, e in scored
                ]
            )
            for pair, entry in scored if self.errors else ():
                if studied(pair.short) and not pair.accepts(entry["expansion"]):
                    print(
                        "   ",
                        pair.short,
                        *[(c["text"], c["probability"], c["validity"]) for c in entry["candidates"][:2]],
                    )
            expander = Expander(arrays, curated, counts, top=10)
            bare = [[c["text"] for c in expander.expand(pair.short)["candidates"]] for pair in self.clinical]
            ranks("  without the sentence", self.clinical, bare)

        def generated(lattice, cases, **options):
            generator = Generator(lattice, load_weights(), **options)
            return [
                [candidate.text for candidate in generator.ranked(pair.short).candidates] for pair in cases
            ]

        lattice, general = Lattice(self.all_arrays, load_background()), defaultdict(list)
        for pair in filter(held_out, pairs(self.data / "abbreviations" / "sudachi-pairs.tsv", "clipped")):
            general[pair.short] += pair.longs
        cases = [Pair(*item) for item in general.items()]
        ranks("Held-out general pairs, synonym groups off", cases, generated(lattice, cases, synonyms=False))
        cases = [pair for pair in self.clinical if all(len(spell(long).words) > 1 for long in pair.longs)]
        hide(lattice, [long for pair in cases for long in pair.longs])
        ranks("Compounds with their long forms hidden", cases, generated(lattice, cases, synonyms=False))

    def spotted(self) -> None:
        annotator = Annotator(self.starter)
        for kind in "clipped", "latin", "other":
            cases = pairs(self.data / "abbreviations" / "clinical-pairs.tsv", kind)
            results = [
                {a["text"]: a["expansion"] for a in annotator.annotate(p.sentence)["abbreviations"]}
                for p in cases
            ]
            found = [
                (pair, result) for pair, result in zip(cases, results, strict=True) if pair.short in result
            ]
            unstudied = percent(
                p.short in r for p, r in zip(cases, results, strict=True) if not studied(p.short)
            )
            print(
                f"Found in their sentences, {kind} ({len(cases)}): {100 * len(found) / len(cases):.1f}; unstudied half "
                f"{unstudied}; expansion right in {percent(pair.accepts(result[pair.short]) for pair, result in found)}"
            )
            if self.errors:
                print(
                    "   ",
                    *[
                        (p.short, *r)
                        for p, r in zip(cases, results, strict=True)
                        if studied(p.short) and p.short not in r
                    ],
                )

    def notes(self) -> None:
        """Score one decision for each form and document. The expansion is that of its first occurrence."""
        labels = defaultdict(list)
        for row in table(self.data / "abbreviations" / "note-labels.tsv"):
            labels[row["id"]].append(row)
        annotator, tallies, outcomes = Annotator(self.starter), defaultdict(Counter), []
        for document in corpus(self.data, "medical-measure"):
            if document.id not in labels:
                continue
            rows = labels[document.id]
            gold = defaultdict(list)
            for row in rows:
                if row["kind"] not in ("either", "none"):
                    gold[normalise(row["short"])] += row["long"].split("|")
            neutral = {normalise(row["short"]) for row in rows if row["kind"] == "either"}
            found = {
                normalise(a["text"]): a for a in reversed(annotator.annotate(document.text)["abbreviations"])
            }
            hits = [form for form in found if form in gold]
            wrong = [form for form in hits if not Pair(form, gold[form]).accepts(found[form]["expansion"])]
            false, missed = found.keys() - gold.keys() - neutral, gold.keys() - found.keys()
            outcomes += [
                (c["probability"], Pair(f, gold[f]).accepts(c["text"]))
                for f in hits
                for c in found[f]["candidates"][:1]
            ]
            for half in "all", "studied" if studied(document.id) else "unstudied":
                tallies[half].update(hits=len(hits), wrong=len(wrong), false=len(false), missed=len(missed))
            if self.errors and studied(document.id) and (wrong or false or missed):
                text = normalise(document.text).replace("\n", " ")
                shown = {
                    name: [text[max(0, text.find(f) - 5) :][: len(f) + 10] + f"«{f}»" for f in sorted(forms)]
                    for name, forms in (("false", false), ("missed", missed))
                    if forms
                }
                print("   ", shown, *[(form, found[form]["expansion"], gold[form][0]) for form in wrong])
        for half, n in sorted(tallies.items()):
            print(
                f"Notes, {half} ({n['hits'] + n['missed']} forms): precision {100 * n['hits'] / (n['hits'] + n['false']):.1f}, "
                f"recall {100 * n['hits'] / (n['hits'] + n['missed']):.1f}, expansion right {100 - 100 * n['wrong'] / n['hits']:.1f}"
            )
        calibration(outcomes)

    def senses(self) -> None:
        annotator, cases = Annotator(self.starter), pairs(self.data / "abbreviations" / "senses.tsv")
        chosen = [annotator.expand(pair.short, pair.sentence)["expansion"] for pair in cases]
        right = [pair.accepts(long) for pair, long in zip(cases, chosen, strict=True)]
        unstudied = percent(hit for pair, hit in zip(cases, right, strict=True) if not studied(pair.short))
        usual = percent(pair.accepts(annotator.expand(pair.short)["candidates"][0]["text"]) for pair in cases)
        print(
            f"Senses ({len(cases)}): {percent(right)}; unstudied half {unstudied}; without the sentence {usual}"
        )
        for pair, long in zip(cases, chosen, strict=True):
            if self.errors and studied(pair.short) and not pair.accepts(long):
                print("   ", pair.sentence, long)

    def speed(self) -> None:
        def seconds(work, *arguments):
            start = time.process_time()
            work(*arguments)
            return time.process_time() - start

        analyses = [analyse(document.text) for document in corpus(self.data, "medical-measure")]
        characters = sum(len(analysis.text) for analysis in analyses)
        expander = Expander(self.starter_arrays, self.curated, self.starter.counts, top=5)
        print(f"Finding and expanding in {characters:,} characters: {seconds(expander.find, analyses):.2f} s")
        defining = seconds(lambda: list(map(find_definitions, analyses)))
        print(f"Definitions: {defining / characters * 1e6:.3f} µs a character")
        print(
            f"Another Expander: {seconds(lambda: Expander(self.starter_arrays, self.curated, self.starter.counts, top=5)) * 1e3:.0f} ms"
        )
        for name, arrays, counts in (
            ("starter", self.starter_arrays, self.starter.counts),
            ("all corpora", self.all_arrays, self.all_counts),
        ):
            expander = Expander(dict(arrays), self.curated._replace(lists={}), counts, top=5)
            expander.expand("胸部")
            times = [1e3 * seconds(expander.expand, pair.short, pair.sentence) for pair in self.clinical]
            fitting = seconds(fit_expansion, self.curated.thesaurus, counts, None)
            print(
                f"A new form, {name}: median {statistics.median(times):.1f} ms, worst {np.max(times):.1f} ms; a fit {fitting:.1f} s"
            )

    def table1(self) -> None:
        print_table1(self.data, dict(self.all_counts.scan("n")))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument(
        "--counts", type=Path, help="counts of all three corpus folders, learned after `init --empty`"
    )
    parser.add_argument("--errors", action="store_true")
    parser.add_argument(
        "parts", nargs="*", default=["speed", "clipped", "spotted", "notes", "senses", "table1"]
    )
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        benchmark = Benchmark(options.data, options.counts, options.errors, Path(scratch))
        for part in options.parts:
            getattr(benchmark, part)()
