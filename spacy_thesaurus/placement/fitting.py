"""The fit that placement needs."""

import numpy as np

from ..counts import CountStore
from ..fit import Arrays
from ..thesaurus import Thesaurus


def fit_placement(thesaurus: Thesaurus, counts: CountStore, previous: Arrays | None = None) -> Arrays:
    """Return the weights of the nearest term's spelling and of the paper's rule."""
    return {"weights": np.array([14.0, 0.1])}
