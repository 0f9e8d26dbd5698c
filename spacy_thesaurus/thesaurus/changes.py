"""What differs between two versions of a thesaurus."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from .decisions import Growth
from .tree import Term, Thesaurus


class Change(NamedTuple):
    what: Literal["node", "term", "decision"]
    #: `added`, `dropped`, `moved` or `renamed`; a term may be `revised`, a decision `lapsed` or `restored`.
    how: str
    #: The node's id, or the term.
    name: str
    #: Whichever differs: a label, or ids separated by `|`.
    before: str = ""
    after: str = ""


def changes(old: Thesaurus, new: Thesaurus) -> list[Change]:
    """Return the differences by node id and by term. The order of rows is not one."""
    return [*_node_changes(old, new), *_term_changes(old, new)]


def _node_changes(old: Thesaurus, new: Thesaurus) -> Iterator[Change]:
    for id, node in new.nodes.items():
        earlier = old.nodes.get(id)
        if earlier is None:
            yield Change("node", "added", id, after=node.label)
            continue
        if set(earlier.parents) != set(node.parents):
            yield Change("node", "moved", id, "|".join(earlier.parents), "|".join(node.parents))
        if earlier.label != node.label:
            yield Change("node", "renamed", id, earlier.label, node.label)
        elif earlier.label_en != node.label_en:
            yield Change("node", "renamed", id, earlier.label_en, node.label_en)
    yield from (
        Change("node", "dropped", id, node.label) for id, node in old.nodes.items() if id not in new.nodes
    )


def _by_text(thesaurus: Thesaurus) -> dict[str, list[Term]]:
    entries: dict[str, list[Term]] = {}
    for term in thesaurus.terms:
        entries.setdefault(term.text, []).append(term)
    return entries


def _nodes(entries: list[Term]) -> str:
    return "|".join(sorted({term.node for term in entries}))


def _details(entries: list[Term]) -> str:
    return "|".join(sorted({f"{term.id} {term.preferred}".strip() for term in entries}))


def _term_changes(old: Thesaurus, new: Thesaurus) -> Iterator[Change]:
    before, after = _by_text(old), _by_text(new)
    for text, entries in after.items():
        earlier = before.get(text)
        if earlier is None:
            yield Change("term", "added", text, after=_nodes(entries))
        elif _nodes(earlier) != _nodes(entries):
            yield Change("term", "moved", text, _nodes(earlier), _nodes(entries))
        elif _details(earlier) != _details(entries):
            yield Change("term", "revised", text, _details(earlier), _details(entries))
    yield from (
        Change("term", "dropped", text, _nodes(each)) for text, each in before.items() if text not in after
    )


def decision_changes(old: Growth, new: Growth) -> list[Change]:
    """Return the decisions that lost the node or term that they rest on, and those that have it again."""
    lapsed = [decision for subject, decision in new.lapsed.items() if subject in old.standing]
    restored = [decision for subject, decision in new.standing.items() if subject in old.lapsed]
    return [
        *(Change("decision", "lapsed", each.text, before=each.target or each.node) for each in lapsed),
        *(Change("decision", "restored", each.text, after=each.target or each.node) for each in restored),
    ]
