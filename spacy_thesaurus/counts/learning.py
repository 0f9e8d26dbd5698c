"""Documents into the ledger: check them all, then analyse and commit them in batches."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, nullcontext
from functools import partial

from ..analysis import Pairs, analyse_many, analyser_version
from ..document import Document
from ..errors import InputError
from ..parallel import batches, ordered_map
from .contribution import Contribution, contribute
from .store import CountStore

#: Called with the number of documents read so far, and their total where that is known.
Progress = Callable[[int, int | None], None]

_BATCH_CHARACTERS = 50_000
# A commit rewrites most pages that it touches, so large commits are cheaper by the character.
_COMMIT_BYTES = 6_000_000


def learn(
    counts: CountStore,
    documents: Iterable[Document],
    pairs: Pairs,
    *,
    amend: bool,
    jobs: int,
    progress: Progress,
) -> int:
    """Return how many documents were added or changed. After an error in the input, none were.

    Input that can be read twice is checked first and then committed in batches, which survive a crash.
    An iterator cannot be, so all of it is one transaction.
    """
    one_shot = isinstance(documents, Iterator)
    total = None
    if not one_shot:
        total = sum(1 for _ in (documents if amend else _refusing_clashes(counts, documents)))
    elif not amend:
        documents = _refusing_clashes(counts, documents)

    def unlearned() -> Iterator[list[Document]]:
        read = 0
        for batch in batches(documents, _BATCH_CHARACTERS):
            progress(read := read + len(batch), total)
            # With amendments, what the ledger holds now may be replaced by a batch still on its way.
            yield batch if amend else _without_learned(counts, batch, analyser_version(pairs))

    changed = 0
    with counts.writing() if one_shot else nullcontext():
        analysed = ordered_map(partial(_contributions, pairs=pairs), unlearned(), jobs)
        for changes in commits(entry for batch in analysed for entry in batch):
            with counts.writing():
                if not amend and counts.clashes(changes):
                    raise InputError(
                        f"Another writer has just learned other notes under these ids. {_WAYS_ON}"
                    )
                changed += counts.apply(changes)
    return changed


def commits(entries: Iterable[tuple[str, Contribution]]) -> Iterator[dict[str, Contribution]]:
    """Yield ledger entries in groups of a size worth committing."""
    changes, size = {}, 0
    for key, contribution in entries:
        changes[key] = contribution
        size += len(contribution.packed) + 100
        if size >= _COMMIT_BYTES:
            yield changes
            changes, size = {}, 0
    if changes:
        yield changes


def _contributions(batch: list[Document], pairs: Pairs) -> list[tuple[str, Contribution]]:
    analyses = analyse_many([document.text for document in batch], pairs)
    return [
        (doc.ledger_key, contribute(doc, analysis)) for doc, analysis in zip(batch, analyses, strict=True)
    ]


def _without_learned(counts: CountStore, batch: list[Document], analyser: str) -> list[Document]:
    keys = [document.ledger_key for document in batch]
    recorded = counts.recorded(keys)
    return [
        document
        for document, key in zip(batch, keys, strict=True)
        if key not in recorded or recorded[key][:3] != (analyser, document.text_hash, document.patient_hash)
    ]


_WAYS_ON = "Use --amend to replace the earlier note, or --id-prefix to keep both."


def _refusing_clashes(counts: CountStore, documents: Iterable[Document]) -> Iterator[Document]:
    """Yield the documents, and stop at an id that the ledger or the input gives another text."""
    # A scratch database holds only hashes, and spills to disk, so memory stays level.
    with closing(sqlite3.connect("")) as seen:
        seen.execute("CREATE TABLE seen(key TEXT PRIMARY KEY, text_hash TEXT, origin TEXT) WITHOUT ROWID")
        for batch in batches(documents, _BATCH_CHARACTERS):
            keys = [document.ledger_key for document in batch]
            recorded = counts.recorded(keys)
            for document, key in zip(batch, keys, strict=True):
                text_hash = document.text_hash
                first_hash, first_origin = seen.execute(
                    "INSERT INTO seen VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET key = key "
                    "RETURNING text_hash, origin",
                    (key, text_hash, document.origin),
                ).fetchone()
                if key in recorded and recorded[key].text_hash != text_hash:
                    raise _clash(document, "the model")
                if first_hash != text_hash:
                    raise _clash(document, first_origin or "this input")
            yield from batch


def _clash(document: Document, other: str) -> InputError:
    where = f"{document.origin}: " if document.origin else ""
    return InputError(f"{where}id {document.id!r} already has another text in {other}. {_WAYS_ON}")
