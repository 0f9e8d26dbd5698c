"""What annotation makes of a noun run: which cut is the term, and the text that stands for it."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from .abbreviations.expander import Abbreviation
from .analysis import Analysis, Cut, Mention, spell
from .thesaurus import Thesaurus
from .thesaurus.store import Curated


class Reading(NamedTuple):
    #: The term's span in the normalised text.
    start: int
    end: int
    #: The text to place: the term, with its abbreviations spelled out.
    text: str
    #: The probability that all those expansions are right, if it had any.
    confidence: float | None
    assertion: str = "present"
    modifiers: tuple[str, ...] = ()

    def entry(self, entry: dict[str, Any], placement: dict[str, Any]) -> dict[str, Any]:
        """Complete a `terms` entry that has its text. A placement is no surer than its expansion."""
        entry |= placement
        entry["assertion"], entry["modifiers"] = self.assertion, list(self.modifiers)
        if (confidence := self.confidence) is not None:
            entry["read_as"] = self.text
            entry["candidates"] = [
                candidate | {"probability": round(candidate["probability"] * confidence, 4)}
                for candidate in placement["candidates"]
            ]
            if placement["node"] is not None:
                entry |= {"status": "placed", "probability": round(placement["probability"] * confidence, 4)}
        return entry


class ListedPhrases:
    """Finds listed terms that reach back past a noun run: `もやもや病`, `歯の脱臼`."""

    def __init__(self, thesaurus: Thesaurus) -> None:
        self._texts = {term.text for term in thesaurus.terms if len(term.text) > 2}
        lengths = defaultdict(set)
        for text in self._texts:
            lengths[text[-3:]].add(len(text))
        self._lengths = {ending: sorted(found, reverse=True) for ending, found in lengths.items()}

    def start(self, analysis: Analysis, before: int, end: int) -> int | None:
        """Return the start of the longest one that ends at `end` and starts at a token before `before`."""
        text = analysis.text
        for length in self._lengths.get(text[end - 3 : end], ()):
            start = end - length
            if start >= before:
                break
            if (
                start >= 0
                and text[start:end] in self._texts
                and analysis.starts[bisect_left(analysis.starts, start)] == start
            ):
                return start
        return None


def read_terms(
    analysis: Analysis, abbreviations: Sequence[Abbreviation], curated: Curated, phrases: ListedPhrases
) -> list[Reading]:
    """Return a note's terms in order, without overlaps."""
    listed, rejected, boundaries = curated.thesaurus.by_key, curated.rejected_terms, curated.boundaries
    reviewed = bool(rejected or boundaries)
    ahead = list(reversed(abbreviations))
    readings: list[Reading] = []
    done = 0
    for mention in analysis.mentions:
        for cut in mention.cuts:
            if cut.spelling.key in listed:
                break
        else:
            cut = mention.core
        if reviewed:
            cut = _corrected(analysis.text, mention, cut, boundaries.get(cut.spelling.key))
        text, key, _ = cut.spelling
        start = mention.start + cut.offset
        end = start + len(text)
        if end <= done:
            continue
        modifiers = cut.modifiers
        longer = phrases.start(analysis, start, end)
        if longer is not None and not any(earlier.start < longer < earlier.end for earlier in readings[-12:]):
            text, key, _ = spell(analysis.text[longer:end])
            start, modifiers = longer, tuple(word for word in modifiers if word not in text)
        if not mention.counted and key not in listed:
            continue
        inside = []
        while ahead and ahead[-1].start < end:
            found = ahead.pop()
            if found.start <= start and end <= found.end:
                # Sudachi misread the form, as 体 in 体交した: the whole form is the term.
                start, end = found.start, found.end
                text, key, _ = spell(analysis.text[start:end])
            if start <= found.start and found.end <= end:
                inside.append(found)
        if reviewed and key in rejected:
            continue
        while readings and readings[-1].end > start:
            readings.pop()
        read_as, confidence = (
            spelled_out(text, start, inside) if inside and key not in listed else (text, None)
        )
        readings.append(Reading(start, end, read_as, confidence, mention.assertion, modifiers))
        done = end
    return readings


def _corrected(text: str, mention: Mention, cut: Cut, right: str | None) -> Cut:
    """Return the cut that a reviewer gave in place of this one, where the text has it."""
    if right is None:
        return cut
    start = mention.start + cut.offset
    found = text.find(right, max(0, start - len(right) + 1), start + len(cut.spelling.text) + len(right) - 1)
    if found < 0:
        return cut
    return Cut(
        found - mention.start, spell(right), tuple(word for word in cut.modifiers if word not in right)
    )


def spelled_out(text: str, start: int, abbreviations: Sequence[Abbreviation]) -> tuple[str, float | None]:
    """Return a term with its abbreviations expanded and, if any were, the probability that all are right."""
    confidence = None
    for found in reversed(abbreviations):
        if expansion := found.entry["expansion"]:
            rest = text[found.end - start :]
            # The term may go on with the expansion's own ending: QT間隔 in QT間隔延長.
            said = next((n for n in range(len(rest), 1, -1) if expansion.endswith(rest[:n])), 0)
            text = text[: found.start - start] + expansion + rest[said:]
            confidence = (confidence or 1.0) * found.entry["candidates"][0]["probability"]
    return text, confidence
