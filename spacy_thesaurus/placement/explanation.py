"""Why a term was placed where it was: the path, the contexts and the nearest known terms."""

from collections.abc import Mapping
from typing import Any

from ..thesaurus import Thesaurus
from .description import context_columns
from .hierarchy import Hierarchy
from .matrices import rounded
from .neighbours import Near
from .posterior import Posterior

_SHOWN = 8
#: Each kind of context as people write it, with 〜 for the term.
_PATTERNS = {"v": "〜…{}", ">": "〜の{}", "<": "{}の〜", "&": "〜、{}", "m": "{}〜", "-": "{}〜"}


def path(thesaurus: Thesaurus, node: str, subtrees: Mapping[str, float] | None) -> list[dict[str, Any]]:
    """Return the way down to a node, with each subtree's probability. Without any, the node is certain."""
    return [
        {"node": id, "label": label, "probability": 1.0 if subtrees is None else subtrees.get(id, 0.0)}
        for id, label, *_ in thesaurus.path(node)
    ]


def contexts(posterior: Posterior, node: int, seen: Mapping[str, int]) -> list[dict[str, Any]]:
    """Return the contexts that raise the node's log-probability most."""
    weights = posterior.evidence.context_weights(context_columns(seen), node)
    return [
        {"context": _PATTERNS.get(each[0], "〜{}").format(each[2:]), "count": seen[each], "weight": weight}
        for weight, each in sorted(zip(rounded(weights), seen, strict=True), reverse=True)
        if weight > 0 and each[2:]
    ][:_SHOWN]


def neighbours(posterior: Posterior, tree: Hierarchy, near: Near, row: int, key: str) -> list[dict[str, Any]]:
    """Return the listed terms nearest to the term of this row and key, other than itself."""
    members = posterior.members
    ranked = sorted(
        zip(rounded(near.similarity[row].clip(max=1)), near.members[row], strict=True), reverse=True
    )
    return [
        {
            "text": members.texts[member],
            "node": tree.ids[members.nodes[member]],
            "label": tree.labels[members.nodes[member]],
            "similarity": similarity,
        }
        for similarity, member in ranked
        if members.keys[member] not in ("", key)
    ][:_SHOWN]
