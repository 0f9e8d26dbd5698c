"""A thesaurus: nodes, which may have several parents, and the terms on any of them."""

from collections.abc import Iterable
from typing import NamedTuple, Self

from ..analysis import normalise, spell


class Node(NamedTuple):
    id: str
    label: str
    parents: tuple[str, ...] = ()
    label_en: str = ""


class Term(NamedTuple):
    """A term on one node. A term in several nodes is several of these."""

    text: str
    node: str
    #: Its width and spelling variants share this, and counts are kept under it.
    key: str
    #: Its own id and its preferred term, where the source has them.
    id: str = ""
    preferred: str = ""

    @classmethod
    def of(cls, text: str, node: str, id: str = "", preferred: str = "") -> Self:
        text = normalise(text).strip()
        return cls(text, node, spell(text).key, id, preferred)


class Thesaurus:
    """An unchanging tree. Its readers have checked that parents and nodes exist, without cycles."""

    def __init__(self, nodes: Iterable[Node], terms: Iterable[Term]) -> None:
        self.nodes = {node.id: node for node in nodes}
        self.terms = list(terms)
        self.by_key: dict[str, list[Term]] = {}
        for term in self.terms:
            self.by_key.setdefault(term.key, []).append(term)

    def lookup(self, text: str) -> list[Term]:
        """Return the entries of a normalised term: those spelled alike, else those of its variants."""
        variants = self.by_key.get(spell(text).key, [])
        return [term for term in variants if term.text == text] or variants

    def path(self, node_id: str) -> list[Node]:
        """Return the nodes from a root down to this one, through each node's first parent."""
        path = [self.nodes[node_id]]
        while path[-1].parents:
            path.append(self.nodes[path[-1].parents[0]])
        return path[::-1]
