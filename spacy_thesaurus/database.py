"""An SQLite file with a format version, which readers can use beside a writer."""

import os
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path
from typing import Any, ClassVar, Self

import orjson

from .errors import ModelError

_WAIT_FOR_WRITER_SECONDS = 600
_REMEDIES = {
    sqlite3.SQLITE_BUSY: "is held by another writer. Try again when that has finished",
    sqlite3.SQLITE_FULL: "cannot grow: the disk is full. Free some space and run the command again",
    sqlite3.SQLITE_IOERR: "cannot be read or written. Check the disk's free space and run the command again",
    sqlite3.SQLITE_CANTOPEN: "cannot be opened. Check that it exists and that you own it",
    sqlite3.SQLITE_READONLY: "is read-only. Make a model of your own with `spacy-thesaurus init DIR`",
}


class Database:
    """Subclasses give a schema and its version. Threads may share an instance, and so may forks."""

    FORMAT: ClassVar[int]
    SCHEMA: ClassVar[str]

    def __init__(self, path: Path, *, frozen: bool = False) -> None:
        """Open an existing file. A `frozen` one is never written, not even for locks."""
        self.path = path
        self.frozen = frozen
        self._connect()
        with self.reading() as db:
            (found,) = db.execute("PRAGMA user_version").fetchone()
        if found > self.FORMAT:
            raise ModelError(
                f"{path} is in format {found}, and this release reads up to {self.FORMAT}. "
                "Upgrade spacy-thesaurus."
            )
        if found < 1:
            raise ModelError(f"{path} is damaged (it has no format version). Restore it from a backup.")

    @classmethod
    def create(cls, path: Path) -> Self:
        path.touch(mode=0o600, exist_ok=False)
        with closing(sqlite3.connect(path)) as db:
            db.executescript(
                f"PRAGMA journal_mode=WAL; PRAGMA user_version={cls.FORMAT};"
                f"CREATE TABLE meta(name TEXT PRIMARY KEY, value BLOB NOT NULL); {cls.SCHEMA}"
            )
        return cls(path)

    def _connect(self) -> None:
        self._pid = os.getpid()
        self._lock = threading.RLock()
        with self._named_errors():
            self._db = sqlite3.connect(
                self.path.absolute().as_uri() + ("?immutable=1" if self.frozen else "?mode=rw"),
                uri=True,
                timeout=_WAIT_FOR_WRITER_SECONDS,
                isolation_level=None,
                check_same_thread=False,
            )
            self._db.executescript(
                "PRAGMA trusted_schema=OFF; PRAGMA secure_delete=ON; PRAGMA temp_store=MEMORY;"
                "PRAGMA cache_size=-65536; PRAGMA journal_size_limit=16777216;"
            )

    @contextmanager
    def _named_errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            if not hasattr(error, "sqlite_errorcode"):
                raise
            damaged = f"is damaged ({error}). Restore it from a backup"
            raise ModelError(
                f"{self.path} {_REMEDIES.get(error.sqlite_errorcode & 0xFF, damaged)}."
            ) from None

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        if self._pid != os.getpid():
            self._inherited = self._db  # closing the parent's connection here would drop our file locks
            self._connect()
        with self._lock, self._named_errors():
            yield self._db

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[sqlite3.Connection]:
        with self._connection() as db:
            if db.in_transaction:
                yield db
                return
            db.execute(begin)
            with db:
                yield db

    def reading(self) -> AbstractContextManager[sqlite3.Connection]:
        """Hold one consistent view. Blocks nest: the outermost is the transaction."""
        return self._transaction("BEGIN")

    def writing(self) -> AbstractContextManager[sqlite3.Connection]:
        """Write all or nothing, one writer at a time."""
        return self._transaction("BEGIN IMMEDIATE")

    def get(self, name: str, default: Any = None) -> Any:
        """Return a named JSON value."""
        with self.reading() as db:
            row = db.execute("SELECT value FROM meta WHERE name = ?", (name,)).fetchone()
        try:
            return default if row is None else orjson.loads(row[0])
        except orjson.JSONDecodeError:
            raise ModelError(f"{self.path} is damaged (at {name}). Restore it from a backup.") from None

    def set(self, name: str, value: Any) -> None:
        with self.writing() as db:
            db.execute("REPLACE INTO meta VALUES (?, ?)", (name, orjson.dumps(value)))

    def copy_to(self, path: Path) -> None:
        """Write a consistent copy, even while others write."""
        path.touch(mode=0o600, exist_ok=False)
        with self._connection() as db, closing(sqlite3.connect(path)) as copy:
            db.backup(copy)

    def check(self) -> None:
        with self.reading() as db:
            if db.execute("PRAGMA integrity_check(1)").fetchone() != ("ok",):
                raise ModelError(f"{self.path} is damaged. Restore it from a backup.")

    def scrub(self) -> None:
        """Rewrite the file and empty its journal, so that nothing deleted lingers in either."""
        with self._connection() as db:
            db.execute("VACUUM")
            if db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
                raise ModelError(f"{self.path}: a reader holds its journal open. Run the command again.")

    def close(self) -> None:
        with self._connection() as db:
            db.close()
