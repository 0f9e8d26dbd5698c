"""The shape of a result, and when it commits to an expansion."""

import math
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

Entry = dict[str, Any]

#: The best candidate is the expansion from this probability. Rival spellings of one sense share their mass,
#: so it lies under a half.
CONFIDENT = 0.35


class Expansion(NamedTuple):
    text: str
    probability: float
    validity: float | None
    source: str


def shares(scores: Sequence[float], none: float) -> list[float]:
    """Return the softmax of the scores, beside the score of "none of these"."""
    peak = max(none, *scores) if scores else none
    weights = [math.exp(score - peak) for score in scores]
    total = sum(weights) + math.exp(none - peak)
    return [weight / total for weight in weights]


def entry(expansions: Iterable[Expansion], top: int, *, doubted: bool = False) -> Entry:
    """Return the `expansion` and `candidates`. A compound that the validator fails is never the former."""
    candidates = [
        {"text": text, "probability": round(probability, 4), "validity": validity, "source": source}
        for text, probability, validity, source in sorted(expansions, key=lambda e: -round(e.probability, 6))[
            :top
        ]
    ]
    best: Entry = candidates[0] if candidates and not doubted else {"probability": 0}
    sure = best["probability"] >= CONFIDENT and (best["validity"] or 0) >= 0
    return {"expansion": best["text"] if sure else None, "candidates": candidates}
