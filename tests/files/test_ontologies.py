import json
import socket
import sys

import pytest
import rdflib

from spacy_thesaurus.errors import InputError, SetupError

PREFIXES = """\
@prefix skos: <http://www.w3.org/2004/02/skos/core#> . @prefix xl: <http://www.w3.org/2008/05/skos-xl#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix : <http://example.org/> . @prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
"""
SKOS = f"""{PREFIXES}\
:scheme a skos:ConceptScheme ; skos:prefLabel "用語集"@ja ; :made "2025-13-45"^^xsd:date .
:sign a skos:Concept ; skos:prefLabel "症状"@ja-JP, "Symptom"@en ; skos:narrower :cough .
:fever a skos:Concept ; skos:broader :sign ; skos:notation "007" ;
    skos:prefLabel "発熱"@ja, "はつねつ"@ja-Hira, "Fieber"@de ; skos:altLabel "熱発" .
:cough xl:prefLabel [ xl:literalForm "咳嗽"@ja ] .
"""
RDF_XML = """\
<!DOCTYPE rdf:RDF [ {entities} ]>
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="http://www.w3.org/2004/02/skos/core#">
<Concept rdf:about="a"><prefLabel>&name;</prefLabel>{more}</Concept>
</rdf:RDF>"""
OBO = r"""format-version: 1.2

[Term]
id: X:1
name: sign

[Term]
id: X:2
name: fever\! ! a comment
synonym: "\"high\" temperature" EXACT layperson []
synonym: "drug fever" NARROW []
synonym: "chill" RELATED []
is_a: X:1 {source="book"} ! sign

[Term]
id: X:3
name: obsolete vapours
is_obsolete: true

[Typedef]
id: part_of
is_a: overlaps
"""
NOUNS = (
    "  1 The licence\n00000001 03 n 01 entity 0 001 ~ 00000002 n 0000 | all\n"
    "00000002 26 n 02 high_fever 0 pyrexia 0 002 @ 00000001 n 0000 + 00000009 a 0101 | heat\n"
)


@pytest.fixture(autouse=True)
def no_network(monkeypatch):
    """Fail the test, in a way that no reader can catch, if anything makes a socket."""
    monkeypatch.setattr(socket, "socket", lambda *_, **__: pytest.fail("a socket was opened"))
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_, **__: pytest.fail("a name was looked up"))


@pytest.mark.parametrize("syntax", ["turtle", "nt", "xml", "json-ld"])
def test_skos_gives_japanese_and_untagged_labels_in_any_syntax(load, places, caplog, syntax):
    text = rdflib.Graph().parse(data=SKOS).serialize(format=syntax)
    caplog.clear()
    thesaurus = load("download", text)
    assert places(thesaurus) == {
        "症状": "症状",
        "発熱": "症状/発熱",
        "熱発": "症状/発熱",
        "咳嗽": "症状/咳嗽",
    }
    assert [(term.id, term.preferred) for term in thesaurus.lookup("熱発")] == [("007", "発熱")]
    assert thesaurus.nodes["http://example.org/sign"].label_en == "Symptom"
    assert len(thesaurus.nodes) == 3
    assert not caplog.text


def test_skos_in_another_language_is_refused_until_that_is_chosen(load):
    text = PREFIXES + ':a a skos:Concept ; skos:prefLabel "Fever"@en .'
    with pytest.raises(InputError, match=r"no term in language ja.*among: en"):
        load("tree.ttl", text)
    assert [term.text for term in load("tree.ttl", text, language="en").terms] == ["Fever"]


