"""A tree made of the prefixes of codes."""

import re
import unicodedata
from collections.abc import Callable, Collection, Sequence
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from ...errors import InputError
from ...files.source import warn
from ...files.tables import read_records
from .draft import MAX_DEPTH, Draft, quoted, too_deep
from .rows import Placed, Record, required, term_of

#: Returns a code's nodes from the top down: none if the code does not belong to the scheme.
Steps = Callable[[str], list[str]]

_ICD10 = re.compile(r"([A-Z]\d\d)(\.?\d)?(\d)?(?:-\d?|[a-z†*])?")


class _Scheme(NamedTuple):
    name: str
    full_code: re.Pattern[str]
    example: str
    #: The lengths of the prefixes that are its classes.
    lengths: tuple[int, ...]

    def could_start(self, code: str) -> bool:
        """Return whether it is a full code or the start of one."""
        return bool(self.full_code.fullmatch(code + self.example[len(code) :]))

    def steps(self, code: str) -> list[str]:
        valid = self.full_code.fullmatch(code) or (len(code) in self.lengths and self.could_start(code))
        return _prefixes(code, self.lengths) if valid else []


_SCHEMES = (
    _Scheme("drugs", re.compile(r"\d{4}[0-9A-Z]{3}[A-Z][0-9A-Z]{4}"), "2171022F1029", (1, 2, 3)),
    _Scheme("wlsp", re.compile(r"[1-4]\.\d{4}"), "1.5720", (1, 3, 4, 6)),
    _Scheme("atc", re.compile(r"[A-Z]\d\d[A-Z]{2}(?:\d\d)?"), "C08CA", (1, 3, 4, 5)),
)
_SEPARATOR = re.compile(r"(?<=\w)[.\-/:_](?=\w)")
_NO_TREE = "flat"
_MAX_CODE_CHARACTERS = 1_000


def place_by_code(
    draft: Draft, records: list[Record], lengths: Sequence[int], levels: Sequence[str]
) -> list[Placed]:
    """A code that is longer than its node's becomes the term's id. `levels` label the code's steps."""
    codes = [_code(required(row, "code", origin)) for origin, row in records]
    scheme, steps_of = _scheme(codes, lengths)
    if scheme == _NO_TREE and len(set(codes)) > 1:
        warn(f"The codes in {draft.name} show no tree. Say where they divide with --code-lengths.")
    placed = []
    names: dict[str, list[str]] = {}
    for (origin, row), code in zip(records, codes, strict=True):
        steps = steps_of(code) if len(code) <= _MAX_CODE_CHARACTERS else []
        if not steps:
            raise InputError(
                f"{origin}: code {quoted(code)} is not shaped like the others. Correct it (a spreadsheet "
                "drops zeros unless the column is text), or say where codes divide with --code-lengths."
            )
        if len(steps) > MAX_DEPTH:
            raise too_deep(origin, code)
        labels = [row[level] for level in levels] + [""] * len(steps)
        for parent, id, label in zip(["", *steps], steps, labels, strict=False):
            draft.add_node(id, origin, parent=parent, label=label)
        node, term = steps[-1], term_of(row)
        is_class = code.rstrip("-†*") == node
        if is_class or term is not None:
            draft.add_node(
                node, origin, label=row.get("label", ""), label_en=row.get("label_en", "") * is_class
            )
        if is_class and term:
            names.setdefault(node, []).append(term)
        row["term_id"] = row["term_id"] or ("" if is_class else code)
        placed.append((origin, row, node))
    for id, entry in draft.nodes.items():
        # Of the terms that carry a class's own code, the shortest is the most general.
        entry.label = entry.label or _labels(scheme).get(id) or min(names.get(id, [""]), key=len)
    return placed


def codes_show_tree(records: list[Record]) -> bool:
    return _scheme([_code(row["code"]) for _, row in records if row["code"]], ())[0] != _NO_TREE


def _code(cell: str) -> str:
    return unicodedata.normalize("NFKC", cell)


def _scheme(codes: list[str], lengths: Sequence[int]) -> tuple[str, Steps]:
    """Return the name of the codes' scheme, if it is a known one, and how to find a code's nodes."""

    def most(test: Callable[[str], object]) -> bool:
        return sum(bool(test(code)) for code in codes) > len(codes) / 2

    # Few codes may be full: 1.1000 that a spreadsheet has cut to 1.1 must not pass as another scheme.
    known = next(
        (s for s in _SCHEMES if any(map(s.full_code.fullmatch, codes)) and most(s.could_start)), None
    )
    if lengths:
        return known.name if known else "", partial(_prefixes, lengths=lengths)
    if known:
        return known.name, known.steps
    # Codes such as A01 and B02 fit ICD-10 too, so it takes subdivisions to tell.
    if most(_ICD10.fullmatch) and any(len(code) > 3 for code in codes) and min(map(len, codes)) >= 3:
        return "icd10", _icd10
    if any(map(_SEPARATOR.search, codes)):
        return "", lambda code: [code[: cut.start()] for cut in _SEPARATOR.finditer(code)] + [code]
    steps = partial(_listed_prefixes, listed=set(codes))
    nested = any(len(steps(code[:_MAX_CODE_CHARACTERS])) > 1 for code in codes)
    return "" if nested else _NO_TREE, steps


def _prefixes(code: str, lengths: Sequence[int]) -> list[str]:
    return list(dict.fromkeys(code[:length] for length in lengths))


def _listed_prefixes(code: str, listed: Collection[str]) -> list[str]:
    return [code[:length] for length in range(1, len(code) + 1) if code[:length] in listed]


def _icd10(code: str) -> list[str]:
    parts = _ICD10.fullmatch(code)
    chapters = [chapter for chapter in _labels("icd10") if chapter[:3] <= code[:3] <= chapter[4:]]
    if not parts:  # a chapter or block, such as I20-I25
        return list(dict.fromkeys([*chapters, code])) if re.fullmatch(r"[A-Z]\d\d-[A-Z]\d\d", code) else []
    return [*chapters, *(code[: parts.end(group)] for group in (1, 2, 3) if parts[group])]


@cache
def _labels(scheme: str) -> dict[str, str]:
    """Return the names of a scheme's classes, which its published lists leave out."""
    columns = dict.fromkeys(("scheme", "code", "label"), ())
    rows = read_records(Path(__file__).with_name("classes.tsv"), columns, required=columns)
    return {row["code"]: row["label"] for _, row in rows if row["scheme"] == scheme}
