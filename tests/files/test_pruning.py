import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_thesaurus.errors import InputError
from spacy_thesaurus.thesaurus import Node, Term, Thesaurus
from spacy_thesaurus.thesaurus.readers.pruning import fold

TREE = "path,term,term_id\n疾患/心/弁,弁膜症,1\n疾患/心,心不全,2\n疾患/肺,肺炎,3\n薬,鎮痛薬,4\n"


def test_small_subtrees_fold_into_their_parents_and_roots_stay(load, places):
    thesaurus = load("tree.csv", TREE, fold=2)
    assert places(thesaurus) == {"弁膜症": "疾患/心", "心不全": "疾患/心", "肺炎": "疾患", "鎮痛薬": "薬"}
    assert [term.id for term in thesaurus.terms] == ["1", "2", "3", "4"]


@pytest.mark.parametrize("root", ["疾患/心", "心"])
def test_a_root_keeps_one_branch(load, places, root):
    assert places(load("tree.csv", TREE, root=root)) == {"弁膜症": "心/弁", "心不全": "心"}


def test_an_unknown_root_is_refused(load):
    with pytest.raises(InputError, match="names 0 nodes"):
        load("tree.csv", TREE, root="腎")


@given(
    st.lists(
        st.tuples(st.sets(st.integers(0, 9), max_size=2), st.sets(st.sampled_from("abcdefg"), max_size=2)),
        max_size=10,
    ),
    st.integers(1, 5),
)
def test_folding_keeps_exactly_the_large_subtrees_with_their_terms(rows, least):
    nodes = [
        Node(str(n), "", tuple(str(p) for p in sorted(parents) if p < n))
        for n, (parents, _) in enumerate(rows)
    ]
    before = Thesaurus(
        nodes, [Term(text, str(n), text) for n, (_, texts) in enumerate(rows) for text in texts]
    )

    def below(thesaurus, id):
        children = [node.id for node in thesaurus.nodes.values() if id in node.parents]
        return {t.text for t in thesaurus.terms if t.node == id}.union(
            *(below(thesaurus, c) for c in children)
        )

    after = fold(before, least)
    assert set(after.nodes) == {n.id for n in nodes if not n.parents or len(below(before, n.id)) >= least}
    assert all(below(after, id) == below(before, id) for id in after.nodes)
