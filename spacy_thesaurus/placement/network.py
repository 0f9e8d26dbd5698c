"""The small network that weighs the evidence, and its training."""

from collections.abc import Mapping
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ..fit import Arrays
from .matrices import Floats

_HIDDEN, _EPOCHS, _BATCH, _RATE, _DECAY = 64, 20, 128, 0.01, 0.05


class Network(NamedTuple):
    """score = features · direct + relu(features · inner) · outer. One feature is a constant."""

    direct: Floats
    inner: Floats
    outer: Floats

    @classmethod
    def random(cls, features: int) -> Self:
        rng = np.random.default_rng(0)
        shapes = [(features,), (features, _HIDDEN), (_HIDDEN,)]
        return cls(*(rng.normal(0, 0.2, shape).astype(np.float32) for shape in shapes))

    def arrays(self) -> Arrays:
        return {f"network.{name}": part for name, part in self._asdict().items()}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Floats]) -> Self:
        return cls(*(arrays[f"network.{name}"] for name in cls._fields))

    def scores(self, features: Floats) -> Floats:
        """Return a score for each term and choice. Each term is its own product, whatever the batch."""
        return np.asarray(features @ self.direct + np.maximum(features @ self.inner, 0) @ self.outer)

    def trained(self, features: Floats, right: NDArray[np.bool_]) -> Self:
        """Return the network that gives the right choices more probability, by Adam.

        Weights decay towards where they started, and few examples make few steps, so they move it little.
        """
        rng = np.random.default_rng(0)
        weights = [part.copy() for part in self]
        speeds, spreads = ([np.zeros_like(part) for part in self] for _ in range(2))
        order = np.concatenate([rng.permutation(len(features)) for _ in range(_EPOCHS)])
        batches = np.array_split(order, len(order) // _BATCH + 1)
        for step, batch in enumerate(batches, 1):
            rate = _RATE * min(step / 50, 1) * (1 - (step - 1) / len(batches))
            slopes = _slopes(Network(*weights), features[batch], right[batch])
            for weight, start, slope, speed, spread in zip(
                weights, self, slopes, speeds, spreads, strict=True
            ):
                speed += 0.1 * (slope - speed)
                spread += 0.01 * (slope * slope - spread)
                weight -= rate * (
                    speed / (np.sqrt(spread / (1 - 0.99**step)) + 1e-6) + _DECAY * (weight - start)
                )
        return type(self)(*weights)


def softmax(scores: Floats) -> Floats:
    odds = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=-1, keepdims=True))


def _slopes(network: Network, features: Floats, right: NDArray[np.bool_]) -> list[Floats]:
    """Return the gradient of the mean of -log(the probability of all right choices together)."""
    flat = features.reshape(-1, features.shape[2])
    hidden = np.maximum(flat @ network.inner, 0)
    scores = (flat @ network.direct + hidden @ network.outer).reshape(right.shape)
    errors = (softmax(scores) - softmax(np.where(right, scores, -np.inf))).ravel() / max(len(right), 1)
    return [errors @ flat, flat.T @ ((hidden > 0) * errors[:, None]) * network.outer, errors @ hidden]
