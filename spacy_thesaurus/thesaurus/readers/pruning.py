"""Smaller trees from large ones: one branch, or small subtrees folded into their parents."""

from collections.abc import Iterable
from graphlib import TopologicalSorter
from itertools import islice

from ..tree import Term, Thesaurus


def _top_down(thesaurus: Thesaurus) -> list[str]:
    return list(TopologicalSorter({id: node.parents for id, node in thesaurus.nodes.items()}).static_order())


def branch(thesaurus: Thesaurus, root: str) -> Thesaurus:
    """Return a node and all that lies under it."""
    kept = {root}
    for id in _top_down(thesaurus):
        if not kept.isdisjoint(thesaurus.nodes[id].parents):
            kept.add(id)
    nodes = (
        node._replace(parents=tuple(parent for parent in node.parents if parent in kept))
        for node in thesaurus.nodes.values()
        if node.id in kept
    )
    return Thesaurus(nodes, (term for term in thesaurus.terms if term.node in kept))


def fold(thesaurus: Thesaurus, least: int) -> Thesaurus:
    """Return it without the subtrees of fewer than `least` different terms, whose terms move up.

    A term goes to the nearest node that stays, above each of its parents. Roots always stay.
    """
    order = _top_down(thesaurus)
    below: dict[str, set[str]] = {id: set() for id in order}
    for term in thesaurus.terms:
        below[term.node].add(term.text)
    for id in reversed(order):
        for parent in thesaurus.nodes[id].parents:
            if len(below[parent]) < least:  # counting further would cost memory and change nothing
                below[parent].update(islice(below[id], least))
    homes: dict[str, Iterable[str]] = {}
    for id in order:
        parents = thesaurus.nodes[id].parents
        stays = len(below[id]) >= least or not parents
        homes[id] = [id] if stays else dict.fromkeys(home for parent in parents for home in homes[parent])
    terms: dict[tuple[str, str], Term] = {}
    for term in thesaurus.terms:
        for home in homes[term.node]:
            terms.setdefault((term.text, home), term._replace(node=home))
    return Thesaurus((node for id, node in thesaurus.nodes.items() if id in homes[id]), terms.values())
