"""The ledger of contributions, and the counts that are its sum."""

import sqlite3
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import orjson

from ..database import Database
from ..errors import ModelError
from .contribution import Contribution

#: The ledger key of the starter's counts. No hash can equal it.
BASE = "base"
_COLUMNS = "analyser, text_hash, patient, packed"


class Totals(NamedTuple):
    documents: int = 0
    #: The sum of the hashes of all contributions, so it depends on their set and not on its history.
    digest: str = "0" * 32
    #: Facts in the ledger, without the base.
    facts: int = 0
    #: Facts ever added or taken back, which tells when a refit is due.
    churn: int = 0
    #: Contributions ever taken back. While this stands still, counts have only grown.
    removals: int = 0


class CountStore(Database):
    FORMAT = 1
    SCHEMA = """
        CREATE TABLE ledger(
            key TEXT PRIMARY KEY, analyser TEXT NOT NULL, text_hash TEXT NOT NULL, patient TEXT,
            packed BLOB NOT NULL);
        CREATE INDEX ledger_patient ON ledger(patient) WHERE patient IS NOT NULL;
        CREATE TABLE counts(fact TEXT PRIMARY KEY, n INTEGER NOT NULL) WITHOUT ROWID;
    """

    def totals(self) -> Totals:
        return Totals(*self.get("totals", ()))

    def apply(self, changes: Mapping[str, Contribution | None]) -> int:
        """Make each ledger key hold its new contribution, or none. Return how many changed.

        This is the one way in which counts change. Wrap it in `writing()` to store more with it.
        """
        with self.writing() as db:
            documents, digest_hex, facts, churn, removals = self.totals()
            digest, changed = int(digest_hex, 16), 0
            added: Counter[str] = Counter()
            removed: Counter[str] = Counter()
            earlier = self.recorded(list(changes))
            for key, new in changes.items():
                old = earlier.get(key)
                if old == new:
                    continue
                changed += 1
                removals += old is not None
                for contribution, sign, bag in ((old, -1, removed), (new, 1, added)):
                    if contribution is None:
                        continue
                    lines, summand = self._unpack(contribution)
                    bag.update(lines)
                    digest += sign * summand
                    churn += len(lines)
                    if key != BASE:
                        documents += sign
                        facts += sign * len(lines)
                if new is None:
                    db.execute("DELETE FROM ledger WHERE key = ?", (key,))
                else:
                    db.execute("REPLACE INTO ledger VALUES (?, ?, ?, ?, ?)", (key, *new))
            if changed:
                added.subtract(removed)
                _add_counts(db, added, may_vanish=list(removed))
                self.set("totals", [documents, f"{digest % 2**128:032x}", facts, churn, removals])
        return changed

    def _unpack(self, contribution: Contribution) -> tuple[list[str], int]:
        try:
            return contribution.unpack()
        except zlib.error:
            raise ModelError(f"{self.path} is damaged (in its ledger). Restore it from a backup.") from None

    def recorded(self, keys: Sequence[str]) -> dict[str, Contribution]:
        """Return the contributions of those ledger keys that have one."""
        with self.reading() as db:
            query = (
                f"SELECT ledger.key, {_COLUMNS} FROM json_each(?) j CROSS JOIN ledger ON ledger.key = j.value"
            )
            return {key: Contribution(*row) for key, *row in db.execute(query, (_json(keys),))}

    def clashes(self, changes: Mapping[str, Contribution]) -> int:
        """Return how many of these ledger keys already stand for another text."""
        return sum(
            old.text_hash != changes[key].text_hash for key, old in self.recorded(list(changes)).items()
        )

    def ledger(self) -> Iterator[tuple[str, Contribution]]:
        """Yield every document's key and contribution, without the base."""
        with self.reading() as db:
            for key, *row in db.execute(f"SELECT key, {_COLUMNS} FROM ledger WHERE key != ?", (BASE,)):
                yield key, Contribution(*row)

    def keys_of_patient(self, patient: str) -> list[str]:
        with self.reading() as db:
            return [key for (key,) in db.execute("SELECT key FROM ledger WHERE patient = ?", (patient,))]

    def analysers(self) -> dict[str, int]:
        """Return the number of documents that each analyser version contributed."""
        with self.reading() as db:
            return dict(
                db.execute("SELECT analyser, count(*) FROM ledger WHERE key != ? GROUP BY 1", (BASE,))
            )

    def size(self, kind: str) -> int:
        """Return the number of distinct facts of one kind."""
        with self.reading() as db:
            query = "SELECT count(*) FROM counts WHERE fact > ? AND fact < ?"
            return int(db.execute(query, (f"{kind}\t", f"{kind}\n")).fetchone()[0])

    def scan(self, kind: str, *, at_least: int = 1) -> Iterator[tuple[str, int]]:
        """Yield the facts of one kind in order, each without its kind, and their counts."""
        with self.reading() as db:
            yield from db.execute(
                "SELECT substr(fact, 3), n FROM counts WHERE fact > ? AND fact < ? AND n >= ?",
                (f"{kind}\t", f"{kind}\n", at_least),
            )

    def _rows_as_json(self, kind: str, keys: Iterable[str]) -> list[str]:
        with self.reading() as db:
            found = db.execute(
                """SELECT (SELECT json_group_object(substr(fact, length(j.value) + 2), n) FROM counts
                           WHERE fact > j.value || char(9) AND fact < j.value || char(10))
                   FROM json_each(?) j""",
                (_json([f"{kind}\t{key}" for key in keys]),),
            )
            return [row for (row,) in found]

    def rows(self, kind: str, keys: Iterable[str]) -> list[dict[str, int]]:
        """Return, for each key, the count of each last field: contexts for `c`, long forms for `d`."""
        return [orjson.loads(row) for row in self._rows_as_json(kind, keys)]

    def fingerprints(self, kind: str, keys: Iterable[str]) -> list[bytes]:
        """Return a hash of each key's row. It holds within this process and its forks."""
        return [hash(row).to_bytes(8, signed=True) for row in self._rows_as_json(kind, keys)]

    def lookup(self, kind: str, keys: Iterable[str]) -> list[int]:
        """Return the count of each whole fact: documents for `t`, occurrences for `n`."""
        with self.reading() as db:
            found = db.execute(
                "SELECT (SELECT n FROM counts WHERE fact = j.value) FROM json_each(?) j",
                (_json([f"{kind}\t{key}" for key in keys]),),
            )
            return [n or 0 for (n,) in found]


def _json(value: object) -> str:
    return orjson.dumps(value, option=orjson.OPT_SORT_KEYS).decode()


def _add_counts(db: sqlite3.Connection, delta: Mapping[str, int], *, may_vanish: Sequence[str]) -> None:
    # One sorted JSON object keeps the loop inside SQLite, and visits each page once.
    db.execute(
        """INSERT INTO counts SELECT key, value FROM json_each(?) WHERE value != 0
           ON CONFLICT DO UPDATE SET n = n + excluded.n""",
        (_json(delta),),
    )
    db.execute(
        "DELETE FROM counts WHERE n = 0 AND fact IN (SELECT value FROM json_each(?))", (_json(may_vanish),)
    )
