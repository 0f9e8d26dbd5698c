"""A table's rows as nodes, and as the terms on them."""

import re
from collections.abc import Callable, Iterable, Sequence

from ...errors import InputError
from .draft import MAX_DEPTH, Draft, quoted, too_deep

#: A row's origin and its values by role.
Record = tuple[str, dict[str, str]]
#: The same, with the node that the row belongs to.
Placed = tuple[str, dict[str, str], str]

_NO_PARENT = frozenset(["0", "-", "null", "none", "nan", "na", "n/a", "\\n", "なし"])
_PATH_SEPARATORS = (">", "＞", "→", "::", "|", "｜", "\\", "/", "／")
_BAR = re.compile(r"[|｜\r\n]")
# A comma can be part of a name, as in `1,25-ジヒドロキシビタミンD`.
_PUNCTUATION = re.compile(r"[;；、\r\n]|(?<!\d)[,，]|[,，](?!\d)")
_TERM_ROLES = ("term", "product", "ingredient")


def required(row: dict[str, str], role: str, origin: str) -> str:
    if not row[role]:
        raise InputError(f"{origin}: the {role} is empty. Fill it in, or remove the row.")
    return row[role]


def term_of(row: dict[str, str]) -> str | None:
    """Return the row's term, or None if the table has no column of terms."""
    return next((row[role] for role in _TERM_ROLES if role in row), None)


def place_by_parent(draft: Draft, records: list[Record], key: str) -> list[Placed]:
    """Make a node of each id in the column `key`. Without that, a row's name is its id."""
    key = key or next((role for role in ("label", *_TERM_ROLES) if records and role in records[0][1]), "")
    if records and not key:
        raise InputError(f"{records[0][0]}: no column names the nodes. Name one with --node-column.")
    placed = [(origin, row, required(row, key, origin)) for origin, row in records]
    for origin, row, id in placed:
        label = row.get("label", term_of(row) or "")
        draft.add_node(id, origin, label=label, label_en=row.get("label_en", ""))
        if row.get("label") and label != draft.nodes[id].label:
            raise InputError(
                f"{origin}: node {quoted(id)} has another label at {draft.nodes[id].origin}. Give each "
                "node an id of its own, or make the labels agree."
            )
    for origin, row, id in placed:
        cell = row.get("parent", "")
        for parent in [cell] if cell in draft.nodes else map(str.strip, cell.split("|")):
            if parent in draft.nodes or parent.lower() not in _NO_PARENT:
                draft.add_node(id, origin, parent=parent)
    return placed


def place_by_level(draft: Draft, records: list[Record], levels: Sequence[str]) -> list[Placed]:
    """Empty cells at a row's left repeat the row above, as merged cells and outlines do."""
    placed = []
    above = [""] * len(levels)
    for origin, row in records:
        cells = [row[level] for level in levels]
        first = next((depth for depth, cell in enumerate(cells) if cell), len(cells))
        above = above[:first] + cells[first:]
        placed.append(_place_at(draft, above, origin, row))
    return placed


def place_by_path(draft: Draft, records: list[Record], separator: str | None) -> list[Placed]:
    # The separator is in most paths; another of these signs, such as the slash of `A/G比`, in few.
    separator = separator or max(
        _PATH_SEPARATORS, key=lambda sign: sum(sign in row["path"] for _, row in records)
    )
    return [_place_at(draft, row["path"].split(separator), origin, row) for origin, row in records]


def _place_at(draft: Draft, steps: Iterable[str], origin: str, row: dict[str, str]) -> Placed:
    """Add the nodes along a path. Each one's id is its path, which stays the same when rows are reordered."""
    labels = [label for label in map(str.strip, steps) if label]
    if not labels:
        raise InputError(f"{origin}: the row names no place in the tree. Fill that in, or remove the row.")
    if len(labels) > MAX_DEPTH:
        raise too_deep(origin, labels[-1])
    id = ""
    for label in labels:
        step = label.replace("/", "／")
        parent, id = id, f"{id}/{step}" if id else step
        draft.add_node(id, origin, parent=parent, label=label)
    if term_of(row) is None and "terms" not in row:
        row.setdefault("label", labels[-1])
    return origin, row, id


def _splitter(placed: list[Placed], role: str) -> Callable[[dict[str, str]], list[str]]:
    """Return what cuts a cell of several terms: at `|` or, in a column that has none, at punctuation."""
    has_bar = any("|" in cell or "｜" in cell for _, row, _ in placed if (cell := row.get(role)))
    split = (_BAR if has_bar else _PUNCTUATION).split
    return lambda row: [*filter(None, map(str.strip, split(row[role])))] if role in row else []


def add_terms(draft: Draft, placed: list[Placed], *, labels_are_terms: bool) -> None:
    """Add each row's terms. Labels stand in for them only in a table that has no column of terms."""
    synonyms_of, terms_of = _splitter(placed, "synonyms"), _splitter(placed, "terms")
    for origin, row, node in placed:
        term = term_of(row)
        if term is None:
            term = row.get("label", "") if labels_are_terms and "terms" not in row else ""
        synonyms = synonyms_of(row)
        preferred = row.get("preferred") or row.get("ingredient") or (term if synonyms else "")
        for text in [term, *synonyms]:
            draft.add_term(text, node, origin, id=row.get("term_id", ""), preferred=preferred)
        for text in terms_of(row):
            draft.add_term(text, node, origin)
