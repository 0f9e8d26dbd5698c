"""The part of the fit that expands abbreviations."""

from ..counts import CountStore
from ..fit import Arrays, pack_strings
from ..thesaurus import Thesaurus


def fit_expansion(thesaurus: Thesaurus, counts: CountStore, previous: Arrays | None) -> Arrays:
    """Return the arrays that an `Expander` needs."""
    compounds = sorted(counts.scan("n", at_least=2), key=lambda row: -row[1])
    return {"compounds": pack_strings(words.replace(" ", "") for words, _ in compounds[:20_000])}
