"""Fits placement to a thesaurus, by leaving out its own terms and placing them again."""

from collections.abc import Container, Sequence
from pathlib import Path
from zlib import crc32

import numpy as np

from ..analysis import spell, spelling_version
from ..counts import CountStore
from ..fit import Arrays
from ..thesaurus import Thesaurus
from .belonging import directions, fit_belonging, strangers
from .calibration import fit_correction
from .description import KINDS, Descriptions, describe, describe_contexts
from .embedding import Embedded
from .hierarchy import Hierarchy
from .matrices import spans, stacked
from .members import Members
from .network import Network
from .posterior import Fitted
from .rehearsal import USAGE_DIMENSIONS, fit_space, fit_spaces, rehearse

#: Where every fit starts, which matters to a small thesaurus. `scripts/fit-placement-prior` writes it.
PRIOR = Path(__file__).with_name("prior.npz")
# The weights stand until this share of the members has changed, or their contexts by this factor.
_MEMBER_DRIFT, _CONTEXT_DRIFT, _FEW_CONTEXTS = 0.1, 5, 3_000


def fit_placement(
    thesaurus: Thesaurus,
    counts: CountStore,
    previous: Arrays | None = None,
    *,
    kinds: Sequence[str] = KINDS,
    unseen: Container[str] = (),
) -> Arrays:
    """Return a fit. It takes the members' contexts anew, and all else from `previous` while that serves.

    `kinds` limits the evidence, and the keys in `unseen` take no part: both are for evaluation.
    """
    hierarchy = Hierarchy(thesaurus)
    members = Members.of(thesaurus, hierarchy)
    texts, firsts, row_of = np.unique(members.texts, return_index=True, return_inverse=True)
    keys = [key or spell(text).key for text, key in zip(texts, members.keys[firsts], strict=True)]
    counted, vectors = stacked(describe_contexts(counts.rows("c", keys[span])) for span in spans(len(keys)))
    basis = _basis(members, hierarchy, counted.nnz)
    if previous and _serves(previous, basis):
        fitted = Fitted.from_arrays(previous)
        usage = fit_space(vectors[row_of], hierarchy, members, USAGE_DIMENSIONS)
        embedded = fitted.embedded_as(list(texts))._replace(contexts=counted, usage=usage.points(vectors))
        kept = {name: previous[name] for name in basis}
        return fitted._replace(texts=list(texts), embedded=embedded, usage=usage).arrays() | kept

    spelled = (describe(list(texts[span]), [{}] * len(texts[span])) for span in spans(len(texts)))
    described = (
        Descriptions(*stacked(spelled))._replace(contexts=counted, usage=vectors).only(kinds).rows(row_of)
    )
    others, lacking = strangers(thesaurus.by_key, counts, unseen)
    outsiders = describe(others, counts.rows("c", [spell(noun).key for noun in others])).only(kinds)
    examples = rehearse(hierarchy, members, described, outsiders)
    with np.load(PRIOR, allow_pickle=False) as stored:
        ranking = Network.from_arrays(stored)
    correction = np.zeros(2, np.float32)
    if examples.choices:
        choices, right = np.vstack(examples.choices), np.vstack(examples.right)
        ranking = ranking.trained(choices, right)
        correction = fit_correction(np.vstack([*map(ranking.scores, examples.choices)]), right)
    belonging = fit_belonging(examples.inside, examples.counted, examples.outside, lacking)
    inwards = directions(described, outsiders)
    spaces = fit_spaces(described, hierarchy, members)
    embedded = Embedded.of(described, *spaces).rows(firsts)
    return (
        Fitted(kinds, list(texts), embedded, *spaces, ranking, correction, belonging, inwards).arrays()
        | basis
    )


def _basis(members: Members, hierarchy: Hierarchy, contexts: int) -> Arrays:
    """Return what the weights are fitted on: a hash of each member, and the number of their contexts."""
    version = crc32(spelling_version().encode())
    hashes = [
        crc32(f"{text}\t{hierarchy.ids[node]}".encode(errors="replace"), version)
        for text, node in zip(members.texts, members.nodes, strict=True)
    ]
    return {"basis.members": np.unique(np.array(hashes, np.uint32)), "basis.contexts": np.array(contexts)}


def _serves(previous: Arrays, basis: Arrays) -> bool:
    changed = np.setxor1d(previous["basis.members"], basis["basis.members"], assume_unique=True)
    fewer, more = sorted(int(each["basis.contexts"]) + _FEW_CONTEXTS for each in (previous, basis))
    return len(changed) <= _MEMBER_DRIFT * len(basis["basis.members"]) and more < _CONTEXT_DRIFT * fewer
