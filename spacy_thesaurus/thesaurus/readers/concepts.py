"""What SKOS, OWL and OBO share: concepts with names in several languages, and their translation."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from ...analysis import normalise
from ...errors import InputError
from ...files.options import ThesaurusOptions
from ...files.source import printable, warn
from ...files.tables import read_records
from .draft import Draft, quoted

#: A text and its language tag, which may be empty.
Name = tuple[str, str]

# Readings and romanisations are not how notes write a term.
_OTHER_SCRIPT = re.compile("-(?:hira|kana|hrkt|latn)")
_BABELON = {
    "subject_id": (),
    "predicate_id": (),
    "translation_value": (),
    "translation_language": (),
    "translation_status": (),
}


@dataclass(slots=True)
class Concept:
    origin: str
    #: The id of its terms.
    code: str = ""
    labels: list[Name] = field(default_factory=list)
    synonyms: list[Name] = field(default_factory=list)
    #: Names of something more specific, which belong on this node but do not mean its label.
    narrower: list[Name] = field(default_factory=list)
    #: Each parent, with where it was named.
    parents: dict[str, str] = field(default_factory=dict)
    obsolete: bool = False


def _namespace(id: str) -> str:
    return id[: max(map(id.rfind, "/#:_")) + 1]


def in_language(names: list[Name], language: str) -> list[str]:
    """Return the names tagged with a language or one of its regions."""
    return [
        text
        for text, tag in names
        if tag == language or (tag.startswith(f"{language}-") and not _OTHER_SCRIPT.search(tag))
    ]


def draft_of(
    concepts: Mapping[str, Concept], name: str, options: ThesaurusOptions, *, imports: bool
) -> Draft:
    """Return the concepts in use as nodes, with their names in the chosen language, or in none, as terms."""
    language = (options.language or "ja").lower()
    if options.translations:
        _translate(concepts, options.translations, language)
    # Beside a translation, names without a tag are the original's English.
    untagged = not options.translations
    draft = Draft(name)
    outside = set()
    own_namespaces = set(map(_namespace, concepts))

    def wanted(names: list[Name]) -> list[str]:
        return in_language(names, language) + (in_language(names, "") if untagged else [])

    for id, concept in concepts.items():
        if concept.obsolete:
            continue
        labels, origin = wanted(concept.labels), concept.origin
        english = in_language(concept.labels, "en") + [
            t for t in in_language(concept.labels, "") if t.isascii()
        ]
        label = next(iter(labels + english), re.split("[/#]", id)[-1])
        draft.add_node(id, origin, label=label, label_en=next(iter(english), ""))
        draft.add_names(labels + wanted(concept.synonyms), id, origin, id=concept.code)
        for text in wanted(concept.narrower):
            draft.add_term(text, id, origin)
        for parent, named_at in concept.parents.items():
            if parent not in concepts and imports and _namespace(parent) not in own_namespaces:
                outside.add(parent)
            elif parent not in concepts or not concepts[parent].obsolete:
                draft.add_node(id, named_at, parent=parent)
    if outside:
        warn(f"Left out {len(outside):,} parents from outside {name}, such as {quoted(min(outside))}.")
    if not draft.has_terms and (
        tags := {tag for c in concepts.values() for _, tag in c.labels if tag} - {language}
    ):
        raise InputError(
            f"{name} yields no term in language {language}. Add --translations, or choose with --language "
            f"among: {', '.join(sorted(tags)[:30])}."
        )
    return draft


def _translate(concepts: Mapping[str, Concept], path: str, language: str) -> None:
    """Add the names in a Babelon table to their concepts."""
    by_curie = {id.rpartition("/")[2].replace("_", ":"): concept for id, concept in concepts.items()}
    unknown, added = [], 0
    for origin, row in read_records(path, _BABELON, required=("subject_id", "translation_value")):
        text, predicate = row["translation_value"], row["predicate_id"] or "rdfs:label"
        tag = normalise(row["translation_language"]).lower().strip(".") or language
        if (
            row["translation_status"] == "NOT_TRANSLATED"
            or text in ("", "NA")
            or not in_language([(text, tag)], language)
        ):
            continue
        concept = concepts.get(row["subject_id"]) or by_curie.get(row["subject_id"])
        if concept is None:
            unknown.append(origin)
        elif predicate.endswith(("label", "prefLabel", "hasExactSynonym", "altLabel")):
            (concept.labels if predicate.endswith(("label", "prefLabel")) else concept.synonyms).append(
                (text, tag)
            )
            added += 1
    if not added:
        raise InputError(
            f"{printable(path)} translates none of the concepts into language {language}. Check that it is "
            "this ontology's table, or choose its language with --language."
        )
    if unknown:
        warn(f"Left out {len(unknown):,} translations of unknown ids, the first at {unknown[0]}.")
