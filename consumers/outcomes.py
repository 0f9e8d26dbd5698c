"""A batch of records to what each one yields. Nothing here talks to Kafka."""

import logging
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from spacy_thesaurus.analysis import analyse_many
from spacy_thesaurus.annotator import Annotator, Entry
from spacy_thesaurus.cli.running import describe_crash
from spacy_thesaurus.counts import Contribution, contribute
from spacy_thesaurus.document import Document, ledger_keys
from spacy_thesaurus.errors import LimitError, ThesaurusError

from .contributions import contribution_record
from .notes import Fault, Note, annotation_record, dead_letter_record, read_note
from .readers import Record
from .settings import Settings
from .topics import Topics
from .writers import Outgoing

log = logging.getLogger(__name__)

#: A note that any sound model annotates. It tells a fault in one note from a fault in the worker,
#: so it has a known term, an abbreviation, and a made-up name that must be placed.
SOUND_NOTE = Document("発熱あり。心カテを施行し、ヌヘロモチンを投与した。")


class Outcome(NamedTuple):
    source: Record
    #: Its annotation, or its dead letter.
    result: Outgoing
    #: Empty for a dead letter.
    contributions: Sequence[Outgoing] = ()
    #: What it adds to the metrics.
    counter: str = "annotations"
    characters: int = 0


def outcomes(
    records: Sequence[Record],
    annotator: Annotator,
    settings: Settings,
    topics: Topics,
    limits: Mapping[str, int],
) -> list[Outcome]:
    """Return one outcome a record, in order. `limits` has the largest record that each topic takes."""
    notes = [read_note(record, settings) for record in records]
    results = iter(_results([note for note in notes if isinstance(note, Note)], annotator))

    def dead(record: Record, fault: Fault) -> Outcome:
        return Outcome(record, dead_letter_record(topics, record, fault), counter=fault)

    def outcome(record: Record, note: Note) -> Outcome:
        result = next(results)
        if isinstance(result, Fault):
            return dead(record, result)
        entry, counts = result
        try:
            annotation = annotation_record(topics, record, entry)
        except (TypeError, ValueError, RecursionError):  # a field that parses as JSON but cannot be written
            return dead(record, Fault.BAD_FIELD)
        # A deletion's id may be the hash under which a note without a key was annotated.
        keys = ledger_keys(entry["id"]) if note.deleted else [note.document.ledger_key]
        contributions = [
            contribution_record(topics.contributions, record, key, counts, annotator.model.pairs)
            for key in keys
        ]
        if any(outgoing.size > limits[outgoing.topic] for outgoing in (annotation, *contributions)):
            return dead(record, Fault.RESULT_TOO_LARGE)
        counter = "deletions" if note.deleted else "annotations"
        return Outcome(record, annotation, contributions, counter, len(note.document.text))

    return [
        outcome(record, note) if isinstance(note, Note) else dead(record, note)
        for record, note in zip(records, notes, strict=True)
    ]


def _results(notes: Sequence[Note], annotator: Annotator) -> list[tuple[Entry, Contribution | None] | Fault]:
    """Return each note's annotation and counts. A note that breaks the analysis takes no other with it."""
    try:
        return list(_annotated(notes, annotator))
    except Exception as error:
        if isinstance(error, ThesaurusError | OSError | MemoryError) and not isinstance(error, LimitError):
            raise
        if len(notes) > 1:
            half = len(notes) // 2
            return _results(notes[:half], annotator) + _results(notes[half:], annotator)
        _annotated([Note(SOUND_NOTE)], annotator)
        log.error("A note could not be analysed: %s", describe_crash(error))
        return [Fault.ANALYSIS_FAILED]


def _annotated(notes: Sequence[Note], annotator: Annotator) -> list[tuple[Entry, Contribution | None]]:
    if not notes:
        return []
    documents = [note.document for note in notes]
    analyses = analyse_many([document.text for document in documents], annotator.model.pairs)
    entries = annotator.annotate_batch(documents, analyses)
    return [
        (entry | {"deleted": True}, None) if note.deleted else (entry, contribute(note.document, analysis))
        for note, analysis, entry in zip(notes, analyses, entries, strict=True)
    ]
