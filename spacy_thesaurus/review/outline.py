"""The tree as a reviewer browses and searches it."""

import heapq
from collections import defaultdict
from collections.abc import Iterable
from itertools import chain, islice
from typing import Any

from ..analysis import normalise, spell
from ..thesaurus import Term, Thesaurus
from ..thesaurus.decisions import Growth

View = dict[str, Any]
_MATCHES = 40
_CHILDREN = 400
_SAMPLES = 3


def searchable(text: str) -> str:
    return normalise(text).casefold().strip()


class Outline:
    """Indexes a source thesaurus once. `follow` lays the reviewers' nodes and terms over it."""

    def __init__(self, growth: Growth) -> None:
        source = growth.source
        self._source_children: defaultdict[str, list[str]] = defaultdict(list)
        for node in source.nodes.values():
            for parent in node.parents or ("",):
                self._source_children[parent].append(node.id)
        self._texts: defaultdict[str, list[str]] = defaultdict(list)
        for term in source.terms:
            self._texts[term.node].append(term.text)
        self._names = {id: searchable(f"{n.label}\n{n.label_en}\n{id}") for id, n in source.nodes.items()}
        self._tree, self._growth = source, Growth(source)
        self.follow(growth)

    def follow(self, growth: Growth) -> None:
        if growth.nodes != self._growth.nodes:
            self._tree = Thesaurus([*growth.source.nodes.values(), *growth.nodes.values()], ())
        self._growth = growth
        self._new_children: defaultdict[str, list[str]] = defaultdict(list)
        for node in growth.nodes.values():
            self._new_children[node.parents[0] if node.parents else ""].append(node.id)

    def _children(self, id: str) -> list[str]:
        return self._new_children.get(id, []) + self._source_children.get(id, [])

    def subtree(self, id: str) -> set[str]:
        found, level = set(), {id}
        while level:
            found |= level
            level = {child for parent in level for child in self._children(parent)} - found
        return found

    def view(self, id: str) -> View:
        """Return a node with the nodes above it. Sample terms explain a label that is a bare code."""
        if id not in self._tree.nodes:
            return {"id": id, "label": id, "label_en": "", "path": [], "samples": [], "children": 0}
        *above, node = self._tree.path(id)
        below = id
        while below not in self._texts and self._source_children.get(below):
            below = self._source_children[below][0]
        texts = [text for text in self._texts.get(below, [])[:200] if text != node.label]
        return {
            "id": id,
            "label": node.label,
            "label_en": node.label_en,
            "path": [{"id": step.id, "label": step.label, "label_en": step.label_en} for step in above],
            "samples": heapq.nsmallest(_SAMPLES, dict.fromkeys(texts), key=len),
            "children": len(self._children(id)),
        }

    def children(self, parent: str, including: str = "") -> View:
        """Return the first nodes under a parent, or the roots, and how many are left out."""
        children = self._children(parent)
        shown = children[:_CHILDREN]
        if including in children[_CHILDREN:]:
            shown.append(including)
        return {"nodes": [self.view(id) for id in shown], "more": len(children) - len(shown)}

    def search_nodes(self, query: str) -> list[View]:
        """Return the nodes whose label or id holds each word of the query, then those with such a term."""
        words = searchable(query).split()
        made = {id: searchable(f"{node.label}\n\n{id}") for id, node in self._growth.nodes.items()}
        named: Iterable[tuple[str, str]] = chain(made.items(), self._names.items())
        for word in words:
            named = [(id, name) for id, name in named if word in name]
        whole = " ".join(words)
        closest = heapq.nsmallest(_MATCHES, named, key=lambda n: (whole not in n[1].split("\n"), len(n[1])))
        found = {id: self.view(id) for id, _ in closest}
        for term in self._matching_terms(query):
            found.setdefault(term.node, self.view(term.node) | {"samples": [term.text]})
        return list(islice(found.values(), _MATCHES))

    def search_terms(self, query: str) -> list[View]:
        """Return the known terms that hold the query, the shortest first."""
        return [{"text": term.text, "node": self.view(term.node)} for term in self._matching_terms(query)]

    def _matching_terms(self, query: str) -> list[Term]:
        typed = searchable(query)
        key = spell(normalise(query).strip()).key or typed
        listed = chain(self._growth.terms.items(), self._growth.source.by_key.items())
        matches = (terms for known, terms in listed if key in known or typed in terms[0].text)
        closest = heapq.nsmallest(_MATCHES, matches, key=lambda terms: len(terms[0].key))
        distinct = {(term.text, term.node): term for terms in closest for term in terms}
        return list(islice(distinct.values(), _MATCHES))
