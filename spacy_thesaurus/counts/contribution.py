"""One document's whole counts, as a sorted bag of facts.

A fact is a line of tab-separated fields, of which the first is its kind:

    t  key            the document holds this term (once a document)
    s  key  spelling  ... written this way, where that is not the key (once a document)
    c  key  context   one occurrence of the term in this context
    n  words          one occurrence of a noun compound or lone noun, its words separated by spaces
    d  short  long    the document defines this abbreviation (once a document)

A context's first character is its kind:

    v:認める  its predicate        c:を認める  with the particle     p:を  what follows it
    >:B  <:A  either side of AのB  &:B         coordinated with it   m:強い  what modifies it
    +:B  -:A  the next and the previous word inside a compound

Sorting drops the order of the text, so a contribution cannot be read back as a note.
"""

import zlib
from functools import lru_cache
from hashlib import blake2b
from itertools import pairwise
from typing import NamedTuple, Self

from ..abbreviations.definitions import find_definitions
from ..analysis import Analysis, spell
from ..document import Document


class Contribution(NamedTuple):
    #: The analyser, kind of pairs and Sudachi dictionary that made it.
    analyser: str
    #: The pseudonym of its text, which tells a repeat from an amendment.
    text_hash: str
    #: The pseudonym of its patient, if the note names one.
    patient: str | None
    #: Its facts, one a line, deflated.
    packed: bytes

    @classmethod
    def of(cls, facts: list[str], *, analyser: str, text_hash: str = "", patient: str | None = None) -> Self:
        return cls(analyser, text_hash, patient, zlib.compress("\n".join(sorted(facts)).encode(), 1))

    def facts(self) -> list[str]:
        return self.unpack()[0]

    def unpack(self) -> tuple[list[str], int]:
        """Return its facts, and their hash as a summand of the digest."""
        data = zlib.decompress(self.packed)
        summand = int.from_bytes(blake2b(data, digest_size=16).digest())
        return data.decode().split("\n") if data else [], summand


@lru_cache(maxsize=1 << 16)
def _term_facts(term: str, is_core: bool) -> tuple[str, tuple[str, ...], tuple[str, ...]]:
    """Return the start of a term's `c` facts, and the facts that it adds for a document and an occurrence."""
    _, key, words = spell(term)
    per_document = (f"t\t{key}",) if term == key else (f"t\t{key}", f"s\t{key}\t{term}")
    per_occurrence = ["n\t" + " ".join(words)]
    if is_core and len(words) > 1:
        for left, right in pairwise([spell(word).key for word in words]):
            per_occurrence += (f"c\t{left}\t+:{right}", f"c\t{right}\t-:{left}")
    return f"c\t{key}\t", per_document, tuple(per_occurrence)


def contribute(document: Document, analysis: Analysis) -> Contribution:
    """Return what a document adds to the counts. It depends on the text and the analyser alone."""
    facts: list[str] = []
    once = {f"d\t{found.short}\t{found.long}" for found in find_definitions(analysis)}
    for mention in analysis.mentions:
        for cut in mention.counted:
            prefix, per_document, per_occurrence = _term_facts(cut.spelling.text, cut is mention.core)
            once.update(per_document)
            facts += per_occurrence
            for context in mention.contexts:
                facts.append(prefix + context)
    facts += once
    return Contribution.of(
        facts, analyser=analysis.analyser, text_hash=document.text_hash, patient=document.patient_hash
    )
