"""Probabilities to a verdict: a status, the node that is sure enough, and the candidates.

A verdict is a row of whole numbers, which takes a tenth of the memory of the placement that shows it.
"""

from typing import Any

import numpy as np
from scipy import sparse

from .hierarchy import Hierarchy
from .matrices import Floats, Ints, picked, row_numbers

Placement = dict[str, Any]
#: A term is `placed` on the deepest node whose subtree is this probable.
SURE = 0.75
#: Below the first probability of belonging a term is `outside`, and below the second it is `unsure`.
OUTSIDE, INSIDE = 0.3, 0.7
_STATUSES = ("unsure", "outside", "placed")
#: Probabilities are kept in these parts of 1.
_PARTS, _ABSENT = 10_000, -1


def subtree_probabilities(tree: Hierarchy, nodes: Ints, probabilities: Floats) -> sparse.csr_array:
    """Return, for each term, the probability of each node together with all below it."""
    starts = np.arange(len(nodes) + 1) * nodes.shape[1]
    own = sparse.csr_array((probabilities.ravel(), nodes.ravel(), starts), (len(nodes), len(tree.ids)))
    return own @ tree.ancestors


def _in_parts(probabilities: Floats) -> Ints:
    return np.asarray(np.rint(probabilities.astype(float) * _PARTS), np.int32)


def _deepest_sure(tree: Hierarchy, subtrees: sparse.csr_array) -> tuple[Ints, Ints]:
    """Return each term's deepest sure node, if any, and its probability. A node above all says nothing."""
    sure = np.flatnonzero((subtrees.data >= SURE) & (subtrees.indices != tree.sole_root))
    rows, nodes, shares = row_numbers(subtrees)[sure], subtrees.indices[sure], subtrees.data[sure]
    order = np.lexsort((nodes, shares, tree.depths[nodes], rows))
    last = order[np.diff(rows[order], append=_ABSENT) != 0]
    deepest, probabilities = np.full((2, subtrees.shape[0]), _ABSENT)
    deepest[rows[last]], probabilities[rows[last]] = nodes[last], _in_parts(shares[last])
    return deepest, probabilities


def verdicts(
    tree: Hierarchy, nodes: Ints, probabilities: Floats, belongs: Floats | None, top: int
) -> list[bytes]:
    order = np.lexsort((nodes, -probabilities))[:, :top]
    shares = _in_parts(picked(probabilities, order))
    deepest, sureness = _deepest_sure(tree, subtree_probabilities(tree, nodes, probabilities))
    belonging = np.full(len(nodes), _ABSENT) if belongs is None else _in_parts(belongs)
    odds = 1.0 if belongs is None else belonging / _PARTS
    placed = (deepest != _ABSENT) & (odds >= INSIDE)
    status = np.where(placed, _STATUSES.index("placed"), odds < OUTSIDE)
    probability = np.where(placed, sureness, shares[:, 0])
    rows = np.column_stack([status, deepest, probability, belonging, picked(nodes, order), shares])
    return [row.tobytes() for row in rows.astype(np.int32)]


def shown(tree: Hierarchy, verdict: bytes) -> Placement:
    status, node, probability, belongs, *ranked = memoryview(verdict).cast("i")
    ids, labels, placed = tree.ids, tree.labels, _STATUSES[status] == "placed"
    placement: Placement = {
        "status": _STATUSES[status],
        "node": ids[node] if placed else None,
        "label": labels[node] if placed else None,
        "probability": probability / _PARTS,
    }
    if belongs != _ABSENT:
        placement["belongs"] = belongs / _PARTS
    placement["candidates"] = [
        {"node": ids[node], "label": labels[node], "probability": share / _PARTS}
        for node, share in zip(ranked, ranked[len(ranked) // 2 :], strict=False)
    ]
    return placement
