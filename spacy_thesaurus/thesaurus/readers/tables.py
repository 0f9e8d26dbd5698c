"""Thesauri in CSV, TSV and Excel: by id and parent, by level, by path or by code."""

from collections.abc import Iterable

from ...errors import InputError
from ...files.columns import header_key, require_named
from ...files.options import ThesaurusOptions
from ...files.source import Source, warn
from ...files.tables import Table, read_tables
from .codes import codes_show_tree, place_by_code
from .draft import Draft
from .headers import IDS, Roles, find_roles, header_score, thesaurus_columns
from .masters import add_drugs, current_diseases, published_header
from .rows import Placed, Record, add_terms, place_by_level, place_by_parent, place_by_path, required


def read_table_thesaurus(sources: Iterable[Source], options: ThesaurusOptions) -> Draft:
    """Read files or sheets that each hold a tree with its terms, or one the nodes and another the terms."""
    tables = _tables(sources, options)
    found = [(table, find_roles(table.header, options)) for table in tables]
    everything = {role: at for _, roles in found for role, at in roles.at.items()}
    require_named(thesaurus_columns(options), everything, tables[0].header_origin)
    of_terms = [(t, roles) for t, roles in found if _lists_terms(roles)]
    of_trees = [(t, roles) for t, roles in found if not _lists_terms(roles)]
    if not of_trees or any(_shape(roles, options) != "parent" for _, roles in of_trees):
        of_trees, of_terms = found, []
    if len(of_trees) > 1:
        warn(f"Read as one tree: {'; '.join(table.name for table, _ in of_trees)}. --sheet picks one sheet.")
    draft = Draft(of_trees[0][0].name)
    for table, roles in of_trees:
        records = list(table.records(roles.at, IDS))
        if "adoption" in roles.at:
            records = current_diseases(records, table.name)
        placed = _place(draft, table, roles, records, options)
        if {"product", "ingredient"} <= set(roles.at) and not options.term_column:
            add_drugs(draft, placed)
        else:
            add_terms(draft, placed, labels_are_terms=not of_terms)
    for table, roles in of_terms:
        key = "node" if "node" in roles.at else "code"
        rows = [(origin, row, required(row, key, origin)) for origin, row in table.records(roles.at, IDS)]
        add_terms(draft, rows, labels_are_terms=False)
    return draft


def _tables(sources: Iterable[Source], options: ThesaurusOptions) -> list[Table]:
    tables = []
    for source in sources:
        found = list(read_tables(source, lambda cells: header_score(cells, options), options))
        if not found:
            raise InputError(f"{source.name} is empty. Give a file that lists nodes and terms.")
        for table in found:
            if not table.header:
                table.skip_titles()
                if names := published_header(table.first_rows):
                    table.name_columns(names)
        unknown = [table for table in found if not table.header]
        if len(unknown) == len(found):
            raise InputError(
                f"{unknown[0].header_origin}: no header says which columns hold the terms and the "
                "tree. Name them with --term-column and one of --parent-column (with --node-column), "
                "--level-columns, --path-column or --code-column; use numbers if the table has no header."
            )
        for table in unknown:
            warn(f"{table.name} has no header of a thesaurus, and was left out.")
        tables += [table for table in found if table.header]
    return tables


def _lists_terms(roles: Roles) -> bool:
    return "parent" not in roles.at and "term" in roles.at and ("node" in roles.at or "code" in roles.at)


def _shape(roles: Roles, options: ThesaurusOptions) -> str:
    """Return the role that makes the tree: one that the user named, else the most explicit that is there."""
    named = {
        "parent": options.parent_column,
        "code": options.code_column or options.code_lengths,
        "0": options.level_columns,
        "path": options.path_column,
    }
    # The Word List by Semantic Principles has both, and its levels label the steps of its code.
    by_code = ["code"] if roles.levels and roles.at[roles.levels[-1]] == roles.at.get("label") else []
    order = [*filter(named.get, named), "parent", *by_code, "0", "path", "code", "category"]
    return next((role for role in order if role in roles.at), "parent")


def _place(
    draft: Draft, table: Table, roles: Roles, records: list[Record], options: ThesaurusOptions
) -> list[Placed]:
    shape = _shape(roles, options)
    if shape == "parent":
        by_code = "parent" in roles.at and header_key(table.header[roles.at["parent"]]).endswith(
            ("code", "コード")
        )
        keys = ["node"] * bool(options.node_column) + ["code"] * by_code + ["node", "code"]
        key = next((key for key in keys if key in roles.at), "")
        if "parent" not in roles.at:
            warn(f"{table.name} has no column of parents, so no node has one. --parent-column names it.")
        return place_by_parent(draft, records, key)
    named = options.code_column or options.code_lengths
    if shape == "code" and "category" in roles.at and not named and not codes_show_tree(records):
        shape = "category"
    for _, row in records:
        # An id or code that does not make the tree is the term's own.
        row.setdefault(
            "term_id", row.get("node", "") if shape == "code" else row.get("node", row.get("code", ""))
        )
    if shape == "code":
        return place_by_code(draft, records, options.code_lengths, roles.levels)
    if shape == "path":
        return place_by_path(draft, records, options.path_separator)
    return place_by_level(draft, records, roles.levels or ["category"])
