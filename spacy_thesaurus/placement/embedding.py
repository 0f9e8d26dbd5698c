"""Descriptions in one thesaurus's spaces, which is the form in which a fit keeps its members."""

from typing import NamedTuple, Self

import numpy as np
from scipy import sparse

from ..fit import Arrays
from .description import COLUMNS, Descriptions
from .matrices import Floats, Ints
from .spaces import Space


class Embedded(NamedTuple):
    """The parts of `Descriptions` that are compared, with points in place of vectors."""

    spelling: sparse.csr_array
    contexts: sparse.csr_array
    meaning: Floats
    usage: Floats

    @classmethod
    def of(cls, described: Descriptions, meaning: Space, usage: Space) -> Self:
        return cls(
            described.spelling,
            described.contexts,
            meaning.points(described.meaning),
            usage.points(described.usage),
        )

    def rows(self, which: Ints | slice) -> Self:
        return type(self)(*(part[which] for part in self))

    def arrays(self) -> Arrays:
        arrays: Arrays = {"meaning": self.meaning.astype(np.int8), "usage": self.usage.astype(np.int8)}
        for name, matrix in (("spelling", self.spelling), ("contexts", self.contexts)):
            arrays[f"{name}.values"] = matrix.data.clip(max=255).astype(np.uint8)
            arrays[f"{name}.columns"] = matrix.indices.astype(np.int32)
            arrays[f"{name}.starts"] = matrix.indptr.astype(np.int32)
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        spelling, contexts = (
            sparse.csr_array(
                (arrays[f"{name}.values"].astype("f"), arrays[f"{name}.columns"], arrays[f"{name}.starts"]),
                (len(arrays["meaning"]), COLUMNS),
            )
            for name in ("spelling", "contexts")
        )
        return cls(spelling, contexts, *(arrays[name].astype("f") for name in ("meaning", "usage")))
