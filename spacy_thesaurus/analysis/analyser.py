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


def analyse(text: str, pairs: Pairs = "particles") -> Analysis:
    normalised = NormalisedText(text)
    tokens, kinds = tokenize(normalised.text)
    starts = list(accumulate([token.size for token in tokens], initial=0))
    mentions = link(find_chunks(tokens, kinds, starts))
    if pairs == "dependency":
        use_parsed_pairs(normalised.text, mentions)
    return Analysis(
        normalised.text, normalised.original, tokens, kinds, starts, mentions, analyser_version(pairs)
    )


def analyse_many(texts: Iterable[str], pairs: Pairs = "particles") -> list[Analysis]:
    return [analyse(text, pairs) for text in texts]