def test_owl_gives_the_named_classes_in_use_and_follows_no_import(load, places, write, caplog):
    imported = write("upper.ttl", PREFIXES + ':secret a owl:Class ; rdfs:label "秘密" .')
    text = f"""{PREFIXES}
        : a owl:Ontology ; owl:imports <{imported.as_uri()}> .
        :a a owl:Class ; rdfs:label "疾患"@ja ; rdfs:subClassOf owl:Thing, <urn:upper:entity> .
        :b rdfs:label "肺炎"@ja ; rdfs:subClassOf :a, :b, [ a owl:Restriction ] .
        :c a owl:Class ; rdfs:label "旧称"@ja ; owl:deprecated true .
        :site a owl:ObjectProperty ; rdfs:label "部位"@ja .
    """
    assert places(load("tree.owl", text)) == {"疾患": "疾患", "肺炎": "疾患/肺炎"}
    assert "urn:upper:entity" in caplog.text


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("t.ttl", SKOS + ":x skos:broader :gone .\n", r'line 9: parent "http://example.org/gone"'),
        ("t.ttl", SKOS + ":sign skos:narrower :gone .\n", r'line 9: narrower concept ".*gone"'),
        ("t.ttl", SKOS + ":x skos:broader :x .\n", "line 9: .* cycle"),
        ("t.ttl", SKOS + ":x skos:broader ; ; oops .\n", "line 9 is not valid Turtle"),
        ("t.ttl", PREFIXES + ":a a skos:Concept .", "yields no term"),
        ("t.owl", PREFIXES + ':a rdfs:label "甲" ; rdfs:subClassOf :gone .', 'line 4: parent ".*gone"'),
        (
            "t.rdf",
            RDF_XML.format(entities='<!ENTITY name "熱">', more="\n<open>"),
            "line 4 is not valid RDF/XML",
        ),
        (
            "t.rdf",
            RDF_XML.format(entities='<!ENTITY name "熱">', more='\n<broader rdf:resource="b"/>'),
            'line 4: parent "b"',
        ),
        ("t.jsonld", '{"@id": "a",\n oops}', "line 2 is not valid JSON-LD"),
        ("t.obo", OBO.replace("is_a: X:1", "is_a: X:9"), 'line 13: parent "X:9"'),
        ("t.obo", OBO.replace("id: X:2\n", ""), r"line 7: this \[Term\] has no id"),
        ("t.obo", OBO.replace("name: sign", "name sign"), "line 5 is not `tag: value`"),
        ("t.txt", "000001,1,0,1,0,0,0,(),熱,,\n000001,1,0\n", "line 2 needs a group number"),
        ("data.noun", NOUNS, "--translations"),
    ],
)
def test_a_fault_names_its_line(load, name, text, message):
    with pytest.raises(InputError, match=message):
        load(name, text)


def test_an_entity_inside_the_file_is_expanded(load):
    assert load("t.rdf", RDF_XML.format(entities='<!ENTITY name "発熱">', more="")).terms[0].text == "発熱"


def test_an_entity_outside_the_file_is_refused_unread(load, write):
    entity = f'<!ENTITY name SYSTEM "{write("other.txt", "秘密").as_uri()}">'
    with pytest.raises(InputError, match="line 1: an entity refers outside"):
        load("t.rdf", RDF_XML.format(entities=entity, more=""))


def test_an_outside_document_type_is_not_read(load, write):
    outside = write("other.dtd", '<!ENTITY name "秘密">').as_uri()
    text = RDF_XML.format(entities="", more="<altLabel>熱</altLabel>").replace("[  ]", f'SYSTEM "{outside}"')
    assert [term.text for term in load("t.rdf", text).terms] == ["熱"]


@pytest.mark.parametrize(
    "context",
    [
        lambda uri: uri,
        lambda uri: [{}, [uri]],
        lambda uri: {"@version": 1.1, "@import": uri},
        lambda uri: {"part": {"@id": "urn:part", "@context": uri}},
    ],
)
def test_a_json_ld_context_outside_the_file_is_refused_unread(load, write, context):
    outside = write("context.json", '{"@context": {}}').as_uri()
    with pytest.raises(InputError, match="another address"):
        load("t.jsonld", json.dumps({"@context": context(outside), "@id": "urn:a", "part": {}}))


def test_a_lone_surrogate_never_reaches_an_id_or_a_label(load):
    [node] = load(
        "t.ttl", PREFIXES + r'<a\ud800> a skos:Concept ; skos:prefLabel "熱\ud800" .'
    ).nodes.values()
    assert node[:2] == ("a?", "熱?")


