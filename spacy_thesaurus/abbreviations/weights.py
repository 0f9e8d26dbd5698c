"""The fitted weights that ship. `python benchmarks/abbreviations/fit_weights.py` fits them all again."""

from functools import cache
from pathlib import Path
from typing import Any

import orjson

PATH = Path(__file__).with_name("weights.json")
FORMAT = 1

Weights = dict[str, Any]


@cache
def load_weights() -> Weights:
    """Return the tables and weights, by the name of the module that uses them."""
    weights: Weights = orjson.loads(PATH.read_bytes())
    return weights
