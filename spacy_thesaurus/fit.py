"""The fit: seeded arrays derived from the thesaurus and counts, in one file that is replaced whole."""

import os
import zipfile
import zlib
from collections.abc import Iterable
from hashlib import blake2b
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
import orjson
from numpy.typing import NDArray

from .errors import ModelError

Arrays = dict[str, NDArray[Any]]
FORMAT = 1


def pack_strings(strings: Iterable[str]) -> NDArray[np.uint8]:
    """Return strings as an array that loads without pickle."""
    return np.frombuffer(orjson.dumps(list(strings)), np.uint8)


def unpack_strings(packed: NDArray[np.uint8]) -> list[str]:
    strings: list[str] = orjson.loads(packed.tobytes())
    return strings


class Fit(NamedTuple):
    #: `id`, and the state of the model that it was fitted on.
    header: dict[str, Any]
    #: The arrays of `placement` and of `abbreviations`.
    parts: dict[str, Arrays]

    @classmethod
    def of(cls, parts: dict[str, Arrays], **fitted_on: Any) -> Self:
        content = blake2b(digest_size=8)
        for arrays in parts.values():
            for name in sorted(arrays):
                content.update(arrays[name].tobytes())
        return cls({"format": FORMAT, "id": content.hexdigest(), **fitted_on}, parts)

    @classmethod
    def load(cls, path: Path, *, header_only: bool = False) -> Self:
        try:
            with np.load(path, allow_pickle=False) as stored:
                header = orjson.loads(stored["header"].tobytes())
                if header["format"] > FORMAT:
                    raise ModelError(f"{path} is in a newer format. Upgrade spacy-thesaurus.")
                parts: dict[str, Arrays] = {}
                for name in () if header_only else stored:
                    part, _, array = name.partition("/")
                    if array:
                        parts.setdefault(part, {})[array] = stored[name]
        except (OSError, EOFError, KeyError, ValueError, zipfile.BadZipFile, zlib.error):
            raise ModelError(
                f"{path} is missing or damaged. Run `spacy-thesaurus refit --model {path.parent}`."
            ) from None
        return cls(header, parts)

    def save(self, path: Path, *, compress: bool = False) -> None:
        """Replace the file atomically. The caller lets one process at a time do so."""
        arrays: dict[str, Any] = {
            f"{part}/{name}": array for part, named in self.parts.items() for name, array in named.items()
        }
        draft = path.with_suffix(".draft")
        try:
            draft.touch(mode=0o600)
            with draft.open("wb") as file:
                write = np.savez_compressed if compress else np.savez
                write(file, header=np.frombuffer(orjson.dumps(self.header), np.uint8), **arrays)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
        except OSError as error:
            draft.unlink(missing_ok=True)
            raise ModelError(f"{path} cannot be written ({error.strerror}). Run the command again.") from None
