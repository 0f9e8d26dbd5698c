"""The file that holds what people curate: the thesaurus, abbreviation lists and review decisions.

None of it can be rebuilt from notes, so it stands apart from the counts, to be backed up and copied.
"""

from collections.abc import Collection, Sequence
from datetime import UTC, datetime
from hashlib import blake2b
from typing import Any, NamedTuple

import orjson

from ..analysis import spelling_version
from ..database import Database
from ..errors import InputError
from .decisions import Decision, Growth, HashedKeys, unused_nodes
from .tree import Node, Term, Thesaurus

# An accepted term is known at once, but is evidence for other terms only after a refit. One is due when
# this many terms have come or gone, which is a few minutes of review, or when a node has.
REFIT_DECISIONS = 50
_COLUMNS = ", ".join(Decision._fields)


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
    #: Keys of the terms, and normalised short forms, that a reviewer rejected.
    rejected_terms: HashedKeys = HashedKeys()
    rejected_abbreviations: HashedKeys = HashedKeys()
    #: The key of a wrongly cut term -> the right term, which is a part of it or extends it in the text.
    boundaries: HashedKeys = HashedKeys()


class DecisionError(InputError):
    """A decision does not fit the thesaurus, or the decisions made before it."""

    def __init__(self, message: str, subject: str = "", *, japanese: str | None = None) -> None:
        super().__init__(message, japanese=japanese)
        self.subject = subject


