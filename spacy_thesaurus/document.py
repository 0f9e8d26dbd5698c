"""A note, and the pseudonyms under which a model knows it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from hashlib import blake2b
from typing import Any

from .errors import LimitError

MAX_NOTE_CHARACTERS = 2_000_000


def pseudonym(kind: str, value: str) -> str:
    """Return a 128-bit hash in hex. It has no secret, so that models made apart can be merged."""
    data = value.encode("utf-8", "surrogatepass")
    return blake2b(data, digest_size=16, person=kind.encode()).hexdigest()


def ledger_keys(id: str) -> list[str]:
    """Return the ledger keys that an id may mean. A note without an id is shown by the hash of its text."""
    return [pseudonym("id", id), *([id] if re.fullmatch("[0-9a-f]{32}", id) else [])]


@dataclass(frozen=True, slots=True)
class Document:
    text: str = field(repr=False)
    id: str | None = None
    patient: str | None = field(default=None, repr=False)
    #: The note's other columns, which pass through to its result.
    fields: Mapping[str, Any] = field(default_factory=dict, repr=False)
    #: Where it was read, for messages: `notes.csv, line 41`.
    origin: str = ""

    def __post_init__(self) -> None:
        if len(self.text) > MAX_NOTE_CHARACTERS:
            raise LimitError(
                f"{self.origin or 'A note'} has {len(self.text):,} characters, and the limit is "
                f"{MAX_NOTE_CHARACTERS:,}. Split it into several notes."
            )

    @property
    def ledger_key(self) -> str:
        """The hash of its id or, without one, of its text."""
        return self.text_hash if self.id is None else pseudonym("id", self.id)

    @property
    def text_hash(self) -> str:
        return pseudonym("text", self.text)

    @property
    def patient_hash(self) -> str | None:
        return None if self.patient is None else pseudonym("patient", self.patient)
