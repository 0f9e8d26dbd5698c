"""CSV, TSV and Excel tables: read under whichever row is their header, and written safely."""

import csv
import io
import os
import re
import sys
import tempfile
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import chain, dropwhile, islice
from pathlib import Path
from typing import IO, Any

from ..errors import InputError
from .columns import Column, find_columns
from .delimited import DELIMITERS, Row, delimited_rows, guard, unguard
from .options import FileOptions
from .source import Source, StrPath, split_lines
from .workbooks import read_sheets, write_workbook

#: How many known columns a row names: 0 if it cannot be the header.
HeaderScore = Callable[[list[str]], int]

TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xlsm")
_TITLE_ROWS = 30
# What Excel saves in place of a number of 12 digits or more, such as a patient's or a JAN code.
_ROUNDED = re.compile(r"\s*\d(?:\.\d+)?[Ee]\+\d\d\s*")


@dataclass
class Table:
    name: str
    #: `line` or, in a workbook, `row`.
    unit: str
    #: Empty if no row is a header.
    header: list[str]
    header_line: int
    #: The first few of the rows that `rows` yields.
    first_rows: list[Row]
    _other_rows: Iterator[Row]

    def origin(self, line: int) -> str:
        return f"{self.name}, {self.unit} {line}"

    @property
    def header_origin(self) -> str:
        return self.origin(self.header_line)

    def rows(self, *, needed: int = 0, ids: Collection[int] = ()) -> Iterator[Row]:
        """Yield the rows, each as wide as the header.

        A line must have at least `needed` cells, and those at the positions `ids` must not have been rounded.
        """
        width, header = len(self.header), self.header
        for line, cells in chain(self.first_rows, self._other_rows):
            if len(cells) != width:
                if self.unit == "line" and (len(cells) < needed or any(map(str.strip, cells[width:]))):
                    raise InputError(
                        f"{self.origin(line)} has {len(cells)} cells, and the header has {width}. Mend or "
                        "remove it; a cell that holds the separator or a line break needs quotes."
                    )
                cells = cells[:width] + [""] * (width - len(cells))
            for at in ids:
                if _ROUNDED.fullmatch(cells[at]):
                    raise InputError(
                        f"{self.origin(line)}: a spreadsheet has rounded the id in column {at + 1} to a form "
                        "like 1.23457E+11, so that different ids look alike. Export it again, with that "
                        "column as text."
                    )
            # Files that were joined repeat their header, perhaps with its byte-order mark.
            if cells[-1] != header[-1] or [cell.strip('\ufeff" ') for cell in cells] != header:
                yield line, cells

    def records(
        self, positions: Mapping[str, int], ids: Collection[str] = ()
    ) -> Iterator[tuple[str, dict[str, str]]]:
        """Yield each row's origin and its trimmed values by role. The roles in `ids` hold ids or codes."""
        # A workbook's cells have types, and need no guard.
        unguarded = unguard if self.unit == "line" else str
        # Where the other rows are complete, a line of one cell is a footnote or a broken row.
        complete = len(self.first_rows) > 1 and all(
            len(c) >= len(self.header) for _, c in self.first_rows[:-1]
        )
        id_positions = [at for role, at in positions.items() if role in ids]
        for line, cells in self.rows(needed=2 if complete else 0, ids=id_positions):
            values = {role: unguarded(cells[at].rstrip("\0").strip()) for role, at in positions.items()}
            yield self.origin(line), values

    def skip_titles(self) -> None:
        """Pass over the titles above a table that has no header and whose rows start with a number."""

        def is_title(row: Row) -> bool:
            filled = [cell for cell in map(str.strip, row[1]) if cell]
            return len(filled) <= 2 and not filled[0][0].isdigit()

        self.first_rows = list(dropwhile(is_title, self.first_rows)) or self.first_rows

    def name_columns(self, names: Sequence[str] = ()) -> None:
        """Give a table without a header these names, and numbers to its other columns."""
        width = max(len(cells) for _, cells in self.first_rows)
        self.header = [*names, *map(str, range(len(names) + 1, width + 1))]


def read_tables(source: Source, score: HeaderScore, options: FileOptions) -> Iterator[Table]:
    """Yield the file's table, or one for each sheet. Empty ones are left out."""
    if options.numbered:
        score = no_header
    for name, unit, rows in _grids(source, score, options.sheet):
        if first := list(islice(rows, _TITLE_ROWS)):
            ranks = [_rank(cells, score) for _, cells in first]
            at = ranks.index(max(ranks))
            if ranks[at][0]:
                line, header = first[at]
                yield Table(name, unit, [cell.strip() for cell in header], line, first[at + 1 :], rows)
            else:
                table = Table(name, unit, [], first[0][0], first, rows)
                if options.numbered:
                    table.name_columns()
                yield table


