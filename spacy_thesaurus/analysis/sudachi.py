"""Sudachi, set up so that it is safe in threads and takes text of any length."""

import re
import threading
from collections.abc import Iterator
from functools import cache
from importlib.metadata import version

from sudachipy import Dictionary, Tokenizer

#: Sudachi refuses more than 49,149 bytes, or 65,535 after its own normalisation.
MAX_PIECE_CHARACTERS = 8_000
_LAST_BREAKS = [re.compile(rf"(?s).*[{marks}]") for marks in ("\n", "。．!?！？", "、，, 　")]


@cache
def dictionary() -> Dictionary:
    # Without the plugins that swallow bracketed kana and runs of dashes, which carry meaning in charts.
    plugin = '{"class": "com.worksap.nlp.sudachi.DefaultInputTextPlugin"}'
    return Dictionary(config=f'{{"inputTextPlugin": [{plugin}]}}', dict="core")


@cache
def dictionary_version() -> str:
    return version("sudachidict_core")


class _PerThread(threading.local):
    def __init__(self) -> None:
        self.tokenizers: dict[str, Tokenizer] = {}


_THREAD = _PerThread()


def tokenizer(mode: str) -> Tokenizer:
    """Return this thread's tokenizer for split mode A (short units) or C (long ones)."""
    tokenizers = _THREAD.tokenizers
    if mode not in tokenizers:
        tokenizers[mode] = dictionary().create(mode, fields={"pos", "normalized_form", "split_a"})
    return tokenizers[mode]


def pieces(text: str, limit: int = MAX_PIECE_CHARACTERS) -> Iterator[str]:
    """Yield the whole text in pieces within the limit, cut at the strongest break that each has."""
    start = 0
    while len(text) - start > limit:
        breaks = (pattern.match(text, start, start + limit) for pattern in _LAST_BREAKS)
        end = next((match.end() for match in breaks if match), start + limit)
        yield text[start:end]
        start = end
    yield text[start:]