class ThesaurusStore(Database):
    FORMAT = 1
    SCHEMA = """
        CREATE TABLE decisions(
            id INTEGER PRIMARY KEY, action TEXT NOT NULL, subject TEXT NOT NULL UNIQUE,
            text TEXT NOT NULL, key TEXT NOT NULL, node TEXT NOT NULL, target TEXT NOT NULL,
            reviewer TEXT NOT NULL, at TEXT NOT NULL, batch INTEGER NOT NULL, spelling TEXT NOT NULL);
    """
    # What was last parsed, beside the versions that it came from.
    _source: tuple[str, Thesaurus] | None = None
    _growth: tuple[dict[str, str], Growth] | None = None

    def versions(self) -> dict[str, str]:
        """Return a hash of each part's content. Reading them is quick, and any write changes one."""
        versions: dict[str, str] = self.get("versions", {})
        return versions

    def fit_version(self) -> str:
        """Return a value that changes when enough has changed here to call for a refit."""
        with self.reading():
            return self.versions()["thesaurus"] + str(self.get("refit", {}).get("decisions", ""))

    def _put(self, part: str, value: Any) -> None:
        with self.writing():
            self.set(part, value)
            self.set("versions", self.versions() | {part: _hash(value)})

    def put_thesaurus(self, thesaurus: Thesaurus) -> None:
        nodes, terms = [*map(tuple, thesaurus.nodes.values())], [*map(tuple, thesaurus.terms)]
        self._put("thesaurus", {"nodes": nodes, "terms": terms, "spelling": spelling_version()})

    def put_list(self, name: str, senses: Sequence[Sense]) -> None:
        with self.writing():
            self._put("lists", self.get("lists", {}) | {name: [*map(tuple, senses)]})

    def source_thesaurus(self) -> Thesaurus:
        """Return the thesaurus as it was loaded, without decisions."""
        with self.reading():
            version = self.versions()["thesaurus"]
            if self._source is None or self._source[0] != version:
                self._source = version, _parse_thesaurus(self.get("thesaurus"))
            return self._source[1]

    def source_lists(self) -> dict[str, list[Sense]]:
        """Return the abbreviation lists as they were loaded, without decisions."""
        return {
            name: [Sense(short, long, weight, tuple(cues)) for short, long, weight, cues in rows]
            for name, rows in self.get("lists", {}).items()
        }

    def growth(self) -> Growth:
        """Return what the decisions add to the present thesaurus, and which of them have lapsed."""
        with self.reading():
            versions = self.versions()
            if self._growth is None or self._growth[0] != versions:
                self._growth = versions, Growth(self.source_thesaurus(), self.decisions())
            return self._growth[1]

    def curated(self) -> Curated:
        with self.reading():
            growth, lists = self.growth(), self.source_lists()
        if chosen := growth.expansions():
            listed = {(sense.short, sense.long) for sense in lists.setdefault("user", [])}
            lists["user"] += [Sense(*pair) for pair in chosen if pair not in listed]
        hashed = growth.hashed("reject"), growth.hashed("not_abbreviation"), growth.hashed("boundary")
        return Curated(growth.thesaurus(), lists, *hashed)

    def decisions(self) -> list[Decision]:
        """Return every decision, oldest first."""
        with self.reading() as db:
            query = f"SELECT spelling = ?, {_COLUMNS} FROM decisions ORDER BY id"
            rows = db.execute(query, (spelling_version(),))
            return [Decision(*row) if current else Decision(*row).respelled() for current, *row in rows]

    def decide(
        self, decisions: Sequence[Decision], reviewer: str, *, replace: bool = False
    ) -> list[Decision]:
        """Store decisions, all or none, and return those that were new.

        One that contradicts a standing decision is refused unless `replace` is set, so that two
        reviewers never overwrite each other unawares.
        """
        with self.writing():
            before = self.growth()
            batch, at = self.get("batches", 0) + 1, datetime.now(UTC).isoformat(timespec="seconds")
            new: dict[str, Decision] = {}
            for decision in decisions:
                subject = decision.subject
                earlier = new.get(subject) or before.standing.get(subject)
                if earlier and earlier.agrees_with(decision):
                    continue
                if subject in new:
                    raise DecisionError(
                        "This term has two different decisions. Keep one.",
                        subject,
                        japanese="同じ語に異なる判定が二つあります。一つにしてください。",
                    )
                if earlier and not replace:
                    raise DecisionError(
                        f"{earlier.reviewer} decided this otherwise at {earlier.at} ({earlier.action}). "
                        "That decision stands until it is undone.",
                        subject,
                        japanese=f"{earlier.reviewer} さんが {earlier.at} に別の判定をしています。"
                        "変更するには、先にその判定を取り消してください。",
                    )
                new[subject] = decision._replace(reviewer=decision.reviewer or reviewer, at=at, batch=batch)
            if not new:
                return []
            replaced = {subject for subject in new if subject in before.standing or subject in before.lapsed}
            removed = self._change(before, replaced, list(new.values()))
            self.set("batches", batch)
        if removed:
            self._empty_journal()
        return list(new.values())

    def undo(self, subjects: Collection[str]) -> list[Decision]:
        """Remove the decisions on these subjects, and the new nodes that they leave empty. Return both."""
        with self.writing():
            removed = self._change(self.growth(), set(subjects), [])
        self._empty_journal()
        return removed

    def _change(self, before: Growth, removing: set[str], new: list[Decision]) -> list[Decision]:
        """Remove and add decisions, unless that leaves one without its footing. Return those removed."""
        earlier = before.lapsed | before.standing
        made = {decision.subject for decision in new}
        if removing:
            kept = [decision for subject, decision in earlier.items() if subject not in removing]
            removing |= {node.subject for node in unused_nodes(kept + new)} - made
        removed = [earlier[subject] for subject in sorted(removing) if subject in earlier]
        if not removed and not new:
            return []
        after = before.revised(removed, new)
        for subject, decision in after.lapsed.items():
            if subject in made:
                raise _missing(decision, subject)
            if subject in before.standing:
                raise DecisionError(
                    f'"{decision.text}" rests on this decision. Undo that first.',
                    subject,
                    japanese=f"「{decision.text}」がこの判定に依存しています。先にそちらを取り消してください。",
                )
        with self.writing() as db:
            self._respell()
            db.executemany("DELETE FROM decisions WHERE subject = ?", [(each.subject,) for each in removed])
            self._insert(new)
            self._record_change(removed + new)
            self._growth = self.versions(), after
        return removed

    def _insert(self, decisions: list[Decision]) -> None:
        query = f"REPLACE INTO decisions(spelling, {_COLUMNS}) VALUES (?{', ?' * len(Decision._fields)})"
        with self.writing() as db:
            db.executemany(query, [(spelling_version(), *decision) for decision in decisions])

    def _respell(self) -> None:
        """Store the decisions under the present spelling rules, as they are read."""
        with self.writing() as db:
            if db.execute(
                "SELECT 1 FROM decisions WHERE spelling != ? LIMIT 1", (spelling_version(),)
            ).fetchone():
                decisions = self.decisions()
                db.execute("DELETE FROM decisions")
                self._insert(decisions)

    def _record_change(self, changed: list[Decision]) -> None:
        versions = self.versions()
        version = _hash([versions.get("decisions"), [*map(tuple, changed)]])
        self.set("versions", versions | {"decisions": version})
        refit = self.get("refit", {"pending": 0})
        refit["pending"] += sum(each.action in ("accept", "synonym", "boundary") for each in changed)
        if refit["pending"] >= REFIT_DECISIONS or any(each.action == "node" for each in changed):
            refit = {"pending": 0, "decisions": version}
        self.set("refit", refit)

    def _empty_journal(self) -> None:
        """Drop the old pages that still hold undone words.

        A reviewer does not wait for a long reader: the next undo, or `forget`, catches up.
        """
        with self._connection() as db:
            if not db.in_transaction:
                (patience,) = db.execute("PRAGMA busy_timeout").fetchone()
                try:
                    db.executescript("PRAGMA busy_timeout=100; PRAGMA wal_checkpoint(TRUNCATE)")
                finally:
                    db.execute(f"PRAGMA busy_timeout={patience}")


def _hash(value: Any) -> str:
    return blake2b(orjson.dumps(value), digest_size=8).hexdigest()


def _parse_thesaurus(stored: dict[str, Any]) -> Thesaurus:
    nodes = [Node(id, label, tuple(parents), english) for id, label, parents, english in stored["nodes"]]
    if stored["spelling"] == spelling_version():
        return Thesaurus(nodes, map(Term._make, stored["terms"]))
    return Thesaurus(nodes, (Term.of(text, node, *rest) for text, node, _, *rest in stored["terms"]))


def _missing(decision: Decision, subject: str) -> DecisionError:
    node = decision.target if decision.action == "node" else decision.node
    if decision.action == "synonym":
        english = "The thesaurus does not list that term. Choose a known term, or accept it first."
        japanese = "その語はシソーラスにありません。登録済みの語を選ぶか、先にその語を登録してください。"
    elif node:
        english = f'The thesaurus has no node "{node}". Choose one of its nodes.'
        japanese = f"ノード「{node}」はシソーラスにありません。既存のノードを選んでください。"
    else:
        english, japanese = "Choose a node for it.", "ノードを選んでください。"
    return DecisionError(english, subject, japanese=japanese)
