"""Fits `spacy_thesaurus/abbreviations/weights.json`.

    python benchmarks/abbreviations/fit_weights.py --data DATA

It reads the starter model, `corpora/medical-open`, `sudachi-pairs.tsv`, and `abbreviations_written.tsv`: a
model-written table of clipped forms and ordinary chart words, none of whose forms is labelled in the test
files. `clinical-pairs.tsv` gives only the three weights of context, which the benchmark cross-validates.
"""

import argparse
import math
import random
import re
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
import orjson
from labelled import Pair, corpus, fold, held_out, hide, pairs, table
from fit_spotter import fit_spotter
from scipy.optimize import minimize

from spacy_thesaurus import Model
from spacy_thesaurus.abbreviations import senses, weights
from spacy_thesaurus.abbreviations.background import load_background
from spacy_thesaurus.abbreviations.clipping import Clipping
from spacy_thesaurus.abbreviations.context import Note
from spacy_thesaurus.abbreviations.fitting import fit_compounds, term_compounds
from spacy_thesaurus.abbreviations.generation import CONTEXT, Chooser, Generator
from spacy_thesaurus.abbreviations.initials import fit_initials
from spacy_thesaurus.abbreviations.lattice import Lattice
from spacy_thesaurus.abbreviations.lists import AbbreviationList
from spacy_thesaurus.abbreviations.ranking import CHEAP, DEAR, cheap_features, shortlist
from spacy_thesaurus.analysis import analyse, normalise, spell
from spacy_thesaurus.files.abbreviation_lists import read_senses
from spacy_thesaurus.model import STARTER

WRITTEN = Path(__file__).with_name("written") / "clipped.tsv"
USES = ("予定", "施行", "実施", "後", "中", "時", "開始", "投与", "目的", "終了", "依頼", "結果")


def softmax_weights(choices, *, penalty, offsets=None, shares=None):
    """Return the weights that give the right rows most probability. A choice is (features, right rows)."""
    features, right = (np.concatenate(part) for part in zip(*choices, strict=True))
    owners = np.repeat(np.arange(len(choices)), [len(rows) for rows, _ in choices])
    offset = np.concatenate(offsets) if offsets else 0
    share = np.ones(len(choices)) if shares is None else np.array(shares)
    scale = np.maximum(features.std(0), 0.4)
    features = features / scale

    def loss(w):
        odds = np.exp(features @ w + offset)
        total, good = np.bincount(owners, odds), np.bincount(owners, odds * right)
        slope = features.T @ (share[owners] * odds * (1 / total[owners] - right / good[owners]))
        return share @ np.log(total / good) + penalty * w @ w / 2, slope + penalty * w

    return minimize(loss, np.zeros(len(scale)), jac=True, method="L-BFGS-B").x / scale


def named(names, values):
    return {name: round(float(value), 3) for name, value in zip(names, values, strict=True)}


def right_rows(pair, candidates):
    return np.array([pair.accepts(candidate.text) for candidate in candidates], bool)


