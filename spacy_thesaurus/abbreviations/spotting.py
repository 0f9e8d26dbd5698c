"""Finds clipped forms that no list holds, across token boundaries.

The word set marks the commonest. Three small networks judge every other stretch of a run, on ever dearer
evidence: the gate sees the form alone, the screen also the best word that covers it, and the judge its best
long form from the whole lattice.
"""

import math
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import compress

import numpy as np

from ..analysis import Analysis
from .background import CHART, CLIPPED, COMMON, TERM
from .generation import Generator
from .graph import Floats
from .lexicon import Covers, Words, is_katakana
from .ranking import CHEAP, DEAR, clipping_features
from .stretches import RUN, Features, Stretch, Stretches
from .weights import Weights

Span = tuple[int, int]

_OF_LONG_FORM = [
    (*CHEAP, *DEAR).index(name)
    for name in (
        *("shape", "habit", "silent first", "silent middle", "silent last", "added characters", "added one"),
        *(
            "initials",
            "kana head",
            "kanji head",
            "swallows",
            "settled term",
            "charted",
            "common",
            "documents",
        ),
        *("clinical", "composed", "synonym", "vector cosine", "same vector"),
    )
]
_MAX_RUNS, _MAX_GATED = 1 << 15, 1 << 12
_HONORIFIC = re.compile("さん|さま|様|氏|ちゃん|くん|君|先生|医師|Dr|Ns").search
# After katakana: a dosage form, which follows a product's full name, and a long mark that is mistyped.
_NOT_CLIPPED = re.compile("錠|カプセル|配合|OD|DS|顆粒|細粒|点眼|[-‐−―—一]").match
_CONTINUED = re.compile(r"\s{1,2}([ァ-ー一-鿿]{1,8})").match


class Network:
    """A perceptron with one hidden layer, which gives log odds."""

    def __init__(self, weights: Weights) -> None:
        self._hidden, self._bias, self._output = (
            np.array(weights[name]) for name in ("hidden", "bias", "output")
        )
        self.threshold: float = weights["threshold"]
        self._offset: float = weights["offset"]

    def odds(self, features: Sequence[Features]) -> Floats:
        rows = np.array(features, float).reshape(len(features), len(self._hidden))
        # einsum keeps clear of BLAS, whose sums may depend on its threads and on the batch.
        hidden = np.einsum("nf,fh->nh", rows, self._hidden) + self._bias
        return np.asarray(np.einsum("nh,h->n", np.maximum(hidden, 0), self._output) + self._offset)

    def passes(self, features: Sequence[Features]) -> list[bool]:
        passed: list[bool] = (self.odds(features) >= self.threshold).tolist()
        return passed


class Evidence:
    """What the screen and the judge know of a form's long forms."""

    def __init__(self, generator: Generator) -> None:
        self._generator, self._background = generator, generator.lattice.background

    def of_covers(self, forms: Iterable[str]) -> dict[str, Features]:
        """Return the features of each form's likeliest long form in the word set, which is quick to find."""
        found = self._background.lexicon.covering(forms, self._background.prior, 2)
        return {form: self._of_cover(form, covers) for form, covers in found.items()}

    def _of_cover(self, form: str, covers: Covers) -> Features:
        background, lexicon = self._background, self._background.lexicon
        for index, score in zip(*covers, strict=True):
            text, words = lexicon.texts[index], lexicon.words(index)
            if text != form and (alignment := self._generator.clipping.align(form, words)):
                known = background.about(text)
                return (
                    *(1, score, form in text, known.documents, known.alone),
                    *(known.flags & (TERM | CHART) > 0, known.flags & COMMON > 0),
                    *clipping_features(form, text, words, alignment),
                )
        return (0.0,) * 19

    def of_long_form(self, form: str) -> Features:
        ranked = self._generator.ranked(form)
        best, second = [*ranked.scores, -10.0, -10.0][:2]
        features = ranked.features[_OF_LONG_FORM].tolist() if ranked.scores else [0.0] * len(_OF_LONG_FORM)
        return (math.tanh(best / 8), min(best - second, 5), *features)


