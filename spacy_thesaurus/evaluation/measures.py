"""Accuracy and calibration, from placements and the right answers."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Collection, Sequence
from math import sqrt
from typing import Any

import numpy as np

from ..placement.hierarchy import Hierarchy
from ..placement.verdicts import Placement
from ..thesaurus import Thesaurus

RANKS = 10
#: Bands of the number of documents that hold a term, by their lowest.
BANDS = {0: "0", 1: "1-2", 3: "3-9", 10: "10-99", 100: "100+"}
_BINS = 10


def share(hits: Sequence[bool]) -> dict[str, Any]:
    """Return the share that is true, with Wilson's 95% interval."""
    n, z = len(hits), 1.96
    if not n:
        return {"terms": 0, "accuracy": None, "low": None, "high": None}
    right = int(sum(hits))
    middle, half = (
        (right + z * z / 2) / (n + z * z),
        z * sqrt(right * (n - right) / n + z * z / 4) / (n + z * z),
    )
    return {"terms": n, "accuracy": right / n, "low": max(middle - half, 0), "high": min(middle + half, 1)}


def calibration(probabilities: Sequence[float], hits: Sequence[bool]) -> dict[str, Any]:
    """Return the expected calibration error over ten equal bins, and the bins that hold a term."""
    said, right = np.array(probabilities), np.array(hits)
    numbers = np.minimum(said * _BINS, _BINS - 1).astype(int)
    bins = [
        {"probability": float(said[numbers == number].mean()), **share(right[numbers == number].tolist())}
        for number in np.unique(numbers)
    ]
    error = sum(each["terms"] * abs(each["probability"] - each["accuracy"]) for each in bins) / len(said)
    return {"error": error, "bins": bins}


def measure(
    thesaurus: Thesaurus,
    placements: Sequence[Placement],
    truths: Sequence[Collection[str]],
    documents: Sequence[int],
) -> dict[str, Any]:
    """Return cumulative accuracy by rank, and top-1 accuracy by frequency, by level and by probability."""
    tree = Hierarchy(thesaurus)

    def lineage(nodes: Collection[str]) -> set[int]:
        return set(tree.ancestors[[tree.numbers[node] for node in nodes]].indices.tolist())

    ranked = [[candidate["node"] for candidate in each["candidates"]] for each in placements]
    within = [
        [any(node in truth for node in nodes[:rank]) for nodes, truth in zip(ranked, truths, strict=True)]
        for rank in range(1, RANKS + 1)
    ]
    bands: dict[str, list[bool]] = {name: [] for name in BANDS.values()}
    for n, hit in zip(documents, within[0], strict=True):
        bands[list(bands)[bisect_right(list(BANDS), n) - 1]].append(hit)
    above = [lineage(truth) for truth in truths]
    levels: dict[int, list[bool]] = {}
    for nodes, right in zip(ranked, above, strict=True):
        reached = {tree.depths[node] for node in right & lineage(nodes[:1])}
        for depth in {int(tree.depths[node]) for node in right if node != tree.sole_root}:
            levels.setdefault(depth, []).append(depth in reached)
    measures: dict[str, Any] = {
        "ranks": [share(hits) for hits in within],
        "documents": {name: share(hits) for name, hits in bands.items()},
        "levels": {str(depth + (tree.sole_root < 0)): share(levels[depth]) for depth in sorted(levels)},
    }
    said = [each["candidates"][0]["probability"] for each in placements]
    if None not in said:
        measures["calibration"] = calibration(said, within[0])
    if "status" in placements[0]:
        measures["statuses"] = dict(Counter(each["status"] for each in placements).most_common())
        placed = [
            (each["node"], right) for each, right in zip(placements, above, strict=True) if each["node"]
        ]
        measures["placed"] = share([tree.numbers[node] in right for node, right in placed])
    return measures
