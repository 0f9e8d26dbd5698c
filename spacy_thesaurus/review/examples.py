"""Example sentences, from notes that are held in memory for as long as the page is served."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from ..analysis import analyse_many, normalise, spell
from ..document import Document

# Searching this much for a rare term takes tens of milliseconds.
MAX_CHARACTERS = 50_000_000
_SHOWN = 4
_TRIED = 16
_REACH = 60
_SENTENCE_END = re.compile("[。!?\r\n]")


class Example(NamedTuple):
    before: str
    term: str
    after: str
    origin: str


class Examples:
    def __init__(self, notes: Iterable[Document] = ()) -> None:
        texts, size = [], 0
        self._starts: list[int] = []
        self._origins: list[str] = []
        #: Whether notes past MAX_CHARACTERS were left unread.
        self.truncated = False
        for note in notes:
            if size >= MAX_CHARACTERS:
                self.truncated = True
                break
            texts.append(normalise(note.text))
            self._starts.append(size)
            self._origins.append(note.id or note.origin)
            size += len(texts[-1]) + 1
        self._text = "\n".join(texts)

    def __len__(self) -> int:
        return len(self._starts)

    def of(self, term: str) -> list[Example]:
        """Return a few different sentences, first those in which it is a whole term and not a part of one."""
        distinct = {example[:3]: example for example in islice(self._containing(term), _TRIED * 8)}
        found = list(distinct.values())[:_TRIED]
        key = spell(term).key
        whole = {
            example: any(cut.spelling.key == key for mention in analysis.mentions for cut in mention.counted)
            for example, analysis in zip(found, analyse_many(["".join(e[:3]) for e in found]), strict=True)
        }
        return sorted(found, key=lambda example: not whole[example])[:_SHOWN]

    def _containing(self, term: str) -> Iterator[Example]:
        text, end = self._text, 0
        while term and (start := text.find(term, end)) >= 0:
            end = start + len(term)
            before = _SENTENCE_END.split(text[max(0, start - _REACH) : start])[-1]
            after = _SENTENCE_END.split(text[end : end + _REACH])[0]
            end += len(after)
            yield Example(before.lstrip(), term, after, self._origins[bisect_right(self._starts, start) - 1])
