"""Finds a text's abbreviations, and gives each its long forms from the best source that it has."""

import math
import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import lru_cache
from operator import attrgetter, mul
from typing import NamedTuple
from weakref import WeakValueDictionary

from ..analysis import Analysis, analyse, analyse_many, spell
from ..analysis.latin import is_heading
from ..counts.store import CountStore
from ..fit import Arrays
from ..thesaurus.store import Curated, Sense
from .background import load_background
from .context import Note
from .definitions import Definition, find_definitions, outweighs
from .entries import Entry, Expansion, entry, shares
from .generation import Chooser, Generator
from .latin import is_numeral, looks_abbreviated
from .lattice import Lattice
from .lists import ONE_TOKEN, AbbreviationList, FormFinder, stands_alone
from .senses import FEATURES, Senses
from .spotting import Span, Spotter
from .weights import Weights, load_weights

# These are policy, not fitted. A source that outranks another leaves it this share of the probability.
_OUTRANKED = 0.02
# On the starter list's scale of 1 to 9: a sense that no list has, and one that another note has defined.
_UNLISTED_WEIGHT, _DEFINED_WEIGHT = 0.3, 4.0

_INTERVAL = re.compile(r"q([0-9]{1,2})h(?:rs?)?(?![A-Za-z])")
_LATIN_TOKEN, _HAS_JAPANESE = re.compile("L"), re.compile("[ぁ-鿿]").search
_NUMBERED = re.compile(r"(.*[A-Za-z]{2})-?[0-9]+").fullmatch


class Abbreviation(NamedTuple):
    start: int
    end: int
    entry: Entry


class Known(NamedTuple):
    """What the lists and other notes say of a form."""

    user: Senses | None
    others: Senses | None
    #: The long forms among `others` that notes have defined.
    defined: frozenset[str]


class _Fitted:
    """What is derived from one stored fit. Expanders share it, so a review decision does not rebuild it."""

    def __init__(self, arrays: Arrays, weights: Weights) -> None:
        self._arrays, self._weights = arrays, weights
        self.generator = Generator(Lattice(arrays, load_background()), weights)
        self.spotter = Spotter(self.generator, weights)


_FITTED: WeakValueDictionary[tuple[int, int], _Fitted] = WeakValueDictionary()


