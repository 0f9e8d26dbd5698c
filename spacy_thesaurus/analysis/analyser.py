"""The steps of analysis, in order."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import accumulate
from typing import Literal

from .chunks import find_chunks
from .dependency import use_parsed_pairs
from .links import Pair, link
from .mentions import Mention
from .normalisation import NormalisedText
from .spelling import spelling_version
from .tokens import Token, tokenize

Pairs = Literal["particles", "dependency"]

#: Raise this whenever a text's contribution changes.
RULES = 1


@dataclass(slots=True, repr=False)
class Analysis:
    #: The text in its usual widths. All offsets here index it.
    text: str
    #: Turns a span of `text` into a span of the text as given.
    original: Callable[[int, int], tuple[int, int]]
    tokens: list[Token]
    kinds: str
    #: Each token's offset, and then the end of the text.
    starts: list[int]
    mentions: list[Mention]
    analyser: str

    def noun_verb_pairs(self) -> list[Pair]:
        """Return the end of each noun that its particle ties to a verb, with the start of that verb."""
        pairs: list[Pair] = []
        link(find_chunks(self.tokens, self.kinds, self.starts), pairs)
        return pairs[::-1]


def analyser_version(pairs: Pairs) -> str:
    """Return the rules, kind of pairs, spelling rules and Sudachi dictionary that contributions record."""
    return f"{RULES}/{pairs}/{spelling_version()}"


def analyse_many(texts: Iterable[str], pairs: Pairs = "particles") -> list[Analysis]:
    normalised, version = [NormalisedText(text) for text in texts], analyser_version(pairs)
    analyses = []
    for each, (tokens, kinds) in zip(normalised, tokenize([each.text for each in normalised]), strict=True):
        starts = list(accumulate([token.size for token in tokens], initial=0))
        mentions = link(find_chunks(tokens, kinds, starts))
        if pairs == "dependency":
            use_parsed_pairs(each.text, mentions)
        analyses.append(Analysis(each.text, each.original, tokens, kinds, starts, mentions, version))
    return analyses


def analyse(text: str, pairs: Pairs = "particles") -> Analysis:
    return analyse_many([text], pairs)[0]
