"""One reader for each format that a thesaurus comes in."""

from pathlib import Path

from ...files.options import ThesaurusOptions
from ...files.source import StrPath
from ...files.tables import read_records
from ..tree import Thesaurus
from .draft import Draft


def read_thesaurus(path: StrPath, options: ThesaurusOptions | None = None) -> Thesaurus:
    """Return the thesaurus in a file or folder."""
    path = Path(path)
    nodes = path / "nodes.tsv" if path.is_dir() else path
    draft = Draft(nodes.name)
    for origin, row in read_records(
        nodes, dict.fromkeys(("id", "parent_id", "label", "label_en", "terms"), ()), required=["id"]
    ):
        draft.add_node(
            row["id"], origin, parent=row["parent_id"], label=row["label"], label_en=row["label_en"]
        )
        for term in row["terms"].split("|"):
            draft.add_term(term, row["id"], origin)
    if path.is_dir():
        columns = dict.fromkeys(("term", "node_id", "term_id", "preferred"), ())
        for origin, row in read_records(path / "terms.tsv", columns, required=["term", "node_id"]):
            draft.add_term(row["term"], row["node_id"], origin, id=row["term_id"], preferred=row["preferred"])
    return draft.finish()