class Spotter:
    def __init__(self, generator: Generator, weights: Weights) -> None:
        self._generator, self._evidence = generator, Evidence(generator)
        self._background = generator.lattice.background
        self._gate, self._screen, self._judge = (
            Network(weights[name]) for name in ("gate", "screen", "judge")
        )
        self._gated: dict[Words, bool] = {}
        self._runs: dict[str, Sequence[Span]] = {}

    @cached_property
    def _stretches(self) -> Stretches:
        return Stretches(self._background)

    def _judged(self, found: list[tuple[str, Stretch]]) -> list[tuple[str, Stretch]]:
        """Return the stretches that pass all three networks, the likeliest first."""
        stretches, evidence, gated = self._stretches, self._evidence, self._gated
        forms = list({stretch.units: None for _, stretch in found if stretch.units not in gated})
        gated.update(zip(forms, self._gate.passes([*map(stretches.form_features, forms)]), strict=True))
        found = [(run, stretch) for run, stretch in found if gated[stretch.units]]
        covers = evidence.of_covers(stretch.form for _, stretch in found)
        rows = [stretches.features(run, stretch) + covers[stretch.form] for run, stretch in found]
        screened = list(compress(zip(found, rows, strict=True), self._screen.passes(rows)))
        self._generator.rank_ahead(stretch.form for (_, stretch), _ in screened)
        odds = self._judge.odds([row + evidence.of_long_form(stretch.form) for (_, stretch), row in screened])
        order = np.argsort(-odds, kind="stable").tolist()
        passed = [screened[index][0] for index in order if odds[index] >= self._judge.threshold]
        return [(run, stretch) for run, stretch in passed if self._has_long_form(stretch)]

    def _has_long_form(self, stretch: Stretch) -> bool:
        """Return False for an unknown name, and for a one-word term that only begins a longer one."""
        candidates, _, scores = self._generator.ranked(stretch.form)
        is_term = (
            len(stretch.units) == 1 and self._background.about(stretch.form).flags & (TERM | CLIPPED) == TERM
        )
        return bool(scores) and scores[0] >= 0 and not (is_term and candidates[0].swallows)

    def _spot(self, runs: Sequence[str]) -> dict[str, Sequence[Span]]:
        found = [(run, stretch) for run in runs for stretch in self._stretches.of(run)]
        marked = [(run, stretch) for run, stretch in found if self._stretches.is_marked(stretch)]
        spans: dict[str, Sequence[Span]] = dict.fromkeys(runs, ())
        for run, stretch in self._judged(found) + sorted(marked, key=lambda item: len(item[1].form)):
            if self._is_spelled_out(run, stretch):
                continue
            start, end = stretch.start, stretch.end
            # A marked form takes the place of any that lie inside it.
            apart = [(a, b) for a, b in spans[run] if end <= a or b <= start]
            inside = [(a, b) for a, b in spans[run] if start <= a and b <= end]
            if len(apart) + len(inside) * self._stretches.is_marked(stretch) == len(spans[run]):
                spans[run] = (*apart, (start, end))
        return spans

    def _is_spelled_out(self, run: str, stretch: Stretch) -> bool:
        """Return whether the run goes on to give a long form that starts or ends so: `パーキンソン|病`."""
        return stretch.form != run and any(
            stretch.form in candidate.text and candidate.text in run
            for candidate in self._generator.ranked(stretch.form).candidates[:2]
        )

    def _read(self, runs: set[str]) -> dict[str, Sequence[Span]]:
        if len(self._runs) > _MAX_RUNS:
            self._runs = {}
        if len(self._gated) > _MAX_GATED:
            self._gated = {}
        if new := [run for run in runs if run not in self._runs]:
            self._runs |= self._spot(new)
        return self._runs

    def is_ordinary(self, form: str) -> bool:
        """Return whether this is plainly a word in its own right."""
        return self._background.is_settled(form) and (
            not RUN.fullmatch(form) or (0, len(form)) not in self._read({form})[form]
        )

    def spans(self, analyses: Sequence[Analysis]) -> list[list[Span]]:
        """Return the spans of each text's clipped forms."""
        runs = [set(RUN.findall(analysis.text)) for analysis in analyses]
        spotted = self._read(set().union(*runs))
        return [
            list(self._in_text(analysis, spotted)) if any(map(spotted.get, own)) else []
            for analysis, own in zip(analyses, runs, strict=True)
        ]

    def _in_text(self, analysis: Analysis, spotted: dict[str, Sequence[Span]]) -> Iterator[Span]:
        text = analysis.text
        for run in RUN.finditer(text):
            for start, end in spotted[run[0]]:
                start, end = run.start() + start, run.start() + end
                if (
                    _is_noun(analysis, start, end)
                    and not _HONORIFIC(text, end, min(end + 5, run.end() + 3))
                    and not (is_katakana(text[end - 1]) and _NOT_CLIPPED(text, end))
                    and not self._is_wrapped(text, start, end)
                ):
                    yield start, end

    def _is_wrapped(self, text: str, start: int, end: int) -> bool:
        """Return whether the form is only the start of a word that goes on after a line break."""
        rest = _CONTINUED(text, end)
        return rest is not None and any(
            self._background.about(text[start:end] + rest[1][:size]).flags
            for size in range(1, len(rest[1]) + 1)
        )


def _is_noun(analysis: Analysis, start: int, end: int) -> bool:
    """Return whether a span is clear of values and inflected words: `体交した` is, `咳込む` is not."""
    first, last = bisect_right(analysis.starts, start) - 1, bisect_left(analysis.starts, end)
    text, kinds = analysis.text, analysis.kinds[first:last]
    if "D" in kinds or "m" in kinds or text[analysis.starts[first]] < "ァ":
        return False
    spill = text[end : analysis.starts[last]]
    return not spill or spill[0] in "しすさ" or spill[-1] >= "ァ"
