"""Fits placement to a thesaurus, by leaving out its own terms and placing them again."""

from collections.abc import Container, Iterator, Sequence
from pathlib import Path
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from ..analysis import spell, spelling_version
from ..counts import CountStore
from ..fit import Arrays
from ..thesaurus import Thesaurus
from .belonging import belonging_features, direction, strangers
from .description import KINDS, Descriptions, describe, describe_contexts
from .embedding import Embedded
from .evidence import BATCH, Evidence, Weighed
from .hierarchy import Hierarchy
from .matrices import Floats, Ints
from .members import Members
from .network import Network, softmax
from .posterior import Fitted, Weights
from .spaces import Space

#: Where every fit starts, which matters to a small thesaurus. `scripts/fit-placement-prior` writes it.
PRIOR = Path(__file__).with_name("prior.npz")
MEANING_DIMENSIONS, USAGE_DIMENSIONS = 128, 64
_EXAMPLES, _FOLDS, _EPOCHS = 12_000, 5, 20
# The weights stand until this share of the members has changed, or their contexts by this factor.
_MEMBER_DRIFT, _CONTEXT_DRIFT, _FEW_CONTEXTS = 0.1, 5, 3_000


def fit_placement(
    thesaurus: Thesaurus,
    counts: CountStore,
    previous: Arrays | None = None,
    *,
    kinds: Sequence[str] = KINDS,
    unseen: Container[str] = (),
    from_prior: bool = True,
) -> Arrays:
    """Return a fit. It takes the members' contexts anew, and all else from `previous` while that serves.

    `kinds` limits the evidence, and the keys in `unseen` take no part: both are for evaluation.
    """
    hierarchy = Hierarchy(thesaurus)
    members = Members.of(thesaurus, hierarchy)
    texts, firsts, row_of = np.unique(members.texts, return_index=True, return_inverse=True)
    keys = [key or spell(text).key for text, key in zip(texts, members.keys[firsts], strict=True)]
    contexts = counts.rows("c", keys)
    basis = _basis(members, hierarchy, sum(map(len, contexts)))
    if previous and _serves(previous, basis):
        fitted = Fitted.from_arrays(previous)
        counted, vectors = describe_contexts(contexts)
        usage = _space(vectors[row_of], hierarchy, members, USAGE_DIMENSIONS)
        embedded = fitted.embedded_as(list(texts))._replace(contexts=counted, usage=usage.points(vectors))
        kept = {name: previous[name] for name in basis}
        return fitted._replace(texts=list(texts), embedded=embedded, usage=usage).arrays() | kept

    described = describe(list(texts), contexts).only(kinds)
    others, lacking = strangers(thesaurus.by_key, counts, unseen)
    outsiders = describe(others, counts.rows("c", [spell(noun).key for noun in others])).only(kinds)
    inwards = direction(described.meaning, outsiders.meaning)
    examples = _Examples(hierarchy, members, described.rows(row_of), outsiders, inwards)
    weights = examples.weights(lacking, from_prior=from_prior)
    meaning, usage = examples.spaces(np.arange(len(row_of)))
    embedded = Embedded.of(described, meaning, usage)
    return Fitted(kinds, list(texts), embedded, meaning, usage, weights, inwards).arrays() | basis


def _basis(members: Members, hierarchy: Hierarchy, contexts: int) -> Arrays:
    """Return what the weights are fitted on: a hash of each member, and the number of their contexts."""
    version = crc32(spelling_version().encode())
    hashes = [
        crc32(f"{text}\t{hierarchy.ids[node]}".encode(errors="replace"), version)
        for text, node in zip(members.texts, members.nodes, strict=True)
    ]
    return {"basis.members": np.unique(np.array(hashes, np.uint32)), "basis.contexts": np.array(contexts)}


def _serves(previous: Arrays, basis: Arrays) -> bool:
    if not previous.keys() >= basis.keys():
        return False
    changed = np.setxor1d(previous["basis.members"], basis["basis.members"], assume_unique=True)
    fewer, more = sorted(int(each["basis.contexts"]) + _FEW_CONTEXTS for each in (previous, basis))
    return len(changed) <= _MEMBER_DRIFT * len(basis["basis.members"]) and more < _CONTEXT_DRIFT * fewer


def _space(vectors: Floats, hierarchy: Hierarchy, members: Members, dimensions: int) -> Space:
    membership = hierarchy.groups(members.nodes, members.weights)[: len(hierarchy.ids)]
    return Space.fitted(vectors, membership, dimensions)


