import io
import sys

import openpyxl
import pytest

from spacy_thesaurus.files.options import ThesaurusOptions
from spacy_thesaurus.thesaurus.readers import read_thesaurus


@pytest.fixture
def write(tmp_path):
    """Return a function that writes text as UTF-8, or bytes as they are, and returns the path."""

    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def workbook(tmp_path):
    """Return a function that writes sheets of rows. A cell is a value, or a value and its number format."""

    def write(name, **sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for title, rows in sheets.items():
            sheet = book.create_sheet(title)
            for number, row in enumerate(rows, 1):
                for column, cell in enumerate(row, 1):
                    value, format = cell if isinstance(cell, tuple) else (cell, None)
                    written = sheet.cell(number, column, value)
                    written.number_format = format or written.number_format
        book.save(tmp_path / name)
        return tmp_path / name

    return write


@pytest.fixture
def load(write):
    """Return a function that writes a thesaurus file and reads it."""
    return lambda name, content, **options: read_thesaurus(write(name, content), ThesaurusOptions(**options))


@pytest.fixture
def places():
    """Return a function that lists each term's labels from the root down, as `a/b`."""
    return lambda thesaurus: {
        term.text: "/".join(node.label for node in thesaurus.path(term.node)) for term in thesaurus.terms
    }


@pytest.fixture
def stdin(monkeypatch):
    return lambda data: monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
