"""Sudachi, set up so that it is safe in threads and takes text of any length."""

import re
import threading
from collections.abc import Callable, Iterator
from functools import cache, cached_property
from importlib.metadata import version
from typing import Generic, TypeVar

from sudachipy import Dictionary, Morpheme, MorphemeList, Tokenizer

#: Sudachi refuses more than 49,149 bytes, or 65,535 after its own normalisation.
MAX_PIECE_CHARACTERS = 8_000
_LAST_BREAKS = [re.compile(rf"(?s).*[{marks}]") for marks in ("\n", "。．!?！？", "、，, 　")]


@cache
def dictionary() -> Dictionary:
    # The text is normalised already, and Sudachi's input plugins swallow bracketed kana and runs of dashes,
    # which carry meaning in charts. Without them it knows Latin words in lower case only.
    return Dictionary(config='{"inputTextPlugin": []}', dict="core")


@cache
def dictionary_version() -> str:
    return version("sudachidict_core")


class _Tokenizers(threading.local):
    """A Sudachi tokenizer serves one thread, so each thread makes its own on first use."""

    @cached_property
    def sentences(self) -> Tokenizer:
        return dictionary().create("C", fields={"pos", "normalized_form"})

    @cached_property
    def terms(self) -> Tokenizer:
        return dictionary().create("A", fields={"pos", "normalized_form", "split_a"})

    @cached_property
    def term_words(self) -> MorphemeList:
        """For `terms` to write into, which is quicker than a new list for each term."""
        return self.terms.tokenize("")


TOKENIZERS = _Tokenizers()
Value = TypeVar("Value")
# A lower id is that of one dictionary word. Unknown words, and those that Sudachi has joined, share theirs.
_SHARED_IDS = (1 << 28) - 1


class WordCache(Generic[Value]):
    """Reads each word once, since asking Sudachi for anything but a word's id is slow."""

    def __init__(self, read: Callable[[Morpheme], Value]) -> None:
        self._read = read
        self._known: dict[int | tuple[int, str], Value] = {}

    def of(self, words: MorphemeList) -> list[Value]:
        known = self._known.get
        return [known(word.word_id()) or self._unknown(word) for word in words]

    def _unknown(self, word: Morpheme) -> Value:
        id = word.word_id()
        key = id if id < _SHARED_IDS else (id, word.raw_surface())
        if len(self._known) > 1 << 15:
            self._known.clear()
        return self._known.get(key) or self._known.setdefault(key, self._read(word))


def pieces(text: str, limit: int = MAX_PIECE_CHARACTERS) -> Iterator[str]:
    """Yield the whole text in pieces within the limit, cut at the strongest break that each has."""
    start = 0
    while len(text) - start > limit:
        breaks = (pattern.match(text, start, start + limit) for pattern in _LAST_BREAKS)
        end = next((match.end() for match in breaks if match), start + limit)
        yield text[start:end]
        start = end
    yield text[start:]
