"""WordNet's nouns (`data.noun`), with their words from an Open Multilingual Wordnet tab file."""

from ...errors import InputError
from ...files.options import ThesaurusOptions
from ...files.source import Source
from .draft import Draft, quoted

_HYPERNYMS = ("@", "@i")


def read_wordnet(source: Source, options: ThesaurusOptions) -> Draft:
    if not options.translations and options.language != "en":
        raise InputError(
            f"{source.name} has only English words. Add an Open Multilingual Wordnet file, as in "
            "--translations wn-data-jpn.tab, or use --language en."
        )
    draft = Draft(source.name)
    for number, line in enumerate(source.lines(), 1):
        if line.strip() and not line.startswith("  "):  # the licence is indented
            origin = source.origin(number)
            id, words, parents = _synset(line, origin)
            draft.add_node(id, origin, label_en=words[0])
            for parent in parents:
                draft.add_node(id, origin, parent=parent)
            for word in () if options.translations else words:
                draft.add_term(word, id, origin, id=id)
    if options.translations:
        _add_lemmas(draft, Source(options.translations))
    return draft


def _synset(line: str, origin: str) -> tuple[str, list[str], list[str]]:
    """Return the id, words and hypernyms in a line, whose layout is that of wndb(5WN)."""
    try:
        offset, _, kind, word_count, *rest = line.partition("|")[0].split()
        count = 2 * int(word_count, 16)
        words, pointers = rest[:count:2], rest[count + 1 :]
        if not words or kind != "n" or len(pointers) != 4 * int(rest[count]):
            raise ValueError
    except (ValueError, IndexError):
        raise InputError(
            f"{origin} is not a noun synset. Give WordNet's data.noun as it is published."
        ) from None
    parents = [
        f"{to}-n" for symbol, to in zip(pointers[::4], pointers[1::4], strict=True) if symbol in _HYPERNYMS
    ]
    return f"{offset}-n", [word.replace("_", " ") for word in words], parents


def _add_lemmas(draft: Draft, source: Source) -> None:
    for number, line in enumerate(source.lines(), 1):
        if not line.strip() or line.startswith("#"):
            continue
        origin, cells = source.origin(number), [cell.strip() for cell in line.split("\t")]
        if len(cells) < 3:
            raise InputError(
                f"{origin} needs a synset, a type and a word, with tabs between. Mend or remove it."
            )
        id, kind, word = cells[:3]
        if id.endswith("-n") and kind.rpartition(":")[2] == "lemma":
            if id not in draft.nodes:
                raise InputError(
                    f"{origin}: synset {quoted(id)} is not in {draft.name}. Use the data.noun of Princeton's "
                    "WordNet 3.0: other versions and rebuilt copies number their synsets differently."
                )
            draft.add_node(id, origin, label=word)
            draft.add_term(word, id, origin, id=id)