def test_without_rdflib_the_extra_is_named(load, monkeypatch):
    monkeypatch.setitem(sys.modules, "rdflib", None)
    with pytest.raises(SetupError, match=r"\[rdf\]"):
        load("t.ttl", SKOS)


def test_obo_gives_names_with_exact_and_narrow_synonyms(load):
    thesaurus = load("signs.obo", OBO)
    assert {id: node.parents for id, node in thesaurus.nodes.items()} == {"X:1": (), "X:2": ("X:1",)}
    assert [(t.text, t.id, t.preferred) for t in thesaurus.terms if t.node == "X:2"] == [
        ("fever!", "X:2", "fever!"),
        ('"high" temperature', "X:2", "fever!"),
        ("drug fever", "", ""),
    ]


def test_a_babelon_table_supplies_the_japanese_terms(load, write, caplog):
    table = write(
        "ja.tsv",
        "subject_id\tpredicate_id\ttranslation_language\ttranslation_value\ttranslation_status\n"
        "X:1\trdfs:label\tja\tNA\tNOT_TRANSLATED\nX:2\toboInOwl:hasExactSynonym\tja\t熱発\tOFFICIAL\n"
        "X:2\trdfs:label\tja\t発熱\tOFFICIAL\nX:2\tIAO:0000115\tja\t体温が高いこと\tOFFICIAL\n"
        "X:2\trdfs:label\tde\tFieber\tOFFICIAL\nX:8\trdfs:label\tja\t新語\tOFFICIAL\n",
    )
    thesaurus = load("signs.obo", OBO, translations=str(table))
    assert [(term.text, term.preferred) for term in thesaurus.terms] == [("発熱", "発熱"), ("熱発", "発熱")]
    assert [(node.label, node.label_en) for node in thesaurus.path("X:2")] == [
        ("sign", "sign"),
        ("発熱", "fever!"),
    ]
    assert "line 7" in caplog.text


def test_wordnet_takes_its_nouns_from_the_tab_file(load, write, places):
    lemmas = "# Japanese\tjpn\n00000002-n\tjpn:lemma\t高熱\n00000002-n\tjpn:def\t0\t熱\n"
    lemmas += "00000009-a\tjpn:lemma\t熱い\n"
    thesaurus = load("data.noun", NOUNS, translations=str(write("jpn.tab", lemmas)))
    assert places(thesaurus) == {"高熱": "entity/高熱"}
    assert thesaurus.nodes["00000002-n"].label_en == "high fever"
    with pytest.raises(InputError, match=r'jpn.tab, line 5: synset "00000003-n" .*3\.0'):
        load("data.noun", NOUNS, translations=str(write("jpn.tab", lemmas + "00000003-n\tjpn:lemma\t咳\n")))


def test_sudachi_groups_of_nouns_hang_under_their_fields(load):
    thesaurus = load(
        "synonyms.txt",
        "\n000001,1,0,1,0,0,0,(医療/人),看護師,,\n000001,1,0,1,0,2,0,(医療/人),Ns,,\n"
        "000001,1,1,2,0,0,0,(),ナース,,\n"
        "000001,1,2,3,0,0,0,(),旧称,,\n000001,2,0,4,0,0,0,(),看護する,,\n\n000002,,,,,,,,机,,\n",
    )
    assert [(t.text, t.preferred) for t in thesaurus.terms] == [
        ("看護師", "看護師"),
        ("Ns", "看護師"),
        ("ナース", "ナース"),
        ("机", "机"),
    ]
    assert [thesaurus.nodes[id].parents for id in ("000001", "000002")] == [("医療", "人"), ("分野なし",)]


def test_a_label_whose_language_tag_is_padded_is_not_lost(load):
    content = """{"@context": {"s": "http://www.w3.org/2004/02/skos/core#"}, "@id": "urn:a",
        "@type": "s:Concept", "s:prefLabel": {"@language": " ja ", "@value": "肺炎"}}"""
    assert [term.text for term in load("a.jsonld", content).terms] == ["肺炎"]
