"""The thesaurus's tree as arrays."""

import re
from functools import cached_property
from graphlib import TopologicalSorter

import numpy as np
from scipy import sparse

from ..thesaurus import Thesaurus
from .matrices import Floats, Ints, ragged

#: How classifications label their two kinds of catch-all.
CATCH_ALLS = re.compile("その他の?|他に分類されない(?:もの)?"), re.compile("(?:詳細|部位)不明の?")


class Hierarchy:
    """Nodes are numbered in the order of their ids, so a reordered thesaurus gives the same answers.

    Evidence is gathered for groups: each node alone, and after those each family, which is a parent with
    its children and grandchildren. That is how a sparse node borrows from its relatives.
    """

    def __init__(self, thesaurus: Thesaurus) -> None:
        self.ids = sorted(thesaurus.nodes)
        self.labels = [thesaurus.nodes[id].label for id in self.ids]
        self.numbers = {id: number for number, id in enumerate(self.ids)}
        self.parents = [[self.numbers[parent] for parent in thesaurus.nodes[id].parents] for id in self.ids]
        roots = [node for node, parents in enumerate(self.parents) if not parents]
        #: The node above all others, or -1.
        self.sole_root = roots[0] if len(roots) == 1 < len(self.ids) else -1
        size = len(self.ids)
        # An imagined node, numbered last, is the parent of the roots and of itself.
        parent = np.array([(each or [size])[0] for each in self.parents] + [size])
        heads = np.unique(parent)
        self._headed = np.full(size + 1, -1)
        self._headed[heads] = size + np.arange(len(heads))
        self.group_count = size + len(heads)
        #: Three rows of groups: each node, its first parent's family, and its grandparent's.
        self.circles = np.stack([np.arange(size + 1), *self._headed[[parent, parent[parent]]]])[:, :size]

    def groups(self, nodes: Ints, weights: Floats) -> sparse.csr_array:
        """Return groups by members: the weights of members that stand on these nodes."""
        groups = np.concatenate([*self.circles[:, nodes], self._headed[nodes]], dtype=np.int32)
        members = np.tile(np.arange(len(nodes), dtype=np.int32), len(self.circles) + 1)[groups >= 0]
        shape = self.group_count, len(nodes)
        return sparse.csr_array((weights[members], (groups[groups >= 0], members)), shape)

    @cached_property
    def traits(self) -> Floats:
        """Whether each node has children, is its parent's last, and is labelled as either catch-all."""
        nodes, family, _ = self.circles
        last = np.zeros(self.group_count, int)
        np.maximum.at(last, family, nodes)
        labelled = [[bool(pattern.search(label)) for label in self.labels] for pattern in CATCH_ALLS]
        return np.array([self._headed[:-1] >= 0, last[family] == nodes, *labelled], np.float32)

    @cached_property
    def _lineage(self) -> tuple[sparse.csr_array, Ints]:
        above: list[tuple[int, ...]] = [()] * len(self.ids)
        depths = [0] * len(self.ids)
        for node in TopologicalSorter(dict(enumerate(self.parents))).static_order():
            parents = self.parents[node]
            above[node] = (node, *{ancestor for parent in parents for ancestor in above[parent]})
            depths[node] = max([depths[parent] + 1 for parent in parents], default=0)
        columns, starts = ragged(above)
        ancestors = sparse.csr_array((np.ones(len(columns)), columns, starts), (len(above), len(above)))
        return ancestors, np.array(depths)

    @property
    def ancestors(self) -> sparse.csr_array:
        """A 1 for each node and each that is it or above it, however many paths lead there."""
        return self._lineage[0]

    @property
    def depths(self) -> Ints:
        """The length of each node's longest path from a root."""
        return self._lineage[1]
