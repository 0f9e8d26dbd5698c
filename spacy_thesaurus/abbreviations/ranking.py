"""A log-linear ranker over the lattice's candidates: cheap evidence for all, dear evidence for the best."""

import math
from collections.abc import Mapping
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from ..analysis.sudachi import dictionary
from ..vectors import load_vectors
from .background import CHART, COMMON, NAMED, TERM
from .clipping import Alignment, Clipping
from .graph import Floats
from .lattice import Lattice
from .lexicon import Words, is_katakana
from .validator import compound_features, validity

#: The most candidates that a form is given.
SHORTLIST = 10
# Beyond the first few, a candidate this far behind the best in log odds is not worth the dear features.
_FEWEST, _HOPELESS = 5, 7.0

CHEAP = (
    *("shape", "habit", "kept", "silent first", "silent middle", "silent last", "one word"),
    *("added characters", "added one", "initials", "kana head", "kanji head", "swallows", "swallows share"),
    *("swallows settled", "short word", "counted", "counted whole", "log total", "log whole", "term"),
    *("in word set", "fame", "documents", "common", "named", "settled term", "charted", "vouched"),
    *("clinical", "least clinical word", "rarest word", "loose start", "loose end", "composed"),
    *("weakest link", "links missing", "link odds", "composed clinical", "composed words", "begins", "ends"),
    *("composed begins", "composed ends", "composed kana", "composed silent", "repeats"),
)
DEAR = (
    *("invalid", "validity", "topic of words", "synonym", "vector cosine", "same vector", "coherence"),
    "composed coherence",
)
# Affixes that cannot end or begin a long form.
_LOOSE_ENDS, _LOOSE_STARTS = (
    frozenset("性的不非無未抗再全両左右超高低副前"),
    frozenset("性的化後時中部症剤薬科室術法用内者型"),
)


class Candidate(NamedTuple):
    text: str
    words: Words
    #: Whether it holds the short form unclipped, like `抗生剤投与`: the form in use, not its long form.
    swallows: bool
    #: Its distance from the validator's plane, or None for a single word.
    validity: float | None = None


class Shortlist(NamedTuple):
    candidates: list[Candidate]
    #: A row of `CHEAP` and then `DEAR` features for each.
    features: Floats


def clipping_features(short: str, text: str, words: Words, alignment: Alignment) -> list[float]:
    """Return the first twelve `CHEAP` features."""
    pieces = alignment.pieces
    given = [i for i, piece in enumerate(pieces) if piece]
    head = text.startswith(short)
    return [
        alignment.shape,
        alignment.habit,
        alignment.kept,
        given[0],
        given[-1] - given[0] + 1 - len(given),
        len(words) - 1 - given[-1],
        len(words) == 1,
        math.log(len(text) - len(short)),
        len(text) - len(short) == 1,
        len(words) > 1
        and all(piece and word.startswith(piece) for piece, word in zip(pieces, words, strict=True)),
        head and is_katakana(short[-1]),
        head and not is_katakana(short[-1]),
    ]


def cheap_features(short: str, found: dict[str, Words], lattice: Lattice, clipping: Clipping) -> Shortlist:
    """Return the candidates that align with the short form, with their `CHEAP` features."""
    facts, about = lattice.compound_facts, lattice.background.about
    own = facts["total"].item(index) if (index := lattice.compounds.texts.find(short)) >= 0 else 0
    by_word = {word: lattice.word(word) for words in found.values() for word in words}
    pairs = list({pair: None for words in found.values() for pair in pairwise(words)})
    ids = np.array([(by_word[left].id, by_word[right].id) for left, right in pairs], np.int64).reshape(-1, 2)
    adjacent = dict(zip(pairs, lattice.graph.counts(ids[:, 0], ids[:, 1])[0].tolist(), strict=True))

    candidates, rows = [], []
    for text, words in found.items():
        if (alignment := clipping.align(short, words)) is None:
            continue
        index, known = lattice.compounds.texts.find(text), about(text)
        total, whole, term = (
            (facts["total"].item(index), facts["whole"].item(index), facts["is_term"].item(index))
            if index >= 0
            else (0, 0, False)
        )
        swallows = short in text and all(p in ("", w) for p, w in zip(alignment.pieces, words, strict=True))
        composed = not (total or known.known)
        parts = [by_word[word] for word in words]
        odds = [part.clinical for part in parts]
        clinical = known.clinical if known.known else sum(odds) / len(odds)
        links = [adjacent[pair] for pair in pairwise(words)]
        candidates.append(Candidate(text, words, swallows))
        rows.append(
            [
                *clipping_features(short, text, words, alignment),
                swallows,
                swallows and math.log((total + 1) / (own + 1)),
                swallows and bool(term or known.flags),
                any(
                    len(w) > 1 and p == w and not about(w).flags
                    for p, w in zip(alignment.pieces, words, strict=True)
                ),
                total > 0,
                whole > 0,
                math.log1p(total),
                math.log1p(whole),
                term,
                known.known,
                known.fame,
                known.documents,
                known.flags & COMMON > 0,
                known.flags & NAMED > 0,
                known.flags & TERM > 0,
                known.flags & CHART > 0,
                bool(term or known.flags & (TERM | CHART)),
                clinical,
                min(odds),
                math.log1p(min([part.occurrences for part in parts])),
                words[0] in _LOOSE_STARTS,
                words[-1] in _LOOSE_ENDS,
                composed,
                composed and math.log1p(min(links, default=0)),
                composed and links.count(0),
                composed
                and sum(
                    [math.log((n + 0.1) / (w.occurrences + 10)) for n, w in zip(links, parts, strict=False)]
                ),
                composed and clinical,
                composed and len(words),
                begins := len(words) > 1 and parts[0].begins,
                ends := len(words) > 1 and parts[-1].ends,
                composed and begins,
                composed and ends,
                composed
                and sum([is_katakana(w[0]) and p != w for p, w in zip(alignment.pieces, words, strict=True)]),
                composed and alignment.pieces.count(""),
                len(set("".join(words[:-1])) & set(words[-1])) > 0 and composed,
            ]
        )
    return Shortlist(candidates, np.array(rows, float).reshape(-1, len(CHEAP)))


