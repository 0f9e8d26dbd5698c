"""Word sets with something taken out, to fit and measure on long forms that nobody has written down."""

import re
from collections.abc import Callable

import numpy as np

from spacy_thesaurus.abbreviations.background import CHART, SHORT, Background, load_background
from spacy_thesaurus.abbreviations.lattice import Lattice
from spacy_thesaurus.abbreviations.lexicon import Lexicon, pack_entries
from spacy_thesaurus.fit import Arrays


def _selected(arrays: Arrays, columns: list[str], kept: np.ndarray) -> Arrays:
    lexicon = Lexicon(arrays)
    entries = [" ".join(lexicon.words(index)) for index in np.flatnonzero(kept).tolist()]
    return arrays | pack_entries(entries) | {name: arrays[name][kept] for name in columns}


def _background(arrays: Arrays, kept: np.ndarray) -> Background:
    return Background(_selected(arrays, ["clinical", "fame", "documents", "alone", "flags"], kept))


def uncharted(is_hidden: Callable[[str], object]) -> Background:
    """Return the word set as it would be if the chart vocabulary lacked these texts."""
    background = load_background()
    arrays, flags = background.arrays, background.arrays["flags"]
    hidden = np.array([bool(is_hidden(text)) for text in background.lexicon.texts])
    left = np.where(hidden, flags & (255 - CHART - SHORT), flags)
    kept = (left == flags) | (left > 0) | (arrays["fame"] > 0) | (arrays["documents"] > 0)
    return _background(arrays | {"flags": left}, kept)


def without_compounds(arrays: Arrays, background: Background, longs: list[str]) -> Lattice:
    """Return a lattice that knows no compound that holds one of these long forms, only its words' pairs."""
    holds = re.compile("|".join(map(re.escape, longs))).search

    def kept(lexicon: Lexicon) -> np.ndarray:
        return np.array([holds(text) is None for text in lexicon.texts]) | (lexicon.sizes == 1)

    own = {name.removeprefix("compounds."): array for name, array in arrays.items() if "compounds." in name}
    own = _selected(own, ["whole", "total", "is_term", "clinical"], kept(Lexicon(own)))
    return Lattice(
        arrays | {f"compounds.{name}": array for name, array in own.items()},
        _background(background.arrays, kept(background.lexicon)),
    )