def no_header(cells: list[str]) -> int:
    return 0


def _grids(source: Source, score: HeaderScore, sheet: str | None) -> Iterator[tuple[str, str, Iterator[Row]]]:
    if source.is_workbook:
        for title, rows in read_sheets(source, sheet):
            yield f"{source.name}, sheet {title}", "row", rows
    else:
        delimiter = _delimiter(source, score)
        yield source.name, "line", delimited_rows(source.lines(), delimiter, source.name)


def _rank(cells: list[str], score: HeaderScore) -> tuple[int, bool]:
    return score(cells), sum(map(bool, cells)) > 1


def first_rows(source: Source, delimiter: str) -> list[list[str]]:
    """Return the first rows under this delimiter, without using up the source."""
    lines, found = split_lines(source.head()), []
    with suppress(InputError):  # the wrong delimiter breaks the quoting, and so may the block's end
        for _, cells in islice(delimited_rows(lines, delimiter, ""), _TITLE_ROWS):
            found.append(cells)
    return found


def _delimiter(source: Source, score: HeaderScore) -> str:
    """Return the delimiter that gives the best header or, without one, that splits the most rows."""

    def merit(delimiter: str) -> tuple[tuple[int, bool], int]:
        rows = first_rows(source, delimiter)
        best = max((_rank(cells, score) for cells in rows), default=(0, False))
        return best, 0 if best[0] else sum(len(cells) > 1 for cells in rows)

    return max(("\t" if source.suffix in (".tsv", ".tab", ".txt") else "") + DELIMITERS, key=merit)


def header_score(columns: Mapping[str, Column], required: Collection[str]) -> HeaderScore:
    def score(cells: list[str]) -> int:
        found = find_columns(cells, columns)
        return len(found) if all(role in found for role in required) else 0

    return score


def read_records(
    path: StrPath,
    columns: Mapping[str, Sequence[str]],
    *,
    required: Collection[str],
    options: FileOptions | None = None,
) -> Iterator[tuple[str, dict[str, str]]]:
    """Yield each row's origin and values. `columns` maps a role to its other headers; absent ones are ""."""
    options = options or FileOptions()
    source = Source(path, options.encoding)
    wanted = {role: Column((role, *headers)) for role, headers in columns.items()}
    absent = dict.fromkeys(columns, "")
    tables = 0
    for table in read_tables(source, header_score(wanted, required), options):
        if table.header:
            tables += 1
            for origin, values in table.records(find_columns(table.header, wanted)):
                yield origin, absent | values
    if not tables:
        raise InputError(
            f"{source.name}, line 1: no header row was found. Add one with {', '.join(required)}."
        )


def write_table(
    path: StrPath, header: Sequence[str], rows: Iterable[Sequence[object]], *, format: str | None = None
) -> None:
    """Write `csv`, `tsv` or `xlsx`, by default as the name ends, so that no cell can run as a formula.

    A file appears whole or not at all, for its owner alone. `-` is standard output.
    """
    format = format or Path(path).suffix.lower().lstrip(".") or "csv"
    if format not in ("csv", "tsv", "xlsx"):
        raise InputError(
            f"{path}: a table cannot be written as {format}. End the name in .csv, .tsv or .xlsx."
        )
    with replacing(path) as file:
        if format == "xlsx":
            write_workbook(file, header, rows)
            return
        # Without a byte-order mark, Excel opens a CSV file as CP932.
        text = io.TextIOWrapper(file, "utf-8-sig" if format == "csv" else "utf-8", "replace", newline="")
        try:
            dialect: dict[str, Any] = {"delimiter": "\t", "lineterminator": "\n"} if format == "tsv" else {}
            plain, quoting = csv.writer(text, **dialect), csv.writer(text, quoting=csv.QUOTE_ALL, **dialect)
            for row in chain([header], rows):
                cells = [guard(cell) if isinstance(cell, str) else cell for cell in row]
                # The csv module leaves a CR unquoted where lines end in LF alone.
                has_cr = dialect and any(isinstance(cell, str) and "\r" in cell for cell in cells)
                (quoting if has_cr else plain).writerow(cells)
        finally:
            text.detach()


@contextmanager
def replacing(path: StrPath) -> Iterator[IO[bytes]]:
    """Yield a private draft, which becomes `path` if the block ends well. `-` is standard output."""
    if str(path) == "-":
        yield sys.stdout.buffer
        return
    target = Path(path).resolve()
    try:
        handle, draft = tempfile.mkstemp(prefix=f".{target.name}.", dir=target.parent)
        try:
            with os.fdopen(handle, "wb") as file:
                yield file
            os.replace(draft, target)
        finally:
            Path(draft).unlink(missing_ok=True)
    except OSError as error:
        raise InputError(
            f"{path} cannot be written ({error.strerror}). Check its folder and free space."
        ) from None
