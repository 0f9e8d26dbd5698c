"""Puts notes and deletions on the notes topic."""

from collections.abc import Iterable, Iterator, Sequence

from spacy_thesaurus.document import Document
from spacy_thesaurus.errors import InputError, LimitError, ThesaurusError
from spacy_thesaurus.parallel import batches

from .cluster import Cluster
from .connection import connect
from .notes import note_record
from .settings import Connection
from .topics import find_topic, record_limit
from .writers import Outgoing, Writer

_BATCH_CHARACTERS = 300_000


def send_notes(settings: Connection, documents: Iterable[Document]) -> int:
    """Return how many notes were sent. Input that can be read twice is checked before any is."""
    sent = 0
    try:
        with connect(settings) as clients:
            cluster = Cluster(clients)
            topic = find_topic(cluster, settings, "notes")
            limit = record_limit(cluster, topic)

            def record_of(document: Document) -> Outgoing:
                record = note_record(topic, document)
                if record.size > limit:
                    raise LimitError(
                        f"{document.origin or 'A note'} takes {record.size:,} bytes, and {topic.name} allows "
                        f"{limit:,}. Split the note, or raise the topic's max.message.bytes."
                    )
                return record

            if not isinstance(documents, Iterator):
                for document in documents:
                    record_of(document)
            writer = Writer(clients, limit)
            for batch in batches(documents, _BATCH_CHARACTERS):
                writer.write([record_of(document) for document in batch])
                sent += len(batch)
    except ThesaurusError as error:
        if sent:
            raise type(error)(
                f"{error} The first {sent:,} notes were sent; sending one again only amends it."
            ) from None
        raise
    return sent


def send_deletions(settings: Connection, ids: Sequence[str]) -> None:
    if not all(id.strip() for id in ids):
        raise InputError("An id is empty, so nothing was deleted. Remove it.")
    with connect(settings) as clients:
        cluster = Cluster(clients)
        topic = find_topic(cluster, settings, "notes")
        Writer(clients, record_limit(cluster, topic)).write(
            Outgoing(topic.name, id.strip().encode("utf-8", "replace"), None) for id in ids
        )
