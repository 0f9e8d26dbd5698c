"""The part of the fit that expands abbreviations: the model's compounds, words, pair graph and validator."""

from collections import Counter
from heapq import nlargest
from itertools import chain

import numpy as np

from ..analysis import spell
from ..counts import CountStore
from ..fit import Arrays
from ..thesaurus import Thesaurus
from .background import Background, load_background
from .graph import Ids, PairGraph
from .lexicon import ENTRY, pack_entries
from .validator import fit_validator

#: The most frequent compounds are kept. This bounds the size of the fit and the time of a search.
MAX_COMPOUNDS = 400_000
_MAX_WORDS, _MAX_PART_WORDS = 8, 4
# The lattice may use words that no note has held yet, if they are at least this likely in a long form.
_BORROWED_PRIOR = 0.5
# The SVM is trained again when the counts have grown by this factor. Until then its weights do as well.
_GROWTH = 5


def fit_expansion(thesaurus: Thesaurus, counts: CountStore, previous: Arrays | None) -> Arrays:
    """Return the arrays that an `Expander` needs. Of `previous`, only the SVM's weights may be kept."""
    return fit_compounds(dict(counts.scan("n")), term_compounds(thesaurus), load_background(), previous)


def term_compounds(thesaurus: Thesaurus) -> set[str]:
    return {" ".join(spell(term.text).words) for term in thesaurus.terms if ENTRY(term.text)}


def fit_compounds(
    counted: dict[str, int], terms: set[str], background: Background, previous: Arrays | None = None
) -> Arrays:
    """Return those arrays from counted compounds and thesaurus terms, with spaces between their words."""
    vouched = dict.fromkeys(sorted(terms.union(background.chart_compounds)), 1)
    whole = {
        compound: n
        for compound, n in chain(vouched.items(), counted.items())
        if compound.count(" ") < _MAX_WORDS and ENTRY(compound.replace(" ", ""))
    }
    whole = dict(
        sorted(nlargest(MAX_COMPOUNDS, whole.items(), key=lambda item: (item[0] in vouched, item[1])))
    )
    borrowed = np.flatnonzero((background.lexicon.sizes == 1) & (background.prior >= _BORROWED_PRIOR))
    tokens = " ".join(whole).split()
    words = sorted({*tokens, *[background.lexicon.texts[i] for i in borrowed.tolist()]})
    id_of = {word: id for id, word in enumerate(words)}

    ids = np.fromiter(map(id_of.__getitem__, tokens), np.int64, len(tokens))
    sizes = np.array([compound.count(" ") + 1 for compound in whole], np.int64)
    counts = np.fromiter(whole.values(), np.int64, len(whole))
    graph = PairGraph.of(ids, sizes, counts, len(words))
    clinical = background.clinical_of(words)
    parts = {
        "words": pack_entries(words)
        | {
            "counts": np.bincount(ids, np.repeat(counts, sizes), len(words)).astype(np.float32),
            "clinical": clinical,
        }
        | _roles(ids, sizes, len(words)),
        "compounds": _compounds(whole, terms, dict(zip(words, clinical.tolist(), strict=True))),
        "graph": graph.arrays | _validator(graph, ids, sizes, counts, previous),
    }
    return {f"{part}.{name}": array for part, arrays in parts.items() for name, array in arrays.items()}


def _validator(graph: PairGraph, ids: Ids, sizes: Ids, counts: Ids, previous: Arrays | None) -> Arrays:
    """Return the plane, and the number of occurrences that its weights were trained on."""
    if previous and 1 <= counts.sum() / previous["graph.trained_on"] < _GROWTH:
        plane = fit_validator(graph, ids, sizes, counts, previous["graph.plane"])
        return {"plane": plane, "trained_on": previous["graph.trained_on"]}
    return {"plane": fit_validator(graph, ids, sizes, counts), "trained_on": np.array(max(counts.sum(), 1))}


def _roles(ids: Ids, sizes: Ids, words: int) -> Arrays:
    """Return the number of compounds that each word begins, and that it ends."""
    ends = np.cumsum(sizes)
    places = {"begins": ends - sizes, "ends": ends - 1}
    return {
        name: np.bincount(ids[at[sizes > 1]], minlength=words).astype(np.float32)
        for name, at in places.items()
    }


def _compounds(whole: dict[str, int], terms: set[str], clinical: dict[str, float]) -> Arrays:
    """Return every compound, and every stretch of one that is a word or was seen twice, as a lexicon."""
    totals = Counter(whole)
    for compound, n in whole.items():
        words = compound.split()
        for size in range(1, min(len(words), _MAX_PART_WORDS + 1)):
            for start in range(len(words) - size + 1):
                totals[" ".join(words[start : start + size])] += n
    # Where Sudachi cuts one text in two ways, the commoner way comes last and stays.
    ranked = sorted(
        (part for part, n in totals.items() if n > 1 or part in whole or " " not in part),
        key=totals.__getitem__,
    )
    by_text = {part.replace(" ", ""): part for part in ranked}
    entries = [by_text[text] for text in sorted(by_text)]
    sizes = np.array([entry.count(" ") + 1 for entry in entries], np.int64)
    odds = np.fromiter(map(clinical.__getitem__, " ".join(entries).split()), float, sizes.sum())
    means = np.bincount(np.repeat(np.arange(len(entries)), sizes), odds, len(entries)) / sizes
    return pack_entries(entries) | {
        "whole": np.array([whole.get(entry, 0) for entry in entries], np.float32),
        "total": np.array([totals[entry] for entry in entries], np.float32),
        "is_term": np.array([entry in terms for entry in entries], np.bool_),
        "clinical": np.round(means).astype(np.int8),
    }
