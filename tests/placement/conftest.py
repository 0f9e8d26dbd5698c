"""A made-up classification, in which a name's site gives its branch and its process gives its leaf."""

import pytest

from spacy_thesaurus import Model
from spacy_thesaurus.thesaurus import Node, Term, Thesaurus

SITES = {
    "gut": ["胃", "食道", "大腸", "小腸", "直腸", "十二指腸", "虫垂", "結腸"],
    "airway": ["肺", "気管", "気管支", "喉頭", "咽頭", "胸膜", "鼻腔", "副鼻腔"],
    "urinary": ["腎", "膀胱", "尿管", "尿道", "腎盂", "前立腺", "精巣", "腎臓"],
    "eye": ["角膜", "結膜", "網膜", "眼瞼", "虹彩", "強膜", "涙腺", "眼窩"],
}
PROCESSES = {
    "inflamed": ["炎", "膿瘍", "感染症", "結核"],
    "tumour": ["癌", "腫瘍", "肉腫", "腺腫"],
    "injury": ["損傷", "破裂", "挫傷", "裂傷"],
}


@pytest.fixture(scope="session")
def classification():
    nodes = [Node("all", "疾患"), *(Node(system, system, ("all",)) for system in SITES)]
    nodes += [Node(process, process, ("all",)) for process in PROCESSES]
    terms = []
    for system, sites in SITES.items():
        for process, endings in PROCESSES.items():
            nodes.append(Node(leaf := f"{system}.{process}", leaf, (system, process)))
            terms += [Term.of(site + ending, leaf) for site in sites for ending in endings]
    return Thesaurus(nodes, terms)


@pytest.fixture(scope="session")
def _classifier(classification, tmp_path_factory):
    return Model.create(tmp_path_factory.mktemp("classifier") / "model", thesaurus=classification, empty=True)


@pytest.fixture
def classifier(_classifier, tmp_path):
    _classifier.copy_to(tmp_path / "model")
    return Model(tmp_path / "model")
