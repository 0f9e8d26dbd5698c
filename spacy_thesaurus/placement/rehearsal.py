"""Examples to fit on: a thesaurus's own terms, as it sees them once they are taken out of it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..parallel import chunks
from .belonging import belonging_features, directions
from .description import Descriptions
from .embedding import Embedded
from .evidence import BATCH, Evidence
from .hierarchy import Hierarchy
from .matrices import Floats, Ints
from .members import Members
from .spaces import Space

MEANING_DIMENSIONS, USAGE_DIMENSIONS = 128, 64
_EXAMPLES, _FOLDS = 16_000, 6


class Examples(NamedTuple):
    """Each is a list of batches, and is empty for a thesaurus with too few terms to leave any out."""

    #: Terms by choices by features, and which choices are right.
    choices: list[Floats]
    right: list[NDArray[np.bool_]]
    #: The features of belonging, of the terms and of nouns that the thesaurus lacks.
    inside: list[Floats]
    outside: list[Floats]
    #: Which of the terms have contexts.
    counted: list[NDArray[np.bool_]]


def fit_space(vectors: Floats, hierarchy: Hierarchy, members: Members, dimensions: int) -> Space:
    membership = hierarchy.groups(members.nodes, members.weights)[: len(hierarchy.ids)]
    return Space.fitted(vectors, membership, dimensions)


def fit_spaces(described: Descriptions, hierarchy: Hierarchy, members: Members) -> tuple[Space, Space]:
    return (
        fit_space(described.meaning, hierarchy, members, MEANING_DIMENSIONS),
        fit_space(described.usage, hierarchy, members, USAGE_DIMENSIONS),
    )


def rehearse(
    hierarchy: Hierarchy, members: Members, described: Descriptions, outsiders: Descriptions
) -> Examples:
    """Leave out terms fold by fold, with all their nodes and spellings. `described` has a row a member."""
    _, firsts, term_of = np.unique(members.keys, return_index=True, return_inverse=True)
    size = len(hierarchy.ids)
    truths = set((term_of * size + members.nodes).tolist())
    folds = _folds(members, term_of, firsts, described.counted()[firsts])
    examples = Examples([], [], [], [], [])
    for number, terms in enumerate(folds):
        rows = np.flatnonzero(~np.isin(term_of, terms))
        kept, rest = members.rows(rows), described.rows(rows)
        in_fold = np.arange(len(outsiders.traits)) % len(folds) == number
        spaces = fit_spaces(rest, hierarchy, kept)
        inwards = directions(rest, outsiders.rows(np.flatnonzero(~in_fold)))
        embedded = Embedded.of(rest, *spaces)
        del rest  # with a large thesaurus and corpus, each of these is hundreds of megabytes
        evidence = Evidence(hierarchy, kept, embedded)
        for batch in map(np.array, chunks(terms, BATCH)):
            held_out = described.rows(firsts[batch])
            weighed = evidence.weigh(Embedded.of(held_out, *spaces), held_out.traits)
            pairs = (batch[:, None] * size + weighed.nodes).tolist()
            right = np.array([[pair in truths for pair in row] for row in pairs])
            examples.choices.append(weighed.features)
            examples.right.append(
                np.column_stack([right, ~right.any(axis=1)])[:, : weighed.features.shape[1]]
            )
            examples.inside.append(belonging_features(weighed, held_out, inwards))
            examples.counted.append(held_out.counted())
        for numbers in chunks(np.flatnonzero(in_fold), BATCH):
            others = outsiders.rows(np.array(numbers))
            weighed = evidence.weigh(Embedded.of(others, *spaces), others.traits)
            examples.outside.append(belonging_features(weighed, others, inwards))
        del embedded, evidence
    return examples


def _folds(members: Members, term_of: Ints, firsts: Ints, counted: NDArray[np.bool_]) -> list[Ints]:
    """Return the terms to leave out at a time.

    A term is likelier to be drawn from a small node, which a reviewer cares about as much as a large
    one, and if it has contexts, as the nouns of a note do.
    """
    terms = np.flatnonzero(members.keys[firsts] != "")
    sizes = np.maximum(np.bincount(members.nodes)[members.nodes], 10)
    chances = np.bincount(term_of, sizes**-0.5) * (1 + 2 * counted)
    rng = np.random.default_rng(0)
    drawn = terms[np.argsort(rng.exponential(size=len(terms)) / chances[terms])[:_EXAMPLES]]
    folds = int(np.clip(10 * len(drawn) // max(len(terms), 1), 3, _FOLDS))
    return np.array_split(rng.permutation(drawn), folds) if len(drawn) >= folds else []
