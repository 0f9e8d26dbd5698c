"""The tree of nodes and terms, its readers, and the file that keeps it."""

from .store import ThesaurusStore
from .tree import Node, Term, Thesaurus

__all__ = ["Node", "Term", "Thesaurus", "ThesaurusStore"]
