"""GiNZA's word vectors, read from its files without loading spaCy or the pipeline.

They are chiVe's. Keys are Sudachi's normalised forms in rough order of frequency. The first 20,000 own a
row each, and every later key borrows the row nearest to the vector that it had.
"""

from collections.abc import Sequence
from functools import cache, cached_property
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import orjson
from numpy.typing import NDArray

from .errors import SetupError

_MIX, _SHIFT = np.uint64(0xC6A4A7935BD1E995), np.uint64(47)


def string_ids(strings: Sequence[str]) -> NDArray[np.uint64]:
    """Return spaCy's hash of each string: MurmurHash64A of its UTF-8, with seed 1."""
    encoded = [string.encode(errors="replace") for string in strings]
    lengths = np.fromiter(map(len, encoded), np.int64, len(encoded))
    blocks = np.frombuffer(b"".join([data + bytes(8 - len(data) % 8) for data in encoded]), "<u8")
    whole = lengths // 8
    tails = np.cumsum(whole + 1) - 1
    mixed = blocks * _MIX
    mixed = (mixed ^ mixed >> _SHIFT) * _MIX
    ids = np.uint64(1) ^ lengths.astype(np.uint64) * _MIX
    unfinished = np.arange(len(encoded))
    for block in range(whole.max(initial=0)):
        unfinished = unfinished[whole[unfinished] > block]
        ids[unfinished] = (ids[unfinished] ^ mixed[tails[unfinished] - whole[unfinished] + block]) * _MIX
    ids = np.where(lengths % 8 > 0, (ids ^ blocks[tails]) * _MIX, ids)
    ids = (ids ^ ids >> _SHIFT) * _MIX
    return np.asarray(ids ^ ids >> _SHIFT, np.uint64)


class Vectors:
    def __init__(self, folder: Path) -> None:
        import srsly

        self._folder = folder
        row_of_id = srsly.msgpack_loads((folder / "key2row").read_bytes())
        ids = np.fromiter(row_of_id, np.uint64, len(row_of_id))
        #: The row of each key, by its rank.
        self.row_of_rank = np.fromiter(row_of_id.values(), np.int32, len(ids))
        self._ranks = np.argsort(ids).astype(np.int32)
        self._ids = ids[self._ranks]

    @cached_property
    def table(self) -> NDArray[np.float32]:
        """The rows as GiNZA stores them, mapped from disk and not of unit length."""
        return np.asarray(np.load(self._folder / "vectors", mmap_mode="r", allow_pickle=False))

    def ranks(self, words: Sequence[str]) -> NDArray[np.int32]:
        """Return each word's place among the keys, or -1. A rank under `len(table)` owns its row."""
        ids = string_ids(words)
        at = np.searchsorted(self._ids, ids).clip(max=len(self._ids) - 1)
        return np.where(self._ids[at] == ids, self._ranks[at], np.int32(-1))

    def rows(self, words: Sequence[str]) -> NDArray[np.int32]:
        """Return each word's row of `table`, or -1."""
        ranks = self.ranks(words)
        return np.where(ranks >= 0, self.row_of_rank[ranks], np.int32(-1))

    def keys(self) -> list[str]:
        """Return the keys by rank, with "" for the few that spaCy keeps as symbols."""
        strings = orjson.loads((self._folder / "strings.json").read_bytes())
        ranks = self.ranks(strings)
        keys = np.full(len(self._ids), "", object)
        keys[ranks[ranks >= 0]] = np.array(strings, object)[ranks >= 0]
        return list(keys)


@cache
def load_vectors() -> Vectors:
    """Return the vectors of the installed `ja_ginza`, loaded once a process."""
    package = find_spec("ja_ginza")
    found = sorted(Path(package.origin).parent.glob("*/vocab/key2row")) if package and package.origin else []
    if not found:
        raise SetupError("GiNZA's word vectors are missing. Install them with `pip install ja_ginza`.")
    return Vectors(found[-1].parent)
