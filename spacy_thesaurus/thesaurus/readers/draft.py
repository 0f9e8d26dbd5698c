"""What a reader has found so far, and the checks that make a thesaurus of it."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from difflib import get_close_matches
from graphlib import CycleError, TopologicalSorter

from ...analysis import normalise
from ...errors import InputError, LimitError
from ..tree import Node, Term, Thesaurus

#: WordNet, the deepest in common use, has 20 levels.
MAX_DEPTH = 100
MAX_TERM_CHARACTERS = 1_000


@dataclass(slots=True)
class _Entry:
    origin: str
    label: str = ""
    label_en: str = ""
    #: Each parent, with where it was named.
    parents: dict[str, str] = field(default_factory=dict)


class Draft:
    def __init__(self, name: str) -> None:
        #: The file that lists the nodes, for messages.
        self.name = name
        self.nodes: dict[str, _Entry] = {}
        self._terms: dict[tuple[str, str, str, str], str] = {}

    def add_node(
        self, id: str, origin: str, *, parent: str = "", label: str = "", label_en: str = ""
    ) -> None:
        """Add a node, or add a parent to it. Its first labels stand."""
        _check_length(label, "label", origin)
        entry = self.nodes.get(id) or self.nodes.setdefault(id, _Entry(origin))
        entry.label = entry.label or label
        entry.label_en = entry.label_en or label_en
        if parent:
            entry.parents.setdefault(parent, origin)

    def add_term(self, text: str, node: str, origin: str, *, id: str = "", preferred: str = "") -> None:
        _check_length(text, "term", origin)
        if text:
            self._terms.setdefault((text, node, id, preferred), origin)

    def add_names(self, names: Iterable[str], node: str, origin: str, *, id: str = "") -> None:
        """Add terms that mean the same. The first is the preferred term of them all."""
        preferred = ""
        for name in names:
            preferred = preferred or name
            self.add_term(name, node, origin, id=id, preferred=preferred)

    @property
    def has_terms(self) -> bool:
        return bool(self._terms)

    def finish(self) -> Thesaurus:
        """Return the thesaurus, or raise an error that names the first fault's file, line and id."""
        for entry in self.nodes.values():
            for parent, origin in entry.parents.items():
                self._require_node(parent, "parent", origin)
        self._check_depths()
        terms: dict[tuple[str, str], Term] = {}
        for (text, node, id, preferred), origin in self._terms.items():
            self._require_node(node, "node", origin)
            term = Term.of(text, node, id, normalise(preferred).strip())
            if term.key:
                terms.setdefault((term.text, node), term)
        if not terms:
            raise InputError(
                f"{self.name} yields no term. Check that it is a thesaurus and that it lists terms."
            )
        nodes = (
            Node(id, e.label or e.label_en or id, tuple(e.parents), e.label_en)
            for id, e in self.nodes.items()
        )
        return Thesaurus(nodes, terms.values())

    def _require_node(self, id: str, role: str, origin: str) -> None:
        if id not in self.nodes:
            raise InputError(f"{origin}: {role} {quoted(id)} is not in {self.name}. {self._remedy(id)}")

    def _remedy(self, id: str) -> str:
        for known in self.nodes:
            if known.strip("0") == id.strip("0"):
                return f"Did you mean {quoted(known)}? A spreadsheet drops zeros unless the column is text."
        close = get_close_matches(id[:100], self.nodes, n=1)
        return (
            f"Did you mean {quoted(close[0])}? If not, add that node."
            if close
            else "Add that node, or correct the id."
        )

    def _check_depths(self) -> None:
        try:
            order = list(TopologicalSorter({id: e.parents for id, e in self.nodes.items()}).static_order())
        except CycleError as error:
            raise self._cycle(error.args[1][::-1]) from None
        depths: dict[str, int] = {}
        for id in order:
            depths[id] = 1 + max(map(depths.__getitem__, self.nodes[id].parents), default=0)
            if depths[id] > MAX_DEPTH:
                raise too_deep(self.nodes[id].origin, id)

    def _cycle(self, upwards: list[str]) -> InputError:
        id, parent = upwards[:2]
        steps = " → ".join(map(quoted, upwards[:8])) + " → …" * (len(upwards) > 8)
        return InputError(
            f"{self.nodes[id].parents[parent]}: parent {quoted(parent)} of node {quoted(id)} makes a cycle "
            f"({steps}). Remove one of these links; a root has no parent."
        )


def _check_length(text: str, role: str, origin: str) -> None:
    if len(text) > MAX_TERM_CHARACTERS:
        raise LimitError(
            f"{origin}: a {role} is longer than the limit of {MAX_TERM_CHARACTERS:,} characters. "
            f"Shorten it, or check that this is the column of {role}s and that its quotes are closed."
        )


def too_deep(origin: str, id: str) -> LimitError:
    return LimitError(
        f"{origin}: node {quoted(id)} lies deeper than the limit of {MAX_DEPTH} levels. "
        "Check its parents, or flatten that branch."
    )


def quoted(id: str) -> str:
    """Return an id for a message: on one line, and short even if a wrong column was taken for ids."""
    shown = "".join(character if character.isprintable() else " " for character in id[:80])
    return f'"{shown}…"' if len(id) > 80 else f'"{shown}"'
