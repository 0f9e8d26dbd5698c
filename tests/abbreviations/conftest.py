import pytest

from spacy_thesaurus import Model
from spacy_thesaurus.abbreviations.expander import Expander
from spacy_thesaurus.analysis import analyse


@pytest.fixture(scope="session")
def starter_parts():
    model = Model()
    return model.load_fit().parts["abbreviations"], model.curation.curated(), model.counts


@pytest.fixture(scope="session")
def with_lists(starter_parts):
    """Return a function that makes the starter's expander with other lists."""
    arrays, curated, counts = starter_parts
    return lambda **lists: Expander(arrays, curated._replace(lists=lists), counts, top=10)


@pytest.fixture(scope="session")
def starter_list(starter_parts):
    return starter_parts[1].lists["starter"]


@pytest.fixture(scope="session")
def expander(with_lists, starter_list):
    return with_lists(starter=starter_list)


@pytest.fixture(scope="session")
def found(expander):
    """Return a function that gives a text's abbreviations, each with its expansion."""

    def find(text, using=expander):
        analysis = analyse(text)
        (abbreviations,) = using.find([analysis])
        return [(analysis.text[start:end], entry["expansion"]) for start, end, entry in abbreviations]

    return find