class Expander:
    def __init__(
        self,
        arrays: Arrays,
        curated: Curated,
        counts: CountStore,
        *,
        top: int,
        weights: Weights | None = None,
    ) -> None:
        weights = weights or load_weights()
        identity = id(arrays), id(weights)
        self._fitted = _FITTED[identity] = _FITTED.get(identity) or _Fitted(arrays, weights)
        self._chooser = Chooser(self._fitted.generator, counts, weights)
        self._counts, self._top, self._rejected = counts, top, curated.rejected_abbreviations
        self._sense_weights = [weights["senses"][name] for name in FEATURES]
        self._user, self._starter = (
            AbbreviationList(curated.lists.get(name, ())) for name in ("user", "starter")
        )
        self._listed_forms = FormFinder([*self._user.by_short, *self._starter.by_short])
        self._known = lru_cache(maxsize=1 << 13)(self._look_up)
        self._parts = lru_cache(maxsize=1 << 13)(self._latin_parts)
        self._definitions: list[tuple[str, int]] = []
        self._learned, self._learned_forms = AbbreviationList(()), FormFinder(())
        self.counts_changed()

    def counts_changed(self) -> None:
        """Read the learned definitions again, and drop the contexts that were read."""
        self._chooser.usage.cache_clear()
        definitions = list(self._counts.scan("d"))
        if definitions == self._definitions:
            return
        self._definitions = definitions
        self._learned = AbbreviationList(
            Sense(short, long, _DEFINED_WEIGHT * math.log2(1 + n))
            for pair, n in definitions
            for short, _, long in [pair.partition("\t")]
        )
        self._learned_forms = FormFinder(self._learned.by_short)
        self._known.cache_clear()
        self._parts.cache_clear()

    def find(self, analyses: Sequence[Analysis]) -> list[list[Abbreviation]]:
        """Return each text's abbreviations, in order and without overlaps."""
        spotted = self._fitted.spotter.spans(analyses)
        return [self._find(Note(analysis), spans) for analysis, spans in zip(analyses, spotted, strict=True)]

    def find_in_terms(self, texts: Sequence[str]) -> list[list[Abbreviation]]:
        """Return the same for bare normalised terms."""
        return self.find(analyse_many(texts))

    def expand(self, short: str, context: str = "") -> Entry:
        """Return the entry of a form that the caller takes for an abbreviation, in a sentence or alone."""
        if not short:
            return entry((), self._top)
        note = Note(analyse(context if short in context else f"{short}、{context}"))
        places = [*_occurrences(note.analysis, short)] or [max(0, note.text.find(short))]
        start, end = places[0], min(places[0] + len(short), len(note.text))
        expansions = self._expansions(short, note, start, end, self._defined(note))
        generated = all(expansion.source == "generated" for expansion in expansions)
        doubted = short in self._rejected or (generated and self._fitted.spotter.is_ordinary(short))
        return entry(expansions, self._top, doubted=doubted)

    def _find(self, note: Note, spotted: list[Span]) -> list[Abbreviation]:
        analysis, text, defined = note.analysis, note.text, self._defined(note)
        spans = [*self._latin_spans(analysis, defined), *self._listed_forms.spans(analysis)]
        spans += [
            (start, end) for start, end in self._learned_forms.spans(analysis) if self._known(text[start:end])
        ]
        spans += [
            (at, at + len(short))
            for short in defined
            if not ONE_TOKEN(short)
            for at in _occurrences(analysis, short)
        ]
        spans += spotted
        found, done = [], 0
        for start, end in sorted(spans, key=lambda span: (span[0], -span[1])):
            if start >= done and not (text[start] in "SOAP" and is_heading(text, start)):
                form, done = text[start:end], end
                if form in defined or not self._rejected or form not in self._rejected:
                    expansions = self._expansions(form, note, start, end, defined)
                    found.append(Abbreviation(start, end, entry(expansions, self._top)))
        return found

    def _latin_spans(
        self, analysis: Analysis, defined: dict[str, list[Definition]]
    ) -> Iterator[tuple[int, int]]:
        text, starts, kinds = analysis.text, analysis.starts, analysis.kinds
        for token in _LATIN_TOKEN.finditer(kinds):
            index = token.start()
            start, end = starts[index], starts[index + 1]
            if text[end - 1] == "q" and (interval := _INTERVAL.match(text, end - 1)):
                yield interval.span()
                end -= 1
            form = text[start:end]
            if form in defined:
                yield start, end
            elif form[:1] in "IV" and is_numeral(text, start, end):
                continue
            elif len(form) == 1:
                known = self._known(form)
                if known and (known.user or (known.others and known.others.signalled(text, start, end))):
                    yield start, end
            elif form and not (form[1:].islower() and "+" in kinds[max(0, index - 1) : index + 2]):
                for first, last in self._parts(form):
                    yield start + first, start + last

    def _latin_parts(self, form: str) -> list[tuple[int, int]]:
        """Return the abbreviations in a Latin token: all of it, all but its value, or each hyphened part."""
        if self._known(form):
            return [(0, len(form))]
        if (numbered := _NUMBERED(form)) and self._known(numbered[1]):
            return [numbered.span(1)]
        parts = list(re.finditer("[^-&]+", form))
        if len(parts) > 1 and all(len(part[0]) > 1 and self._known(part[0]) for part in parts):
            return [part.span() for part in parts]
        return [(0, len(form))] if looks_abbreviated(form) else []

    def _stands(self, definition: Definition) -> bool:
        short = definition.short
        listed = [sense.long for sense in self._user.senses(short) + self._starter.senses(short)]
        # `肺癌(肺腺癌)` gives a detail, though it looks like `血算(血球計算)`.
        return outweighs(definition, listed) and (
            definition.explicit or not load_background().is_settled(short)
        )

    def _defined(self, note: Note) -> dict[str, list[Definition]]:
        defined: dict[str, list[Definition]] = {}
        for definition in find_definitions(note.analysis):
            if self._stands(definition):
                defined.setdefault(definition.short, []).append(definition)
        return defined

    def _look_up(self, form: str) -> Known | None:
        user, starter = _merged(self._user.senses(form)), self._starter.senses(form)
        if not starter and (interval := _INTERVAL.fullmatch(form)) and self._starter.by_short:
            starter = [Sense(form, f"{interval[1]}時間ごと", 9)]
        learned = [
            sense for sense in self._learned.senses(form) if self._stands(Definition(sense.short, sense.long))
        ]
        others = _merged(starter + learned)
        if not user and not others:
            return None
        defined = frozenset(sense.long for sense in learned)
        return Known(Senses(user) if user else None, Senses(others) if others else None, defined)

    def _chosen(
        self, senses: Senses, note: Note, start: int, end: int, unlisted: float
    ) -> list[tuple[str, float]]:
        if len(senses.senses) == 1:
            return [(senses.senses[0].long, senses.senses[0].weight / (senses.senses[0].weight + unlisted))]
        evidence = [sum(map(mul, row, self._sense_weights)) for row in senses.features(note, start, end)]
        scores = [prior + more for prior, more in zip(senses.priors, evidence, strict=True)]
        # An unlisted sense has no cues, and is taken to fit as well as the average sense.
        none = math.log(unlisted) + sum(evidence) / len(evidence) if unlisted else -math.inf
        return [(sense.long, share) for sense, share in zip(senses.senses, shares(scores, none), strict=True)]

    def _expansions(
        self, form: str, note: Note, start: int, end: int, defined: dict[str, list[Definition]]
    ) -> list[Expansion]:
        """Return the long forms from this note, the user's list, other lists and notes, and the lattice."""
        known, expansions = self._known(form), []
        if known and known.others:
            expansions = [
                Expansion(long, share, None, "defined" if long in known.defined else "list")
                for long, share in self._chosen(known.others, note, start, end, _UNLISTED_WEIGHT)
            ]
        elif _HAS_JAPANESE(form):
            expansions = self._chooser.expansions(form, note, start, end)
        if known and known.user:
            chosen = self._chosen(known.user, note, start, end, 0)
            expansions = _outranked(
                expansions, [Expansion(long, share, None, "list") for long, share in chosen]
            )
        if form in defined:
            latest = max(0, bisect_right(defined[form], end + 1, key=attrgetter("start")) - 1)
            expansions = _outranked(expansions, [Expansion(defined[form][latest].long, 1.0, None, "defined")])
        return expansions


def _occurrences(analysis: Analysis, form: str) -> Iterator[int]:
    at = -1
    while (at := analysis.text.find(form, at + 1)) >= 0:
        if stands_alone(analysis, at, at + len(form)):
            yield at


def _merged(senses: list[Sense]) -> list[Sense]:
    """Return one sense for each long form and its spelling variants, with their weights and cues together."""
    merged: dict[str, Sense] = {}
    for sense in senses:
        key = spell(sense.long).key if len(senses) > 1 else ""
        first = merged.get(key, sense._replace(weight=0, cues=()))
        merged[key] = first._replace(
            weight=first.weight + sense.weight, cues=tuple(dict.fromkeys(first.cues + sense.cues))
        )
    return list(merged.values())


def _outranked(lower: list[Expansion], higher: list[Expansion]) -> list[Expansion]:
    rest = {
        expansion.text: expansion._replace(probability=_OUTRANKED * expansion.probability)
        for expansion in lower
    }
    joined = [
        e._replace(
            probability=(1 - _OUTRANKED) * e.probability
            + (rest.pop(e.text).probability if e.text in rest else 0)
        )
        for e in higher
    ]
    return joined + list(rest.values())
