"""CSV and TSV lines as rows of cells."""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator

from ..errors import InputError, LimitError
from .limits import MAX_COLUMNS, MAX_LINE_CHARACTERS, line_too_long

#: The number of its first line, and its cells.
Row = tuple[int, list[str]]

DELIMITERS = ",\t;|"
# A spreadsheet may run a cell that starts so. Japanese Excel takes the full-width signs too.
_FORMULA = re.compile(r"'*(?:[\t\r\n]|\s*[=+\-@＝＋－＠])")


def guard(cell: str) -> str:
    """Return the cell with an apostrophe before it if a spreadsheet could take it for a formula."""
    return f"'{cell}" if _FORMULA.match(cell) else cell


def unguard(cell: str) -> str:
    """Return the cell as it was before `guard`."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def delimited_rows(lines: Iterable[str], delimiter: str, name: str, first_line: int = 1) -> Iterator[Row]:
    """Yield the rows that are not blank.

    Tab-separated files come both with and without quoting, so there a quote that encloses no cell is text.
    """
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_CHARACTERS))
    lines = iter(lines)
    given_back: deque[str] = deque()
    taken: list[str] = []
    number = first_line

    def row_lines() -> Iterator[str]:
        size = len(taken[0])
        yield taken[0]
        while line := given_back.popleft() if given_back else next(lines, ""):
            taken.append(line)
            # Each line costs memory of its own, however short it is.
            if (size := size + len(line) + 16) > MAX_LINE_CHARACTERS:
                raise line_too_long(f"{name}, line {number}")
            yield line

    blank = delimiter + " \t\r\n\u3000"
    while line := given_back.popleft() if given_back else next(lines, ""):
        taken = [line]
        if '"' not in line:
            if line.lstrip(blank):
                yield number, _within_limit(line.rstrip("\r\n").split(delimiter, MAX_COLUMNS), name, number)
            number += 1
            continue
        try:
            spaced = f'{delimiter} "' in line
            cells = next(csv.reader(row_lines(), delimiter=delimiter, strict=True, skipinitialspace=spaced))
        except csv.Error:
            if delimiter != "\t":
                raise InputError(
                    f"{name}, line {number}: a quoted cell is not closed properly. End it with a quote, "
                    'and write a quote inside it twice ("").'
                ) from None
            given_back.extendleft(reversed(taken[1:]))
            taken, cells = [line], line.rstrip("\r\n").split(delimiter)
        if any(map(str.strip, cells)):
            yield number, _within_limit(cells, name, number)
        number += len(taken)


def _within_limit(cells: list[str], name: str, number: int) -> list[str]:
    if len(cells) > MAX_COLUMNS:
        raise too_wide(f"{name}, line {number}")
    return cells


def too_wide(origin: str) -> LimitError:
    return LimitError(f"{origin} has more than the limit of {MAX_COLUMNS:,} columns. Remove unused columns.")