def training_lattices(starter, written):
    """Return the starter's lattice, and two harder ones with the weight of each in the fit.

    In one, the short forms are in daily use and general words are counted too, as in a model that has
    learned notes and other text. In the other, no long form is attested whole.
    """
    background, chance = load_background(), random.Random(0)
    counted, terms = dict(starter.counts.scan("n")), term_compounds(starter.curation.curated().thesaurus)
    busy = Counter(counted)
    for index, text in enumerate(background.lexicon.texts):
        if n := int(math.exp(background.about(text).fame * 1.3 + chance.gauss(-2.5, 1.2))):
            busy[" ".join(background.lexicon.words(index))] += n
    for pair in chance.sample(written, len(written) // 2):
        n = int(math.exp(chance.uniform(1, 6)))
        busy[" ".join(spell(pair.short).words)] += n
        for use in chance.sample(USES, 3):
            busy[" ".join(spell(pair.short + use).words)] += 1 + int(n * chance.random() / 3)
    arrays = fit_compounds(counted, terms)
    plain, hidden = Lattice(arrays, background), Lattice(arrays, background)
    hide(hidden, [long for pair in written for long in pair.longs])
    return [(plain, 1.0), (Lattice(fit_compounds(busy, terms), background), 0.7), (hidden, 0.15)]


def fit_ranker(data, written, lattices):
    """Return the clipping tables and both stages' weights. No pair's features use tables that saw it."""
    path = data / "abbreviations" / "sudachi-pairs.tsv"
    medical = {row["short"] for row in table(path) if row["domain"] == "medical"}
    general = [
        (pair.short, spell(normalise(pair.longs[0])).words, 1.0 if pair.short in medical else 0.1)
        for pair in pairs(path, "clipped")
        if not held_out(pair)
    ]

    def clipping(without):
        own = [
            (pair.short, spell(pair.longs[0]).words, 1.0)
            for pair in written
            if fold(pair.short, 5) != without
        ]
        return Clipping.fit(general + own)

    folds = [clipping(index) for index in range(5)]
    cases = [
        (
            pair,
            lattice,
            share,
            cheap_features(pair.short, lattice.candidates(pair.short), lattice, folds[fold(pair.short, 5)]),
        )
        for lattice, share in lattices
        for pair in written
    ]
    found = [
        ((cheap.features, rows), share)
        for pair, _, share, cheap in cases
        if (rows := right_rows(pair, cheap.candidates)).any()
    ]
    first = softmax_weights([choice for choice, _ in found], penalty=4, shares=[share for _, share in found])
    choices = []
    for pair, lattice, _, cheap in cases:
        candidates, features = shortlist(pair.short, cheap, first, lattice)
        rows = right_rows(pair, candidates)
        with_none = np.pad(features, ((0, 1), (0, 1)))
        with_none[-1, -1] = 1
        choices.append((with_none, np.append(rows, not rows.any())))
    second = softmax_weights(choices, penalty=4, shares=[share for _, _, share, _ in cases])
    return {
        "clipping": clipping(None).tables,
        "shortlist": named(CHEAP, first),
        "ranking": named((*CHEAP, *DEAR, "none of these"), second),
    }


def fit_context(generator, counts, examples: list[Pair]):
    """Return the weights of a clipped form's context, on top of its candidates' scores without any."""
    chooser = Chooser(generator, counts, {"context": dict.fromkeys(CONTEXT, 0)})
    choices, offsets = [], []
    for pair in examples:
        ranked, start = generator.ranked(pair.short), pair.sentence.find(pair.short)
        if (rows := right_rows(pair, ranked.candidates)).any():
            note = Note(analyse(pair.sentence))
            choices.append((chooser.features(pair.short, note, start, start + len(pair.short)), rows))
            offsets.append(ranked.scores)
    return named(CONTEXT, softmax_weights(choices, penalty=0.3, offsets=offsets))


def sense_cases(texts, listed):
    """Yield each ambiguous form in texts where it has been put in the place of one of its long forms."""
    chance, holding = random.Random(0), defaultdict(list)
    ambiguous = {short: rows for short, rows in listed.by_short.items() if len(rows) > 1}
    longs = sorted(
        {sense.long for rows in ambiguous.values() for sense in rows if len(sense.long) > 1},
        key=lambda x: (-len(x), x),
    )
    whole = re.compile(f"(?<![ァ-ー一-鿿])(?:{'|'.join(map(re.escape, longs))})(?![ァ-ー一-鿿])")
    for text in texts:
        for long in dict.fromkeys(whole.findall(text)):
            holding[long].append(text)
    for short, rows in ambiguous.items():
        choice = senses.Senses(rows)
        for index, sense in enumerate(rows):
            found = holding[sense.long]
            for text in chance.sample(found, min(len(found), 2 + int(sense.weight))):
                start = text.index(sense.long)
                yield choice, index, Note(analyse(text.replace(sense.long, short))), start, start + len(short)


def fit_senses(texts, listed):
    cases = list(sense_cases(texts, listed))
    choices = [
        (np.array(choice.features(note, start, end), float), np.arange(len(choice.senses)) == index)
        for choice, index, note, start, end in cases
    ]
    fitted = softmax_weights(choices, penalty=1, offsets=[choice.priors for choice, *_ in cases])
    # Prose that spells a term out seldom shows how charts write its short form, so these are set by hand.
    return named(senses.FEATURES, fitted) | {"beside": 4.0, "number": 2.5, "lacks number": -0.5, "named": 1.5}


def fit_all(data: Path):
    starter, listed = Model(), read_senses(STARTER / "abbreviations.tsv")
    texts = [normalise(document.text) for document in corpus(data, "medical-open")]
    written = pairs(WRITTEN)
    clipped = [pair for pair in written if pair.longs]
    lattices = training_lattices(starter, clipped)
    fitted = {"format": weights.FORMAT} | fit_ranker(data, clipped, lattices)
    generators = [Generator(lattice, fitted) for lattice, _ in lattices[:2]]
    clinical = pairs(data / "abbreviations" / "clinical-pairs.tsv", "clipped")
    return (
        fitted
        | fit_spotter(written, texts, generators)
        | {
            "context": fit_context(generators[0], starter.counts, clinical),
            "senses": fit_senses(texts, AbbreviationList(listed)),
            "initials": fit_initials((sense.short, sense.long) for sense in listed if sense.short.isascii()),
        }
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parts = fit_all(parser.parse_args().data)
    lines = [orjson.dumps(name) + b": " + orjson.dumps(part) for name, part in parts.items()]
    weights.PATH.write_bytes(b"{\n" + b",\n".join(lines) + b"\n}\n")
