"""The file that holds what people curate: the thesaurus, abbreviation lists and review decisions.

None of it can be rebuilt from notes, so it stands apart from the counts, to be backed up and copied.
"""

from collections.abc import Sequence
from hashlib import blake2b
from typing import Any, NamedTuple

import orjson

from ..analysis import spelling_version
from ..database import Database
from .tree import Node, Term, Thesaurus


class Sense(NamedTuple):
    """One row of an abbreviation list."""

    short: str
    long: str
    weight: float = 1.0
    cues: tuple[str, ...] = ()


class Curated(NamedTuple):
    """All that annotation needs from this file, with the decisions applied."""

    thesaurus: Thesaurus
    #: Abbreviation lists by name: `starter`, and `user`, which outranks it.
    lists: dict[str, list[Sense]]
    #: Keys of the terms and short forms that a reviewer rejected.
    rejected_terms: frozenset[str] = frozenset()
    rejected_abbreviations: frozenset[str] = frozenset()


class ThesaurusStore(Database):
    FORMAT = 1
    SCHEMA = ""

    def versions(self) -> dict[str, str]:
        """Return a hash of each part's content. Reading them is quick, and any write changes one."""
        versions: dict[str, str] = self.get("versions", {})
        return versions

    def fit_version(self) -> str:
        """Return a value that changes when enough has changed here to call for a refit."""
        return self.versions()["thesaurus"]

    def _put(self, part: str, value: Any) -> None:
        with self.writing():
            self.set(part, value)
            self.set("versions", self.versions() | {part: blake2b(orjson.dumps(value), digest_size=8).hexdigest()})

    def put_thesaurus(self, thesaurus: Thesaurus) -> None:
        nodes, terms = [*map(tuple, thesaurus.nodes.values())], [*map(tuple, thesaurus.terms)]
        self._put("thesaurus", {"nodes": nodes, "terms": terms, "spelling": spelling_version()})

    def put_list(self, name: str, senses: Sequence[Sense]) -> None:
        with self.writing():
            self._put("lists", self.get("lists", {}) | {name: [*map(tuple, senses)]})

    def source_thesaurus(self) -> Thesaurus:
        """Return the thesaurus as it was loaded, without decisions."""
        stored = self.get("thesaurus")
        nodes = [Node(id, label, tuple(parents), english) for id, label, parents, english in stored["nodes"]]
        if stored["spelling"] == spelling_version():
            return Thesaurus(nodes, map(Term._make, stored["terms"]))
        return Thesaurus(nodes, (Term.of(text, node, *rest) for text, node, _, *rest in stored["terms"]))

    def curated(self) -> Curated:
        with self.reading():
            lists = {
                name: [Sense(short, long, weight, tuple(cues)) for short, long, weight, cues in rows]
                for name, rows in self.get("lists", {}).items()
            }
            return Curated(self.source_thesaurus(), lists)
