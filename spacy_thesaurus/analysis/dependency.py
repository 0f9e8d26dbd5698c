"""Noun-predicate pairs from GiNZA's parse: the paper's setting, at a hundredth of the speed."""

import threading
from bisect import bisect_right
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

from .mentions import Mention
from .sudachi import pieces

if TYPE_CHECKING:
    from spacy.language import Language

_ARGUMENTS = frozenset({"nsubj", "obj", "iobj", "obl"})
_PIECE_CHARACTERS = 2_000
_LOCK = threading.Lock()


@cache
def _parser() -> "Language":
    import spacy

    return spacy.load("ja_ginza", exclude=["ner", "compound_splitter", "bunsetu_recognizer"])


def parsed_arguments(text: str) -> list[tuple[int, int, int, str, str]]:
    """Return each noun argument of a verb: its start and end, the verb's start, particle and verb."""
    found = []
    offset = 0
    # One text a batch: a parse must not depend on its neighbours, down to the last rounded bit.
    with _LOCK, _parser().memory_zone():
        for piece in pieces(text, _PIECE_CHARACTERS):
            for token in _parser()(piece):
                verb = token.head
                relation = token.dep_.removesuffix("_bunsetu")
                if token.pos_ in ("NOUN", "PROPN") and relation in _ARGUMENTS and verb.pos_ == "VERB":
                    particle = "".join(child.text for child in token.rights if child.dep_.startswith("case"))
                    start = offset + token.idx
                    if verb.tag_.startswith("動詞") or "サ変" in verb.tag_:
                        found.append((start, start + len(token), offset + verb.idx, particle, verb.norm_))
            offset += len(piece)
    return found


def use_parsed_pairs(text: str, mentions: Sequence[Mention]) -> None:
    """Replace the mentions' predicates with those of the parse."""
    starts = [mention.start + mention.core.offset for mention in mentions]
    for mention in mentions:
        mention.contexts = [context for context in mention.contexts if context[0] not in "vc"]
    for start, end, _, particle, verb in parsed_arguments(text):
        index = bisect_right(starts, end - 1) - 1
        if index >= 0 and start < starts[index] + len(mentions[index].core.spelling.text):
            mentions[index].contexts += [f"v:{verb}", f"c:{particle}{verb}"] if particle else [f"v:{verb}"]