class _Examples:
    """Terms, and nouns from outside, as the thesaurus sees them once those terms are taken out of it."""

    def __init__(
        self,
        hierarchy: Hierarchy,
        members: Members,
        described: Descriptions,
        outsiders: Descriptions,
        inwards: Floats,
    ) -> None:
        self._hierarchy, self._members, self._described = hierarchy, members, described
        self._outsiders, self._inwards = outsiders, inwards
        _, self._firsts, self._term_of = np.unique(members.keys, return_index=True, return_inverse=True)

    def spaces(self, rows: Ints) -> tuple[Space, Space]:
        members, described = self._members.rows(rows), self._described
        return (
            _space(described.meaning[rows], self._hierarchy, members, MEANING_DIMENSIONS),
            _space(described.usage[rows], self._hierarchy, members, USAGE_DIMENSIONS),
        )

    def _folds(self) -> list[Ints]:
        """Return the terms to leave out at a time.

        A term is likelier to be drawn from a small node, which a reviewer cares about as much as a large
        one, and if it has contexts, as the nouns of a note do.
        """
        nodes, terms = self._members.nodes, np.flatnonzero(self._members.keys[self._firsts] != "")
        chances = np.bincount(self._term_of, np.maximum(np.bincount(nodes)[nodes], 10) ** -0.5)
        chances *= 1 + 2 * (np.diff(self._described.contexts.indptr)[self._firsts] > 0)
        rng = np.random.default_rng(0)
        drawn = terms[np.argsort(rng.exponential(size=len(terms)) / chances[terms])[:_EXAMPLES]]
        folds = int(np.clip(10 * len(drawn) // max(len(terms), 1), 3, _FOLDS))
        return np.array_split(rng.permutation(drawn), folds) if len(drawn) >= folds else []

    def _weighed(self) -> Iterator[tuple[Weighed, Floats, Ints | None]]:
        """Yield batches with their features of belonging, and their terms unless they are outsiders."""
        folds = self._folds()
        for number, terms in enumerate(folds):
            rows = np.flatnonzero(~np.isin(self._term_of, terms))
            spaces = self.spaces(rows)
            embedded = Embedded.of(self._described, *spaces).rows(rows)
            evidence = Evidence(self._hierarchy, self._members.rows(rows), embedded)
            outsiders = self._outsiders.rows(slice(number, None, len(folds)))
            for described, own in ((self._described.rows(self._firsts[terms]), True), (outsiders, False)):
                for start in range(0, len(described.traits), BATCH):
                    batch = described.rows(span := slice(start, start + BATCH))
                    weighed = evidence.weigh(Embedded.of(batch, *spaces))
                    features = belonging_features(weighed, batch.meaning, self._inwards)
                    yield weighed, features, terms[span] if own else None

    def weights(self, lacking: float, *, from_prior: bool) -> Weights:
        """Return both networks. `lacking` is the share of common nouns that the thesaurus lacks."""
        size = len(self._hierarchy.ids)
        truths = set((self._term_of * size + self._members.nodes).tolist())
        choices, rights, inside, outside = [], [], [], []
        for weighed, features, terms in self._weighed():
            if terms is None:
                outside.append(features)
                continue
            pairs = (terms[:, None] * size + weighed.nodes).tolist()
            right = np.array([[pair in truths for pair in row] for row in pairs])
            rights.append(np.column_stack([right, ~right.any(axis=1)]))
            choices.append(weighed.features)
            inside.append(features)
        if from_prior:
            with np.load(PRIOR, allow_pickle=False) as stored:
                start = Weights.from_arrays(stored)
        else:
            start = Weights(Network.random(choices[0].shape[2]), Network.random(inside[0].shape[2]))
        if not choices:
            return start
        features, right = np.vstack(choices), np.vstack(rights)
        ranking = _calibrated(start.ranking.trained(features, right, _EPOCHS), features, right)
        if not outside:
            return Weights(ranking, start.belonging)
        return Weights(ranking, _belonging(start.belonging, np.vstack(inside), np.vstack(outside), lacking))


def _calibrated(network: Network, features: Floats, right: NDArray[np.bool_]) -> Network:
    """Return it scaled so that its first choice is right as often as it says.

    Training alone leaves it too modest where terms have several nodes, any of which is right.
    """
    scores = network.scores(features)
    hits = np.take_along_axis(right, scores[:, :-1].argmax(axis=1)[:, None], axis=1).sum()
    scales = np.geomspace(0.5, 2, 41, dtype=np.float32)
    excess = np.array([softmax(scale * scores)[:, :-1].max(axis=1).sum() - hits for scale in scales])
    # The second term holds a few examples back from moving it far.
    scale = scales[np.abs(excess + 20 * np.log(scales)).argmin()]
    return Network(network.direct * scale, network.inner, network.outer * scale)


def _belonging(start: Network, inside: Floats, outside: Floats, lacking: float) -> Network:
    """Return the network for even odds, raised where the thesaurus lists most common nouns."""
    size = max(min(len(inside), 4_000), len(outside))
    features = np.vstack([np.resize(each, (size, *each.shape[1:])) for each in (inside, outside)])
    network = start.trained(features, np.repeat(np.eye(2, dtype=bool), size, axis=0), _EPOCHS)
    network.direct[-1] -= np.log(max(lacking, 0.01))
    return network
