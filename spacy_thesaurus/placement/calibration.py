"""Sharpens or flattens the network's probabilities, so that a first choice is right as often as it says.

Training alone leaves it too modest where terms have several nodes, any of which is right. Those terms get
middling probabilities, so the correction depends on how sure the network is.
"""

import numpy as np
from numpy.typing import NDArray

from .evidence import SHORTLIST
from .matrices import Floats
from .network import softmax

#: It holds a few examples back from moving the correction far from none.
_PENALTY = 10


def calibrated(scores: Floats, correction: Floats) -> Floats:
    """Return probabilities. `correction` is the log of the scores' scale at even odds, and its slope."""
    sureness = softmax(scores)[:, :SHORTLIST].max(axis=1, keepdims=True) - 0.5
    return softmax(scores * np.exp(correction[0] + correction[1] * sureness))


def fit_correction(scores: Floats, right: NDArray[np.bool_]) -> Floats:
    """Return the correction under which the first choices' hits and misses are likeliest."""
    from scipy.optimize import minimize

    hits = np.take_along_axis(right, scores[:, :SHORTLIST].argmax(axis=1)[:, None], axis=1)[:, 0]

    def loss(correction: Floats) -> float:
        said = calibrated(scores.astype(float), correction)[:, :SHORTLIST].max(axis=1)
        return float(_PENALTY * correction @ correction - np.log(np.where(hits, said, 1 - said) + 1e-3).sum())

    return np.asarray(minimize(loss, np.zeros(2), bounds=[(-1, 1), (-1.5, 1.5)]).x.round(3), np.float32)
