"""The terms that a model's own notes hold, and in how many documents and patients."""

from collections import Counter, defaultdict
from typing import NamedTuple

from ..analysis import spell
from ..counts import CountStore
from ..counts.store import BASE


class Sighting(NamedTuple):
    key: str
    #: Its most frequent spelling.
    text: str
    documents: int


def sightings(counts: CountStore) -> list[Sighting]:
    """Return the terms of the learned notes, the most widespread first. The starter's counts are left out."""
    with counts.reading():
        documents, spellings = dict(counts.scan("t")), dict(counts.scan("s"))
        bases = counts.recorded([BASE]).values()
    for fact in (fact for base in bases for fact in base.facts()):
        if fact[0] in "ts":
            (documents if fact[0] == "t" else spellings)[fact[2:]] -= 1
    variants: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for fact, n in spellings.items():
        if n:
            key, text = fact.split("\t")
            variants[key][text] = n
    found = [
        Sighting(key, _usual_spelling(key, n, variants.get(key)), n) for key, n in documents.items() if n
    ]
    return sorted(found, key=lambda sighting: -sighting.documents)  # ties stay in the order of their keys


def _usual_spelling(key: str, documents: int, variants: Counter[str] | None) -> str:
    if not variants:
        return key
    # Only spellings that differ from the key are counted, so the other documents spell it as the key.
    text, n = variants.most_common(1)[0]
    return key if documents - variants.total() > n else text


def patient_counts(counts: CountStore) -> Counter[str]:
    """Return, by key, how many patients' notes hold each term or defined long form.

    A note that names no patient counts as one.
    """
    patients: Counter[str] = Counter()
    by_patient: defaultdict[str, list[str]] = defaultdict(list)
    with counts.reading():
        for ledger_key, contribution in counts.ledger():
            if contribution.patient is None:
                patients.update(_keys(contribution.facts()))
            else:
                by_patient[contribution.patient].append(ledger_key)
        for ledger_keys in by_patient.values():
            notes = counts.recorded(ledger_keys).values()
            patients.update({key for note in notes for key in _keys(note.facts())})
    return patients


def _keys(facts: list[str]) -> set[str]:
    defined = {spell(fact.split("\t")[2]).key for fact in facts if fact[0] == "d"}
    return defined | {fact[2:] for fact in facts if fact[0] == "t"}
