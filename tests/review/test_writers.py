import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rdflib import RDF, SKOS, Graph, Literal, URIRef

from spacy_thesaurus.errors import InputError
from spacy_thesaurus.thesaurus import Node, Term, Thesaurus
from spacy_thesaurus.thesaurus.readers import read_thesaurus
from spacy_thesaurus.thesaurus.writers import write_thesaurus

FORMS = ["folder", "grown.tsv", "grown.csv", "grown.xlsx", "grown.ttl", "grown.rdf"]
AWKWARD = Thesaurus(
    [
        Node("z", "疾患", (), "Disease"),
        Node("007", "肺炎", ("z",)),
        Node("1.1000", '=1+1 "引用", <b>', ("z", "007"), "-dash"),
        Node("http://example.org/a#b", "ＩＲＩのノード", ("1.1000",)),
        Node("a/b c", "語のないノード"),
    ],
    [
        Term.of("肺炎", "007"),
        Term.of("肺炎", "1.1000"),
        Term.of("クラリス", "1.1000", "0042", "クラリスロマイシン"),
        Term.of("クラリシッド", "1.1000", "0043"),
        *(
            Term.of(text, "http://example.org/a#b")
            for text in ("=SUM(A1)", "'=a", "+α", "@x", "a|b", 'a,"b"', "1-2", "#1")
        ),
    ],
)


def content(thesaurus):
    nodes = {id: (n.label, n.label_en, n.parents[:1], set(n.parents)) for id, n in thesaurus.nodes.items()}
    return nodes, sorted(thesaurus.terms)


@pytest.mark.parametrize("name", FORMS)
def test_an_export_loads_again_unchanged(tmp_path, name):
    write_thesaurus(AWKWARD, tmp_path / name)
    assert content(read_thesaurus(tmp_path / name)) == content(AWKWARD)


@pytest.mark.parametrize("name", ["folder", "grown.tsv", "grown.ttl"])
def test_an_export_of_an_export_is_the_same_file(tmp_path, name):
    first, second = tmp_path / "first", tmp_path / "second"
    first.mkdir(), second.mkdir()
    write_thesaurus(AWKWARD, first / name)
    write_thesaurus(read_thesaurus(first / name), second / name)
    files = [{f.name: f.read_bytes() for f in folder.rglob("*") if f.is_file()} for folder in (first, second)]
    assert files[0] == files[1]


WORDS = st.text("aZ09肺炎ア=+-@'\"\\,;|#<&% /", min_size=1, max_size=6).map(
    lambda text: " ".join(text.split())
)
WORDS = WORDS.filter(lambda text: text.strip("="))


@st.composite
def thesauri(draw):
    ids = draw(st.lists(WORDS, min_size=1, max_size=5, unique=True))
    nodes = []
    for n, id in enumerate(ids):
        parents = draw(st.lists(st.sampled_from(ids[:n]), unique=True)) if n else []
        nodes.append(Node(id, draw(WORDS), tuple(parents), draw(st.just("") | WORDS)))
    details = st.just("") | WORDS
    terms = st.builds(Term.of, WORDS, st.sampled_from(ids), details, details)
    return Thesaurus(nodes, draw(st.lists(terms, min_size=1, max_size=6, unique_by=lambda term: term[:2])))


@pytest.mark.parametrize("name", ["folder", "grown.tsv", "grown.ttl"])
@settings(max_examples=30)
@given(thesaurus=thesauri())
def test_any_thesaurus_loads_again_unchanged(tmp_path, name, thesaurus):
    write_thesaurus(thesaurus, tmp_path / name)
    assert content(read_thesaurus(tmp_path / name)) == content(thesaurus)


def test_other_tools_see_plain_skos(tmp_path, make_thesaurus):
    write_thesaurus(make_thesaurus(), tmp_path / "grown.ttl", base_iri="https://example.org/t/")
    graph, pneumonia = Graph().parse(tmp_path / "grown.ttl"), URIRef("https://example.org/t/007")
    assert (pneumonia, RDF.type, SKOS.Concept) in graph
    assert graph.value(pneumonia, SKOS.broader) == URIRef("https://example.org/t/disease")
    assert set(graph.objects(pneumonia, SKOS.prefLabel)) == {
        Literal("肺炎", "ja"),
        Literal("Pneumonia", "en"),
    }
    others = set(graph.objects(pneumonia, SKOS.altLabel))
    assert Literal("間質性肺炎", "ja") in others
    assert Literal("肺炎", "ja") not in others  # SKOS forbids a label to be both


def test_an_unknown_ending_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"cannot be written as \.docx"):
        write_thesaurus(AWKWARD, tmp_path / "grown.docx")
