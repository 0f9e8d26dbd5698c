"""Place unknown nouns in a thesaurus and expand abbreviations in Japanese clinical text."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .annotator import Annotator
    from .document import Document
    from .errors import ThesaurusError
    from .long_texts import process_long_text
    from .model import Model

__all__ = ["Annotator", "Document", "Model", "ThesaurusError", "process_long_text"]

# spaCy imports this package for every pipeline, even an English one, so names load on first use.
_HOMES = {
    "Annotator": "annotator",
    "Document": "document",
    "Model": "model",
    "ThesaurusError": "errors",
    "process_long_text": "long_texts",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_HOMES[name]}", __name__), name)
