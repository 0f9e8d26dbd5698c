"""Fits `spacy_thesaurus/abbreviations/weights.json`.

    python benchmarks/abbreviations/fit_weights.py --data DATA

It reads the starter model, `corpora/medical-open`, `sudachi-pairs.tsv`, and the model-written files in
`written/`. Of `clinical-pairs.tsv`, the study half joins the spotter's examples, and all of it gives the
three weights of context, which the benchmark cross-validates. No ranker or network sees a form of
a report half.
"""

import argparse
import math
import random
import re
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
import orjson
from fit_spotter import fit_spotter
from hiding import uncharted, without_compounds
from labelled import (
    WRITTEN,
    Pair,
    corpus,
    fold,
    held_out,
    pairs,
    reported_forms,
    studied,
    table,
    written_words,
)
from scipy.optimize import minimize

from spacy_thesaurus import Model
from spacy_thesaurus.abbreviations import senses, weights
from spacy_thesaurus.abbreviations.background import SHORT, load_background
from spacy_thesaurus.abbreviations.clipping import Clipping
from spacy_thesaurus.abbreviations.context import Note
from spacy_thesaurus.abbreviations.fitting import fit_compounds, term_compounds
from spacy_thesaurus.abbreviations.generation import CONTEXT, Chooser, Generator
from spacy_thesaurus.abbreviations.initials import fit_initials
from spacy_thesaurus.abbreviations.lattice import Lattice
from spacy_thesaurus.abbreviations.lists import AbbreviationList
from spacy_thesaurus.abbreviations.ranking import CHEAP, DEAR, cheap_features, shortlists
from spacy_thesaurus.analysis import analyse, normalise, spell
from spacy_thesaurus.files.abbreviation_lists import read_senses
from spacy_thesaurus.model import STARTER

