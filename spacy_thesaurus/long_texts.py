"""Notes too long for the Japanese tokenizer of a spaCy pipeline."""

from spacy.language import Language
from spacy.tokens import Doc

from .analysis.sudachi import pieces
from .component import ThesaurusPlacer

# Sudachi takes 65,535 bytes after its normalisation, which makes up to 33 of one character.
_PIECE_CHARACTERS = 1_900


def process_long_text(nlp: Language, text: str) -> Doc:
    """Return one Doc for a text of any length, as `nlp(text)` would if Sudachi allowed it.

    Components before the first placer see the text in pieces, cut at line or sentence ends. The placer
    and those after it see it whole, so offsets are the original's and a definition holds to the end.
    """
    names = nlp.pipe_names
    first = next(
        (i for i, name in enumerate(names) if isinstance(nlp.get_pipe(name), ThesaurusPlacer)), len(names)
    )
    parts = list(nlp.pipe(pieces(text, _PIECE_CHARACTERS), disable=names[first:]))
    if len(parts) > 1:
        for part in parts:
            part.user_data.clear()  # the tokenizer's own notes on each piece cannot be joined
        parts = [Doc.from_docs(parts, ensure_whitespace=False)]
    return nlp(parts[0], disable=names[:first])
