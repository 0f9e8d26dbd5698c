"""Abbreviation lists, indexed by short form: in any case that keeps the sense, and inside running text."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator

from ..analysis import Analysis
from ..thesaurus.store import Sense
from .latin import reads_as_word
from .lexicon import is_katakana

#: A form that the analyser always gives as one token, perhaps with a number stuck to it.
ONE_TOKEN = re.compile("[A-Za-z]+").fullmatch
_VERB = re.compile("[ァ-ー]+る").fullmatch
_INFLECTIONS = ("る", "った", "って", "ら", "り", "れ", "っ")


def folded(form: str) -> str:
    """Return a form without its case, dots and hyphens: `T.Bil` and `t-bil` are one."""
    return form.lower().replace(".", "").replace("-", "")


class AbbreviationList:
    def __init__(self, senses: Iterable[Sense]) -> None:
        self.by_short: dict[str, list[Sense]] = {}
        for sense in senses:
            self.by_short.setdefault(sense.short, []).append(sense)
        self._variants: dict[str, list[str]] = {}
        for short in self.by_short:
            if len(short) > 1:
                self._variants.setdefault(folded(short), []).append(short)

    def senses(self, form: str) -> list[Sense]:
        """Return the senses of the form as written, or else those of its variants."""
        if form in self.by_short:
            return self.by_short[form]
        if verb := re.fullmatch(f"([ァ-ー]+)(?:{'|'.join(_INFLECTIONS)})", form):
            return self.by_short.get(f"{verb[1]}る", [])
        variants = [] if reads_as_word(form) else self._variants.get(folded(form), [])
        return [sense for short in variants for sense in self.by_short[short]]


def stands_alone(analysis: Analysis, start: int, end: int) -> bool:
    """Return whether a span is no part of a longer word."""
    text, starts = analysis.text, analysis.starts
    for edge, inner, outer in (
        (start, text[start], text[start - 1 : start]),
        (end, text[end - 1], text[end : end + 1]),
    ):
        if is_katakana(inner):
            if is_katakana(outer):
                return False
        elif inner.isascii() and inner.isalpha():
            if outer.isascii() and outer.isalpha():
                return False
        elif (
            starts[bisect_left(starts, edge)] != edge
            and not "ぁ" <= max(inner, outer) <= "ゖ"
            and outer not in "しすさ"
        ):
            return False
    return True


class FormFinder:
    """Finds the forms that may span tokens: `TAZ/PIPC`, `Pトイレ`, `心カテ`, `ステった`."""

    def __init__(self, forms: Iterable[str]) -> None:
        spelled = {form for form in forms if form and not ONE_TOKEN(form)}
        spelled |= {form[:-1] + ending for form in spelled if _VERB(form) for ending in _INFLECTIONS}
        self._by_start: dict[str, list[str]] = {}
        for form in sorted(spelled, key=lambda form: (-len(form), form)):
            self._by_start.setdefault(form[:2], []).append(form)
        first, second, lone = (
            re.escape("".join(sorted({start[i] for start in self._by_start if len(start) == size})))
            for i, size in ((0, 2), (1, 2), (0, 1))
        )
        patterns = [f"[{first}](?=[{second}])"] * bool(first) + [f"[{lone}]"] * bool(lone)
        self._starts = re.compile("|".join(patterns) or "(?!)")

    def spans(self, analysis: Analysis) -> Iterator[tuple[int, int]]:
        """Yield the longest form at each place. They may overlap."""
        text, by_start = analysis.text, self._by_start
        for match in self._starts.finditer(text) if by_start else ():
            start = match.start()
            for form in by_start.get(text[start : start + 2]) or by_start.get(match[0]) or ():
                if text.startswith(form, start) and stands_alone(analysis, start, start + len(form)):
                    yield start, start + len(form)
                    break