USES = ("予定", "施行", "実施", "後", "中", "時", "開始", "投与", "目的", "終了", "依頼", "結果")
#: Where the weights of context start. The starter has seen few short forms, so it barely moves some of them.
CONTEXT_PRIOR = 2.0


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

    In one, half the short and long forms are in daily use and general words are counted too, as in a model
    that has learned notes and other text. In the other, no long form is attested whole.

    In all, the chart vocabulary lacks the written words, the short forms and half of their long forms, as it
    lacks those that users bring.
    """
    hidden = {long for pair in written if fold(pair.short, 2) for long in pair.longs}
    compounds = {long for pair in written for long in pair.longs} - hidden
    hidden |= set(written_words()) - compounds
    background = uncharted(lambda text: text in hidden or load_background().about(text).flags & SHORT)
    chance = random.Random(0)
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
    for pair in chance.sample(written, len(written) // 2):
        busy[" ".join(spell(pair.longs[0]).words)] += int(math.exp(chance.uniform(0, 4)))
    arrays = fit_compounds(counted, terms, background)
    return [
        (Lattice(arrays, background), 1.0),
        (Lattice(fit_compounds(busy, terms, background), background), 0.7),
        (without_compounds(arrays, background, [long for pair in written for long in pair.longs]), 0.15),
    ]


def fit_ranker(data, written, unseen, lattices):
    """Return the clipping tables and both stages' weights. No pair's features use tables that saw it."""
    path = data / "abbreviations" / "sudachi-pairs.tsv"
    medical = {row["short"] for row in table(path) if row["domain"] == "medical"}
    general = [
        (pair.short, spell(normalise(pair.longs[0])).words, 1.0 if pair.short in medical else 0.1)
        for pair in pairs(path, "clipped")
        if not held_out(pair) and pair.short not in unseen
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
        (pair, lattice, share, cheap_features(pair.short, longs, lattice, folds[fold(pair.short, 5)]))
        for lattice, share in lattices
        for pair in written
        for longs in lattice.candidates([pair.short]).values()
    ]
    found = [
        ((cheap.features, rows), share)
        for pair, _, share, cheap in cases
        if (rows := right_rows(pair, cheap.candidates)).any()
    ]
    first = softmax_weights([choice for choice, _ in found], penalty=4, shares=[share for _, share in found])
    choices, shares = [], []
    for pair, lattice, share, cheap in cases:
        ((candidates, features),) = shortlists({pair.short: cheap}, first, lattice)
        rows, usual = right_rows(pair, candidates), right_rows(Pair(pair.short, pair.longs[:1]), candidates)
        with_none = np.pad(features, ((0, 1), (0, 1)))
        with_none[-1, -1] = 1
        choices.append((with_none, np.append(rows, not rows.any())))
        shares.append(share)
        if usual.any() and usual.sum() < rows.sum():  # of several right forms, the first is the usual one
            choices.append((with_none[:-1][rows], usual[rows]))
            shares.append(share)
    second = softmax_weights(choices, penalty=4, shares=shares)
    return {
        "clipping": clipping(None).tables,
        "shortlist": named(CHEAP, first),
        "ranking": named((*CHEAP, *DEAR, "none of these"), second),
    }


def fit_context(generator, counts, examples: list[Pair]):
    """Return the weights of a clipped form's context, on top of its candidates' scores without any."""
    chooser = Chooser(generator, counts, {"context": dict.fromkeys(CONTEXT, 0)})
    choices, offsets = [], []
    for pair in examples + pairs(WRITTEN / "contexts.tsv"):
        ranked, start = generator.ranked(pair.short), pair.sentence.find(pair.short)
        if (rows := right_rows(pair, ranked.candidates)).any():
            note = Note(analyse(pair.sentence))
            features = chooser.features(pair.short, note, start, start + len(pair.short))
            choices.append((features, rows))
            offsets.append(ranked.scores + CONTEXT_PRIOR * features.sum(1))
    return named(CONTEXT, CONTEXT_PRIOR + softmax_weights(choices, penalty=1, offsets=offsets))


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


def written_sense_cases(listed):
    for pair in pairs(WRITTEN / "senses.tsv"):
        rows, start = listed.senses(pair.short), pair.sentence.index(pair.short)
        index = next(index for index, sense in enumerate(rows) if pair.accepts(sense.long))
        yield senses.Senses(rows), index, Note(analyse(pair.sentence)), start, start + len(pair.short)


def fit_senses(texts, listed):
    prose, written = list(sense_cases(texts, listed)), list(written_sense_cases(listed))
    choices = [
        (np.array(choice.features(note, start, end), float), np.arange(len(choice.senses)) == index)
        for choice, index, note, start, end in prose + written
    ]
    fitted = softmax_weights(
        choices,
        penalty=1,
        offsets=[choice.priors for choice, *_ in prose + written],
        shares=[1] * len(prose) + [5] * len(written),
    )
    # Prose that spells a term out seldom shows how charts write its short form, so these are set by hand.
    return named(senses.FEATURES, fitted) | {"beside": 4.0, "number": 2.5, "lacks number": -0.5, "named": 1.5}


def fit_all(data: Path):
    starter, listed = Model(), read_senses(STARTER / "abbreviations.tsv")
    texts = [normalise(document.text) for document in corpus(data, "medical-open")]
    unseen = reported_forms(data)
    clipped = [pair for pair in pairs(WRITTEN / "clipped.tsv") if pair.short not in unseen]
    lattices = training_lattices(starter, clipped)
    fitted = {"format": weights.FORMAT} | fit_ranker(data, clipped, unseen, lattices)
    generators = [Generator(lattice, fitted) for lattice, _ in lattices[:2]]
    clinical = pairs(data / "abbreviations" / "clinical-pairs.tsv", "clipped")
    return (
        fitted
        | fit_spotter(
            clipped + [pair for pair in clinical if studied(pair.short)],
            written_words(),
            texts,
            unseen,
            generators,
        )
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
