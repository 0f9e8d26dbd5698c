"""Which words of a noun run name a person or an address. They are never terms, and never counted."""

import re
from collections.abc import Sequence

from . import lexicon
from .tokens import Token

_KATAKANA = re.compile("[ァ-ー]").match


def private_words(run: Sequence[Token]) -> set[int]:
    """Return the indexes of names, with their honorifics. In doubt, a word is taken for a name."""
    private: set[int] = set()
    for index, token in enumerate(run):
        following = run[index + 1].surface if index + 1 < len(run) else ""
        if token.kind == "H" and not _is_part_of_term(run, index):
            private.add(index)
        elif index and token.surface in lexicon.HONORIFICS and following not in lexicon.EPONYM_HEADS:
            previous = run[index - 1]
            means_like = token.surface == "様" and following and not _may_be_name(previous)
            if not means_like and previous.surface.lstrip("おご") not in lexicon.ROLES:
                # Sudachi shreds rare names, so all that stands before the honorific goes.
                private.update(range(index + 1))
        elif _may_be_name(token) and (
            following in lexicon.TITLES or any(word.surface in ("Dr", "Ns") for word in run[:index][-2:])
        ):
            private.add(index)
    places = [index for index, token in enumerate(run) if token.pos[2] == "地名"]
    if len(places) > 1:
        private.update(range(places[0], len(run)))
    # One odd character beside a name is the rest of it.
    for index in sorted(private):
        if run[index].kind == "H":
            private.update(i for i in (index - 1, index + 1) if 0 <= i < len(run) and _is_fragment(run[i]))
    return private


def _is_fragment(token: Token) -> bool:
    return token.kind == "+" or (token.kind in "NSUP" and (token.size == 1 or token.is_oov))


def _may_be_name(token: Token) -> bool:
    return token.pos[1] == "固有名詞" or token.is_oov or (token.size == 1 and token.kind in "NL")


def _is_part_of_term(run: Sequence[Token], index: int) -> bool:
    """Return whether a word that Sudachi tags as a name is an eponym, or a piece of an unknown word."""
    token = run[index]
    rest = [other for other in run[index + 1 :] if other.kind not in "H+"]
    if rest and rest[0].surface in lexicon.EPONYM_HEADS:
        return True
    if any(other.surface in lexicon.HONORIFICS or other.surface in lexicon.TITLES for other in run):
        return False
    neighbours = [*run[max(0, index - 1) : index], *run[index + 1 : index + 2]]
    if not neighbours or any(other.kind == "H" for other in neighbours):
        return False
    if _KATAKANA(
        token.surface
    ):  # drug names fall into such pieces (オルメ|サルタン), and so does グラム|陽性
        return any(_KATAKANA(other.surface) for other in neighbours) or (
            token.pos[3] == "一般" and bool(rest) and rest[0].kind != "V"
        )
    return token.size == 1 and token.pos[3] != "姓"