def synonym_groups(text: str) -> set[int]:
    return {group for entry in dictionary().lookup(text) for group in entry.synonym_group_ids()}


def _best(cheap: Shortlist, weights: Floats) -> Shortlist:
    scores = (cheap.features * weights).sum(1).round(6)
    best = np.argsort(-scores, kind="stable")[:SHORTLIST]
    best = best[(scores[best] > scores.max(initial=-np.inf) - _HOPELESS) | (np.arange(len(best)) < _FEWEST)]
    return Shortlist([cheap.candidates[i] for i in best.tolist()], cheap.features[best])


def shortlists(
    cheap: Mapping[str, Shortlist], weights: Floats, lattice: Lattice, *, synonyms: bool = True
) -> list[Shortlist]:
    """Return each form's best candidates by their cheap features, validated, and with `DEAR` features."""
    kept = [_best(each, weights) for each in cheap.values()]
    shorts = [short for short, each in zip(cheap, kept, strict=True) for _ in each.candidates]
    candidates = [candidate for each in kept for candidate in each.candidates]
    features = np.vstack([each.features for each in kept])
    dear = np.zeros((len(candidates), len(DEAR)))
    if compounds := [i for i, candidate in enumerate(candidates) if len(candidate.words) > 1]:
        ids = [[lattice.word(w).id for w in candidates[i].words] for i in compounds]
        # The word set vouches for its compounds as a thesaurus does for its terms: as one occurrence.
        vouched = features[compounds, CHEAP.index("in word set")].astype(np.int64)
        of_pairs = compound_features(lattice.graph, ids, own=-vouched)
        distances = validity(lattice.plane, of_pairs).round(4)
        dear[compounds, :3] = np.array([distances < 0, np.tanh(distances / 3), of_pairs[:, -1]]).T
        for i, distance in zip(compounds, distances.tolist(), strict=True):
            candidates[i] = candidates[i]._replace(validity=distance)
        dear[compounds, 6] = [lattice.background.coherence(candidates[i].words) for i in compounds]
        dear[:, 7] = dear[:, 6] * features[:, CHEAP.index("composed")]
    texts = [candidate.text for candidate in candidates]
    if synonyms:
        groups = {short: synonym_groups(short) for short in cheap}
        dear[:, 3] = [
            bool(groups[short] and groups[short] & synonym_groups(text))
            for short, text in zip(shorts, texts, strict=True)
        ]
    dear[:, 4:6] = _by_vectors(shorts, texts)
    features = np.hstack([features, dear])
    bounds = accumulate([len(each.candidates) for each in kept], initial=0)
    return [Shortlist(candidates[start:end], features[start:end]) for start, end in pairwise(bounds)]


def _by_vectors(shorts: list[str], texts: list[str]) -> Floats:
    """Return each pair's cosine, less a usual one, and whether it shares a row. Without vectors, zeros."""
    rows = load_vectors().rows(shorts + texts).reshape(2, -1)
    ones, others = load_vectors().table[rows].astype(float)
    cosines = (ones * others).sum(1) / np.sqrt((ones**2).sum(1) * (others**2).sum(1))
    return np.asarray(np.array([cosines - 0.25, rows[0] == rows[1]]).T * (rows.min(0) >= 0)[:, None])
